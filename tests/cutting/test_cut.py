"""`cut`: one step as the shortest file that gives its events."""

import tomllib

import pytest
from cutting.files import checked, steps_in

from chance import plays
from random_corrections import corrected_at_random
from random_play import ANY_FILE
from scenelog.events import Harmed, RollEvent, TurnStarted
from scenelog.scenes import Malformed, Recording, Refused
from scenelog.scenes.files import check_file, cut_step
from support import FIXTURES, cli, exported, fighters, play, start

ORDER = (
    "open id=fight kind=initiative attribute=Wits",
    *(
        "test Ada challenge=fight faces=9",
        "test Ben challenge=fight faces=5",
        "test Cid challenge=fight faces=2",
    ),
)


def fight(*lines, **setup):
    return start("d10", *lines, **{"cast": fighters("d10"), "seed": 1} | setup)


def last_cut(recording):
    return cut_step(recording, recording.last_step)


def commands(text):
    return [step["do"] for step in steps_in(text)]


def gist(recording):
    """The rolls and harm of the latest step."""
    *_, step = recording.steps()
    rolls = [one for one in step.events if isinstance(one, RollEvent)]
    harms = [(one.who, one.dealt, one.current) for one in step.events if isinstance(one, Harmed)]
    return [(one.who, one.faces, one.cards, one.terms, one.total, one.outcome) for one in rolls], harms


@pytest.mark.parametrize("rules", ["luck-cards", ANY_FILE])
@plays(2)
def test_the_last_step_of_random_play_is_cut_out(rules, tmp_path_factory, chance):
    scene = corrected_at_random(rules, chance, 50, without=("note", "reveal", "leave", "join", "open"))
    if scene.last_step:
        again = checked(last_cut(scene), tmp_path_factory.mktemp("cut"))
        assert gist(again) == gist(scene)


def test_a_blow_needs_one_step_two_characters_and_little_of_their_sheets():
    scene = fight("change Ben -1", "roll d6", "change Ben -1", "attack Ada Strike Ben faces=9 damage_faces=3")
    file = tomllib.loads(text := last_cut(scene))
    assert file["cast"] == {
        "Ada": {"attributes": {"Might": 3}, "attacks": fighters("d10")["Ada"]["attacks"]},
        "Ben": {"defence": 7, "resources": {"PV": 4}},
    }
    assert [step["expect"]["characters.Ben.resources.PV"] for step in file["step"]] == [1]
    assert "reactions" not in file
    assert scene.receipt in text.splitlines()[0]


def test_the_expectations_fail_under_another_rule(tmp_path):
    scene = start("d20", "test Ada attribute=Might nd=12 faces=9")
    (path := tmp_path / "cut.toml").write_text(last_cut(scene))
    unmet = check_file(path, rules={"based_on": "d20", "total": "dice + bonus - 1"}).unmet
    assert {"rolls.0.total", "rolls.0.outcome"} <= {one.path for one in unmet}


@pytest.mark.parametrize(
    ("face", "change", "then", "now"), [(7, "- 5", "success", "failure"), (2, "+ 5", "failure", "success")]
)
def test_a_rule_that_turns_an_attack_is_told_of_the_attack(tmp_path, face, change, then, now):
    scene = start("d20", f"attack Ada Strike Ben faces={face}", cast=fighters("d20"), seed=1)
    (path := tmp_path / "cut.toml").write_text(last_cut(scene))
    unmet = check_file(path, rules={"based_on": "d20", "total": f"dice + bonus {change}"}).unmet
    assert (then, now) in [(one.expected, one.found) for one in unmet]


def test_a_condition_and_a_turn_are_restored_without_their_history(tmp_path):
    scene = fight(*ORDER, "condition Ben Dazed -1", "condition Ben Wet", *["end-turn"] * 40)
    play(scene, "attack Ben Strike Cid faces=9 damage_faces=1")
    assert commands(text := last_cut(scene)) == ["open", "test", "condition", "attack"]
    assert gist(checked(text, tmp_path)) == gist(scene)


