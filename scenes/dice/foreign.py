"""What Roll20, Foundry, Dice Maiden, d20 and rpg-dice-roller read and scenelog refuses by name."""

import re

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


def foreign_notation(text: str, at: int) -> tuple[int, str] | None:
    """The place and the name of the notation at which reading stopped."""
    at = len(text) - len(text[at:].lstrip())
    for name, pattern in _NOTATIONS.items():
        if re.compile(pattern).match(text, at):
            return at, name
    return None
