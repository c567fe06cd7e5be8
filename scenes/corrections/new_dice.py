"""The dice that a correction needs and its steps never rolled, and where they come from (K14)."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import DiceAdded, Origin, Slot, die_name
from ...events.store.seals import Secret
from ...text.messages import Message
from ..commands import Correct, Void
from ..commands.corrections import words
from ..dice.sources import Dice, DieLabel, Purpose, check_faces
from ..refusals import Malformed, Refused

_WEAKEST_FIRST: tuple[Origin, ...] = ("imported", "typed-in", "seeded", "committed", "witnessed")
_SEALED_WITH = {"site": ("slot",), "faces": ("dice", "faces")}
"""The fields of a `DiceAdded` that are sealed along with each field of its roll."""
_FOR_THE_GAME_MASTER = Secret(("who", "slot", "dice", "faces"))


def weakest(one: Origin, other: Origin) -> Origin:
    """The origin of a roll whose faces came from two places."""
    return _WEAKEST_FIRST[min(map(_WEAKEST_FIRST.index, (one, other)))]


class Missing(NamedTuple):
    """The next dice that a step needs. Whether any more are needed may depend on what these show."""

    step: int
    who: str | None
    purpose: Purpose
    dice: tuple[int, ...]

    @property
    def words(self) -> Message:
        counts = ((self.dice.count(sides), die_name(sides)) for sides in dict.fromkeys(self.dice))
        dice = " + ".join(f"{count}{name}" for count, name in counts)
        return words(f"missing.{self.purpose if self.who else 'roll'}", dice=dice, who=self.who)

    def data(self) -> dict[str, Any]:
        return self._asdict() | {"dice": list(self.dice), "words": str(self.words)}


class LacksDice(Refused):
    """A step would need dice that it never rolled."""

    def __init__(self, code: str, missing: Missing) -> None:
        super().__init__(words(code, step=missing.step, dice=missing.words))
        self.missing = missing

    def data(self) -> dict[str, Any]:
        return super().data() | {"missing": self.missing.data()}


class NewDice:
    """The missing dice of one correction. Without a `source`, as in a preview, none can be rolled."""

    def __init__(self, command: Correct | Void, source: Dice | None) -> None:
        if command.roll_missing and command.missing_faces is not None:
            raise Malformed(words("roll-or-give"))
        self.is_wanted = command.roll_missing or command.missing_faces is not None
        self._source = source if command.roll_missing else None
        self._given = deque(command.missing_faces or ())
        self.events: list[DiceAdded] = []
        self.fault: Refused | None = None
        """Why a face could not be had. That is the correction's fault, and not its step's."""
        self._secrets: dict[tuple[int, Slot | None], list[Secret]] = {}

    @property
    def has_rolled(self) -> bool:
        return any(not one.given for one in self.events)

    def stop_rolling(self) -> None:
        self._source = None

    def take(self, step: int, slot: Slot, label: DieLabel, sides: int) -> tuple[int, Origin] | None:
        """One more face for a roll, with its origin, if one can be had."""
        try:
            if self._source is not None:
                (face,), origin = self._source.roll([sides], label), self._source.origin
            elif self._given:
                check_faces([sides], [face := self._given.popleft()])
                origin = "typed-in"
            else:
                return None
        except Refused as refusal:
            self.fault = self.fault or refusal
            raise
        if not self.events or (self.events[-1].step, self.events[-1].slot) != (step, slot):
            self.events.append(DiceAdded(step, origin, label.who, slot, given=self._source is None))
        last = self.events[-1]
        self.events[-1] = replace(last, dice=(*last.dice, sides), faces=(*last.faces, face))
        return face, origin

    def has_added_to(self, step: int) -> bool:
        return any(one.step == step for one in self.events)

    def serves(self, step: int, slot: Slot) -> bool:
        return any((one.step, one.slot) == (step, slot) for one in self.events)

    def seal_as(self, step: int, slot: Slot, of_the_roll: Iterable[Secret]) -> None:
        """Keep a roll's new dice from those who may not see its own."""
        fields = (
            (one, tuple(name for field in one.fields for name in _SEALED_WITH.get(field, ())))
            for one in of_the_roll
        )
        self._secrets[step, slot] = [one._replace(fields=names) for one, names in fields if names]

    def seal_all(self) -> None:
        """Keep all the new dice for the game master, whoever may see the rolls that they were for."""
        self._secrets.clear()

    def check_all_served(self) -> None:
        if self._given:
            raise Refused(words("faces-left-over", count=len(self._given)))

    def sealed_events(self) -> list[tuple[DiceAdded, list[Secret]]]:
        """The events with their secrets. Dice that never came to a roll are for the game master alone."""
        sealed = (
            (one, self._secrets.get((one.step, one.slot), [_FOR_THE_GAME_MASTER])) for one in self.events
        )
        return [(replace(one, secret=any(map(_hides_faces, some))), some) for one, some in sealed]

    def secrets_of_key(self) -> list[Secret]:
        """A key gives every face that it drew, so it is as secret as all of them together."""
        hiding = (one for _, some in self.sealed_events() for one in some if _hides_faces(one))
        audiences = {one._replace(fields=("key",)) for one in hiding}
        return list(audiences) if len(audiences) < 2 else [Secret(("key",))]


def _hides_faces(secret: Secret) -> bool:
    return "faces" in secret.fields


def secrets_of_given_faces(added: Sequence[DiceAdded]) -> list[Secret]:
    """The faces in a correction's command are the game master's, if any of them serves a secret roll."""
    return [Secret(("command.missing_faces",))] if any(one.given and one.secret for one in added) else []
