"""P11: nothing that a player is shown gives away a hidden sheet's numbers or the names of its attributes."""

import re

import pytest
from freezegun import freeze_time

import verify_export
from scenelog.app.narration import explain
from scenelog.projections import report
from support import exported, fighters, play, start, story_text

LINES = (
    "test who=Dragon nd=3 attribute={word}",
    "test who=Dragon nd=3 hidden attribute={word} hold",
    "adjust who=Dragon amount={bonus} reason=rage",
    "reroll who=Dragon reason=again",
    "settle who=Dragon",
    "attack who=Dragon name=Claw target=Ada",
    "attack who=Dragon name=Claw target=Ada faces=5 damage_faces={faces}",
    "roll who=Dragon dice={damage}",
    "condition who=Dragon name=Weak modifier=-1 attribute={word}",
    "open id=roar kind=single who=Dragon nd=3 attribute={word}",
    "finish challenge=roar",
    "reveal challenge=roar",
    "open id=stare kind=opposed who=Ada,Dragon methods.Ada.attribute=Wits methods.Dragon.attribute={word}",
    "finish challenge=stare",
    "open id=order kind=initiative who=Ada,Dragon",
    "finish challenge=order",
)


def dragon(bonus, word, damage, faces, lines=LINES, rules="d20"):
    sheet = {
        "hidden": True,
        "attributes": {word: bonus},
        "attacks": {"Claw": {"attribute": word, "damage": damage}},
    }
    with freeze_time("2030-01-01"):
        typed = (line.format(bonus=bonus, word=word, damage=damage, faces=faces) for line in lines)
        return start(rules, *typed, cast=fighters(rules) | {"Dragon": sheet}, seed=5)


def everything_shown(view):
    shown = [list(view.export()), view.audit(), story_text(view), report(view.state)]
    return re.sub("[0-9a-f]{32,}", "#", repr([shown, [explain(view, n) for n in range(view.last_step + 1)]]))


def test_two_hidden_sheets_that_roll_the_same_faces_and_amounts_look_the_same():
    one, other = dragon(50, "Fury", "1d1+1", "1"), dragon(70, "Malice", "2d1", "1,1")
    assert everything_shown(one.seen_by("ana")) == everything_shown(other.seen_by("ana"))
    assert everything_shown(one) != everything_shown(other)


def test_a_joint_total_keeps_a_hidden_bonus_too():
    lines = (
        "open id=lift kind=joint who=Ada,Dragon nd=5",
        "finish challenge=lift tests.Dragon.attribute={word}",
    )
    one, other = (dragon(bonus, "Fury", "d4", "", lines, "luck-cards") for bonus in (50, 70))
    assert everything_shown(one.seen_by("ana")) == everything_shown(other.seen_by("ana"))
    assert one.state.challenges["lift"].total == other.state.challenges["lift"].total - 20


def test_a_test_shows_its_faces_and_outcome_and_damage_its_amount():
    scene = dragon(
        9, "Fury", "2d6+7", "", ["attack who=Dragon name=Claw target=Ada faces=10 damage_faces=1,2"]
    )
    test, damage = (view := scene.seen_by("ana")).state.rolls
    assert (test.faces, test.outcome, test.total, test.margin) == ([10], "success", None, None)
    assert (damage.faces, damage.total, damage.dealt) == ([], 10, 10)
    assert "d20 [10] + … against defence 7: success" in story_text(view)
    assert "Dragon rolls damage: 10" in story_text(view)


@pytest.mark.parametrize(
    "last", ["note text=x", "reveal who=Dragon", "edit who=Dragon hidden=false", "reveal"]
)
def test_a_players_export_verifies_before_and_after_the_sheet_is_shown(last, tmp_path):
    scene = dragon(50, "Fury", "2d6", "1,1")
    play(scene, last, "test who=Dragon nd=3")
    assert (scene.audit().problems, scene.seen_by("ana").audit().problems) == ([], [])
    assert verify_export.verify(exported(scene.seen_by("ana"), tmp_path / "ana.jsonl"), [])[0] == 0
    if last.startswith("reveal"):
        assert scene.seen_by("ana").state.rolls[0].total == scene.state.rolls[0].total


@pytest.mark.parametrize(
    "lines",
    [
        ["open id=x kind=single who=Cid nd=5 attribute=Might", "finish challenge=x"],
        [
            "edit who=Ben hidden",
            "open id=x kind=opposed who=Ben,Cid attribute=Might",
            "finish challenge=x",
            "reveal who=Cid",
        ],
        [
            "edit who=Ada hidden",
            "open id=x kind=initiative who=Cid,Ada attribute=Might",
            "test who=Ada challenge=x",
        ],
        [
            "open id=x kind=initiative who=Cid attribute=Might",
            "finish challenge=x",
            "test who=Ada challenge=x",
        ],
        [
            "open id=x kind=single who=Cid nd=5 attribute=Might",
            "help who=Ada helps=Cid challenge=x attribute=Wits",
        ],
        [
            "join who=Imp attributes.Fury=d6",
            "open id=x kind=opposed who=Ada,Imp methods.Imp.attribute=Fury",
            "correct step=2 set.hidden=true reason=x",
        ],
    ],
)
def test_a_challenge_whose_terms_are_sealed_fails_nobodys_audit(lines):
    scene = start("attribute-dice", "edit who=Cid hidden", *lines, seed=1)
    assert [view.audit().problems for view in (scene, scene.seen_by("ana"), scene.seen_by("bruno"))] == [
        []
    ] * 3
