"""The meaning of each column of a roll sheet, from its heading and its first cells.

A meaning is one of `PLAIN_HEADINGS`, or one of these:

- `secret`, `blind`, `public`: who may see the row;
- `dice with faces`: cells such as `3d6 (2, 6, 3)`;
- `a die`: the heading names the die whose faces are below it;
- `one face`: one of the row's faces, as under `Die 2`;
- `number` of dice, `count` of times that the row came up, `label` of the roll, and the row's own `key`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ....text import name_key
from .cells import (
    A_DIE,
    ANSWERS,
    FILLERS,
    HEADINGS,
    NEGATIONS,
    NUMBERING,
    SECRECY_HEADINGS,
    as_one_word,
    counts_up,
    folded,
    is_dice,
    is_dice_with_faces,
    is_number,
    is_result,
    mostly,
)
from .dates import is_clock_alone, is_date, plain_time

SECRECY_COLUMNS = ("secret", "private", "whisper", "hidden", "blind")

_FIELD_HEADINGS = {
    "date": "date day",
    "time": "time timestamp datetime when at",
    "who": "who character charactername speaker pc name",
    "player": "player playername user roller rolledby name",
    "formula": "formula expression diceformula notation",
    "dice": "dice die sides dietype dicetype diesize dicesize",
    "faces": "faces face natural naturalroll naturalvalue nat raw dieroll dicerolls",
    "total": "total totalvalue sum",
    "result": "result results value values rolled rolls rollresult roll",
    "roll": "roll",
    "modifier": "modifier mod bonus",
    **{heading: heading for heading in SECRECY_COLUMNS},
    "text": "text note notes comment comments message description reason",
    "id": "scenelogid",
}
"""The English headings of each field as single words, best first.

The ids that scenelog 1.0 gave to rows follow from these, so other spellings belong in vocabulary.toml.
"""

PLAIN_HEADINGS = frozenset(" ".join(_FIELD_HEADINGS.values()).split())

COMMON_DICE = ("4", "6", "8", "10", "12", "20", "100")

_TOKEN = re.compile(r"[^\W\d_]+|[0-9]+|#")
_A_YEAR = re.compile("(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])|[0-9]/[0-9]{1,2}/[0-9]")
_CAMEL_CASE = re.compile("(?<=[a-z])(?=[A-Z])")
_ANYWHERE_IN_A_HEADING = ("date", "time", "who", "player")
_SHORTEST_KEY = 12


def plain_word(heading: str) -> str:
    """Reduce a heading to one word: `Die_Type (required):` becomes `dietype`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", name_key(heading[:200]))


def fields_of(words: Sequence[str]) -> dict[str, int]:
    """The column of each field, given plain headings. A column goes to the first field that wants it."""
    columns: dict[str, int] = {}
    for field, headings in _FIELD_HEADINGS.items():
        places = (words.index(word) for word in headings.split() if word in words)
        if (free := next((at for at in places if at not in columns.values()), None)) is not None:
            columns[field] = free
    if not columns.keys() & {"dice", "formula"}:
        # With no other column for the dice, “roll” is the formula, as in “roll, result” and “roll, total”.
        if "roll" in columns:
            columns["formula"] = columns.pop("roll")
        elif "result" in columns and words[columns["result"]] == "roll":
            columns["formula"] = columns.pop("result")
    elif "roll" in columns and not columns.keys() & {"faces", "total"}:
        columns["faces"] = columns.pop("roll")
    if "result" in columns and "modifier" in columns and words[columns["result"]] == "roll":
        columns.setdefault("faces", columns.pop("result"))  # As in “die, roll, modifier”.
    if "result" in columns and ("faces" in columns) != ("total" in columns):
        columns["total" if "faces" in columns else "faces"] = columns.pop("result")
    return columns


def has_dice_and_results(columns: dict[str, int]) -> bool:
    return bool(columns.keys() & {"dice", "formula"} and columns.keys() & {"faces", "total", "result"})


def tokens_of(heading: str) -> list[str]:
    return _TOKEN.findall(folded(_CAMEL_CASE.sub(" ", heading[:200])))


def meaning_of(heading: str, cells: Sequence[str]) -> str | None:
    tokens, word = tokens_of(heading), plain_word(heading)
    if secrecy := _secrecy(tokens, cells):
        return secrecy
    if tokens and mostly(is_dice_with_faces, cells):
        return "dice with faces"
    if len(A_DIE.findall(heading[:200])) == 1 and mostly(is_result, cells):
        return "a die" if _fields_named(tokens).isdisjoint(("total", "modifier")) else "total"
    if _numbers_the_rows(tokens, cells):
        return None
    if len(tokens) == 2 and tokens[1].isdecimal() and _fields_named(tokens[:1]) & {"dice", "faces", "result"}:
        return "one face" if mostly(is_number, cells) else None
    if word in ("roll", "rolls") and any(cells) and not mostly(_is_dice_or_result, cells):
        return "label"
    if word in PLAIN_HEADINGS and word not in SECRECY_COLUMNS:
        return None if word == "day" and not mostly(is_date, cells) else word
    guess = next((meaning for meaning in _guesses(word, tokens) if _fits(meaning, cells)), None)
    if guess in (None, "label") and _say_who_sees(cells):
        return "secret"
    return "date" if guess is None and tokens and _are_dates(cells) else guess


