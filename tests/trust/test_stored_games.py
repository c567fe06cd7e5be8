"""G1: an export holds its whole game. That is enough to check it, and whatever stands there is harmless."""

import json

import pytest

import verify_export
from forgery import Forgery
from scenelog.scenes import Recording
from scenelog.scenes.rules import decide
from scenelog.scenes.rules.engine import rule_set
from support import cli, exported, fighters, refusal, start

HEIST = """
based_on = "fitd"
criticals.high = "count(6) >= 3"
abilities.Stab = { test = { attribute = "Might" }, then = [{ damage = "1d4" }] }
"""
LINES = (
    "join who=Dot attributes.Might=2 knows=Stab,Push",
    "open id=vault kind=clock segments=8",
    "use who=Dot name=Push",
    "test who=Dot challenge=vault attribute=Might",
    "use who=Dot name=Stab target=Cid",
    "tick challenge=vault by=1",
)


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    (file := tmp_path_factory.mktemp("games") / "heist.toml").write_text(HEIST, encoding="utf-8")
    scene = start(file, *LINES, cast=fighters("d20"))
    file.unlink()
    return scene


def test_a_players_export_audits_in_full_without_the_file(scene, tmp_path):
    audit = Recording.load(file := exported(scene.seen_by("ana"), tmp_path / "ana.jsonl")).audit()
    assert (audit.problems, audit.unchecked, audit.steps) == ([], [], len(LINES))
    assert verify_export.verify(file, [scene.receipt])[0] == 0


def test_the_abilities_that_a_scene_adds_or_changes_stay_sealed():
    abilities = {"Push": {"then": [{"say": "Brimstone"}]}, "Pit": {"then": [{"say": "Nightshade"}]}}
    seen = start("fitd", cast={"Ada": {"player": "ana", "knows": []}}, abilities=abilities).seen_by("ana")
    export = "".join(seen.export())
    assert ("Brimstone" in export, "Nightshade" in export, seen.audit().problems) == (False, False, [])


def forged(scene, path, game=None, **started):
    """A player's export that stores another game, or some other keys in its own."""
    event = (forgery := Forgery(scene.seen_by("ana"))).event(0, "scene-started")
    event |= started | {
        "game": game if isinstance(game, str) else json.dumps(json.loads(event["game"]) | game)
    }
    return forgery.rechain().write(path / "forged.jsonl")


def codes(file, receipts=()):
    return {problem.code for problem in Recording.load(file).audit(receipts=receipts).problems}


def test_a_game_that_was_altered_afterwards_is_caught(scene, tmp_path):
    assert "differs" in codes(forged(scene, tmp_path, {"total": "dice + 1"}))
    harmless = forged(scene, tmp_path, {"words": {"en": {"game": "Ours"}}})
    assert (codes(harmless), codes(harmless, [scene.receipt])) == (set(), {"receipt-differs"})
    assert verify_export.verify(harmless, [scene.receipt])[0] == 1


@pytest.mark.parametrize("started", [{"rules": "d20"}, {"rules_version": 2}, {"common_version": 2}])
def test_a_scene_cannot_pass_its_game_off_as_another(scene, started, tmp_path):
    assert "other-game" in codes(forged(scene, tmp_path, {}, **started))


UNREADABLE = {
    "empty": "",
    "no JSON": "{",
    "no table": "[1]",
    "null": "null",
    "deep": "[" * 100_000 + "]" * 100_000,
    "huge": {"words": {"en": {f"text.{number}": "x" * 900 for number in range(900)}}},
    "huge number": '{"name":"x","dice":"d6","total":' + "9" * 5000 + "}",
    "lone surrogate": '{"name":"\\ud800","dice":"d6"}',
    "based on a file": {"based_on": "secret.toml"},
    "based on a name": {"based_on": "d20"},
    "cards from a file": {"cards": "secret.toml"},
    "python": {"total": "__import__('os').getcwd()"},
    "long expression": {"total": "+".join(["dice"] * 150)},
    "huge pool": {"dice": "999999d6"},
    "placeholder": {"words": {"en": {"outcome.partial": "{who.__class__}"}}},
    "newer": {"weather": True},
}


@pytest.mark.parametrize("game", UNREADABLE)
def test_an_unreadable_game_replays_and_its_rules_are_not_said_to_be_checked(
    scene, game, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.toml").write_text('based_on = "fitd"', encoding="utf-8")
    file = forged(scene, tmp_path, UNREADABLE[game])
    assert "vault" in cli("replay", file).stdout
    assert [one.code for one in Recording.load(file).audit().unchecked] == ["unreadable-game"]
    assert "? The rules could not be checked" in cli("audit", file).stdout


@pytest.mark.parametrize(
    "game",
    [
        {"total": "dice // 0"},
        {"sheet": json.loads('{"a":' * 300 + "1" + "}" * 300)},
        {"dice": "{bonus * 300}d6!>1"},
        {"dice": "{0 - bonus}d6"},
        {"outcomes": [{"name": "odd", "worth": 1}]},
        {"kinds": ["extended"]},
        {"sheet": {"knows": ["Nothing"], "attributes": {"Might": "d8+1"}}},
        {"sheet": {"like": "Ada", "saves": 3}},
        {"words": {"en": {"outcome.partial": "\x1b[2J", "game": "\x1b]0;x\x07"}}, "total": "1"},
    ],
)
def test_a_game_that_does_not_fit_its_log_fails_the_audit_and_nothing_else(scene, game, tmp_path):
    file = forged(scene, tmp_path, game)
    results = [
        cli(command, file, *rest) for command, *rest in (["audit"], ["replay"], ["audit", "--step", 4])
    ]
    assert not any("\x1b" in one.output for one in results)
    assert ("vault" in results[1].stdout, "✓ The r" in results[0].stdout) == (True, False)


ROUNDS = (
    "open id=o kind=initiative who=Ada,Cid",
    "test who=Ada challenge=o modifiers.x=9000",
    "test who=Cid challenge=o",
)


@pytest.fixture
def little_effort(monkeypatch):
    for module in (rule_set, decide):
        monkeypatch.setattr(module, "MAX_EFFORT", 20_000)


@pytest.mark.usefixtures("little_effort")
@pytest.mark.parametrize(
    "lines", [("open id=c kind=clock segments=4 nd=9999", "finish c"), (*ROUNDS, "fight")]
)
def test_a_game_with_a_huge_pool_is_played_on_only_for_a_while(lines):
    cast = {who: sheet | {"defence": 9999} for who, sheet in fighters("d20").items()}
    scene = start({"dice": "900d6", "kinds": ["clock"]}, *lines, cast=cast)
    assert 5 < len(scene.state.rolls) < 20
    assert scene.audit().problems == []


@pytest.mark.usefixtures("little_effort")
def test_a_tie_that_no_roll_can_break_refuses_the_step():
    cast = {"Ada": {}, "Cid": {}}
    scene = start({"dice": "d1", "initiative": {"each_round": True}}, *ROUNDS, "end-turn", cast=cast)
    assert refusal(scene, "end-turn") == "step-too-long"
