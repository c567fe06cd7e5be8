"""The formulas in a note's double brackets (K15)."""

import subprocess
import sys

import pytest

from scenelog.scenes import Campaign, Recording
from scenelog.scenes.fairness import fairness
from scenelog.scenes.files import scene_source
from support import ROOT, cli, exported, play, refusal, start, story, story_text

SWING = 'note who=Ada text="I swing [[1d20+3]] for [[ 2d1000 ]] in [[The Vault]]."'


def faces(recording):
    return [roll.event.faces for roll in recording.state.rolls if not roll.voided]


def test_each_total_takes_its_formulas_place():
    scene = start("d20").fork(dice=[14, 1, 2])
    play(scene, SWING)
    assert story(scene)[-3:-1] == [
        "Note for Ada: I swing 17 for 3 in [[The Vault]].",
        "  1d20+3 [14] = 17  typed-in",
    ]


@pytest.mark.parametrize("text", ["[[The Vault]] [[3D]] [[D20 System]] [[1984]] [1d6] [[]]", "[[1d6]]"])
def test_links_and_verbatim_notes_stay_text(text):
    scene = start("d20")
    scene.do("note", text=text, verbatim=text == "[[1d6]]")
    assert (story(scene)[-1], faces(scene)) == (f"Note: {text}", [])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[[1d6]] [[1d2O]]", "bad-formula"),
        ("[[2d+3]]", "bad-formula"),
        ("[[1d20+3] then", "open-inline-roll"),
        ("[[d6]]" * 21, "many-inline-rolls"),
    ],
)
def test_a_mistyped_formula_is_refused(text, code):
    assert refusal(start("d20"), f'note text="{text}"') == code


def test_a_correction_keeps_the_dice_and_every_check_agrees(tmp_path):
    scene = start("d20", SWING, 'note text="[[1d8]]" secret')
    rolled = faces(scene)
    scene.do("correct", step=1, set={"text": "I hack [[1d20+5]] for [[2d1000]]."}, reason="typo")
    assert faces(scene) == rolled and scene.state.rolls[0].event.total == rolled[0][0] + 5
    assert (
        refusal(scene, 'correct step=1 set.text="[[1d20]] [[2d1000]] [[1d4]]" reason=more') == "needs-a-die"
    )
    assert sum(die.count for die in fairness([scene]).dice) == 4
    assert f"rolled = [{rolled[2][0]}]" in scene_source(scene)
    for view in (scene, scene.seen_by("bruno")):
        assert view.audit().ok
        verify = [sys.executable, ROOT / "verifier/verify_export.py", exported(view, tmp_path / "copy.jsonl")]
        assert subprocess.run(verify, capture_output=True, check=False).returncode == 0


def test_the_rolls_have_the_notes_readers():
    scene = start("d20")
    scene.do("note", text="psst [[1d20]]", secret=True, to=["Ben"])
    assert faces(scene.seen_by("bruno")) == faces(scene) != [()]
    assert (faces(scene.seen_by("ana")), story(scene.public())[-1]) == ([()], "Secret note.")
    scene.do("reveal")
    assert "1d20 [" in story_text(scene.public())


def test_a_note_of_an_older_scene_rolls_nothing():
    [old, *_] = (
        one for one in sorted((ROOT / "fixtures").rglob("*.jsonl")) if not Recording.load(one).viewer
    )
    scene = Recording.load(old).fork(0)
    scene.do("note", text="[[1d6]] [[1d2O]]")
    assert story(scene)[-1] == "Note: [[1d6]] [[1d2O]]"
    assert not scene.whatif().refused and "verbatim = true" in scene_source(scene)


def test_a_prepared_note_keeps_its_dice_on_the_table():
    with Campaign() as campaign:
        draft = start("d20", SWING, campaign=campaign, prepared=True)
        rolled = faces(draft)
        campaign.go_live(draft.name)
        assert faces(campaign.scene()) == rolled and campaign.scene().audit().ok


def test_a_simulated_run_rolls_its_notes_and_audits(tmp_path):
    (file := tmp_path / "night.toml").write_text(
        'title = "x"\nrules = "d20"\ncast.Ada = { attributes = { Might = 1 } }\n'
        'step = [{ do = "note", text = "[[1d6]]" }, { do = "test", who = "Ada", nd = 9 }]'
    )
    shown = cli("simulate", file, "--whole", "--runs", 20, "--show", 1, "--log", log := tmp_path / "run.db")
    assert "1d6 [" in shown.output and cli("audit", log).exit_code == 0
    assert cli("simulate", file, "--whole", "--runs", 20, "--cores", 1).exit_code == 0
