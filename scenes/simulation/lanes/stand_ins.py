"""Cards for the tables at which the rules are asked. They stand in for those that each lane really has."""

from collections.abc import Sequence

from msgspec.structs import replace

from ....events import Played, Tested
from ....projections.state import Card, Character, Deck, State
from ...commands import Play, Test
from ...rules.common.rolling import plan, plan_test
from ...rules.engine.rule_set import RuleSet, Table

TestOrPlay = Test | Play


def plan_attempt(table: Table, command: TestOrPlay) -> Tested | Played:
    """A test that has no faces yet, or a play that has no card."""
    return plan_test(table, command) if isinstance(command, Test) else plan(table, command, Played)


def holding(character: Character, cards: Sequence[str], size: int) -> Character:
    """A character whose hand is so many copies of the first of some cards, if there are any."""
    return replace(character, hand=tuple(map(Card, cards[:1])) * size) if cards else character


def whole_decks(state: State, rules: RuleSet) -> dict[str, Deck]:
    """The decks of a state, each with every card in its pile."""
    return {owner: Deck("typed-in", state.step, tuple(map(Card, rules.cards))) for owner in state.decks}
