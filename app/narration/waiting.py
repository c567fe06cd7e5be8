"""Whom the table waits for, and for what."""

from collections.abc import Iterator, Sequence

from ...projections import Challenge, State
from ...scenes.rules import RuleSet, narration_rules
from .lines import Line, joined, line, name, strong
from .story.abilities import waiting_line
from .story.challenges import awaited, is_open_to_all
from .story.context import say


def waited_for(state: State) -> list[str]:
    """The characters whom the table waits for, as far as the viewer of this state knows.

    A reaction or a save that waits stops all else. Otherwise they are those who hold a roll, those who owe
    one in an open challenge or for initiative, and whoever's turn it is. A closed scene waits for nobody.
    """
    return list(dict.fromkeys(who for some, _ in _waits(state) for who in some))


def waiting_lines(state: State) -> list[Line]:
    """A line for each thing that the table waits for, with the characters and their players."""
    return [told for _, told in _waits(state)]


def owes_a_roll(state: State, who: str) -> bool:
    rules = narration_rules(state.started)
    return any(who in _owing(challenge, rules) for challenge in state.open_challenges)


def _owing(challenge: Challenge, rules: RuleSet) -> Sequence[str]:
    return () if is_open_to_all(challenge.terms, rules) else awaited(challenge)


def _waits(state: State) -> Iterator[tuple[list[str], Line]]:
    rules = narration_rules(state.started)
    if state.closed:
        return
    if (waiting := state.waiting) is not None:
        yield [waiting.who], waiting_line(waiting, rules, _with_players(state, [waiting.who]))
        return
    holders = [one.name for one in state.present if one.held is not None]
    for who in holders:
        yield [who], say("waiting.held", who=_with_players(state, [who]))
    for challenge in state.open_challenges:
        if owing := [who for who in _owing(challenge, rules) if who not in holders]:
            yield owing, say("waiting.roll", who=_with_players(state, owing), challenge=strong(challenge.id))
    if (turns := state.turns) is not None and turns.current and turns.current not in holders:
        who = [turns.current]
        yield who, say("waiting.turn", who=_with_players(state, who), round=turns.round)


def _with_players(state: State, characters: list[str]) -> Line:
    def named(who: str) -> Line:
        player = state.cast[who].sheet.player if who in state.cast else None
        return line(name(who), f" ({player})" if player and player != who else "")

    return joined(map(named, characters))
