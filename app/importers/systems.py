"""What is known of game systems' chat cards, from systems.toml, and which names hint at a secret."""

import re
from functools import lru_cache
from pathlib import Path

import msgspec


class System(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a game system marks up its chat cards. A mark is a class or the name of an attribute."""

    audiences: frozenset[str] = frozenset()
    """Patterns for a word that names fewer readers than everyone."""
    hiding: frozenset[str] = frozenset()
    """Patterns for a word that speaks of hiding. A mark with either kind of word is taken for secret."""
    secret: frozenset[str] = frozenset()
    """Marks of what players are not shown."""
    harmless: frozenset[str] = frozenset()
    """Marks that only look secret. Several in one entry are harmless only together."""
    collapsed: frozenset[str] = frozenset()
    """Marks of what is styled as hidden until anyone clicks it."""
    for_players: frozenset[str] = frozenset()
    """Marks of what players are shown in place of a secret, and the game master is not."""
    stand_ins: frozenset[str] = frozenset()
    """Attributes whose value players are shown in place of the element."""
    difficulties: frozenset[str] = frozenset()
    """Attributes that hold a number which is secret wherever the element's text repeats it."""
    secret_numbers: frozenset[str] = frozenset()
    """Patterns for a secret number in plain text. Their one group is what comes before it."""
    breakdown_options: frozenset[str] = frozenset()
    """Options of a roll that, if false, show players only its total."""
    discarded: frozenset[str] = frozenset()
    """Marks of a drawn roll that a reroll replaced."""
    shown_rolls: frozenset[str] = frozenset()
    """Places in a message whose rolls the system shows to everyone."""
    distinct_rolls: frozenset[str] = frozenset()
    """Places in a message under which no roll is stored twice."""
    repeating: frozenset[str] = frozenset()
    """Classes of a list whose rows repeat rolls that were posted in other messages."""
    repeating_options: frozenset[str] = frozenset()
    """Options that mark a stored roll as such a repeat, each as a module, a key and its value."""


def _all_systems() -> System:
    text = Path(__file__).with_name("systems.toml").read_bytes()
    systems = map(msgspec.structs.astuple, msgspec.toml.decode(text, type=dict[str, System]).values())
    return System(*(frozenset[str]().union(*sets) for sets in zip(*systems, strict=True)))


KNOWN = _all_systems()

_AUDIENCE = re.compile("|".join(KNOWN.audiences), re.IGNORECASE)
_DOUBTFUL = re.compile("|".join(KNOWN.audiences | KNOWN.hiding), re.IGNORECASE)
_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BETWEEN_WORDS = re.compile(r"[-_\s,]+")


@lru_cache(maxsize=4096)
def words_in(name: str) -> tuple[str, ...]:
    """Split a name into words: `hiddenRoll` and `hidden-roll` both give `hidden` and `roll`."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def hints_at_secret(name: str) -> bool:
    """True for a name such as `gm-only`, `hiddenRoll` or `GMOnly`."""
    return name in KNOWN.secret or any(map(_DOUBTFUL.fullmatch, words_in(name)))


def names_an_audience(value: str) -> bool:
    """True for a value such as `gm`. A value may be a random id, so it is not split at its capitals."""
    return len(value) < 16 and any(map(_AUDIENCE.fullmatch, _BETWEEN_WORDS.split(value)))
