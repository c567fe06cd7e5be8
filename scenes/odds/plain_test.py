"""The chances of a plain test in a game, which need no scene."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Attribute, Played, Term, Tested
from ...events.abilities import Edge, RollKind
from ...events.rolls import Call, Critical
from ..games import empty_table
from ..refusals import Malformed
from ..rules.common.rolling import judged, totalled, with_one_throw
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.game_files.sources import reads_of
from ..rules.guard import wrap_plugin_errors
from .budget import EXACT, Budget
from .distributions import verdicts
from .throws import Distribution


class PlainTest(NamedTuple):
    """One test by nobody in particular. A game of cards minds neither its `kind` nor its `edge`."""

    bonus: int
    nd: int | None = None
    die: int | None = None
    kind: RollKind = "test"
    edge: Edge | None = None


def outcome_chances(
    rules: RuleSet, bonus: int, nd: int | None = None, *, die: int | None = None
) -> dict[str, Fraction]:
    """The exact chance of each of a game's outcomes, best first, in one test with a bonus.

    `nd` is needed if the game has NDs, and is ignored otherwise. Where an attribute has a die of its own,
    `die` gives its sides, which are by default those of the game's `sample_rating`. In a game of cards,
    one card is played at random from a whole deck. Raises `Refused` if the rules would refuse the test,
    and `NoOdds` if it is too large.
    """
    chances = dict.fromkeys(rules.outcomes, Fraction())
    for (outcome, _), chance in verdict_chances(rules, PlainTest(bonus, nd, die)).items():
        chances[outcome] += chance
    return chances


def verdict_chances(
    rules: RuleSet, test: PlainTest, options: Mapping[str, Any] | None = None
) -> dict[tuple[str, Critical | None], Fraction]:
    """The exact chance of each outcome that can come up, with each critical that can come with it."""
    if rules.takes_nd and test.nd is None:
        raise Malformed("challenge-or-nd", do=rules.attempt.do)
    table, ways = empty_table(rules, options), Counter[tuple[str | None, Critical | None]]()
    with wrap_plugin_errors(rules):
        for count, roll in _rolls(table, test):
            ways[roll.outcome, roll.critical] += count
    return {
        (outcome, critical): Fraction(count, ways.total())
        for (outcome, critical), count in ways.items()
        if outcome is not None
    }


def _rolls(table: Table, test: PlainTest) -> Distribution:
    rules, (bonus, nd, die, kind, edge) = table.rules, test
    nd = nd if rules.takes_nd else None
    terms = (Term(source_of_bonus(rules), "", bonus),) if rules.adds_attribute else ()
    if rules.cards:
        play = Played(None, "typed-in", terms=terms, nd=nd)
        plays = (
            replace(play, cards=(one,), kept=rules.card_value(one, table.options)) for one in rules.cards
        )
        return [(1, judged(table, totalled(table, one))) for one in plays]
    sides = die or rules.attribute("", "", _sample_rating(rules)).sides
    target, call = "" if kind == "attack" else None, Call("save") if kind == "save" else None
    roll = Tested(None, "typed-in", terms=terms, nd=nd, target=target, call=call)
    roll = with_one_throw(rules, roll, Attribute("", bonus, sides))
    if edge is not None:
        keeps_higher = (edge == "advantage") == (rules.advantage_keeps == "higher")
        roll = replace(roll, dice=roll.dice * 2, keep="higher" if keeps_higher else "lower")
    return verdicts(table, roll, Budget(EXACT))


def _sample_rating(rules: RuleSet) -> int | str:
    return int(rules.sample_rating) if rules.sample_rating.isdecimal() else rules.sample_rating


def source_of_bonus(rules: RuleSet) -> str:
    """Whose bonus `outcome_chances` takes it to be: the attribute's, unless the game reads only the skill."""
    reads = reads_of(rules)
    return "skill" if "skill" in reads and "attribute" not in reads else "attribute"