@pytest.mark.parametrize(("turns", "round_", "is_renumbered"), [(4, 2, False), (61, 1, True)])
def test_only_a_late_round_is_renumbered(turns, round_, is_renumbered, tmp_path):
    text = last_cut(fight(*ORDER, *["end-turn"] * turns))
    *_, started = (one for one in checked(text, tmp_path).events() if isinstance(one, TurnStarted))
    assert (started.who, started.round, "Round 1 here was round 21" in text) == ("Ben", round_, is_renumbered)


def test_a_challenge_keeps_only_the_rolls_that_count():
    climb = "test Ada challenge=wall attribute=Might faces=10"
    scene = start(
        "attribute-dice", "open id=wall kind=extended who=Ada nd=5 skill=Climb", climb, "void reason=no"
    )
    play(scene, climb, *["roll d6"] * 20, climb)
    steps = steps_in(last_cut(scene))
    assert (len(steps), steps[-1]["expect"]["challenges.wall.successes"]) == (3, 2)


def test_a_clock_is_filled_at_one_go():
    scene = start(
        {"based_on": "d20", "kinds": ["clock"]},
        "open id=alarm kind=clock nd=9 segments=8",
        *["tick challenge=alarm"] * 6,
    )
    assert [step.get("by") for step in steps_in(last_cut(scene))] == [None, 5, None]


def test_a_correction_names_its_step_by_the_new_number():
    scene = start("d10", "roll d6", "roll d6", "test Ada attribute=Might nd=9 faces=5", "roll d6")
    scene.do("correct", step=3, set={"nd": 8}, reason="misheard")
    _, correction = steps_in(last_cut(scene))
    assert (correction["step"], correction["expect"]["rolls.0.outcome"]) == (1, "success")
    assert "A later step voided or corrected it" in cut_step(scene, 3)


def test_a_step_of_an_older_format_is_cut_out(tmp_path):
    night = Recording.load(FIXTURES / "format-2/the-stair.scene.jsonl")
    assert gist(checked(cut_step(night, 5), tmp_path))[1] == gist(night.fork(5))[1] != []


def test_a_player_cuts_anothers_play_without_learning_their_hand(tmp_path):
    scene = start("luck-cards", seed=4)
    for _ in range(3):
        scene.do("play", who="Ben", nd=5, cards=scene.state.hands["Ben"][0])
    exported(scene.seen_by("ana"), copy := tmp_path / "ana.jsonl")
    assert cli("cut", copy, "--step", 3, "-o", out := tmp_path / "out.toml").exit_code == 0
    assert (commands(text := out.read_text()), "hands." in text) == (["play"], False)
    assert gist(checked(text, tmp_path)) == gist(scene)


def test_a_blank_sheet_stands_in_for_a_hidden_one():
    cast = fighters("d10")
    cast["Ben"] |= {"hidden": True, "skills": {"Treachery": 3}}
    text = last_cut(fight(*ORDER, "end-turn", cast=cast).seen_by("ana"))
    assert "stand in for the hidden ones of Ben" in text
    assert tomllib.loads(text)["cast"]["Ben"] == {}


def test_a_player_is_told_what_is_hidden_until_it_is_revealed():
    scene = fight(
        "open id=lock kind=single who=Ada nd=9 hidden attribute=Wits", "test Ada challenge=lock faces=4"
    )
    with pytest.raises(Refused, match="hidden from ana: the ND of lock"):
        cut_step(scene.seen_by("ana"), 2)
    play(scene, "reveal challenge=lock")
    assert steps_in(cut_step(scene.seen_by("ana"), 2))[0]["nd"] == 9


@pytest.mark.parametrize(
    ("step", "code"), [(0, "no-cut-of-start"), (2, "no-such-step"), (-1, "no-such-step")]
)
def test_a_step_that_cannot_be_cut_is_refused(step, code):
    with pytest.raises(Malformed) as refusal:
        cut_step(fight("roll d6"), step)
    assert refusal.value.code == code
