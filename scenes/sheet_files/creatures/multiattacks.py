"""An action that is made of a creature's other actions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from ....text.names import loose_key
from ...fields.types import as_integer
from ...rules.common.sheets import Fields
from ...rules.common.writing import MAX_PARTS
from .prose import RANGED, Reading, tidied
from .shapes import Action, Part

MAX_ROUTINES = 20
"""The most ways to make one multiattack that become abilities."""

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = "|".join(_NUMBERS)
_MAKES = rf"the [\w' -]{{1,60}} makes ({_NUMBER}) ([\w' -]{{1,60}}?) attacks?\b(?! or|:)"


def _has_data(action: Action) -> bool:
    return bool(action.actions or action.action_options)


def _is_plain_attack(ability: Fields) -> bool:
    return "test" in ability and "uses" not in ability


def parts_listed(action: Action) -> Part | None:
    """What an action is made of, by its data or else by prose such as "The toad makes one bite attack"."""
    if _has_data(action):
        return Part(items=[*action.actions, *filter(None, [action.action_options])])
    if action.dc is None and (found := re.match(_MAKES, tidied(action.desc))):
        return Part(action_name=found[2], count=_NUMBERS.index(found[1]) + 1)
    return None


def read_multiattack(
    action: Action, listed: Part, singles: Mapping[str, Fields]
) -> tuple[Reading, list[str]]:
    """A multiattack with a form for each way to make it, and the `singles` that it makes an untold number of.

    If it can also use something, such as a gaze, one more form has only the attacks.
    """
    routines: list[list[str]] = []
    uncounted: dict[str, None] = {}
    found = list(islice(_routines(listed), MAX_ROUTINES + 1))
    whole = len(found) <= MAX_ROUTINES
    for routine in found[:MAX_ROUTINES]:
        names: list[str] = []
        for part in routine:
            name, count = _single_named(part, singles), as_integer(part.count)
            if name is not None and count is not None and 0 < count <= MAX_PARTS - len(names):
                names += [name] * count
            else:
                whole = False
                uncounted |= {} if name is None else {name: None}
        routines.append(names)
    text = tidied(action.desc)
    attacks = [[name for name in names if _is_plain_attack(singles[name])] for names in routines]
    optional = attacks != routines and re.search(r"\b(?:can(?: also)? use|if it can)\b", text) is not None
    whole &= not optional and _prose_agrees(text, routines, attacks)
    whole &= _has_data(action) or re.fullmatch(rf"{_MAKES}\.?", text) is not None
    distinct = dict.fromkeys(tuple(names) for names in routines + (attacks if optional else []) if names)
    forms = {str(at) if at > 1 else "": {"parts": list(names)} for at, names in enumerate(distinct, 1)}
    return Reading(forms, whole), list(uncounted)


def _routines(part: Part) -> Iterator[list[Part]]:
    """Each list of single actions that a part may come to. A choice of several has no known count."""
    if part.choice is not None:
        yield from _routines(part.choice)
    elif part.options and part.choose == 1:
        for option in part.options:
            yield from _routines(option)
    elif part.options:
        singles = (
            one for option in part.options for some in islice(_routines(option), MAX_ROUTINES) for one in some
        )
        yield [one.model_copy(update={"count": None}) for one in singles]
    elif part.items:
        for some in product(*(islice(_routines(item), MAX_ROUTINES + 1) for item in part.items)):
            yield [one for routine in some for one in routine]
    else:
        yield [part]


def _single_named(part: Part, singles: Mapping[str, Fields]) -> str | None:
    """The ability that a part names. The data may say Claws for Claw, or Bite for "Bite (Wolf Form Only)"."""

    def stem(name: str) -> str:
        return loose_key(name.partition(" (")[0]).removesuffix("s")

    wanted = part.action_name or ""
    same = [name for name in singles if loose_key(name) == loose_key(wanted)]
    alike = [name for name in singles if stem(name) == stem(wanted)]
    if not (same or (alike and all(name.startswith(alike[0]) for name in alike))):
        return None
    name = (same or alike)[0]
    return thrown if part.type == RANGED and (thrown := f"{name} ({RANGED})") in singles else name


def _prose_agrees(text: str, routines: Sequence[list[str]], attacks: Sequence[list[str]]) -> bool:
    """False if the prose has a proviso, offers a choice that the data lacks, or counts other attacks."""
    told = {
        _NUMBERS.index(one) + 1 for one in re.findall(rf"\b({_NUMBER}) (?:[\w'-]+ ){{0,2}}attacks\b", text)
    }
    choices = r"\b(?:or|instead|replace|in place of|alternatively)\b"
    return not (
        re.search(r"\b(?:if|unless|when|while|against|as long as)\b", text)
        or (len(routines) == 1 and re.search(choices, text))
        or (told and told.isdisjoint(map(len, attacks)))
    )
