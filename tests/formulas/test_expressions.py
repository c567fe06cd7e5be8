"""G6: what an expression comes to, and that no text does anything but give a number or a refusal."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenelog.scenes import Refused
from scenelog.scenes.dice.expressions import number_of, parse_expression, parse_template
from scenelog.scenes.dice.formula import BadFormula

FACES = (6, 2, 6)
NUMBERS = {"bonus": 3, "nd": -2, "dice": 0}
VALUES = NUMBERS | {"count": FACES, "face": FACES}
NAMES = tuple(VALUES)


def value(text):
    return number_of(parse_expression(text, NAMES), VALUES)


def _grown(inner):
    signs = st.sampled_from(["+", "-", "*", "//", "<", "<=", "==", "!=", ">", ">=", "and", "or"])
    return st.one_of(
        st.builds("{} {} {}".format, inner, signs, inner),
        st.builds("({} if ({}) else {})".format, inner, inner, inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds(str.format, st.sampled_from(["({})", "-{}", "(not {})", "abs({})", "count({})"]), inner),
    )


EXPRESSIONS = st.recursive(st.sampled_from([*NUMBERS, "0", "1", "6", "face(2)"]), _grown, max_leaves=12)


@settings(max_examples=300)
@given(EXPRESSIONS)
def test_an_expression_means_what_it_would_in_arithmetic_as_python_writes_that(text):
    names = NUMBERS | {"count": FACES.count, "face": lambda place: FACES[place - 1]}
    try:
        expected = int(eval(text, names))
    except ZeroDivisionError:
        with pytest.raises(ZeroDivisionError):
            value(text)
    else:
        assert value(text) == expected


PIECES = [
    *NAMES,
    *"()+-*/<>=!,.{}[]'\"_0 9\n²é≥−",
    "//",
    "**",
    " if ",
    " else ",
    " not ",
    "min(",
    "d6",
    "kh1",
]


@settings(max_examples=600)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.text(max_size=20)))
def test_any_text_is_read_or_is_refused_at_a_place(text):
    for parse in (parse_expression, parse_template):
        try:
            read = parse(text, NAMES)
        except BadFormula as refusal:
            assert "▸" in str(refusal)
            continue
        try:
            worked = number_of(read, VALUES) if parse is parse_expression else len(read.formula(VALUES).dice)
        except (ZeroDivisionError, Refused):
            continue
        assert type(worked) is int


@pytest.mark.parametrize(
    ("text", "marked", "advice"),
    [
        ("bonsu > 0", "▸bonsu", "Did you mean “bonus”?"),
        ("dice = 6", "dice ▸= 6", "write “==”"),
        ("bonus / 2", "bonus ▸/ 2", "write “//”"),
        ("dice > 1 && nd", "▸&&", "write “and”"),
        ("1 if dice", "dice▸", "“else”"),
        ("count > 1", "▸count", "needs brackets"),
        ("max(1)", "▸max", "two numbers"),
        ("(1 + 2", "2▸", "closing bracket"),
        ("2 ** 9", "*▸*", "whole number"),
        ("1.5", "1▸.5", "its end"),
        ("__import__('os')", "▸__import__", "no name"),
        ("dice.real", "dice▸.real", "its end"),
        ("9" * 5000, "▸9", "1,000,000"),
        ("(" * 21 + "1" + ")" * 21, "(▸1", "20 deep"),
        ("-" * 5000 + "1", "-▸-", "20 deep"),
        ("1+" * 101 + "1", "+▸1", "at most 200"),
    ],
)
def test_a_mistake_is_marked_with_a_likely_fix(text, marked, advice):
    with pytest.raises(BadFormula, match=f"{re.escape(marked)}.*{re.escape(advice)}"):
        parse_expression(text, NAMES)


def test_and_and_or_give_the_value_that_decided():
    assert [value("dice or bonus"), value("bonus and nd")] == [3, -2]


def test_letter_case_and_printed_signs_make_no_difference():
    assert value("MAX(Bonus × 2, 1) ≥ 6 AND nd ≠ −3") == 1


def test_a_result_past_the_limit_is_refused():
    with pytest.raises(Refused):
        value("1000000 * 1000000 * 2")


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("{bonus}d6kh1", "3d6kh1"),
        ("d20+{nd}", "1d20-2"),
        ("{max(dice, 1)}d{bonus * 2}", "1d6"),
        ("d8+{dice}d4", None),
    ],
)
def test_braces_put_numbers_into_a_formula(text, formula):
    filled = parse_template(text, NAMES).formula(VALUES)
    assert str(filled) == formula if formula else filled.dice == (8,)


def test_a_negative_number_of_dice_is_not_read_as_dice_to_subtract():
    with pytest.raises(Refused, match="-2 dice"):
        parse_template("d20+{nd}d6", NAMES).formula(VALUES)
