"""The chances of a plain test in a game, which need no scene."""

from collections import Counter
from fractions import Fraction

from msgspec.structs import replace

from ...events import Attribute, Played, Term, Tested
from ..games import empty_table
from ..refusals import Malformed
from ..rules.common.rolling import judged, totalled, with_one_throw
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.game_files.sources import reads_of
from ..rules.guard import wrap_plugin_errors
from .budget import EXACT, Budget
from .distributions import verdicts
from .throws import Distribution


def outcome_chances(
    rules: RuleSet, bonus: int, nd: int | None = None, *, die: int | None = None
) -> dict[str, Fraction]:
    """The exact chance of each of a game's outcomes, best first, in one test with a bonus.

    `nd` is needed if the game has NDs, and is ignored otherwise. Where an attribute has a die of its own,
    `die` gives its sides, which are by default those of the game's `sample_rating`. In a game of cards,
    one card is played at random from a whole deck. Raises `Refused` if the rules would refuse the test,
    and `NoOdds` if it is too large.
    """
    if rules.takes_nd and nd is None:
        raise Malformed("challenge-or-nd", do=rules.attempt.do)
    table = empty_table(rules)
    with wrap_plugin_errors(rules):
        ways = Counter[str | None]()
        for count, roll in _rolls(table, bonus, nd if rules.takes_nd else None, die):
            ways[roll.outcome] += count
    return {outcome: Fraction(ways[outcome], ways.total()) for outcome in rules.outcomes}


def _rolls(table: Table, bonus: int, nd: int | None, die: int | None) -> Distribution:
    rules = table.rules
    terms = (Term(source_of_bonus(rules), "", bonus),) if rules.adds_attribute else ()
    if rules.cards:
        play = Played(None, "typed-in", terms=terms, nd=nd)
        plays = (
            replace(play, cards=(one,), kept=rules.card_value(one, table.options)) for one in rules.cards
        )
        return [(1, judged(table, totalled(table, one))) for one in plays]
    sides = die or rules.attribute("", "", _sample_rating(rules)).sides
    roll = with_one_throw(rules, Tested(None, "typed-in", terms=terms, nd=nd), Attribute("", bonus, sides))
    return verdicts(table, roll, Budget(EXACT))


def _sample_rating(rules: RuleSet) -> int | str:
    return int(rules.sample_rating) if rules.sample_rating.isdecimal() else rules.sample_rating


def source_of_bonus(rules: RuleSet) -> str:
    """Whose bonus `outcome_chances` takes it to be: the attribute's, unless the game reads only the skill."""
    reads = reads_of(rules)
    return "skill" if "skill" in reads and "attribute" not in reads else "attribute"
