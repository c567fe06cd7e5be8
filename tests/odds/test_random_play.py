"""In random play, the odds refuse what the rules refuse, and allow for whatever then happens."""

from contextlib import suppress

import pytest

from chance import plays
from random_play import ANY_FILE, RULE_SETS, random_commands, random_scene
from scenelog.app.narration.chances.odds import exact
from scenelog.events import Harmed, TurnStarted
from scenelog.scenes import Refused
from scenelog.scenes.odds import odds_of, simulate
from scenelog.scenes.simulation import Simulation

ASKED = ("use", "attack", "damage", "react", "pass", "continue", "test", "play")


def asked(view, command):
    """The odds, or None if they are refused. Any other exception fails the test."""
    with suppress(Refused):
        simulate(view, command, runs=3, seed=1)
    with suppress(Refused):
        found = odds_of(view, command)
        assert sum(found.outcomes.values()) == 1 and list(exact(found, view.rule_set))
        return found


@pytest.mark.parametrize("rules", [*RULE_SETS, ANY_FILE])
@plays(4)
def test_what_happens_was_possible_and_a_player_gets_the_same_odds_or_none(rules, chance):
    scene = random_scene(rules, chance)
    for command in random_commands(scene, chance, 100):
        found = asked(scene, command) if command["do"] in ASKED else None
        if found and not any(map(scene.state.hides, scene.state.cast.values())):
            for player in {one.sheet.player for one in scene.state.present} - {None}:
                theirs = asked(scene.seen_by(player), command)
                if theirs and any("the roll alone" in one for one in theirs.assumed):
                    assert (theirs.saver, theirs.outcomes, theirs.fates) == (found.saver, found.outcomes, {})
                else:
                    assert theirs in (None, found)
        with suppress(Refused):
            events = scene.do(command).events
            if found and found.target and not scene.state.waiting and TurnStarted not in map(type, events):
                harms = (one for one in events if isinstance(one, Harmed) and one.who == found.target)
                assert sum(one.dealt for one in harms) in found.totals or found.cut_off
    with suppress(Refused):
        Simulation(scene, seed=1).scene(1)
