"""Recognising dice notation by its look alone: where a formula ends, and which notations are foreign."""

import re

_DIE = r"d\s?(?:[0-9%(]|f(?![a-z])|f(?=r[or]|[kd]|m(?:in?|ax?)[-0-9]))"
_BEGINS = re.compile(rf"[-+−(\[{{0-9]|{_DIE}|[a-z]{{3,9}}\(", re.I)
_HAS_A_DIE = re.compile(rf"(?<![a-z]){_DIE}", re.I)
_WORD = re.compile(r"\s*([^\s#]+)")
_WANTS_MORE = re.compile(r"(?:[-+−–*×/÷(,{<>=≤≥]|(?<![a-z%0-9])d|^[0-9]+d)$", re.I)
_GOES_ON = re.compile(
    r"""[-+−–*×/÷)}<>=≤≥!%^] | (?:d|k[hl]|d[hl]|ie)$
       | (?:[kd][hl]?|i?r|r[aor]|[bft]|xo?|i?e|c[sf])[0-9<>=]\S*$
       | m(?:in?|ax?)-?[0-9]\S*$""",
    re.I | re.VERBOSE,
)
_DICE = re.compile(rf"[0-9]*{_DIE}", re.I)
_WANTS_A_COUNT = re.compile(r"(?:k[hl]?|d[hl]|r[or]?|\b[fx])$", re.I)
# A suffix apart from its number, or words between two terms, as in `2d6 ro 1` and `2d6 [fire] + d4`.
_MORE_TO_COME = re.compile(
    rf"(?:r[or]?|f|x)\s+[0-9<>=]|[^#=]{{0,200}}?(?:\]\s*[-+*/]|[-+*/]\s*[0-9]*{_DIE})", re.I
)

_NOTATIONS = {
    "penetrating": r"!!?p",
    "not-equal": r"!=|<>",
    "comment": r"#|/\*|//\s*[^\s0-9(d]",
    "floor-division": r"//",
    "power": r"\*\*|\^",
    "remainder": r"%",
    "function": r"[a-z]{3,9}\(",
    "reference": r"[@?&]|\[\[",
    "table": r"t\[",
    "target": r"t[0-9]",
    "annotation": r"\[",
    "set": r"[{,;]",
    "fate-variant": r"(?<=df)\.[0-9]",
    "decimal": r"\.[0-9]",
    "computed-dice": r"d\s?\(|(?<=\))d(?:[0-9%]|f)",
    "bracket-suffix": r"(?<=\))[kdpr!]",
    "custom-die": r"(?<![0-9%]d[0-9])d(?:c\b|[\[{])",
    "explode-letter": r"(?:xo?|i?e|ra)(?![a-z])",
    "bare-reroll": r"i?r(?![a-z])",
    "selector": r"(?<=r[or])[lh]|[kd][<>]|p[lh]?(?![a-z])",
    "clamp": r"(?:min?|max?)[0-9]",
    "unique": r"uo?(?![a-z])",
    "critical": r"c[sf](?![a-z])",
    "tally": r"(?:df|sf|ms|even|odd)(?![a-z])|b[0-9]",
    "sorting": r"s[ad]?(?![a-z])",
    "matching": r"mt?(?![a-z])",
    "advantage": r"adv|dis",
    "comparison": r"==|(?<![ro])[<>=≤≥]+\s*-?[0-9(d]",
}
"""The notations of Roll20, Foundry, Dice Maiden, d20 and rpg-dice-roller that scenelog refuses by name.

The first that matches counts. Each has the message `foreign.NAME`.
"""


def formula_end(text: str) -> int:
    """The place after the formula that a text starts with, or 0 if it starts with none.

    It goes by the look of each word and checks nothing. So a wrong formula is taken whole, for
    `parse_formula` to refuse, and its tail never passes for a label.
    """
    if (word := _WORD.match(text)) is None or not _BEGINS.match(text, word.start(1)):
        return 0
    while (following := _WORD.match(text, word.end())) and (
        _joins(word[1], following[1]) or _MORE_TO_COME.match(text, following.start(1))
    ):
        word = following
    return word.end() if _HAS_A_DIE.search(text, 0, word.end()) else 0


def _joins(word: str, following: str) -> bool:
    if _WANTS_MORE.search(word) or _GOES_ON.match(following):
        return True
    if _DICE.match(following):
        return not word.lower().endswith("x")  # That is a number of times.
    return following.isdecimal() and _WANTS_A_COUNT.search(word) is not None


def foreign_notation(text: str, at: int) -> tuple[int, str] | None:
    """The place and the name of the notation at which reading stopped."""
    at = len(text) - len(text[at:].lstrip())
    for name, pattern in _NOTATIONS.items():
        if re.compile(pattern).match(text, at):
            return at, name
    return None
