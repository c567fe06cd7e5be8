"""`export --source`: a scene written back as a file."""

import tomllib

import pytest
from cutting.files import checked, state_of, steps_in
from random_fights import random_day

from chance import plays
from random_corrections import corrected_at_random
from random_play import GAMES
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.files import read_scene_file, run_file, scene_source
from scenelog.scenes.rules.games.d10 import D10
from support import FIXTURES, cli, fighters, play, start


@pytest.mark.parametrize("rules", GAMES)
@plays(2)
def test_random_play_with_corrections_is_written_back(rules, tmp_path_factory, chance):
    scene = corrected_at_random(rules, chance, 50)
    assert state_of(checked(scene_source(scene), tmp_path_factory.mktemp("source"))) == state_of(scene)


@pytest.mark.parametrize("cards", [False, True])
def test_whole_fights_are_written_back_and_pass_an_audit(cards, tmp_path):
    scene = run_file(random_day(3, cards=cards), seed=1, keep_going=True).scene
    again = checked(text := scene_source(scene), tmp_path)
    assert any(step["do"] == "fight" and step.keys() & {"rolled", "shuffled"} for step in steps_in(text))
    assert state_of(again) == state_of(scene)
    assert again.audit().ok


@pytest.mark.parametrize("name", ["the-gate.scene.jsonl", "format-2/the-parley.scene.jsonl"])
def test_a_scene_of_an_older_format_is_written_back(name, tmp_path):
    night = Recording.load(FIXTURES / name)
    assert state_of(checked(scene_source(night), tmp_path)) == state_of(night)


def test_drawn_faces_go_in_the_commands_own_fields():
    scene = start("d10", "attack Ada Strike Ben modifiers.luck=20", cast=fighters("d10"), seed=1)
    [step], (hit, damage) = steps_in(scene_source(scene)), scene.state.rolls
    assert (step["faces"], step["damage_faces"], "rolled" in step) == (hit.faces, damage.faces, False)


def test_only_the_cards_that_were_drawn_are_named():
    scene = start("luck-cards", seed=1)
    dealt = [card for hand in scene.state.hands.values() for card in hand]
    assert tomllib.loads(scene_source(scene))["shuffled"] == [dealt]


def test_a_house_rule_goes_in_as_a_table_and_a_built_in_game_by_name():
    house = start({"based_on": "d20", "total": "dice + bonus - 1"})
    assert tomllib.loads(scene_source(house))["rules"]["total"] == "dice + bonus - 1"
    assert tomllib.loads(scene_source(start("5e", cast={}, reactions={})))["rules"] == "5e"


def test_a_carry_and_its_correction_need_no_campaign(tmp_path):
    campaign = Campaign()
    first = start("d10", "change Ada -2", "condition Ben Dazed -1", campaign=campaign, cast=fighters("d10"))
    second = start("d10", "carry who=Ada,Ben,Cid hide=Ben offstage=Cid", campaign=campaign, cast={})
    play(second, "attack Ben Strike Ada")
    first.do("correct", step=1, set={"by": -1}, reason="misheard")
    again = checked(scene_source(second), tmp_path)
    assert (again.last_step, state_of(again)) == (3, state_of(second))
    assert again.audit().ok


def test_awkward_text_survives(tmp_path):
    scene = start("d10", cast={'Dr. "Ø" #1': {"skills": {"a.b = c": 1}}})
    scene.do("note", text='back\\slash "quoted"\n# not a comment \u200d')
    again = checked(scene_source(scene), tmp_path)
    assert [step.command for step in again.steps()] == [step.command for step in scene.steps()]
    assert state_of(again) == state_of(scene)


def test_a_rule_that_has_changed_is_refused_with_its_step(install):
    class Old(D10):
        name, versions = "changing", (1,)

    class New(Old):
        versions = (1, 2)

        def outcome(self, roll, options):
            return "failure" if self.version == 2 else super().outcome(roll, options)

    install(Old)
    scene = start("changing", "note hello", "test Ada attribute=Might nd=2 faces=9", "note bye")
    install(New)
    with pytest.raises(Refused, match=r"step 2 goes another way.*rolls.0.outcome would be failure"):
        scene_source(scene)


def test_a_player_gets_the_steps_up_to_a_secret(tmp_path):
    scene = start(
        "d10",
        "note who=Ben text=psst secret",
        "test Ada attribute=Might nd=5",
        "test Ada attribute=Might nd=7 hidden",
    )
    view = scene.seen_by("ana")
    assert "psst" not in (text := scene_source(view, 2))
    assert state_of(checked(text, tmp_path)) == state_of(view, 2)
    with pytest.raises(Refused, match="Step 3 needs what is hidden from ana: the ND of a roll"):
        scene_source(view)


def test_the_command_writes_a_file_up_to_a_step(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        start("d10", "roll d6", "roll d8", campaign=campaign)
    assert cli("export", log, "--source", "--to", 1, "-o", out := tmp_path / "out.toml").exit_code == 0
    assert [step["dice"] for step in read_scene_file(out).steps] == ["d6"]
    assert cli("export", log, "--to", 1).exit_code == cli("export", log, "--source", "--csv").exit_code == 2


CARRIED = '{type = "carried", scene = "a", uid = "b", receipt = "a/1/' + "0" * 32 + '"}'


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ('do = "roll", dice = "2d6", rolled = [1]', "too-few-rolled"),
        ('do = "roll", dice = "d6", rolled = [7]', "no-such-face"),
        ('do = "roll", dice = "d6", rolled = "six"', "bad-rolled"),
        ('do = "join", who = "Ana", shuffled = ["AH"]', "bad-shuffled"),
        ('do = "join", who = "Ana", shuffled = [["AH", "AH"]]', "not-in-shuffle"),
        ('do = "carry", carried = [{type = "voided"}]', "bad-carried"),
        (f'do = "carry", carried = [{CARRIED}, {{type = "retained", who = "Ana"}}]', "bad-carried"),
        (f'do = "rest", carried = [{CARRIED}, {{type = "joined", who = "Ana"}}]', "carried-needs-carry"),
    ],
)
def test_bad_supplies_are_refused(step, code, tmp_path):
    (path := tmp_path / "bad.toml").write_text(f'rules = "luck-cards"\nstep = [{{{step}}}]')
    assert [one.refusal.code for one in run_file(read_scene_file(path)).skipped] == [code]
