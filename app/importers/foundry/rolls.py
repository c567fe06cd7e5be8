"""The dice inside Foundry's serialised rolls. Formulas are untidy, so they are never parsed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from ....events import RolledElsewhere
from ....scenes.importing import as_secret_as, face_counts
from ..common import DECODE_ERRORS, BadEntry, RollBuilder, as_whole
from ..markup import SYSTEMS

Node = dict[str, Any]

NAMES_A_DIE = re.compile(r"(?<![a-z])d[0-9]", re.IGNORECASE)
_NESTING = ("terms", "dice", "roll", "_number", "_faces", "term", "operands", "die")
"""The keys under which a roll or a term holds others. The last three are the Pathfinder system's."""
_UNNUMBERED = {"FateDie": "dF", "Coin": "coin"}
_REPEATING = [option.split() for option in SYSTEMS.repeating_options]

_decode = msgspec.json.Decoder(Node).decode

_ID = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{16}(?![A-Za-z0-9])")

_ACTOR_OF_A_TOKEN = re.compile(r"(Token\.\w{16})\.Actor\.\w{16}")

MOST_IDS = 200

LONGEST_NAME = 200


@dataclass(eq=False)
class FoundRoll:
    """A roll, with what is known of it from the place where it was found."""

    roll: RolledElsewhere
    node: Node = field(default_factory=dict[str, Any])
    """The roll as Foundry serialised it. A drawn one has none."""
    is_stored: bool = False
    """True if the roll is one of the message's own `rolls`."""
    roller: tuple[str, ...] = ()
    """The ids or names of whoever is said to have made the roll."""
    repeats: bool = False
    """True if the roll's place is known to repeat the rolls of other messages."""
    in_public_words: bool = False
    """True if the card's public text gives the roll's total."""
    only_unshown: bool = False
    """True if the roll is secret only because the card does not show it."""

    @property
    def is_marked_secret(self) -> bool:
        return self.roll.secret and not self.only_unshown

    @cached_property
    def parts(self) -> list["FoundRoll"]:
        """The rolls with dice that lie directly inside this one: in a pool, a function or parentheses."""
        inner = (read_roll(node, []) for node in _inner_rolls(self.node))
        return [one for one in inner if one and (one.roll.faces or one.roll.uncounted)]

    def split(self) -> list["FoundRoll"]:
        """Split the roll into its parts and one more roll for any other dice, all as secret as the whole."""
        pieces = list(self.parts)
        inside = face_counts(*(part.roll for part in pieces))
        if outside := list((face_counts(self.roll) - inside).elements()):
            dice, faces = zip(*outside, strict=True)
            pieces.append(FoundRoll(RolledElsewhere(dice=dice, faces=faces)))
        for piece in pieces:
            piece.roll = replace(piece.roll, secret=self.roll.secret, veiled=self.roll.veiled)
            piece.only_unshown = self.only_unshown
        return pieces

    def hide_as(self, copy: "FoundRoll") -> None:
        """Make the roll at least as secret as a copy of it is marked to be."""
        self.roll = as_secret_as(self.roll, replace(copy.roll, secret=copy.is_marked_secret))
        self.only_unshown = self.only_unshown and not copy.is_marked_secret

    def take_roller_of(self, copy: "FoundRoll") -> None:
        """Learn from a copy whose roll this is. Only a known place can say so of a stored roll."""
        if copy.repeats or not (self.is_stored or self.roller):
            self.roller, self.repeats = (*self.roller, *copy.roller), copy.repeats


def read_roll(serialised: object, faults: list[BadEntry], *, is_stored: bool = False) -> FoundRoll | None:
    results = RollBuilder(faults)
    try:
        node = _decode(serialised) if isinstance(serialised, str) else msgspec.convert(serialised, Node)
        msgspec.convert(node.get("terms", node.get("dice")), list[Any])
        _gather(node, results, kept=True)
    except DECODE_ERRORS:
        faults.append(BadEntry("not-a-roll"))
        return None
    found = FoundRoll(results.roll(node.get("formula"), node.get("total")), node, is_stored)
    for options in _nodes(node["options"]) if node.get("options") else ():
        if any(options.get(name) is False for name in SYSTEMS.breakdown_options):
            found.roll = replace(found.roll, veiled=True)
        for module, key, value in _REPEATING:
            for marks in (marks for marks in _nodes(options.get(module)) if marks.get(key) == value):
                found.roller, found.repeats = ids_in(*map(str, marks.values())), True
    return found


def _inner_rolls(node: Node) -> Iterator[Node]:
    for key in (*_NESTING, "rolls"):
        for inner in _nodes(node.get(key)):
            yield from [inner] if key in ("roll", "rolls") and "formula" in inner else _inner_rolls(inner)


def _gather(node: Node, results: RollBuilder, *, kept: bool) -> None:
    for key in _NESTING:
        if nested := node.get(key):
            for inner in _nodes(nested):
                _gather(inner, results, kept=kept)
    if "faces" in node:
        _die(node, results, kept=kept)
    elif pool := _nodes(node.get("rolls")):
        totals = _nodes(node.get("results"))  # One for each roll, saying whether the pool kept it.
        for at, roll in enumerate(pool):
            _gather(roll, results, kept=kept and (at >= len(totals) or _is_kept(totals[at])))


def _die(die: Node, results: RollBuilder, *, kept: bool) -> None:
    sides, other = as_whole(die["faces"]), _UNNUMBERED.get(str(die.get("class")))
    # Up to v0.6, `results` was called `rolls`, and each `result` a `roll`.
    for result in msgspec.convert(die.get("results") or die.get("rolls") or [], list[Node]):
        value, counts = result.get("result", result.get("roll")), kept and _is_kept(result)
        if other is None and sides is not None:
            results.face(sides, value, kept=counts)
        else:
            results.other(other or f"d{die['faces']}", value, kept=counts)


def _is_kept(result: Node) -> bool:
    """True if a result counts. A face that `min` or `max` overrode is `rerolled`, but stays `active`."""
    return bool(result.get("active", not result.get("rerolled"))) and not result.get("discarded")


def _nodes(value: Any) -> list[Node]:
    """The tables in a value, without the bare strings and numbers that lie among a roll's terms."""
    items = cast("list[Any]", value) if isinstance(value, list) else [value]
    return [item for item in items if type(item) is dict]


def ids_in(*texts: str) -> tuple[str, ...]:
    """Find what looks like a document's id. A token's actor is left out, as many tokens share one."""
    plain = (_ACTOR_OF_A_TOKEN.sub(r"\1", text) for text in texts)
    return tuple(islice(dict.fromkeys(found for text in plain for found in _ID.findall(text)), MOST_IDS))


def rollers_in(fields: Iterable[tuple[str, object]]) -> tuple[str, ...]:
    """Find the ids of possible rollers in the fields beside a roll, leaving out its target."""
    texts = (value for name, value in fields if isinstance(value, str) and "target" not in name.lower())
    return ids_in(*(text for text in texts if len(text) <= LONGEST_NAME))
