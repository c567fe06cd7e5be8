"""N1-N4: formulas in a scene, through the story, the audit and the verifier."""

import pytest

from scenelog.app.narration.audit.explain import explain
from scenelog.app.narration.lines import plain
from scenelog.app.narration.story import narrate
from scenelog.events import Fates, Term
from scenelog.projections.report import report
from scenelog.scenes import Refused
from support import exported, play, refusal, start
from verify_export import verify

ARMED = {
    "Ana": {"attacks": {"Axe": {"damage": "(2d4!ro1+1)*2"}}},
    "Rat": {"defence": -20, "resources": {"PV": 900}},
}


def rolled(dice, faces, **fields):
    scene = start("d20")
    scene.do("roll", dice=dice, faces=faces, **fields)
    return scene


def story(scene):
    return [plain(line) for step, state in scene.timeline() if step.number for line in narrate(step, state)]


@pytest.mark.parametrize(
    ("dice", "faces", "told"),
    [
        ("4d6d1", [2, 6, 1, 5], "[2 6 (1) 5] = 13"),
        ("3d8dh", [7, 2, 3], "[(7) 2 3] = 5"),
        ("3d6!", [6, 2, 3, 6, 1], "[6! 2 3 6! 1] = 18"),
        ("2d6ro<=2", [1, 5, 2], "[(1↻) 5 2] = 7"),
        ("2d6rr1", [1, 5, 1, 3], "[(1↻) 5 (1↻) 3] = 8"),
        ("5d10>8f1", [8, 10, 7, 1, 9], "[8 10✓ 7 1✗ 9✓] = 1"),
        ("4dF+2", [-1, 0, 1, 1], "[−1 0 1 1] = 3"),
        ("(d4-6)/2", [3], "[3] = −2"),
        ("10-d6/2*3", [5], "[5] = 4"),
        # The added die is called for first and may be rerolled. The reroll's 1 stands.
        ("2d6!ro1", [6, 1, 1, 1, 6, 2], "[6! (1↻) (1↻) 1 6! 2] = 15"),
        ("2d6>=5k2!", [6, 2, 5], "[6!✓ (2) 5✓] = 2"),
        ("d6!+d8", [6, 1, 8], "[6! 1 8] = 15"),
        ("2d6!!k1", [6, 2, 4], "[6!+4 (2)] = 10"),
        ("2d6!!kl1", [6, 6, 6, 3, 1], "[(6!+6!+1) 6!+3] = 9"),
        ("2d6!!ro1k1", [1, 6, 6, 1, 2, 3], "[(1↻) 6!+3 (6!+2) (1↻)] = 9"),
        ("2d6>=8!!", [6, 6, 1, 2], "[6!+1 6!+2✓] = 1"),
        ("d6!!max8", [6, 5], "[6!+5→8] = 8"),
        ("dF!!", [1, -1], "[1!−1] = 0"),
        ("1d10ro1min2", [1, 1], "[(1↻) 1→2] = 2"),
        ("3d6mi3ma5>=3", [1, 4, 6], "[1→3✓ 4✓ 6→5✓] = 3"),
        ("d6!min3", [6, 1], "[6! 1→3] = 9"),
        ("2d6+0d8", [3, 4], "[3 4] = 7"),
    ],
)
def test_the_story_shows_what_became_of_each_face(dice, faces, told):
    scene = rolled(dice, faces)
    assert told in story(scene)[0]
    assert scene.audit().ok


@pytest.mark.parametrize(
    ("line", "total"),
    [
        ("2d6!!k1 faces=6,2,4", 10),
        ("1d10 ro1 min2 fire faces=1,1", 2),
        ("2d6 + 0d8 faces=3,4", 7),
        ("0d6+d1+3", 4),
        ("4d6 d1 faces=1,2,3,4", 9),
        ("2d6 ro=1 !! faces=1,2,6,3", 11),
        ("2dF min0 faces=-1,1", 1),
        ("2d6 ! # sneak faces=6,2,1", 9),
    ],
)
def test_a_typed_formula_comes_to(line, total, tmp_path):
    scene = start("d20", f"roll {line}")
    assert (scene.state.rolls[0].total, scene.audit().ok) == (total, True)
    assert verify(exported(scene, tmp_path / "scene.jsonl"), [])[0] == 0


@pytest.mark.parametrize(
    ("line", "ours"),
    [
        ("6d10 t7 faces=1,2,7,8,9,10", "6d10>=7"),
        ("5d10 t8 f1 faces=1,8,9,9,4", "5d10>=8f1"),
        ("3d6 e6 faces=6,2,3,4", "3d6!"),
        ("3d6 ie6 faces=1,2,3", "3d6!"),
        ("2d6 ! sneak faces=6,2", "2d6 # sneak"),
    ],
)
def test_dice_maidens_notation_is_refused_with_our_spelling(line, ours):
    with pytest.raises(Refused, match=ours):
        start("d20").do(f"roll {line}")


def test_compounding_and_limits_are_stored_and_spelled_out():
    scene = rolled("2d6!!min3", [6, 2, 4])
    assert scene.state.rolls[0].event.fates == Fates(exploded=(0,), compounded=((0, 2),), clamped=((1, 3),))
    assert "add up as one die" in story(scene)[1]
    assert "less than 3 counts as 3" in story(scene)[2]


