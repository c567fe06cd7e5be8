"""Scene files as pytest's tests, accepting new values, and house rules."""

import pytest

from scenelog.app.testing.regression import OtherGame, differences
from scenelog.app.testing.scene_tests import judge_scene_file
from scenelog.scenes.files import check_file
from scenelog.scenes.files.rewriting import rewritten
from support import exported

HARD = {"based_on": "d20", "total": "dice + bonus - 1"}
FILE = """# The dispute
rules = "d20"
cast.Zoé = { attributes.STR = 2, attacks.Sword = { attribute = "STR", damage = "1d8" } }

[[step]]
do = "attack"   # by a hair
who = "Zoé"
name = "Sword"
target = "Ogre"
faces = 12
damage_faces = 5
expect = {rolls.0.total=14,  "rolls.0.outcome" = 'success', rolls.-1.harm.health = 15, step = 0x1 } # so

[cast.Ogre]
defence = 14
resources.HP = 20

[[step]]
do = "note"
text = "14"
[step.espera]
# Still hurt
characters.Zoé.down = false
characters.Ogre.resources.HP   = 15  # of 20
"""
ACCEPTED = (
    FILE.replace("total=14", "total=13")
    .replace("'success'", '"failure"')
    .replace("health = 15", 'health = "(absent)"')
    .replace("= 15  #", "= 20  #")
)


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "hit.scene.toml").write_bytes(FILE.encode())
    return path


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_accepting_changes_the_values_and_nothing_else(file, mark, newline):
    file.write_bytes((mark + FILE.replace("\n", newline)).encode())
    verdict = judge_scene_file(file, HARD, accept=True)
    assert file.read_bytes() == (mark + ACCEPTED.replace("\n", newline)).encode()
    assert "step 1: rolls.0.total was 14, and is now 13." in verdict.accepted.splitlines()
    assert judge_scene_file(file, HARD, accept=False) == ("", "")


@pytest.mark.parametrize("more", ["rolls.0.totl = 14", '[[step]]\ndo = "leave"\nwho = "Nobody"'])
def test_a_file_with_a_fault_of_its_own_is_not_rewritten(file, more):
    file.write_bytes(text := (FILE + more).encode())
    assert "left as it is" in judge_scene_file(file, HARD, accept=True).failure
    assert (file.read_bytes(), list(file.parent.iterdir())) == (text, [file])


@pytest.mark.parametrize(
    "steps",
    [
        'step = [\n  { do = "note", text = "a", expect.step = OLD },  # one\n]',
        'step.do = "note"\nstep.expect.step = OLD\nstep.text = "a"',
        '[passo]\ndo = "note"\n[passo.expect]\nstep = OLD',
    ],
)
def test_each_way_to_list_steps_is_rewritten(steps):
    new = rewritten(steps.replace("OLD", "7"), {(1, "step"): ["\x1b", {"a b": True}]})
    assert new == steps.replace("OLD", '["\\u001b", {"a b" = true}]')


def test_dice_that_are_not_typed_in_are_the_same_every_time(file):
    file.write_text('rules = "d20"\nstep = [{ do = "roll", dice = "20d100", expect.rolls.0.faces = [] }]')
    assert judge_scene_file(file, None, accept=True).accepted
    assert check_file(file, seed=0).ok


def test_a_night_is_a_test_of_a_house_rule(file, tmp_path):
    night = exported(check_file(file).scene, tmp_path / "night.jsonl")
    assert differences(night, game={"based_on": "d20"}) == ""
    told = differences(night, game=HARD)
    assert "Ogre, HP: 15 → 20" in told
    assert "- harmed (Ogre) vanished" in told
    with pytest.raises(OtherGame):
        differences(night, game="attribute-dice")


def test_a_file_that_expects_nothing_is_compared_as_a_night(file):
    file.write_text('rules = "d20"\ncast.Ana = {}\nstep = [{ do = "test", who = "Ana", nd = 9, faces = 9 }]')
    assert "9, success → 8, failure" in judge_scene_file(file, HARD, accept=False).failure


def test_the_plugin_under_xdist(pytester):
    (file := pytester.path / "hit.scene.toml").write_bytes(FILE.encode())
    exported(check_file(file).scene, pytester.path / "night.scene.jsonl")
    pytester.makefile(".toml", hard='based_on = "d20"\ntotal = "dice + bonus - 1"')
    result = pytester.runpytest_subprocess("-n1", "--scenelog-rules=hard.toml", "--scenelog-accept")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(
        ["hit.scene.toml: step 2: characters.Ogre.resources.HP was 15, and is now 20."]
    )
    assert file.read_bytes() == ACCEPTED.encode()


def test_a_bad_house_rule_is_one_usage_error(pytester):
    result = pytester.runpytest_inprocess("--scenelog-rules=none.toml")
    assert (result.ret, "none.toml: cannot be read" in result.stderr.str()) == (4, True)
