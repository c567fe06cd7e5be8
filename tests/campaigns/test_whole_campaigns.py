"""Whole campaigns, played at random and looked at in every way after each turn.

Faults live where two features meet, so a new feature gets an action in `twins.py`, and a new way of looking
goes in `looking.py`. Set SCENELOG_CAMPAIGNS to play more campaigns than the usual one for each game.
"""

import os
import time
from contextlib import ExitStack, closing

import pytest
from campaigns.looking import everything_seen
from campaigns.offers import why_not_accepted
from campaigns.twins import PLAYERS, Twins
from web.serving import in_thread

from chance import plays

TURNS = 14


@pytest.mark.parametrize("rules", ["attribute-dice", "luck-cards", "d20", "5e"])
@plays(int(os.environ.get("SCENELOG_CAMPAIGNS", "1")))
def test_nothing_crashes_every_offer_holds_and_twins_look_alike(rules, chance, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 1_900_000_000 * 10**9)  # Both twins play at one moment.
    with ExitStack() as stack:
        logs = [tmp_path_factory.mktemp("twin") / "game.db" for _ in range(2)]
        tables = [stack.enter_context(in_thread(log)) for log in logs]
        twins = stack.enter_context(closing(Twins(tables, rules, chance)))
        twins.begin()
        turn = 0  # Shrinking may leave no turn at all.
        for turn, action in enumerate(chance.steps(TURNS, twins.next_action)):
            getattr(twins, action)()
            check_offers(twins)
            # Looking is most of the cost, so the viewers take turns. A fault in a step stays in the log.
            check_secrets(twins, PLAYERS[turn % 2])
            if turn % 3 == 0:
                everything_seen(tables[0], None)
        check_secrets(twins, PLAYERS[(turn + 1) % 2])
        everything_seen(tables[0], None)
        for campaign in twins.campaigns:
            for scene in campaign.scenes():
                assert scene.audit().problems == []
            for player in PLAYERS:
                assert campaign.scene("first-night").seen_by(player).audit().problems == []


def check_offers(twins):
    scene = twins.live
    for viewer in (None, *PLAYERS):
        for move in twins.tables[0].get(viewer, "api/table").json()["table"]["moves"]:
            assert why_not_accepted(scene, viewer, move) is None, (viewer, move)


def check_secrets(twins, player):
    first, second = (everything_seen(table, player) for table in twins.tables)
    for way in first:
        shown = first[way] + second[way]
        told = [shown[max(0, at - 150) : at + 80] for at in map(shown.find, twins.secrets) if at >= 0]
        assert told == [], (player, way)
        assert first_difference(first[way], second[way]) is None, (player, way)


def first_difference(one, other):
    """Enough of two long texts to see where they part."""
    if one == other:
        return None
    at = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))
    return (one[max(0, at - 150) : at + 80], other[max(0, at - 150) : at + 80])
