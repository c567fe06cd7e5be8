"""The oracle: the real rules, run over every face."""

from collections import Counter
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import pytest

from scenelog.events.rolls import faces_of
from scenelog.scenes.commands import parse_command
from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.rules import Table
from scenelog.scenes.rules.decide import play
from scenelog.scenes.rules.installed import rules_of


class MoreFaces(Exception):
    pass


class Script:
    origin = "typed-in"

    def __init__(self, throws):
        self.throws = list(throws)

    def roll(self, dice, label=None):
        if not self.throws:
            raise MoreFaces(dice)
        return self.throws.pop(0)


class Forced(NamedTuple):
    outcomes: Counter
    winners: Counter
    rolls: Fraction


def _brute_force(scene, line):
    """Take the step with every sequence of faces. It must not be able to go on for ever."""
    state, command = scene.replay(), parse_command(parse_line(line))
    outcomes, winners, rolls = Counter(), Counter(), Fraction()
    scripts = [((), Fraction(1))]
    while scripts:
        throws, chance = scripts.pop()
        before = len(state.rolls)
        with state.undo.trial():
            try:
                play(Table(state, rules_of(state.started), Script(throws)), command)
            except MoreFaces as more:
                possible = list(product(*map(faces_of, more.args[0])))
                scripts += [((*throws, faces), chance / len(possible)) for faces in possible]
            else:
                ended = state.challenges[command.challenge] if command.do == "finish" else state.rolls[before]
                outcomes[ended.outcome or "open"] += chance
                if winner := getattr(ended, "winner", None) or (state.turns and state.turns.current):
                    winners[winner] += chance
                rolls += chance * (len(state.rolls) - before)
    return Forced(outcomes, winners, rolls)


@pytest.fixture(scope="session")
def brute_force():
    return _brute_force
