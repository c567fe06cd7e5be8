"""Rolls that one message repeats from another, such as a target's saving throw on a spell's card.

Equal dice alone prove nothing. A roll is a repeat only if it also names the other roll, its message or its
roller. The die is kept where it was rolled, and it is secret if any copy of it is.
"""

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ...events import RolledElsewhere
from ...scenes.importing.nights import Message

_BEFORE, _AFTER = 3 * 60_000, 10 * 60_000
"""How long before and after a card, in milliseconds, a roller whom it names may have posted the roll.

A card is often posted first, and filled in as the players answer.
"""
_MOST_CANDIDATES = 50
_NUMBER = re.compile(r"[-−+]?[0-9]+(?:[.,][0-9]+)?")
_LABELS_AND_SPACES = re.compile(r"\[[^\[\]]*\]|\s")


class Trace(msgspec.Struct, array_like=True, gc=False):
    """What ties one roll of a message to the rolls of other messages."""

    ids: tuple[str, ...] = ()
    """The ids under which a later message may repeat it."""
    rolled_by: tuple[str, ...] = ()
    """The names of its roller, if this is surely the message in which it was rolled."""
    cites: tuple[str, ...] = ()
    """The ids of what it may repeat."""
    credits: tuple[str, ...] = ()
    """The names of the roller whose roll it may repeat."""
    only_unshown: bool = False
    """Whether it is secret for no other reason than that its message does not show it."""


class _Place(NamedTuple):
    entry: int
    number: int


_SAME_DICE = """(faces = :faces AND (:total IS NULL OR total IS :total)
                 OR :faces = '' AND total = :total AND formula = :formula)"""
_CITED = f"""SELECT entry, number FROM originals
             WHERE name IN (SELECT 'id:' || value FROM json_each(:cites)) AND at <= :at
             AND (at, entry) < (:at, :entry) AND {_SAME_DICE} LIMIT 1"""
_CREDITED = f"""SELECT entry, number FROM originals
                WHERE name IN (SELECT 'roller:' || value FROM json_each(:credits)) AND entry != :entry
                AND at BETWEEN :at - {_BEFORE} AND :at + {_AFTER} AND :formula IN ('', formula)
                AND {_SAME_DICE} ORDER BY abs(at - :at), entry, number LIMIT {_MOST_CANDIDATES}"""

_decode_message = msgspec.json.Decoder(Message).decode
_decode_traces = msgspec.json.Decoder(tuple[Trace, ...]).decode
_encode = msgspec.json.Encoder().encode


def without_numbers(text: str) -> str:
    """A text that may tell a secret roll, with `?` for every number.

    To hide only the numbers that equal the roll would give it away.
    """
    return _NUMBER.sub("?", text)


def bare_formula(roll: RolledElsewhere) -> str:
    """A roll's formula without the labels and spaces in which its copies may differ."""
    return _LABELS_AND_SPACES.sub("", roll.formula or "")


class Repeats:
    """Finds the repeats among a spool's entries, and rewrites the entries so that each die is in one."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._originals: dict[_Place, _Place] = {}
        """For each repeat, where it was rolled."""
        self._answered: set[_Place] = set()
        self._doubts: list[tuple[_Place, _Place]] = []
        """Pairs of a roll and an equal one whose roller it names. It may repeat any of them."""

    def take_out(self) -> None:
        self._index()
        for entry, message, traces in self._traced():
            for number, (roll, trace) in enumerate(zip(message.rolls, traces, strict=True)):
                if trace.cites or trace.credits:
                    self._match(_Place(entry, number), message.at, roll, trace)
        for place, original in (*self._originals.items(), *self._doubts):
            self._hide_as(original, place)
        for entry in {place.entry for place in self._originals}:
            self._drop_repeats(entry)

    def _traced(self) -> Iterator[tuple[int, Message, tuple[Trace, ...]]]:
        sql = "SELECT rowid, message, traces FROM entries WHERE traces IS NOT NULL ORDER BY at, rowid"
        for entry, message, traces in self._database.execute(sql):
            yield entry, _decode_message(message), _decode_traces(traces)

    def _index(self) -> None:
        rows = (
            (name, message.at, entry, number, *_dice_of(roll).values())
            for entry, message, traces in self._traced()
            for number, (roll, trace) in enumerate(zip(message.rolls, traces, strict=True))
            for name in (*(f"id:{one}" for one in trace.ids), *(f"roller:{one}" for one in trace.rolled_by))
        )
        self._database.execute("CREATE TABLE originals (name, at, entry, number, faces, total, formula)")
        self._database.executemany("INSERT INTO originals VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.execute("CREATE INDEX originals_by_name ON originals (name, at)")

    def _match(self, place: _Place, at: int | None, roll: RolledElsewhere, trace: Trace) -> None:
        """An id may be cited any number of times, but a roller's roll answers one card."""
        names = {"cites": _encode(trace.cites).decode(), "credits": _encode(trace.credits).decode()}
        params = {"entry": place.entry, "at": at, **names, **_dice_of(roll)}
        if trace.cites and (cited := self._database.execute(_CITED, params).fetchone()):
            original = self._originals.get(_Place(*cited), _Place(*cited))
        elif trace.credits:
            candidates = [_Place(*row) for row in self._database.execute(_CREDITED, params)]
            self._doubts += ((place, candidate) for candidate in candidates)
            if (original := next((one for one in candidates if one not in self._answered), None)) is None:
                return
            self._answered.add(original)
        else:
            return
        self._originals[place] = original
        if not trace.only_unshown:
            self._hide_as(place, original)

    def _hide_as(self, model: _Place, place: _Place) -> None:
        """Make a roll, and the numbers in its message's text, as secret as another copy of it."""
        theirs, ours = self._load(model.entry), self._load(place.entry)
        copy, roll = theirs.rolls[model.number], ours.rolls[place.number]
        secret = copy.secret or (theirs.readers is not None and ours.readers is None)
        if (secret and not roll.secret) or (copy.veiled and not roll.veiled):
            hidden = replace(roll, secret=roll.secret or secret, veiled=roll.veiled or copy.veiled)
            ours.rolls = (*ours.rolls[: place.number], hidden, *ours.rolls[place.number + 1 :])
        elif not secret:
            return
        ours.text, ours.full_text = without_numbers(ours.text), ours.full_text or ours.text
        self._save(place.entry, ours)

    def _drop_repeats(self, entry: int) -> None:
        message = self._load(entry)
        rolls = [
            (roll, _Place(entry, number) in self._originals) for number, roll in enumerate(message.rolls)
        ]
        message.rolls = tuple(roll for roll, is_repeat in rolls if not is_repeat)
        message.copies += tuple(roll for roll, is_repeat in rolls if is_repeat)
        self._save(entry, message)

    def _load(self, entry: int) -> Message:
        [(message,)] = self._database.execute("SELECT message FROM entries WHERE rowid = ?", (entry,))
        return _decode_message(message)

    def _save(self, entry: int, message: Message) -> None:
        self._database.execute("UPDATE entries SET message = ? WHERE rowid = ?", (_encode(message), entry))


def _dice_of(roll: RolledElsewhere) -> dict[str, object]:
    shown = [*zip(roll.dice, roll.faces, strict=True), *((one.die, one.shows) for one in roll.uncounted)]
    return {
        "faces": repr(shown) if shown else "",
        "total": roll.decimal or roll.total,
        "formula": bare_formula(roll),
    }
