"""The scenes that a `carry` can take from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from msgspec.structs import replace

from ...events import Carried, Event, SceneStarted
from ...events.store.log import Log, Stream
from ...projections import State
from ...projections.fold import fold, refold
from ...projections.revisions.step_index import PERMANENT, StepEvents, command_of
from ..commands import Carry
from ..refusals import Refused
from ..rules.common.carrying import copy_of
from ..rules.installed import narration_rules
from ..steps import Receipt, steps_of
from . import streams
from .staging import Staging
from .state_cache import StateCache

_NO_PLAY = (*PERMANENT, "close", "reopen", "note")


class CarrySources(NamedTuple):
    log: Log
    asker: Stream | None = None
    """The scene that carries. A draft, which is in another log, comes after all of this one's."""
    follows: str | None = None
    """A prepared scene that a draft is to follow, and so may carry from before it has been played."""
    previewed: Mapping[int, Sequence[Event]] = {}
    """The events that each scene, by number, would have after a correction that is only previewed."""

    def copy(self, command: Carry, into: SceneStarted) -> list[Event]:
        with self.log.database.lock:
            cache = StateCache(source := self._named(command.scene or self.follows))
            source.place = f"{source.place}, {source.name}"  # Its damage is not the carrying scene's.
            state = cache.state(whole=False)
        return _copy(state, Receipt(source.name, cache.head.step, cache.head.hash), command, into)

    @property
    def _before(self) -> int | None:
        """The number below which scenes are earlier, or None if all are, as they are for a prepared scene."""
        asker = self.asker
        return None if asker is None or Staging(self.log).is_unseen(asker) else asker.number

    def _named(self, name: str | None) -> Stream:
        if name is None:
            return self._last_played()
        source, before = streams.find(self.log, name), self._before
        if before is not None and source.number >= before:
            raise Refused("not-an-earlier-scene", scene=source.name)
        if source.name != self.follows and Staging(self.log).is_unseen(source):
            raise Refused("not-played-yet", scene=source.name)
        return source

    def _last_played(self) -> Stream:
        """The newest scene that was played here, unless an older one came back to the table and went on."""
        stage = Staging(self.log)
        newest = self.log.latest(self._before)
        while newest is not None and (stage.is_unseen(newest) or streams.start_of(newest).algorithm is None):
            newest = self.log.latest(newest.number)
        if newest is None:
            raise Refused("nothing-to-carry-from")
        others = stage.brought_back(since=newest)
        return max([newest, *others], key=_time_of_last_play) if others else newest

    def copies_of(self, carried: Carried) -> list[Stream]:
        """The game master's copies of the scene that a step carried from, whatever they now hold."""
        own = self.asker and self.asker.number
        return [one for one in self.log.with_uid(carried.uid) if one.number != own and one.viewer is None]

    def source_of(self, carried: Carried) -> Stream | None:
        """The scene that a step carried from, if the campaign has it with that step's receipt."""
        holding = [one for one in self.copies_of(carried) if holds(one, Receipt.parse(carried.receipt))]
        return min(holding, key=lambda one: (one.name != carried.scene, one.retired), default=None)

    def copy_anew(self, version: StepEvents, into: SceneStarted) -> list[Event]:
        """What a recorded `carry` would take, given all that has been corrected in its source since."""
        if (source := self.source_of(carried := cast("Carried", version[1]))) is None:
            raise Refused("carry-source-missing", scene=carried.scene)
        head, events = source.head(), self.previewed.get(source.number) or source.events()
        first, *rest = corrected_copy(fold(events, place=source.place), version, into)
        return [replace(first, corrected=str(Receipt(source.name, head.step, head.hash))), *rest]


def _copy(source: State, receipt: Receipt, command: Carry, into: SceneStarted) -> list[Event]:
    return copy_of(source, receipt, command, into, (narration_rules(source.started), narration_rules(into)))


def holds(stream: Stream, receipt: Receipt) -> bool:
    head = stream.head()
    head = head if receipt.step >= head.step else stream.head_before(receipt.step + 1)
    return head.step == receipt.step and head.hash.startswith(receipt.hash)


def corrected_copy(source: State, version: StepEvents, into: SceneStarted) -> list[Event]:
    """What a recorded `carry` takes from its source's steps as they now stand. It uses up `source`."""
    receipt = Receipt.parse(cast("Carried", version[1]).receipt)
    if source.step > receipt.step:
        refold(source, 1, receipt.step)
    fields = {name: value for name, value in command_of(version).items() if name != "do"}
    return _copy(source, receipt, Carry.read(fields, "carry"), into)


def _time_of_last_play(stream: Stream) -> int:
    return max(step.at for step in steps_of(stream, stream.records()) if step.command["do"] not in _NO_PLAY)
