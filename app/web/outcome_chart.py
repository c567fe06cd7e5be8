"""The start page's chart: the chances of a game's outcomes by bonus, beside those of the unchanged game."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from time import thread_time
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ...scenes import Refused
from ...scenes.odds import PlainTest, verdict_chances
from ...scenes.rules import Critical, RuleSet, reads_of
from ..narration.chances.bars import percent, shares
from ..narration.game_chart import chart_assumptions
from ..narration.house_rules import words
from ..narration.lines import plain, signed
from ..terminal.game_chart import game_chart
from .errors import WebError
from .limits import HOUSE_RULE_SECONDS

Kind = Literal["test", "attack", "save"]
Edge = Literal["advantage", "disadvantage"]
_Verdict = tuple[str, Critical | None]
_Chances = Mapping[_Verdict, Fraction]

_CRITICALS: tuple[Critical | None, ...] = ("high", None, "low")


class Band(Struct):
    """An outcome, or the part of one that is a critical."""

    label: str
    worth: int


class Bar(Struct):
    chances: list[float]
    """The chance of each band."""
    figures: list[str]
    succeeds: str


class BonusRow(Struct):
    bonus: str
    bar: Bar | None
    unchanged: Bar | None
    """The bar of the game as it was, or null if nothing has been changed."""


class OutcomeChart(Struct):
    nd: int | None
    kind: Kind
    kinds: list[Kind]
    """The kinds of roll that the game tells apart."""
    takes_edge: bool
    bands: list[Band]
    rows: list[BonusRow]
    notes: list[str]


class Played(NamedTuple):
    """A game, with the options that it is played under."""

    rules: RuleSet
    options: Mapping[str, Any]


def outcome_chart(
    game: Played, base: Played, nd: int | None, kind: Kind | None, edge: Edge | None
) -> OutcomeChart:
    """Chart a test. The `base` says which bonuses and which ND, so those hold still as a rule changes."""
    rules, (bonuses, usual_nd) = game.rules, _axes(base.rules)
    kinds: list[Kind] = ["attack"] if "attack" in reads_of(rules) else []
    kinds += ("test", "save") if "save" in reads_of(rules) else ("test",)
    test = PlainTest(0, usual_nd if nd is None or usual_nd is None else nd, None, kind or kinds[0], edge)
    now = _column(game, test, bonuses)
    before = [None] * len(now) if game == base else _column(base, test, bonuses)
    seen = {verdict for one in (*now, *before) if isinstance(one, Mapping) for verdict in one}
    verdicts: list[_Verdict] = [
        (name, critical) for name in rules.outcomes for critical in _CRITICALS if (name, critical) in seen
    ]
    return OutcomeChart(
        test.nd,
        test.kind,
        kinds,
        takes_edge=not rules.cards,
        bands=[_band(verdict, verdicts, rules) for verdict in verdicts],
        rows=[
            BonusRow(signed(bonus), _bar(new, verdicts, rules), _bar(old, verdicts, rules))
            for bonus, new, old in zip(bonuses, now, before, strict=True)
        ],
        notes=[*map(plain, chart_assumptions(rules)), *_gaps(dict(zip(bonuses, now, strict=True)), rules)],
    )


@lru_cache(maxsize=64)
def _axes(rules: RuleSet) -> tuple[Sequence[int], int | None]:
    """The bonuses that suit a game's dice, and a middling ND if it has any."""
    chart = game_chart(rules, seconds=HOUSE_RULE_SECONDS)
    nds = list(dict.fromkeys(nd for _, nd in chart))
    return list(dict.fromkeys(bonus for bonus, _ in chart)), nds[len(nds) // 2]


def _column(game: Played, test: PlainTest, bonuses: Sequence[int]) -> list[_Chances | Refused | WebError]:
    deadline = thread_time() + HOUSE_RULE_SECONDS / 2

    def chances(bonus: int) -> _Chances | Refused | WebError:
        if thread_time() > deadline:
            return WebError("too-much-work", limit=HOUSE_RULE_SECONDS)
        try:
            return verdict_chances(game.rules, test._replace(bonus=bonus), game.options)
        except Refused as refusal:
            return refusal

    return list(map(chances, bonuses))


def _band(verdict: _Verdict, among: Sequence[_Verdict], rules: RuleSet) -> Band:
    name, critical = verdict
    label, is_split = rules.called("outcome", name), sum(other == name for other, _ in among) > 1
    return Band(
        str(words(f"band.{critical}", outcome=label) if critical and is_split else label),
        rules.outcomes[name],
    )


def _bar(found: _Chances | Exception | None, verdicts: Sequence[_Verdict], rules: RuleSet) -> Bar | None:
    if not isinstance(found, Mapping):
        return None
    chances = [found.get(verdict, Fraction()) for verdict in verdicts]
    succeeds = sum((chance for (name, _), chance in found.items() if rules.is_success(name)), Fraction())
    return Bar(list(map(float, chances)), shares(chances), percent(succeeds))


def _gaps(column: Mapping[int, _Chances | Refused | WebError], rules: RuleSet) -> Iterator[str]:
    """Why some bonuses have no bar, and which outcomes are in none."""
    refused, seen = dict[str, list[str]](), set[str]()
    for bonus, one in column.items():
        if isinstance(one, Mapping):
            seen |= {name for name, _ in one}
        else:
            refused.setdefault(one.localised(), []).append(signed(bonus))
    yield from (str(words("no-chances", bonuses=bonuses, refusal=why)) for why, bonuses in refused.items())
    if seen and (never := [rules.called("outcome", name) for name in rules.outcomes if name not in seen]):
        yield str(words("never", outcomes=never))
