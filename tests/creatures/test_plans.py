"""The plan that a creature of a JSON file is given."""

import json

import pytest
from creatures.inventing import NIP, RECHARGE, attack, creature, joining, meeting, part

from scenelog.events import Used
from scenelog.scenes.games import find_game
from scenelog.scenes.sheet_files import SheetFiles
from support import play

MAUL = attack("Maul", "12 (2d8 + 3) bludgeoning damage.")
THRICE = {"name": "Multiattack", "desc": "The hob flails about.", "actions": [part("Nip", 3)]}
SAVE = "must succeed on a DC 14 Constitution saving throw or"
NUMB = attack(
    "Numb", f"5 (1d4 + 3) cold damage. If the target is a creature other than a frog, it {SAVE} be stunned."
)
GLARE = {"name": "Glare", "desc": f"Each creature near {SAVE} be stunned for 1 minute.", "usage": RECHARGE}
TREAD = {"name": "Tread", "desc": "Melee Weapon Attack: +5 to hit, one prone creature. Hit: 30 cold damage."}


def frost(damage, name="Frost"):
    return {"name": name, "desc": f"Each creature near {SAVE} take {damage} cold damage.", "usage": RECHARGE}


@pytest.mark.parametrize(
    ("actions", "plan"),
    [
        ((NIP, MAUL), ["Maul"]),
        ((NIP, MAUL, THRICE), ["Multiattack"]),
        ((NIP, frost(20)), ["Frost", "Nip"]),
        ((NIP, THRICE, frost(8)), ["Frost foes >= 3", "Multiattack"]),
        ((NIP, frost(20), frost(30, "Hail")), ["Hail", "Frost", "Nip"]),
        ((NIP, MAUL, attack("Peck", "1 cold damage.") | {"usage": RECHARGE}), ["Maul"]),
        ((NIP, GLARE), ["Nip"]),
        ((NIP, NUMB), ["Numb (creature other than a frog)"]),
        ((NIP, TREAD), ["Nip"]),
        ((TREAD,), ["Tread"]),
        ((attack("Nip", "3 cold damage, or 9 cold damage while raging."),), ["Nip"]),
        ((GLARE,), []),
    ],
)
def test_a_creature_plans_to_do_the_most_harm_that_it_always_can(actions, plan):
    assert [" ".join(one.values()) for one in joining(creature(*actions)).get("plan", ())] == plan


def test_a_creature_fights_with_its_action_and_its_bonus_action():
    scene = meeting(creature(MAUL, bonus_actions=[NIP, {"name": "Skulk", "desc": "It hides."}]))
    play(scene, "open id=order kind=initiative rounds=1", "finish challenge=order")
    assert [one.name for one in scene.do("fight").events if isinstance(one, Used)] == ["Maul", "Nip"]


@pytest.mark.parametrize("own", [[], [{"use": "Nip", "target": "random-foe"}]])
def test_a_plan_beside_from_replaces_that_of_the_file(own):
    files = SheetFiles(uploads={"marsh.json": json.dumps([creature(NIP, MAUL)])})
    step = {"do": "join", "who": "Marsh Hob", "from": "marsh.json", "plan": own}
    assert files.whole_step(step, find_game("5e", None))["plan"] == own
