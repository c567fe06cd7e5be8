"""Writing CSV, and a sheet of rolls that the importer of sheets can read back."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from types import SimpleNamespace
from typing import Any, cast

from ..events import Played, Posted, RolledElsewhere, RollEvent, die_name, is_bonus
from ..projections import Roll, State
from ..scenes import Recording
from ..scenes.importing import own_id_prefix
from ..text import name_key
from .escaping import guarded
from .narration.lines import utc
from .narration.story.faces import not_kept
from .narration.story.formulas import dice_behind


def csv_lines(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff"  # Without the mark, Excel misreads every accent.
    writer = csv.writer(cast("Any", SimpleNamespace(write=str)))  # `writerow` returns what `write` does.
    for row in chain([columns], rows):
        yield writer.writerow([round(cell, 6) if isinstance(cell, float) else cell for cell in row])


COLUMNS = (
    *("scene", "step", "time", "who", "player", "formula", "dice", "faces", "cards", "total", "outcome"),
    *("voided", "secret", "origin", "text", "scenelog id"),
)


def rolls_csv(recordings: Iterable[Recording]) -> Iterator[str]:
    """The lines of a CSV file, with a row for each roll that the reader may see."""
    return csv_lines(COLUMNS, chain.from_iterable(map(_rows, recordings)))


def _rows(recording: Recording) -> Iterator[tuple[object, ...]]:
    recording.check_chain()
    state: State | None = None
    steps: dict[int, tuple[int, str | None]] = {}
    players: dict[tuple[int, str | None], str | None] = {}
    for step, state in recording.timeline(shared=True):
        texts = (event.text for event in step.events if isinstance(event, Posted))
        steps[step.number] = step.at, next(texts, None)
        made = sum(isinstance(event, RollEvent) and not is_bonus(event) for event in step.events)
        for roll in state.rolls[len(state.rolls) - made :]:
            players[roll.step, roll.who] = _player(roll, state)
    own, rolls = own_id_prefix(recording), state.rolls if state else []
    blind = set(_blind(recording, rolls))
    for number, roll in enumerate(rolls, 1):
        if (event := roll.event).withheld:
            continue
        at, text = steps[roll.step]
        imported = event if isinstance(event, RolledElsewhere) else None
        # A correction may have given the roll to another character, whose player is then today's.
        then = players.get((roll.step, roll.who), state and _player(roll, state))
        player = imported.player if imported else then
        veiled = imported is not None and imported.veiled
        yield (
            guarded(recording.name),
            roll.step,
            f"{utc(at):%Y-%m-%d %H:%M:%S}",
            guarded(roll.who or ""),
            guarded(player or ""),
            guarded(event.formula or ""),
            *_dice_and_faces(roll),
            guarded(" ".join(event.cards)) if isinstance(event, Played) else "",
            imported.decimal if imported and imported.decimal else roll.total,
            guarded(roll.outcome or ""),
            "yes" if roll.voided else "",
            "blind" if number in blind else "yes" if event.secret else "veiled" if veiled else "",
            roll.origin,
            guarded(text or event.approach or ""),
            guarded(imported.message) if imported else f"{own}{roll.step}-{number}",
        )


def _blind(recording: Recording, rolls: Sequence[Roll]) -> Iterator[int]:
    """The numbers of the imported rolls that are kept from their own roller, as they must stay in a sheet."""
    secret = defaultdict[str | None, list[int]](list)
    for at, roll in enumerate(rolls):
        if isinstance(roll.event, RolledElsewhere) and roll.secret:
            secret[roll.event.player].append(at)
    for player, places in secret.items():
        if player is None or name_key(recording.viewer or player) != name_key(player):
            yield from (at + 1 for at in places)  # Another player's copy cannot tell.
        else:
            theirs = recording.seen_by(player, stranger=True).state.rolls
            yield from (at + 1 for at in places if theirs[at].event.seals)


def _player(roll: Roll, state: State) -> str | None:
    return state.cast[roll.who].sheet.player if roll.who in state.cast else None


def _dice_and_faces(roll: Roll) -> tuple[str, str]:
    """A roll's dice and faces, as `3d20` and `(4) (9) 14`. Faces that do not count are in brackets.

    The dice that conditions gave to a test follow its own.
    """
    faces = [f"({face})" for earlier in roll.superseded for face in earlier]
    dice = tuple(sides for earlier in roll.superseded for sides in dice_behind(roll.event, earlier))
    for event in (roll.event, *roll.bonuses):
        dropped = not_kept(event)
        faces += (f"({face})" if at in dropped else str(face) for at, face in enumerate(event.faces))
        dice += event.dice
    runs = (f"{len(list(run))}{die_name(sides)}" for sides, run in groupby(dice))
    return " ".join(runs), guarded(" ".join(faces))
