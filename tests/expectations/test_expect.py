"""`expect` on the steps of a scene file."""

import json

import pytest

from scenelog.projections import report
from scenelog.scenes import Campaign
from scenelog.scenes.files import changed_paths, check_file, value_at
from scenelog.scenes.files.expectations import matches
from support import cli, fighters, play, start

HEAD = """
rules = "d20"
cast.Ana = { player = "ana", attributes.STR = 2, attacks.Sword = { attribute = "STR", damage = "1d8" } }
cast."Dr. Ogre" = { defence = 14, resources.HP = 7713, hidden = true }
"""
HIT = """[[step]]
do = "attack"
who = "Ana"
name = "Sword"
target = "Dr. Ogre"
faces = 12
damage_faces = 5
"""
REFUSED = '[[step]]\ndo = "test"\nwho = "Nobody"\nnd = 3\n'


@pytest.fixture
def scene_file(tmp_path):
    def written(*steps):
        (path := tmp_path / "it.scene.toml").write_text(HEAD + "\n".join(steps), encoding="utf-8")
        return path

    return written


@pytest.mark.parametrize(
    "expect",
    [
        'expect = { "characters.Dr. Ogre.resources.HP" = VALUE }',
        'expect.characters."dr. ogre".resources.hp = VALUE',
        '[step.expect."characters.Dr. Ogre"]\nresources = { HP = VALUE }',
        "espera = { rolls.-1.harm.health = VALUE }",
        "attendu = { rolls.1.harms.0.health = VALUE }",
    ],
)
def test_every_way_to_write_a_path_means_the_same(scene_file, expect):
    assert check_file(scene_file(HIT, expect.replace("VALUE", "7708")))[2:] == (1, [])
    [unmet] = check_file(scene_file(HIT, expect.replace("VALUE", "9"))).unmet
    assert (unmet.step, unmet.expected, unmet.found) == (1, 9, 7708)


@pytest.mark.parametrize(
    ("entry", "is_met"),
    [
        ('turns = "(null)"', True),
        ('step = "(null)"', False),
        ('turns = "(absent)"', False),
        ('rolls.2 = "(absent)"', True),
        ('rolls.2 = "(null)"', False),
        ('rolls.0.harm.health = "(absent)"', True),
        ('characters.Ben = "(absent)"', True),
        ('characters.Ben.down = "(absent)"', False),
        ('characters.Ana.resorces.MP = "(absent)"', False),
        ('rols = "(absent)"', False),
        ("step = true", False),
        ("closed = 0", False),
        ("rolls.0.faces = [12]", True),
        ("rolls.0.faces = [12, 1]", False),
        ("characters.Ana.resources = {}", True),
        ("characters = {}", False),
        ("rolls = []", False),
    ],
)
def test_what_a_value_matches(scene_file, entry, is_met):
    assert check_file(scene_file(HIT, f"expect = {{ {entry} }}")).ok is is_met


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ("rolls.-1.totl", "Did you mean “total”?"),
        ("rolls.7.total", "rolls is a list of 2 entries"),
        ("turns.round", "turns is null"),
        ("acts.-3", "acts is"),
    ],
)
def test_a_path_that_leads_nowhere_gets_a_hint(scene_file, path, hint):
    [unmet] = check_file(scene_file(HIT, f'expect = {{ "{path}" = 1 }}')).unmet
    assert (unmet.code, hint in unmet.message) == ("nowhere", True)


@pytest.mark.parametrize(
    "expect", ["3", "{ step = 1979-05-27 }", "{ step = nan }", '{ "turns.round" = 1, turns.round = 2 }']
)
def test_a_bad_expect_is_bad_input(scene_file, expect):
    assert cli("run", scene_file(HIT, f"expect = {expect}")).exit_code == 2


def test_run_lists_every_unmet_expectation_as_it_was_after_its_step(scene_file):
    file = scene_file(
        HIT, 'expect = { step = 1, "rolls.0.total" = 15, rolls.-1.dealt = 6 }', HIT, "expect.step = 9"
    )
    told, data = cli("run", file), cli("run", file, "--json")
    assert (told.exit_code, data.exit_code) == (1, 1)
    assert "step 1: rolls.0.total: expected 15, found 14." in told.stderr
    assert "passo 2: step: esperava 9, encontrou 2." in cli("run", file, "--lang", "pt").stderr
    assert [
        (one["step"], one["path"], one["expected"], one["found"]) for one in json.loads(data.stdout)["unmet"]
    ] == [
        (1, "rolls.0.total", 15, 14),
        (1, "rolls.-1.dealt", 6, 5),
        (2, "step", 9, 2),
    ]


def test_a_step_that_is_not_taken_meets_nothing(scene_file):
    opened = '[[step]]\ndo = "open"\nid = "lock"\nkind = "single"\nwho = "Ana"\nnd = 5'
    file = scene_file(
        opened, HIT, 'when.lock = "success"\nexpect.closed = false', REFUSED, "expect.closed = false"
    )
    assert [(one.step, one.code) for one in check_file(file).unmet] == [(2, "not-due"), (3, "refused")]


def test_an_unmet_expectation_is_no_way_to_roll_again(scene_file, tmp_path):
    assert cli("run", scene_file(HIT, "expect.step = 4242"), "--log", tmp_path / "game.db").exit_code == 1
    with Campaign(tmp_path / "game.db") as campaign:
        assert campaign.scene().last_step == 1
        assert "expect" not in "".join(campaign.scene().export())


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_dice_that_never_reach_the_log_are_not_shown_as_found(scene_file, tmp_path, flags):
    file = scene_file(HIT, "expect.rolls.-1.harm.health = 0", REFUSED)
    assert "7708" in cli("run", file, *flags).output
    assert "7708" not in cli("run", file, "--log", tmp_path / "game.db", *flags).output


@pytest.mark.parametrize("command", [("odds",), ("odds", "--as", "ana"), ("simulate", "--runs", "20")])
def test_looking_ahead_passes_over_expectations(scene_file, command):
    test = '[[step]]\ndo = "test"\nwho = "Ana"\nnd = 10\nexpect.step = 4242'
    result = cli(*command, scene_file(HIT, "expect.rolls.-1.harm.health = 4242", test))
    assert (result.exit_code, "4242" in result.output) == (0, False)


def test_the_changed_paths_are_met_by_the_later_state_alone():
    scene = start("d20", cast=fighters("d20"))
    for line in (
        "attack who=Ada name=Strike target=Ben faces=19 damage_faces=2",
        "leave who=Cid",
        "void reason=no",
    ):
        before, after = report(scene.replay()), report(play(scene, line))
        changed = changed_paths(before, after)
        assert all(matches(value, value_at(after, path)) for path, value in changed.items())
        assert not all(
            matches(value, value_at(before, path)) for path, value in changed.items() if path != "step"
        )
