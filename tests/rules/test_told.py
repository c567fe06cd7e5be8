"""What a table reads of a fight: the story, the explanation of a hit, its data, and refusals."""

import pytest

from scenelog.app.narration import explain, plain
from scenelog.projections import report
from scenelog.scenes import Campaign, Refused
from scenelog.scenes.lines.line import parse_typed
from support import cli, fighters, play, start, story_text

ROUNDS = ("open id=f kind=initiative who=Ada", "test who=Ada challenge=f faces=9")
HIT = "attack who=Ada name=Strike target=Cid faces=9"


def fight(*lines, rules="d10", **setup):
    return start(rules, *lines, cast=fighters(rules), **setup)


def explained(recording, step):
    return {
        one.heading: "\n".join(" ".join(plain(line).split()) for line in one.lines)
        for one in explain(recording, step)
    }


def test_damage_has_its_own_heading_and_each_group_its_faces():
    scene = fight("edit who=Ada attacks.Strike.damage=2d4+1d6+1", f"{HIT} damage_faces=1,2,3")
    sections = explained(scene, 2)
    assert "d10 [9]" in sections["Ada's total, term by term"]
    rows = sections["Ada's damage, term by term"].splitlines()
    assert [row.split(" the ")[0] for row in rows[:2]] == ["+3 2d4 [1 2]", "+3 1d6 [3]"]


def test_a_hidden_sheets_damage_shows_its_amount_and_no_faces_or_terms():
    scene = fight("edit who=Ada hidden attacks.Strike.damage=2d4kh1+77", f"{HIT} damage_faces=1,2")
    damage = explained(scene.seen_by("bruno"), 2)["Ada's damage, term by term"]
    assert ("= 79" in damage, "d4" in damage, "77" in damage) == (True, False, False)


def test_damage_in_a_step_of_its_own_is_followed_from_the_test():
    scene = fight(*ROUNDS, f"{HIT} hold", "settle who=Ada", "damage who=Ada faces=2", HIT)
    assert "d10 [9]" in explained(scene, 5)["Ada's hit at step 3, term by term"]
    later = explained(scene, 3)["Later"]
    assert [step for step in (4, 5, 6) if f"Step {step}:" in later] == [4, 5]


def test_a_hidden_level_is_not_told_as_a_sum():
    cast = {"Ana": {"player": "ana"}, "Ghoul": {"hidden": True, "skills": {"Brawl": 47}}}
    seen = start("percentile", "test who=Ghoul skill=Brawl faces=20", cast=cast).seen_by("ana")
    assert "d100 [20] against …: hard success" in story_text(seen)
    assert "= ? level to roll under" in explained(seen, 1)["Ghoul's total, term by term"]


def test_secret_damage_shows_others_only_the_health_that_is_left():
    scene = fight("edit who=Ada attacks.Strike.damage=1d4+70", f"{HIT} secret damage_faces=3")
    seen = scene.seen_by("bruno")
    assert ("73" in story_text(seen), "PV 0/6" in story_text(seen)) == (False, True)
    assert [event.dealt for event in list(seen.steps())[2].events if hasattr(event, "dealt")] == [None]
    assert scene.seen_by("ana").state.rolls[-1].dealt == 73
    play(scene, "reveal who=Ada")
    assert scene.seen_by("bruno").state.rolls[-1].dealt == 73


def test_a_held_attack_on_a_sheet_that_is_then_revealed_settles_in_the_open():
    scene = fight("edit who=Cid hidden", f"{HIT} hold", "reveal who=Cid", "settle who=Ada")
    assert scene.seen_by("bruno").state.rolls[0].margin == 5
    assert "Step 3:" in explained(scene, 2)["Later"]


def test_an_attack_says_what_actions_are_left():
    assert "with Strike.  1 action, 2 left" in story_text(fight(*ROUNDS, HIT))


def test_the_data_says_what_the_story_says():
    lines = ("edit who=Cid resists=steel reduction=1", f"{HIT} damage_faces=4", "roll dice=d6 secret to=Ben")
    state = report(fight(*ROUNDS, *lines, "act who=Ada name=Pray cost=5 spend=1").state)
    assert state["rolls"][2]["harm"] == {"response": "resists", "reduction": 1, "health": 5}
    assert state["rolls"][3]["to"] == ["Ben"]
    assert state["turns"]["pending"] == {"Ada": {"name": "Pray", "target": None, "owed": 4}}


def test_what_is_carried_is_not_told_as_news():
    campaign = Campaign()
    fight("change who=Ada by=-6", "condition who=Ada name=Cursed", campaign=campaign)
    told = story_text(start("d10", "carry", campaign=campaign, cast={}, title="Next"))
    assert ("Ada is still down." in told, "Ada still has the condition Cursed." in told) == (True, True)


def test_a_second_scene_suggests_carry(tmp_path):
    first, second = (cli("play", tmp_path / "game.db", stdin=f"start title={n} rules=d10") for n in "AB")
    assert ("carry" in first.output, "carry" in second.output) == (False, True)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("change Dot -1 Mana", "“Mana” may be meant as a resource"),
        ("change Dot -1 mana fire bolt", "“mana” may be meant as a resource"),
        ("change Ada -1 PN", "Choose from: PV, PM, Mana"),
        ("change Ada -1 Manna", "Did you mean “Mana”?"),
        ("attack Ada Strke Cid", "(P6). Did you mean “Strike”?"),
        ("clear Ada Dzed", "(P7). Did you mean “Dazed”?"),
        ("edit Cid remove=skills.Lore", "(P8)."),
        ("edit Ada PV=4", "resources.pv"),
        ("join Rat count=2", "numbered_from=4 (P9)"),
    ],
)
def test_a_slip_is_refused_with_the_way_out(line, says):
    lines = ("edit who=Ada resources.Mana=2", "join who=Dot resources.PV=3", "join who=Rat count=3")
    scene = fight(*lines, "condition who=Ada name=Dazed")
    with pytest.raises(Refused) as caught:
        scene.do(parse_typed([line], scene.rule_set, scene.state))
    assert says in str(caught.value)
    assert "“skills”" not in str(caught.value)


def test_a_resource_that_is_moved_keeps_its_value_however_it_is_spelt():
    state = fight("change who=Ada by=-2", "edit who=Ada remove=resources.PV resources.pv=6").state
    assert report(state)["characters"]["Ada"]["resources"] == {"PM": 3, "pv": 4}
