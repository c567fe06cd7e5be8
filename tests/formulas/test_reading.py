"""N1 and N2: what is read, what is refused, and where a formula ends in a line."""

import pytest
from hypothesis import note

from chance import plays
from scenelog.scenes import Malformed
from scenelog.scenes.dice.formula import parse_formula
from scenelog.scenes.dice.groups import MAX_DICE
from scenelog.scenes.dice.notation import formula_end
from scenelog.text.messages import LANGUAGES, speaking

FOREIGN = {
    "penetrating": ["2d6!p", "2d6!!p>4"],
    "target": ["6d10 t7", "5d10t8f1"],
    "not-equal": ["2d6ro!=3", "2d6!<>4", "6d10<>1", "1d20 != 5"],
    "comment": ["d20 # attack", "4d6 // fire", "4d6 /* fire */"],
    "floor-division": ["d20//2"],
    "power": ["3d20^4", "d6**2"],
    "remainder": ["d15%2"],
    "function": ["floor(d6/2)", "1+max(d6, d8)", "round(4d10/3)"],
    "reference": ["d20+@abilities.str.mod", "d20+?{Bonus}", "[[d6]]", "d20 &{tracker}"],
    "table": ["1t[loot]"],
    "annotation": ["3d6 [fire] + 1d4", "2d6[slashing]"],
    "set": ["{4d6, 3d8}kh1", "(1d4, 1d6)kh1", "{3d20+5}>21"],
    "fate-variant": ["4dF.1", "dF.2"],
    "decimal": ["2d6*1.5", "d6+.5"],
    "computed-dice": ["(4-2)d10", "3d(2*6)", "(1d4)d6", "d(6)"],
    "bracket-suffix": ["(2d6+1)k1", "(2d6)!"],
    "custom-die": ["4dc", "d{1,3,5}"],
    "explode-letter": ["5d10x10", "6d10xo", "2d6e6", "2d6ra6", "d6x", "3d6 ie6"],
    "bare-reroll": ["2d6r1", "d6r", "2d8r<2", "4d6k3r=1", "4d6 ir2"],
    "selector": ["4d6p1", "4d6pl1", "4d6k>3", "4d6d<2", "4d6rol1"],
    "clamp": ["4d6+1min3", "(4d6)max3"],
    "unique": ["4d10u", "4d10uo=5"],
    "critical": ["2d20cs>18", "10d20cf<3", "d20cs"],
    "tally": ["4d6df=1", "3d6sf<3", "3d6ms>10", "3d6even", "3d6odd", "5d10>7 b1"],
    "sorting": ["4d6s", "4d6sa", "4d6sd"],
    "matching": ["2d6m", "20d6mt3"],
    "advantage": ["d20 adv", "d20adv"],
    "comparison": ["d20+5>=15", "(2d6)>7", "d20==20", "d20>d20"],
}


def refused(text):
    with pytest.raises(Malformed) as caught:
        parse_formula(text)
    return caught.value


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        *{"4d6k3": "4d6kh3", "4D6D1": "4d6dl1", "3d8dh": "3d8dh1", "d%": "1d100"}.items(),
        *{"2d20kl+-3": "2d20kl1-3", "10 − d6": "-1d6+10", "2 d 6 kh 2": "2d6", "4df+2": "4dF+2"}.items(),
        *{
            "4d6 d1": "4d6dl1",
            "8d6 ma5 mi2": "8d6min2max5",
            "4dFmin-1": "4dFmin-1",
            "d4+0d8!k1": "1d4+0d8",
        }.items(),
        *{"4d6 k3 !!": "4d6!!kh3", "5d6>=8!!": "5d6!!6>=8", "5d6>=8!!max9": "5d6!!max9>=8"}.items(),
        *{"4d6k3!ro1": "4d6ro1!kh3", "5d10>=8!": "5d10!10>=8", "5d10!>=8": "5d10!>=8"}.items(),
        *{
            "5d10 ≥ 8 f=1": "5d10>=8f1",
            "4dFro-1": "4dFro=-1",
            "4dF!-1": "4dF!-1",
            "2d6!k3": "2d6!kh3",
        }.items(),
        *{
            "(2d6 + 6) × 5": "(2d6+6)*5",
            "-(d6-2*3)": "-1d6+6",
            "d6*-2": "1d6*(-2)",
            "d6/(d4/2+1)": "1d6/(1d4/2+1)",
        }.items(),
    ],
)
def test_a_formula_is_stored_in_one_spelling(written, stored):
    assert str(parse_formula(written)) == stored


@pytest.mark.parametrize("notation", FOREIGN)
def test_another_tools_notation_is_refused_by_name(notation):
    for text in FOREIGN[notation]:
        assert refused(text).params["cause"] == f"foreign.{notation}", text
    assert "foreign." not in str(refused(FOREIGN[notation][0]))


