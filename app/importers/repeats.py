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
from ...scenes.importing import ChatMessage, as_secret_as

_BEFORE, _AFTER = 3 * 60_000, 10 * 60_000
"""How long before and after a card, in milliseconds, a roller whom it names may have posted the roll.

A card is often posted first, and filled in as the players answer.
"""
_MOST_CANDIDATES = 50
_NUMBER = re.compile(r"[-−+]?[0-9]+(?:[.,][0-9]+)?")
_LABELS_AND_SPACES = re.compile(r"\[[^\[\]]*\]|\s")


class RollLink(msgspec.Struct, array_like=True, gc=False):
    """The ids and names that tie one roll of a message to the rolls of other messages."""

    ids: tuple[str, ...] = ()
    """The ids under which a later message may repeat the roll."""
    rolled_by: tuple[str, ...] = ()
    """The names of the roller, if the roll was surely made in this message."""
    cites: tuple[str, ...] = ()
    """The ids of the rolls or messages that the roll may repeat."""
    credits: tuple[str, ...] = ()
    """The names of the roller whose roll this one may repeat."""
    only_unshown: bool = False
    """True if the roll is secret only because its message does not show it."""


class _Place(NamedTuple):
    entry: int
    number: int


_ORIGINALS = "SELECT entry, number, secret, veiled, whispered FROM originals"
_SAME_DICE = """(faces = :faces AND (:total IS NULL OR total IS :total)
                 OR :faces = '' AND total = :total AND formula = :formula)"""
_CITED = f"""{_ORIGINALS} WHERE name IN (SELECT 'id:' || value FROM json_each(:cites)) AND at <= :at
             AND (at, entry) < (:at, :entry) AND {_SAME_DICE} LIMIT 1"""
_CREDITED = f"""{_ORIGINALS} WHERE name IN (SELECT 'roller:' || value FROM json_each(:credits))
                AND at BETWEEN :at - {_BEFORE} AND :at + {_AFTER} AND entry != :entry
                AND :formula IN ('', formula) AND {_SAME_DICE}
                ORDER BY abs(at - :at), entry, number LIMIT {_MOST_CANDIDATES}"""

_decode_message = msgspec.json.Decoder(ChatMessage).decode
_decode_links = msgspec.json.Decoder(tuple[RollLink, ...]).decode
_encode = msgspec.json.Encoder().encode


def without_numbers(text: str) -> str:
    """Replace every number with `?`, in a text that may give away a secret roll.

    To hide only the numbers that equal the roll would give it away.
    """
    return _NUMBER.sub("?", text)


def bare_formula(roll: RolledElsewhere) -> str:
    """A roll's formula without the labels and spaces in which its copies may differ."""
    return _LABELS_AND_SPACES.sub("", roll.formula or "")


