"""Refusing typed words that would become public text, though they seem meant to do more.

Only the words outside quotes are looked at, so quotes always make text.
"""

import re
from collections.abc import Container, Iterable, Iterator
from difflib import get_close_matches

from ...text.keywords import SHARED, Keyword
from ...text.names import loose_key
from ..fields.pairs import WHOLLY_QUOTED
from ..refusals import Refused, misspelt
from .known_names import KnownNames, is_luck, listed, named_in, resource_as_typed, words

_FLAGS = ("secret", "hidden")
_SLIPS = {
    slip
    for flag in (*_FLAGS, "secreto")
    for at in range(1, len(flag))
    for slip in (flag[:at] + flag[at + 1 :], flag[: at - 1] + flag[at] + flag[at - 1] + flag[at + 1 :])
}
"""A flag with a letter left out or two swapped. Other slips make real words, such as `ridden`."""

_WORD = re.compile(r"(?<![\w/])/\w+|[^\W_][\w\u0300-\u036f]*|(?<!\S)-h\b")
_NOTATION = re.compile(
    r"""
    # At the start: an operator, or a suffix that needs no number.
      ^[-+−*×/=<>≤≥!%^]\S*
    | ^(?:[b-hkmnpr-uxz]|ie|r[aor]|[kd][hl]|c[sf]|[xu]o|sd|mt|min|max|even|odd)(?![\w'’-])
    # Anywhere: a bonus or a test, a die or a suffix with its number, a group or a number of repeats.
    | (?:(?<!\w)[-−]|[+*×]|[<>=≤≥]{1,2})\s*[0-9]+\b
    | \b(?:[a-z]{1,2}|min|max|ro[lh])[0-9]\w* | \bd%
    | \b[0-9]+(?:d[0-9%]\S*|df\b|[x×](?!\w))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SHOWN = 60


def asks_for_secrecy(word: str) -> bool:
    """True for a word such as `private` or `oculto`, or another tool's command such as `/w`."""
    key, known = loose_key(word[:60]), listed("words.secrecy")
    return key in known or key.removeprefix("/") in known or SHARED.english("field", key, _FLAGS) is not None


def cannot_be_secret(word: str, do: str, fields: Container[str]) -> Refused:
    """The refusal of a word for secrecy in a command that has no `secret` flag."""
    return Refused(words("only-hidden" if "hidden" in fields else "never-secret", word=word, do=do))


def check_secrecy(typed: str, field: str, do: str, fields: Container[str]) -> None:
    """Refuse a word for secrecy among words that would fill `field`, and so be shown to everyone."""
    for word in _unquoted_words(typed):
        if not asks_for_secrecy(word) and loose_key(word[:_SHOWN]) not in _SLIPS:
            continue
        if "secret" not in fields:
            raise cannot_be_secret(word, do, fields)
        raise Refused(words("flag-or-prose", word=word, field=Keyword(field, "field")))


def check_label(typed: str) -> None:
    """Refuse a label in which a word looks like dice notation, ours or another tool's."""
    if notation := _NOTATION.search(_outside_quotes(typed)):
        raise Refused(words("not-a-label", word=notation[0][:_SHOWN]))
    for place, word in enumerate(_unquoted_words(typed)):
        if SHARED.english("field", word, ("advantage", "disadvantage")) or (
            place == 0 and loose_key(word[:_SHOWN]) in listed("words.changing-a-roll")
        ):
            raise Refused(words("not-a-label", word=word))


def may_be_a_type(word: str, names: Iterable[str]) -> bool:
    """False for a word that seems to change a roll, or to be a slip for one of these names."""
    key = loose_key(word[:_SHOWN])
    if key in listed("words.damage-types"):
        return True
    changes_roll = key in listed("words.changing-a-roll") or key in listed("words.changing-damage")
    if not word.replace("-", "").isalpha() or changes_roll or _NOTATION.search(word):
        return False
    if SHARED.english("field", word, ("advantage", "disadvantage", "target", "type", "half", "heal")):
        return False
    return not get_close_matches(key, list(map(loose_key, names)), cutoff=0.7)


def check_names_no_resource(typed: str, names: KnownNames, who: object) -> None:
    """Refuse a reason that seems to name a resource, since the change would then fall on health."""
    known = {*map(loose_key, names.of("resource")), *listed("words.resources")}
    if names.state is None or not (bare := list(_unquoted_words(typed))):
        return
    suspects = [word for word in bare if loose_key(word[:_SHOWN]) in known or is_luck(word)]
    if _may_be_a_resource(bare[0], names, who, alone=len(bare) == 1):
        suspects.insert(0, bare[0])
    if suspects:
        own = map(resource_as_typed, names.of("resource", who))
        raise Refused(words("unknown-resource", who=named_in(who), **misspelt(suspects[0], own)))


def _may_be_a_resource(word: str, names: KnownNames, who: object, *, alone: bool) -> bool:
    """True if the word after an amount is an abbreviation, a near miss, or another score of the sheet."""
    key = loose_key(word[:_SHOWN])
    if (word.isupper() and len(word) > 1) or (alone and len(word) <= 2):
        return True
    if alone and key in map(loose_key, (*names.of("attribute", who), *names.of("skill", who))):
        return True
    spellings = {loose_key(one) for name in names.of("resource") for one in (name, resource_as_typed(name))}
    return bool(get_close_matches(key, spellings, cutoff=0.75))


def _outside_quotes(typed: str) -> str:
    return WHOLLY_QUOTED.sub('""', typed)


def _unquoted_words(typed: str) -> Iterator[str]:
    return (found[0] for found in _WORD.finditer(_outside_quotes(typed)))
