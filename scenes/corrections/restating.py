"""How a correction stores the steps that it decided again, at a cost that follows what it changed.

A step that now looks otherwise from outside is restated whole. One that differs only in its secrets gets a
patch, sealed for those who may see them. Every audience of a later secret gets a `Patched` event, with
patches or without, so that nobody else can tell whether anything of theirs changed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import cast

from msgspec.structs import replace

from ...events import CardsMoved, Entered, Event, Patch, Patched, Restated, Shuffled, StepTaken
from ...events.corrections import Fact
from ...events.store.seals import Audience, Secret, public_side, split
from ...projections import State
from ...projections.revisions.step_index import StepEvents, StepIndex, command_of
from ..secrecy import Secrets, secrets_of

_WITHOUT_EFFECT = ("note", "roll")
_THROWN = ("dice", "faces")


def has_effect(version: StepEvents) -> bool:
    """False for a note or a plain roll, which everyone knows that no later step depends on."""
    brings_on = any(isinstance(event, Entered) for event in version)
    return brings_on or command_of(version)["do"] not in _WITHOUT_EFFECT


def unrevealed_secrets(state: State, version: StepEvents, *, format_2: bool = False) -> Secrets:
    """The secrets of the step in hand, less those that a later step has revealed."""
    found = secrets_of(state, version, format_2=format_2)
    if not any(found):
        return found
    opened, step = state.undo.index.reveals.opened, state.step
    return [[one for one in some if not opened(step, one.who, one.challenge)] for some in found]


def audiences_of(version: StepEvents, secrets: Secrets) -> Iterator[Audience]:
    """The audiences whose secrets in a step an earlier correction could change. Cards never change."""
    for event, some in zip(version[1:], secrets[1:], strict=True):
        if not isinstance(event, CardsMoved | Shuffled):
            yield from (secret.audience for secret in some)


def patched_secret(audience: Audience) -> Secret:
    return Secret(("patches",), *audience)


class Restatement:
    """The events of a correction that say what became of earlier steps, with their secrets."""

    def __init__(self, public: Callable[[], Iterable[Event]] | None) -> None:
        """`public` gives the scene without its secrets. A preview, which seals nothing, has none."""
        self._public = public
        self._restated: list[tuple[Event, list[Secret]]] = []
        self._patches: dict[Audience, list[Patch]] = {}

    def restate(self, step: int, version: StepEvents, secrets: Secrets) -> None:
        for event, some in zip(version, secrets, strict=True):
            restated = Restated(step, cast("Fact", _without_request(event)))
            self._restated.append((restated, [secret.restated() for secret in some]))

    def add(self, step: int, before: StepEvents, after: StepEvents, secrets: Secrets) -> None:
        """Take in a later step, which may have changed."""
        if self._public is None or not any(secrets):
            if after != before:
                self.restate(step, after, secrets)
        elif not self._looks_the_same(step, after, secrets):
            self.restate(step, after, secrets)
        else:
            for audience in audiences_of(after, secrets):
                self._patches.setdefault(audience, [])
            for place, (old, new, some) in enumerate(zip(before, after, secrets, strict=True)):
                for audience, patch in _patches(step, place, old, new, some) if old != new else ():
                    self._patches.setdefault(audience, []).append(patch)

    def sealed_events(self) -> list[tuple[Event, list[Secret]]]:
        patched = ((Patched(tuple(some)), [patched_secret(who)]) for who, some in self._patches.items())
        return [*self._restated, *patched]

    def _looks_the_same(self, step: int, version: StepEvents, secrets: Secrets) -> bool:
        shown = [public_side(_without_request(event)) for event in self._shown.latest(step)]
        return shown == list(map(public_side, map(_without_request, version), secrets))

    @cached_property
    def _shown(self) -> StepIndex:
        return StepIndex.of(self._public() if self._public else ())


def _without_request(event: Event) -> Event:
    """A request id stays with the step that answered it."""
    return replace(event, request=None) if isinstance(event, StepTaken) else event


def _patches(
    step: int, place: int, old: Event, new: Event, secrets: Sequence[Secret]
) -> Iterator[tuple[Audience, Patch]]:
    for secret, was, now in zip(secrets, split(old, secrets)[1], split(new, secrets)[1], strict=True):
        changed = {path: value for path, value in now.items() if was.get(path) != value}
        if not changed.keys().isdisjoint(_THROWN):  # Together, they can be checked without the rules.
            changed |= {path: now[path] for path in _THROWN if path in now}
        if was != now:
            yield secret.audience, Patch(step, place, changed, tuple(path for path in was if path not in now))
