"""Previews and what-ifs, in Python, at the command line and at the prompt."""

import json

import pytest

from scenelog.scenes import Campaign, Refused
from scenelog.scenes.rules.installed import rules_named
from support import cli, exported, start

FIGHT = (
    "edit who=Cid resources.PV=5 defence=12",
    "open id=i kind=initiative who=Ada,Ben",
    "test who=Ada challenge=i faces=9",
    "test who=Ben challenge=i faces=10",
    "test who=Ada target=Cid faces=13",
    "damage who=Ada dice=d6 faces=5",
)


@pytest.fixture
def log(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign:
        start("attribute-dice", "test who=Ada nd=5 attribute=Might", campaign=campaign, title="Dice")
        start("d20", "test who=Ada nd=5 faces=1 modifiers.aid=9", campaign=campaign, title="Gate")
        start("d20", *FIGHT, campaign=campaign, title="Fight")
    return tmp_path / "game.db"


def last_step(log):
    with Campaign(log) as campaign:
        return campaign.scene().last_step


def test_a_preview_shows_outcomes_health_and_the_order_of_turns():
    scene = start("d20", *FIGHT)
    receipt = scene.receipt
    order = scene.preview("correct", step=3, set={"faces": 11})
    assert [(one.kind, one.after) for one in order.changes if one.kind in ("order", "turn")] == [
        ("order", ["Ada", "Ben"]),
        ("turn", {"round": 1, "who": "Ada"}),
    ]
    miss = scene.preview("correct", step=5, set={"faces": 2})
    assert (miss.differs, [one.step for one in miss.refused]) == ([5], [6])
    assert [(one.kind, one.subject, one.after) for one in miss.changes] == [
        ("roll", "Ada", {"total": 2, "under": None, "outcome": "failure"}),
        ("resource", "Cid", 5),
        ("down", "Cid", None),
    ]
    assert scene.preview("void").differs == [6]
    assert (scene.receipt, scene.state) == (receipt, scene.replay())


def test_only_the_game_master_previews_and_only_corrections():
    scene = start("d20", *FIGHT)
    for view, do, code in ((scene.seen_by("ana"), "void", "players-copy"), (scene, "roll", "no-preview")):
        with pytest.raises(Refused) as caught:
            view.preview(do)
        assert caught.value.code == code


def test_a_dry_run_ends_as_the_step_would_and_stores_nothing(log):
    fits, blocked = (cli("do", log, f"correct step={step} set.faces=2", "--dry-run") for step in (6, 5))
    assert (fits.exit_code, "Cid, PV: 0 → 3" in fits.stdout) == (0, True)
    assert (blocked.exit_code, "add drop=6" in blocked.stdout) == (1, True)
    assert json.loads(cli("do", log, "void", "step=6", "--dry-run", "--json").stdout)["differs"] == [6]
    assert "Cid is not down after all." in cli("play", log, stdin="preview void step=6\n").stdout
    assert last_step(log) == 6


@pytest.mark.parametrize(
    ("question", "differs", "refused", "health"),
    [
        (["--step", 6, "--set", "dice=2d6", "faces=1,2"], [6], [], 2),
        (["--step", 5, "--set", "modifiers.fog=-2"], [5], [6], 5),
        (["--without", 6], [6], [], 5),
        (["--rules", "d10"], [], [5, 6], 5),
        ([], [], [], 0),
    ],
)
def test_whatif_gives_the_state_and_the_steps_that_differ(log, question, differs, refused, health):
    answer = json.loads(cli("whatif", log, *question, "--json").stdout)
    assert ([step for step in answer["differs"] if step > 4], answer["state"]["step"]) == (differs, 6)
    assert [one["step"] for one in answer["refused"]] == refused
    assert answer["state"]["characters"]["Cid"]["resources"] == {"PV": health}
    assert last_step(log) == 6


def test_a_whatif_may_try_other_faces_and_cards():
    dice = start("d20", "test who=Ada nd=20", seed=1)
    assert dice.whatif(step=1, set={"faces": 20}).state.rolls[0].outcome == "success"
    cards = start("luck-cards", seed=1)
    first, second, *_ = cards.state.hands["Ada"]
    cards.do("play", who="Ada", nd=9, cards=first)
    assert cards.whatif(step=1, set={"cards": [second]}).state.rolls[0].cards == [second]


def test_another_option_is_tried_from_the_start(tmp_path):
    scene = start("luck-cards", "deal who=Ada draws=AH,2H,3H,4H", options={"physical_deck": True})
    scene.do("play", who="Ada", nd=9, cards=["AH", "2H"], draws=["5H", "6H"])
    file = exported(scene, tmp_path / "scene.jsonl")
    answer = json.loads(cli("whatif", file, "--option", "cards_combine=best", "--json").stdout)
    assert answer["differs"] == [2]
    assert answer["state"]["rolls"][0]["total"] != scene.state.rolls[0].total


def test_a_player_is_told_which_steps_could_not_be_decided():
    hidden = "open id=x kind=timed who=Ada nd=9 successes=2 interval=1 hidden"
    view = start("d20", hidden, "test who=Ada nd=5 faces=9", "abandon challenge=x").seen_by("ana")
    answer = view.whatif(step=2, set={"nd": 10})
    assert (answer.differs, len(answer.turned), view.whatif().unseen) == ([2], 1, [1])
    assert [one.step for one in view.whatif(rules="d10").refused] == [3]  # It has no timed challenges.


def test_a_house_rule_is_tried_and_its_own_scenes_are_corrected(install):
    class Strict(type(rules_named("d10"))):
        name = "strict"

        def outcome(self, roll, options):
            return "success" if roll.margin > 0 else "failure"

    install(Strict)
    tests = [f"test who=Ada nd=5 faces={face}" for face in (4, 5, 6)]
    assert [one.step for one in start("d10", *tests).whatif(rules="strict").turned] == [2]
    scene = start("strict", *tests, "correct step=3 set.nd=6 reason=misread")
    assert (scene.state.rolls[2].outcome, scene.audit().ok) == ("failure", True)


def test_a_rule_author_asks_a_whole_campaign(log):
    answer = json.loads(cli("whatif", log, "--all", "--rules", "d10", "--json").stdout)
    assert (list(answer["scenes"]), answer["skipped"]["dice"]["code"]) == (["gate", "fight"], "cannot-begin")
    assert answer["turned"] == 1  # Only in d20 does a natural 1 fail.
    assert "1 outcome would turn." in cli("whatif", log, "--all", "--rules", "d10").stdout


@pytest.mark.parametrize(
    ("question", "says"),
    [
        (["--step", 5], "together with the fields"),
        (["--set", "nd=3"], "together with the fields"),
        (["--without", 99], "no step 99"),
        (["--without", 5, "--step", 5, "--set", "hold"], "both changed and left out"),
        (["--rules", "d21"], "d20"),
        (["--option", "luck=yes"], "luck"),
        (["--all", "--without", 1], "--all goes with"),
        (["nd=3"], "belongs to no option"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(log, question, says):
    result = cli("whatif", log, *question)
    assert (result.exit_code > 0, result.stdout, says in result.stderr) == (True, "", True)


def test_a_file_with_a_correction_is_simulated_as_if_played_right(tmp_path):
    opening = {"do": "open", "id": "lock", "kind": "single", "who": "Ada"}
    test, fix = {"do": "test", "who": "Ada", "challenge": "lock"}, {"do": "correct", "step": 1, "reason": "x"}
    counts = []
    for steps in ([opening | {"nd": 19}, test, fix | {"set": {"nd": 5}}], [opening | {"nd": 5}, test]):
        file = tmp_path / "scene.json"
        file.write_text(json.dumps({"title": "x", "rules": "d20", "cast": {"Ada": {}}, "step": steps}))
        answer = json.loads(cli("simulate", file, "--whole", "--runs", 200, "--seed", 1, "--json").stdout)
        counts.append((answer["challenges"], answer["skipped"]))
    assert counts[0] == counts[1]
