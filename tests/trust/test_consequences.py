"""Every viewer's audit passes honest consequences, and catches forged ones on open sheets."""

import pytest
from random_abilities import ABILITIES, CONDITIONS, ability

import verify_export
from chance import plays
from forgery import Forgery
from random_corrections import corrected_steps
from random_play import ANY_FILE, NAMES, Player, random_setup
from scenelog.scenes import Recording, Refused
from support import exported, fighters, play, start, story_text

LINES = (
    "use who=Ada name=Blast target=Ben,Cid faces=1,20 damage_faces=2,2",
    "use who=Ada name=Mend target=Cid damage_faces=1",
    "open id=order kind=initiative who=Ada,Ben",
    "test who=Ada challenge=order faces=19",
    "test who=Ben challenge=order faces=2",
    "end-turn damage_faces=1",
)


@pytest.fixture(scope="module")
def scene():
    cast = {who: sheet | {"knows": list(ABILITIES)} for who, sheet in fighters("d20").items()}
    cast["Ogre"] = cast["Cid"] | {"hidden": True}
    return start("d20", *LINES, cast=cast, abilities=ABILITIES, conditions=CONDITIONS)


def test_a_player_checks_open_abilities_though_another_sheet_is_hidden(scene):
    audit = scene.seen_by("bruno").audit()
    assert (audit.problems, [one.step for one in audit.unchecked if one.code == "sealed-result"]) == ([], [0])


def test_a_voided_reroll_stays_with_the_held_roll_and_not_with_a_later_save(scene):
    lines = ("test who=Cid nd=5 hold faces=3", "use who=Ben name=Blast target=Cid faces=20 damage_faces=1,1")
    copy = scene.fork()
    play(copy, "change who=Cid by=9", *lines, "reroll who=Cid reason=luck faces=4", "void reason=no")
    state = play(copy, "correct step=7 set.by=8 reason=misread")
    assert [(roll.faces, roll.superseded) for roll in state.rolls[-3:-1]] == [([3], ((4,),)), ([20], ())]


def test_a_target_who_takes_over_a_hidden_sheets_face_fails_nobodys_audit(scene):
    copy = scene.fork()
    play(copy, "end-rounds", "use who=Ada name=Blast target=Ogre faces=4,1 damage_faces=1,1")
    play(copy, "correct step=8 set.target=Cid reason=misheard")
    assert (copy.state.rolls[-2].faces, copy.seen_by("bruno").audit().problems) == ([4], [])


def without_the_tick(forgery):
    forgery.lines = [
        one for one in forgery.lines if one["step"] < 6 or one["event"]["type"] not in ("damaged", "harmed")
    ]


@pytest.mark.parametrize(
    ("step", "forge"),
    [
        (1, lambda forgery: forgery.event(1, "tested").update(outcome="success")),
        (1, lambda forgery: forgery.event(1, "tested").update(nd=1)),
        (1, lambda forgery: forgery.event(1, "harmed").update(dealt=2, current=4, half=True)),
        (1, lambda forgery: forgery.event(1, "used").pop("spent")),
        (1, lambda forgery: forgery.event(1, "condition-started").pop("ends_on")),
        (2, lambda forgery: forgery.event(2, "changed").update(current=5)),
        (2, lambda forgery: forgery.event(2, "buffered").update(current=9)),
        (6, without_the_tick),
    ],
)
@pytest.mark.parametrize("player", [None, "bruno"])
def test_a_forged_consequence_is_caught(scene, step, forge, player, tmp_path):
    forge(forgery := Forgery(scene if player is None else scene.seen_by(player)))
    audit = Recording.load(forgery.rechain().write(tmp_path / "forged.jsonl")).audit()
    assert (audit.problems[0].step, audit.problems[0].code) == (step, "differs")


@pytest.mark.parametrize("rules", ["d20", "attribute-dice", "luck-cards", ANY_FILE])
@plays(4)
def test_every_view_of_honest_play_with_secrets_passes_every_check(rules, chance, tmp_path_factory):
    setup = random_setup(rules, chance, able=True)
    setup["cast"]["Cid"]["hidden"] = chance.choice([True, "wholly"])
    setup["cast"]["Ben"]["hidden"] = chance.random() < 0.3
    scene = start(**setup)
    if not setup["options"].get("physical_deck"):
        play(scene, "open id=order kind=initiative attribute=Wits", "finish challenge=order")
    for _ in corrected_steps(scene, chance, 50):
        try:
            scene.do(ability(Player(scene.state, chance), NAMES))
        except Refused:
            continue
    file = tmp_path_factory.mktemp("views") / "view.jsonl"
    for view in (scene, scene.seen_by("ana"), scene.seen_by("bruno")):
        assert view.audit().problems == []
        assert [one.name for one in view.state.present] == [one.name for one in scene.state.present]
        assert story_text(view)
        assert verify_export.verify(exported(view, file), [])[0] == 0
