"""The faces that a command types in, and which of its step's rolls they serve (E5)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...events import Event, Played, Rerolled, RollEvent, die_name, faces_of
from ...text.messages import Catalogue, Message
from ..refusals import Refused
from .sources import DieLabel

TYPED_FIELDS = ("faces", "damage_faces")

_words = Catalogue("abilities")


class TypedFaces(list[int]):
    """Faces that serve several rolls in turn. A plain list, in contrast, must fit one roll exactly."""

    def __init__(self, field: str, faces: Iterable[int]) -> None:
        super().__init__(faces)
        self.field, self.used = field, 0

    def take(self, dice: Sequence[int], label: DieLabel | None) -> tuple[int, ...]:
        """The next faces. If one is missing or impossible, the refusal says which die it is for."""
        faces, label = self[self.used : self.used + len(dice)], label or DieLabel("roll", None)
        if len(faces) < len(dice):
            raise too_few_faces(self.field, dice[len(faces)], label)
        for sides, face in zip(dice, faces, strict=True):
            if face not in faces_of(sides):
                die = _die(sides, label)
                raise Refused(
                    _words("no-such-face", field=self.field, face=face, sides=die_name(sides)[1:], die=die)
                )
        self.used += len(dice)
        return tuple(faces)


def too_few_faces(field: str, sides: int, label: DieLabel) -> Refused:
    return Refused(_words("too-few-faces", field=field, die=_die(sides, label)))


def _die(sides: int, label: DieLabel) -> Message:
    return _words(f"next-die.{label.purpose}", die=die_name(sides), who=label.who)


def has_own_formula(command: Mapping[str, Any]) -> bool:
    """True for a command whose `faces` are those of its own formula, and not of tests and saves."""
    return command["do"] in ("roll", "damage") or (
        command["do"] == "change" and type(command.get("by")) is str
    )


def field_for(command: Mapping[str, Any], label: DieLabel, *, is_first: bool) -> str | None:
    """The field of a command that gives a roll's faces, or None if they are drawn."""
    own = has_own_formula(command)
    if label.purpose in ("damage", "roll"):
        field = "faces" if own and label.site is None and "faces" in command else "damage_faces"
    else:
        field = "faces" if not own and (is_first or label.site is not None) else None
    return field if field in command else None


def typed_throws(
    command: Mapping[str, Any], events: Iterable[Event]
) -> Iterator[tuple[RollEvent | Rerolled, str | None]]:
    """Each throw of dice in a step, with the field that typed it in, if one did."""
    is_first = True
    for event in events:
        if isinstance(event, RollEvent | Rerolled) and not isinstance(event, Played):
            yield event, field_for(command, DieLabel.of(event), is_first=is_first)
            is_first = False


def unused_faces(command: Mapping[str, Any], events: Iterable[Event]) -> dict[str, list[int]]:
    """The faces that were typed in and served no roll, by field."""
    left: dict[str, list[int]] = {field: list(command[field]) for field in TYPED_FIELDS if field in command}
    for throw, field in typed_throws(command, events):
        if field is not None:
            del left[field][: len(throw.faces)]
    return left
