"""Writing steps down so that they give the same events again: faces typed in, and shuffles named."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

from ....events import Corrected, Drew, Event, Shuffled
from ....projections.report import plain
from ....projections.revisions.step_index import without_key
from ...dice.sources import DieLabel
from ...dice.typed import TYPED_FIELDS, field_for, typed_throws, unused_faces
from ...documents import parse_document
from ...refusals import Refused
from ...rules import RuleSet
from ...scene import Scene
from ...storage.supplies import Supplies
from ..runner import run_file
from ..scene_file import MAX_MEGABYTES, scene_file_of
from ..supplied import written_supplies
from .rehearsal import Move, Rehearsal
from .setups import Written


class StepRefused(Exception):
    """A step of a file that is being written was refused when it was tried."""

    def __init__(self, step: int, refusal: Refused) -> None:
        super().__init__(step)
        self.step, self.refusal = step, refusal


def transcripts(setup: Written, rules: RuleSet, moves: Sequence[Move]) -> Iterator[Written]:
    """The tables of files that may play these moves, the easiest to read first. The first move is step 0.

    A correction treats typed faces otherwise than drawn ones, so the last has none where one reaches.
    """
    moves = _with_only_drawn_cards(moves)
    ends = ((move.number, without_key(move.events)[-1]) for move in moves)
    corrected = {step for at, one in ends if isinstance(one, Corrected) for step in range(one.step, at)}
    if corrected:
        with suppress(StepRefused):
            yield _transcript(setup, rules, moves, set())
    yield _transcript(setup, rules, moves, corrected)


def _transcript(setup: Written, rules: RuleSet, moves: Sequence[Move], untyped: set[int]) -> Written:
    opening, *rest = moves
    steps: list[Written] = []
    move, first_hands = opening, Supplies(shuffled=opening.supplies and opening.supplies.shuffled)
    try:
        rehearsal = Rehearsal(setup, rules, first_hands)
        for move in rest:
            if (typed := None if move.number in untyped else _taken_typed(rehearsal, move)) is None:
                rehearsal.take(move)
            taken = typed or move
            steps.append(
                _in_reading_order(plain(taken.command)) | written_supplies(taken.supplies or Supplies())
            )
    except Refused as refusal:
        raise StepRefused(move.number, refusal) from None
    return setup | written_supplies(first_hands) | {"step": steps}


def _in_reading_order(command: Written) -> Written:
    """A command with who does what at the top, and the faces at the bottom."""
    first = {key: command[key] for key in ("do", "id", "kind", "who", "name", "target") if key in command}
    rest = sorted(command.items(), key=lambda entry: entry[0] in TYPED_FIELDS)
    return first | dict(rest)


def _taken_typed(rehearsal: Rehearsal, move: Move) -> Move | None:
    """Take a move with its drawn faces in the command's own fields, if they serve the same rolls there."""
    command, supplies = move.command, move.supplies
    if supplies is None or supplies.rolled is None:
        return None
    declared = rehearsal.rules.vocabulary.get(command["do"])
    free = [name for name in TYPED_FIELDS if declared and name in declared.model_fields]
    fields: dict[str, list[int]] = {}
    for place, (throw, field) in enumerate(typed_throws(command, move.events)):
        if field is None:
            field = field_for(command | dict.fromkeys(free), DieLabel.of(throw), is_first=not place)
            if field is None or field in command:
                return None
            fields.setdefault(field, []).extend(throw.faces)
    typed = move._replace(command=command | fields, supplies=supplies._replace(rolled=None))
    try:
        events = rehearsal.take(typed)
    except Refused:
        return None
    spare = unused_faces(typed.command, events)
    if _faces(typed.command, events) == _faces(command, move.events) and not any(map(spare.get, fields)):
        return typed
    rehearsal.take_back()
    return None


def _faces(command: Written, events: Sequence[Event]) -> list[object]:
    return [(throw.who, throw.faces) for throw, _ in typed_throws(command, events)]


def _with_only_drawn_cards(moves: Sequence[Move]) -> list[Move]:
    """The moves with each shuffle cut short below the last card that was drawn from it."""
    latest: dict[str, Shuffled] = {}
    depths: dict[int, int] = {}
    for event in (event for move in moves for event in move.events):
        if isinstance(event, Shuffled):
            latest[event.deck] = event
        elif isinstance(event, Drew) and (pile := latest.get(event.deck)):
            places = (pile.cards.index(card) + 1 for card in event.cards if card in pile.cards)
            depths[id(pile)] = max(depths.get(id(pile), 0), max(places, default=0))

    def shortened(move: Move) -> Move:
        if move.supplies is None or move.supplies.shuffled is None:
            return move
        shuffles = (one for one in move.events if isinstance(one, Shuffled) and one.marks)
        tops = [one.cards[: depths.get(id(one), 0)] for one in shuffles]
        return move._replace(supplies=move.supplies._replace(shuffled=tops))

    return list(map(shortened, moves))


def played(text: str) -> Scene:
    """The scene that the text of a file gives when it is run as anyone would run it."""
    try:
        if len(text.encode()) > MAX_MEGABYTES * 2**20:
            raise Refused("file-too-big", limit=MAX_MEGABYTES)
        run = run_file(scene_file_of(cast("Written", parse_document(text, "TOML")), "", None))
    except Refused as refusal:
        raise StepRefused(0, refusal) from None
    if run.skipped:
        raise StepRefused(*run.skipped[0])
    return run.scene