class RepeatFinder:
    """Finds the repeats among buffered messages, and rewrites the messages so that each die is in one."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._originals: dict[_Place, _Place] = {}
        """For each repeat, where it was rolled."""
        self._answered: set[_Place] = set()
        self._doubts: list[tuple[_Place, _Place]] = []
        """Pairs of a roll and a hidden, equal one whose roller it names. It may repeat any of them."""
        self._marks: dict[_Place, RolledElsewhere] = {}
        """For each roll that is or has a copy, a roll with no dice that says how it is to be hidden."""
        self._whispers: set[int] = set()
        """The entries of those rolls that are kept from some players as a whole."""

    def remove(self) -> None:
        self._index()
        for place, message, roll, link in self._linked():
            if link.cites or link.credits:
                self._match(place, message, roll, link)
        for place, original in (*self._originals.items(), *self._doubts):
            self._hide(place, like=original)
        for entry in {place.entry for place in self._marks}:
            self._rewrite(entry)

    def _linked(self) -> Iterator[tuple[_Place, ChatMessage, RolledElsewhere, RollLink]]:
        sql = "SELECT rowid, message, links FROM entries WHERE links IS NOT NULL ORDER BY at, rowid"
        for entry, stored, links in self._database.execute(sql):
            message = _decode_message(stored)
            for number, (roll, link) in enumerate(zip(message.rolls, _decode_links(links), strict=True)):
                yield _Place(entry, number), message, roll, link

    def _index(self) -> None:
        rows = (
            (name, message.at, *place, *_dice_of(roll).values(), *_secrecy_of(roll, message))
            for place, message, roll, link in self._linked()
            for name in (*(f"id:{one}" for one in link.ids), *(f"roller:{one}" for one in link.rolled_by))
        )
        columns = "name, at, entry, number, faces, total, formula, secret, veiled, whispered"
        self._database.execute(f"CREATE TABLE originals ({columns})")
        self._database.executemany("INSERT INTO originals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.execute("CREATE INDEX originals_by_name ON originals (name, at)")

    def _match(self, place: _Place, message: ChatMessage, roll: RolledElsewhere, link: RollLink) -> None:
        """Find the original of a roll. An id may be cited often, but a roller's roll answers one card."""
        names = {"cites": _encode(link.cites).decode(), "credits": _encode(link.credits).decode()}
        params = {"entry": place.entry, "at": message.at, **names, **_dice_of(roll)}
        if link.cites and (cited := self._select(_CITED, params)):
            original = self._originals.get(cited[0], cited[0])
        elif link.credits and (candidates := self._select(_CREDITED, params)):
            self._doubts += ((place, one) for one in candidates if self._is_hidden(one))
            if original := next((one for one in candidates if one not in self._answered), None):
                self._answered.add(original)
        else:
            return
        self._note(place, *_secrecy_of(roll, message))
        if original:
            self._originals[place] = original
            if not link.only_unshown:
                self._hide(original, like=place)

    def _select(self, sql: str, params: dict[str, object]) -> list[_Place]:
        places: list[_Place] = []
        for entry, number, *secrecy in self._database.execute(sql, params):
            places.append(_Place(entry, number))
            self._note(places[-1], *map(bool, secrecy))
        return places

    def _note(self, place: _Place, secret: bool, veiled: bool, whispered: bool) -> None:
        self._marks.setdefault(place, RolledElsewhere(secret=secret, veiled=veiled))
        if whispered:
            self._whispers.add(place.entry)

    def _is_hidden(self, place: _Place) -> bool:
        return self._marks[place].secret or self._marks[place].veiled or place.entry in self._whispers

    def _hide(self, place: _Place, *, like: _Place) -> None:
        """Hide a roll as its copy is hidden. A copy in a whisper makes a roll in the open secret."""
        self._marks[place] = as_secret_as(self._marks[place], self._marks[like])
        if like.entry in self._whispers and place.entry not in self._whispers:
            self._marks[place] = replace(self._marks[place], secret=True)

    def _rewrite(self, entry: int) -> None:
        """Set an entry's repeats aside. If another message has hidden one of its rolls, hide its numbers."""
        [(stored,)] = self._database.execute("SELECT message FROM entries WHERE rowid = ?", (entry,))
        message, newly_hidden = _decode_message(stored), False
        rolls: list[RolledElsewhere] = []
        copies: list[RolledElsewhere] = []
        for number, roll in enumerate(message.rolls):
            hidden = as_secret_as(roll, self._marks.get(place := _Place(entry, number), roll))
            newly_hidden |= hidden != roll
            (copies if place in self._originals else rolls).append(hidden)
        if newly_hidden:
            message.text, message.full_text = without_numbers(message.text), message.full_text or message.text
        message.rolls, message.copies = tuple(rolls), (*message.copies, *copies)
        self._database.execute("UPDATE entries SET message = ? WHERE rowid = ?", (_encode(message), entry))


def _secrecy_of(roll: RolledElsewhere, message: ChatMessage) -> tuple[bool, bool, bool]:
    return roll.secret, roll.veiled, message.readers is not None


def _dice_of(roll: RolledElsewhere) -> dict[str, object]:
    shown = [*zip(roll.dice, roll.faces, strict=True), *((one.die, one.shows) for one in roll.uncounted)]
    return {
        "faces": repr(shown) if shown else "",
        "total": roll.decimal or roll.total,
        "formula": bare_formula(roll),
    }