def test_an_explanation_gives_a_group_of_no_dice_no_faces():
    told = [plain(line) for section in explain(rolled("0d8+2d6!!", [6, 2, 4]), 1) for line in section.lines]
    starts = [line.split()[:4] for line in told]
    assert ["(0)", "0d8", "[]", "N2"] in starts
    assert ["(12)", "2d6!!", "[6!+4", "2]"] in starts


def test_a_formula_of_the_first_release_gives_the_same_event():
    event = rolled("2 + 3d6kl2 - d% + 1", [4, 4, 4, 50]).state.rolls[0].event
    assert (event.formula, event.dice, event.dropped, event.fates) == (
        "3d6kl2-1d100+3",
        (6, 6, 6, 100),
        (2,),
        None,
    )
    assert event.terms == (Term("dice", "3d6kl2", 8), Term("dice", "1d100", -50), Term("constant", "", 3))


def test_tests_are_spelled_out_and_d66_gets_a_hint():
    assert "shows more than 8 counts 1" in story(rolled("d10>8", [8]))[1]
    assert "shows 8 or more counts 1" in story(rolled("d10>=8", [8]))[1]
    assert "d6*10+d6" in story(rolled("d66", [60]))[1]


def test_an_explanation_gives_each_groups_worth():
    lines = [
        plain(line).split()
        for section in explain(rolled("(2d6!+6)*5", [6, 4, 1]), 1)
        for line in section.lines
    ]
    assert ["(11)", "2d6!", "[6!", "4", "1]"] in [words[:5] for words in lines]
    assert ["+85", "(2d6!+6)*5"] in [words[:2] for words in lines]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("dice=3d6! faces=6,2,3", "more-faces"),
        ("dice=3d6! faces=1,2,3,4", "wrong-face-count"),
        ("dice=d6 times=2 faces=1", "wrong-face-count"),
        ("dice=d6! faces=6,7", "no-such-face"),
        ("dice=dF faces=2", "no-such-face"),
        ("dice=d6 times=101", "out-of-range"),
    ],
)
def test_wrong_faces_are_refused(line, code):
    assert refusal(start("d20"), f"roll {line}") == code


def test_at_the_limit_no_die_is_added_and_later_groups_keep_theirs():
    scene = rolled("998d2rr1+d6", [1, 1, *[2] * 996, 2, 5])
    event = scene.state.rolls[0].event
    assert (event.fates, event.total) == (Fates(rerolled=(0,), capped=True), 1 + 997 * 2 + 5)
    assert "limit of 1,000 dice" in story(scene)[1]


def test_times_makes_an_entry_for_each_roll():
    scene = rolled("d6!", [6, 1, 4], times=2, label="arrows")
    entries = [
        (one["step"], one["faces"], one["label"], one["fates"]) for one in report(scene.state)["rolls"]
    ]
    assert entries == [(1, [6, 1], "arrows", {"exploded": (0,)}), (1, [4], "arrows", None)]
    assert len(story(scene)) == 3
    assert [roll.voided for roll in play(scene, "void reason=slip").rolls] == [True, True]


def test_drawn_faces_follow_from_their_keys(tmp_path):
    scene = start("d20", cast=ARMED, seed="1")
    play(scene, "roll dice=30dF+d%", "roll dice=9d4!rr1k3 times=3", "attack who=Ana name=Axe target=Rat")
    rolls = play(scene, "attack who=Ana name=Axe target=Rat faces=10").rolls
    assert set(rolls[0].faces[:30]) == {-1, 0, 1} and len(rolls[1].faces) > 9
    drawn, found = sum(len(roll.faces) for roll in rolls) - 1, scene.audit()
    assert (found.ok, found.dice) == (True, drawn)
    status, said = verify(exported(scene, tmp_path / "scene.jsonl"), [])
    assert status == 0 and f"keys: {drawn}." in said


def test_an_attack_takes_typed_or_scripted_damage():
    scene = start("d20", cast=ARMED).fork(dice=[4, 2, 3])
    play(scene, "attack who=Ana name=Axe target=Rat faces=10 damage_faces=1,2,3")
    assert refusal(scene, "attack who=Ana name=Axe target=Rat faces=10 damage_faces=4,2") == "too-few-faces"
    rolls = play(scene, "attack who=Ana name=Axe target=Rat faces=10").rolls
    assert [rolls[1].dealt, rolls[3].dealt] == [12, 20]
    assert scene.audit().ok


def test_a_secret_roll_keeps_its_fates():
    scene = rolled("d6!", [6, 1], secret=True)
    assert "exploded" not in "".join(scene.seen_by("ana").export())
    assert "exploded" in "".join(scene.export())


def test_a_correction_keeps_the_faces_of_later_formulas():
    scene = start("d20", "change who=Rat by=-1", cast=ARMED, seed="1")
    play(
        scene,
        "roll dice=9d4!rr1k3+4dF+9d3!!min2k4 times=3",
        "attack who=Ana name=Axe target=Rat faces=10",
    )
    before = [(roll.faces, roll.event.fates) for roll in scene.state.rolls]
    rolls = play(scene, "correct step=1 set.by=-2 reason=slip").rolls
    assert [(roll.faces, roll.event.fates) for roll in rolls] == before
    assert scene.audit().ok