def _say_who_sees(cells: Sequence[str]) -> bool:
    """True if the cells hold words such as `public`, `gmroll` and `blind`."""
    answers = [ANSWERS.get(as_one_word(one), "other") for one in cells if one]
    return not {"secret", "blind"}.isdisjoint(answers) and 2 * answers.count("other") <= len(answers)


def _are_dates(cells: Sequence[str]) -> bool:
    return mostly(lambda one: not is_number(one) and _A_YEAR.search(one) is not None and is_date(one), cells)


def is_foreign(heading: str) -> bool:
    """True if a heading is Portuguese or French, and not English."""
    tokens = tokens_of(heading)
    languages = {language for word, _, language in HEADINGS if word in tokens and word not in PLAIN_HEADINGS}
    return bool(languages) and "en" not in languages


def _secrecy(tokens: list[str], cells: Sequence[str]) -> str | None:
    kinds = {SECRECY_HEADINGS.get(word) for word in (*tokens, "".join(tokens))} - {None}
    if not kinds or "text" in _fields_named(tokens):  # Secret notes are not about the roll, and stay unused.
        return None
    answers = mostly(lambda one: as_one_word(one) in ANSWERS, cells) and not mostly(_is_over_one, cells)
    if not kinds & {"secret", "blind"} and not answers:
        return None
    if not NEGATIONS.isdisjoint(tokens):
        return "secret" if kinds == {"public"} else "public"
    if "blind" in kinds or ("game_master" in kinds and len(tokens) > 1):
        return "blind"
    return "public" if kinds == {"public"} else "secret"


def _is_over_one(text: str) -> bool:
    return text.isdecimal() and text not in ("0", "1")


def _is_dice_or_result(text: str) -> bool:
    return is_result(text) or A_DIE.search(text) is not None


def _numbers_the_rows(tokens: list[str], cells: Sequence[str]) -> bool:
    return "#" in tokens or (not NUMBERING.isdisjoint(tokens) and counts_up(cells))


def _meanings(word: str) -> list[str]:
    others = [meaning for known, meaning, _ in HEADINGS if known == word]
    return [word, *others] if word in PLAIN_HEADINGS else others


def _field(meaning: str) -> str:
    """The field that a meaning fills: `natural` fills `faces`, and `roll` counts as a result."""
    fields = fields_of([meaning, "dice" if meaning == "roll" else ""])
    return next((field for field, at in fields.items() if at == 0), meaning)


def _fields_named(tokens: Iterable[str]) -> set[str]:
    return {_field(meaning) for token in tokens for meaning in _meanings(token)}


def _guesses(word: str, tokens: list[str]) -> Iterator[str]:
    yield from _meanings(folded(word))
    yield from _meanings("".join(token for token in tokens if token not in FILLERS))
    if FILLERS.issuperset(tokens) and _fields_named(tokens) & {"dice", "result"}:  # As in `Dice rolled`.
        yield from ("dice", "faces" if "dice" in _fields_named(set(tokens) - {"de", "des"}) else "result")
    named = _fields_named([token for token in tokens if token not in FILLERS])
    yield from (field for field in _ANYWHERE_IN_A_HEADING if field in named)


def _fits(meaning: str, cells: Sequence[str]) -> bool:
    tests: dict[str, Callable[[str], bool]] = {
        "date": is_date,
        "time": lambda one: is_date(one) or is_clock_alone(plain_time(one)),
        **dict.fromkeys(("dice", "formula"), lambda one: is_dice(one) or one in COMMON_DICE),
        **dict.fromkeys(("faces", "total", "result", "modifier", "number", "count"), is_result),
        **dict.fromkeys(("who", "player", "label"), _is_name),
    }
    test = _is_dice_or_result if meaning == "roll" else tests.get(_field(meaning))
    return test is None or not any(cells) or mostly(test, cells)


def _is_name(text: str) -> bool:
    return len(text) >= _SHORTEST_KEY or not (is_result(text) or as_one_word(text) in ("yes", "no"))


def meanings_by_content(columns: Sequence[Sequence[str]]) -> list[str | None]:
    """Guess the columns of a sheet with no header, from rows such as `2024-03-01, Ana, d20, 17`."""
    meanings: list[str | None] = []
    for cells in columns:
        after_dice = "dice" in meanings or "dice with faces" in meanings
        if mostly(is_dice_with_faces, cells):
            options = ["dice with faces"]
        elif mostly(is_dice, cells):
            options = ["dice"]
        elif mostly(lambda one: ":" in one and is_clock_alone(one), cells):
            options = ["time"]
        elif _are_dates(cells):
            options = ["date"]
        elif after_dice and _say_who_sees(cells):
            options = ["secret"]
        elif mostly(lambda one: one.isdecimal() and len(one) >= _SHORTEST_KEY, cells):
            options = ["key"] * (len(set(cells)) == len(cells)) + ["player"]
        elif mostly(is_result, cells):
            options = ["result", "total"] if after_dice or len(columns) == 1 else []
        else:
            options = ["player", "who"] if any(cells) and not after_dice else []
        meanings.append(next((option for option in options if option not in meanings), None))
    # A lone column of long numbers is more use as accounts than as keys.
    return meanings if "player" in meanings else ["player" if one == "key" else one for one in meanings]