@pytest.mark.parametrize(
    ("marked", "code", "cause"),
    [
        ("2d6+▸", "bad-formula", "needs-value"),
        ("2d6 ▸d8", "bad-formula", "needs-operator"),
        ("(2d6▸", "bad-formula", "needs-bracket"),
        ("2d6ro▸", "bad-formula", "needs-test"),
        ("4d6dl1▸dh1", "bad-formula", "twice"),
        ("5d10▸f1", "bad-formula", "lone-failure"),
        ("5d10! ▸>=8", "bad-formula", "whose-test"),
        ("▸5", "bad-dice", "no-dice"),
        ("▸0d6+3", "bad-dice", "no-dice"),
        ("8d6 ▸d4", "bad-formula", "drop-or-die"),
        ("2d6!!▸!", "bad-formula", "twice"),
        ("d6min4▸max3", "bad-dice", "limits-cross"),
        ("d6min▸1000001", "bad-dice", "large-number"),
        ("2d6!!▸k3", "bad-dice", "keep"),
        ("d1▸!!", "bad-dice", "never-ends"),
        ("d6/▸0d6", "bad-dice", "by-zero"),
        ("d6/▸d6max0", "bad-dice", "by-zero"),
        ("600d6+▸401d6", "bad-dice", "many-dice"),
        ("2d▸1000001", "bad-dice", "sides"),
        ("2d6▸kh3", "bad-dice", "keep"),
        ("2d6▸d2", "bad-dice", "drop"),
        ("d6▸!>=1", "bad-dice", "never-ends"),
        ("d1▸!", "bad-dice", "never-ends"),
        ("d6▸rr<7", "bad-dice", "never-ends"),
        ("d6rr<6▸!", "bad-dice", "never-ends"),
        ("d6/▸(2-2)", "bad-dice", "by-zero"),
        ("d6/▸(d4-1)", "bad-dice", "maybe-by-zero"),
        ("d6/▸dF", "bad-dice", "maybe-by-zero"),
        ("d6/▸3d6>4", "bad-dice", "maybe-by-zero"),
        ("d6/▸(d4/2)", "bad-dice", "maybe-by-zero"),
        ("d6+▸1000001", "bad-dice", "large-number"),
        ("d6*▸1000001", "bad-dice", "large-number"),
        ("d6*1000000*▸1000000", "bad-dice", "large-total"),
        ("(" * 20 + "▸(d6", "bad-dice", "deep"),
    ],
)
def test_a_refusal_marks_the_place(marked, code, cause):
    refusal = refused(marked.replace("▸", ""))
    assert (refusal.code, refusal.params["cause"], refusal.params["at"]) == (
        code,
        cause,
        marked.index("▸") + 1,
    )
    for language in LANGUAGES:
        with speaking(language):
            assert marked in refusal.localised()


@pytest.mark.parametrize(
    "text", ["(" * 9000, "9" * 9000 + "d6", "d6" + "*9" * 4000, "d6" + " " * 9000 + "?", "d6+" * 9000]
)
def test_a_huge_formula_gets_a_short_refusal(text):
    assert len(str(refused(text))) < 250


def test_a_long_formula_needs_no_deep_stack():
    assert str(parse_formula("-" * 4000 + "d6" + "+1" * 2900)) == "1d6+2900"


@pytest.mark.parametrize(
    "line",
    [
        *("2d6+3|", "2d6 + 3| fire bolt", "2d6+3| # fire bolt", "2d6|#fire", "d20| 3 goblins", "2d6| damage"),
        *(
            "2 d 6 kh 1| x",
            "4d6 k3| strength",
            "5d10 >= 8 f1| who=Ana",
            "( 2d6 + 6 ) * 5| (gold)",
            "4dF| Fight",
        ),
        *(
            "2d6 r1| axe",
            "2d6 d8|",
            "2d6 + fire|",
            "{2d6, d8}kh1| x",
            "floor(d6/2)| x",
            "d20| faces=3",
            "d%| luck",
        ),
        *(
            "2d6 ro 1| axe",
            "2d6 x 10|",
            "2d6 [fire] + 3|",
            "2d6 fire + d4| ice",
            "d20| sword +1",
            "2d6| [fire]",
        ),
        *("|6x 4d6k3", "|6#4d6k3", "|dice=2d6", "|damage Ana", "|3 goblins", "|", "|dfoo", "|Droid2 d6"),
    ],
)
def test_where_a_formula_ends(line):
    assert formula_end(line.replace("|", "")) == line.index("|")


def test_whatever_is_read_can_be_rolled_and_reads_back_the_same():
    read = 0
    common = [
        *["d6", "3d6", "2d2", "4dF", "d%"] * 3,
        *"++--**//()!!kdf123",
        *("!!", "min2", "ma3", "mi-1", "max0", "0d4", " "),
        "kl",
        "dh",
        "ro",
        "rr",
        ">=",
        "<",
        "=",
    ]
    rare = [*"0 .,[{#^%rx\0²٣é\ud800", "999999", "1000", "9" * 12]

    @plays(2000)
    def check(chance):
        nonlocal read

        def draw(dice):
            return [chance.randint(*((-1, 1) if sides < 0 else (1, sides))) for sides in dice]

        pieces = chance.choices([*common * 4, *rare], k=chance.randint(0, 7))
        text = chance.choice(["", "4d6", "4dF"]) + "".join(pieces)
        note(ascii(text))
        assert 0 <= formula_end(text) <= len(text)
        try:
            formula = parse_formula(text)
        except Malformed as refusal:
            assert refusal.code in ("bad-formula", "bad-dice") and "▸" in str(refusal)
            return
        read += 1
        assert parse_formula(str(formula)) == formula, text
        thrown = formula.roll(draw)
        assert len(formula.dice) <= len(thrown.faces) <= MAX_DICE
        for group, (_, worth) in zip(formula.groups, thrown.worths, strict=True):
            assert group.bounds()[0] <= worth <= group.bounds()[1], text

    check()
    assert read > 150
