"""The row of each roll and of each die. The table `rolls` and the CSV are both made from these."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...events import (
    Damaged,
    Helped,
    Joined,
    Played,
    Posted,
    Rolled,
    RolledElsewhere,
    RollEvent,
    Tested,
    die_name,
    is_save,
    sender_of,
)
from ...projections import Roll
from ...scenes.looking_back import StandingStep
from ..narration.dates import utc
from ..narration.story.faces import not_kept
from ..narration.story.formulas import dice_behind


class RollRow(NamedTuple):
    """A roll as it now stands. What the reader may not see is None."""

    scene: str
    step: int
    time: str
    who: str | None
    player: str | None
    formula: str | None
    dice: str | None
    faces: str | None
    cards: str | None
    total: int | float | None
    outcome: str | None
    voided: bool
    secret: bool
    origin: str
    text: str | None
    kind: str
    attribute: str | None
    skill: str | None
    nd: int | None
    margin: int | None
    critical: str | None
    challenge: str | None
    ability: str | None
    target: str | None
    label: str | None
    damage: int | None
    damage_type: str | None
    held: bool
    cancelled: bool
    corrected: bool


DETAILS = frozenset(RollRow._fields[RollRow._fields.index("kind") :])
"""The columns that tell what the rules made of a roll. An import of the CSV has no use for them."""


class Face(NamedTuple):
    sides: int | None
    face: int
    kept: bool


class _Made(NamedTuple):
    """A roll, with what only the step that made it can tell."""

    roll: Roll
    time: str
    player: str | None
    said: str | None


class RollRows:
    """The rolls of one scene. Show it every step before asking, since a later one may settle a roll."""

    def __init__(self, scene: str) -> None:
        self._scene = scene
        self._made: list[_Made] = []
        self._voided_players: dict[str | None, str | None] = {}

    def __len__(self) -> int:
        return len(self._made)

    def __iter__(self) -> Iterator[tuple[Roll, RollRow]]:
        return ((made.roll, _row(self._scene, made)) for made in self._made)

    @property
    def rolls(self) -> list[Roll]:
        return [made.roll for made in self._made]

    def add(self, standing: StandingStep) -> None:
        step, state = standing.step, standing.state
        if standing.voided:  # The rolls of someone whose arrival was voided still have their player.
            self._voided_players |= {one.who: one.player for one in step.events if isinstance(one, Joined)}
        if not (rolls := state.rolls[len(self._made) :]):
            return
        time = timestamp(step.at)
        said = next((event.text for event in step.events if isinstance(event, Posted)), None)
        for roll in rolls:
            if isinstance(roll.event, RolledElsewhere):
                player = roll.event.player
            elif roll.who is None and step.command["do"] == "roll":
                player = sender_of(step.events)
            elif roll.who in state.cast:
                player = state.cast[roll.who].sheet.player
            else:
                player = self._voided_players.get(roll.who)
            self._made.append(_Made(roll, time, player, said))


def timestamp(milliseconds: int) -> str:
    """A time of the log in UTC, as SQLite's date functions and spreadsheets read it."""
    return utc(milliseconds).isoformat(" ", "seconds").removesuffix("+00:00")


def faces_of(roll: Roll) -> Iterator[Face]:
    """The dice of a roll as it stands, followed by those that conditions gave it."""
    for event in (roll.event, *roll.bonuses):
        dropped = not_kept(event)
        for at, face in enumerate(event.faces):
            yield Face(event.dice[at] if at < len(event.dice) else None, face, at not in dropped)


def _row(scene: str, made: _Made) -> RollRow:
    roll, event = made.roll, made.roll.event
    decimal = event.decimal if isinstance(event, RolledElsewhere) else None
    call = event.call if is_save(event) and isinstance(event, Tested | Played) else None
    return RollRow(
        scene=scene,
        step=roll.step,
        time=made.time,
        who=roll.who,
        player=made.player,
        formula=event.formula,
        dice=_dice(roll) or None,
        faces=_faces(roll) or None,
        cards=" ".join(roll.cards or ()) or None,
        total=roll.total if decimal is None else float(decimal),
        outcome=roll.outcome,
        voided=roll.voided,
        secret=roll.secret,
        origin=roll.origin,
        text=made.said or event.approach,
        kind=_kind(event),
        attribute=event.attribute,
        skill=event.skill,
        nd=event.nd,
        margin=roll.margin,
        critical=roll.critical,
        challenge=event.challenge,
        ability=event.attack if call is None else call.name,
        target=event.helps if isinstance(event, Helped) else event.target,
        label=roll.label,
        damage=sum(harm.dealt or 0 for harm in roll.harms) if roll.harms else None,
        damage_type=event.damage_type if isinstance(event, Damaged) else None,
        held=event.held,
        cancelled=roll.cancelled,
        corrected=roll.corrected,
    )


def _kind(event: RollEvent) -> str:
    match event:
        case Damaged():
            return "damage"
        case Helped():
            return "help"
        case Rolled():
            return event.purpose or "roll"
        case RolledElsewhere():
            return "roll"
        case _:
            return "save" if is_save(event) else "attack" if event.attack and event.target else "test"


def _dice(roll: Roll) -> str:
    """Every die that was thrown for a roll, as in `3d20 1d4`."""
    dice = [sides for earlier in roll.superseded for sides in dice_behind(roll.event, earlier)]
    dice += (sides for event in (roll.event, *roll.bonuses) for sides in event.dice)
    return " ".join(f"{len(list(run))}{die_name(sides)}" for sides, run in groupby(dice))


def _faces(roll: Roll) -> str:
    """Every face of a roll, as in `(4) (9) 14 3`. Those that do not count are in brackets."""
    faces = [f"({face})" for earlier in roll.superseded for face in earlier]
    faces += (str(one.face) if one.kept else f"({one.face})" for one in faces_of(roll))
    return " ".join(faces)
