"""K14, case by case."""

import pytest

from scenelog.app.narration import explain, narrate, plain, status
from scenelog.events import Restated
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from scenelog.scenes.commands import parse_command
from scenelog.scenes.moves.permissions import Forbidden, Role
from scenelog.scenes.rules import installed
from support import FIXTURES, NUMBER_CAST, exported, play, refusal, start

ARMED = {"resources": {"PV": 6}, "defence": 12, "attacks": {"Sword": {"damage": "1d8"}}}
LOCK = ("open id=lock kind=single who=Ada nd=12 attribute=Wits", "test who=Ada challenge=lock faces=10")
BONUS = "correct step=2 set.modifiers.picks=2 reason=forgot"


def armed(*lines, **setup):
    return start("d20", *lines, cast={who: sheet | ARMED for who, sheet in NUMBER_CAST.items()}, **setup)


def told(scene):
    return [plain(spans).strip() for spans in narrate(next(scene.steps(start=scene.last_step)), scene.state)]


def test_a_forgotten_bonus_turns_the_outcome_and_rewrites_nothing():
    scene = start("d20", *LOCK, "roll dice=d6")
    receipt, then = scene.receipt, scene.replay()
    state = play(scene, BONUS)
    assert [(roll.step, roll.corrected) for roll in state.rolls] == [(2, True), (3, False)]
    assert (state.rolls[0].total, state.challenges["lock"].outcome) == (13, "success")
    assert (state.keys_used, scene.replay(3)) == (then.keys_used, then)
    assert scene.audit(receipts=[receipt]).ok
    assert {event.step for event in scene.events() if isinstance(event, Restated)} == {2}
    assert told(scene) == [
        "Step 2 is corrected: forgot",
        "The command: none → modifiers.picks=2",
        "Step 2: Ada's roll: 11, failure → 13, success",
        "Step 2: The outcome of lock: failure → success",
    ]


def test_the_explanation_shows_before_and_after():
    scene = start("d20", *LOCK, "correct step=1 set.nd=11 reason=misread")
    text = {one.heading: "\n".join(map(plain, one.lines)) for one in explain(scene, 2)}
    assert "against ND 12: failure" in text["Step 2 of test"]
    assert "against ND 11: success" in text["Step 2 as it now stands, after the correction"]
    assert text["Later"].startswith("Step 3: Step 1 is corrected: misread")


def test_corrections_stack_and_are_undone_one_by_one():
    scene = start("d20", *LOCK, BONUS, "reveal", "correct step=2 set.faces=3 reason=misread")
    seen = [(scene.state.rolls[0].total, scene.state.rolls[0].corrected)]
    for _ in range(2):
        [roll] = play(scene, "void reason=no").rolls
        seen.append((roll.total, roll.corrected))
    assert seen == [(6, True), (13, True), (11, False)]
    assert play(scene, "void reason=no").rolls[0].voided


def test_a_roll_that_is_corrected_back_is_not_flagged():
    scene = start("d20", *LOCK, BONUS, "correct step=2 unset=modifiers reason=no")
    assert (scene.state.rolls[0].total, scene.state.rolls[0].corrected) == (11, False)


def test_set_merges_a_table_and_unset_takes_out_an_entry_or_all():
    scene = start("d20", "test who=Ada nd=5 faces=10 modifiers.fog=-1 modifiers.Rope=2")
    assert play(scene, "correct step=1 unset=modifiers.rope reason=x").rolls[0].total == 9
    assert play(scene, "correct step=1 set.modifiers=aid:4 reason=x").rolls[0].total == 13
    assert play(scene, "correct step=1 set.modifiers.FOG=-3 reason=x").rolls[0].total == 11
    assert play(scene, "correct step=1 unset=modifiers set.modifiers.luck=7 reason=x").rolls[0].total == 17
    assert scene.audit().ok


def test_a_forgotten_bonus_leaves_the_darkness_in():
    scene = start("d20", "test who=Ada nd=10 faces=9 modifiers.darkness=-5")
    roll = play(scene, "correct step=1 set.modifiers.picks=2 reason=forgot").rolls[0]
    assert (roll.total, roll.outcome) == (6, "failure")


def test_correcting_one_resource_of_a_sheet_keeps_the_others():
    scene = start("d20", "join who=Dot resources.PV=9 resources.PM=1", "change who=Dot by=-4")
    dot = play(scene, "correct step=1 set.resources.PM=4 reason=misread").cast["Dot"]
    assert ([(one.name, one.current) for one in dot.resources], dot.down) == ([("PV", 5), ("PM", 4)], False)


@pytest.mark.parametrize(
    "line",
    ["corrigir 2 esqueci definir.modificadores.picks=2", "corriger 2 oubli définir.modificateurs.picks=2"],
)
def test_a_correction_is_typed_in_any_language_and_stored_in_english(line):
    scene = start("d20", *LOCK, line)
    assert next(scene.steps(start=3)).command["set"] == {"modifiers": {"picks": "2"}}
    assert scene.state.rolls[0].total == 13


def test_a_refusal_names_every_step_in_the_way_and_drop_voids_them():
    scene = start("d20", *LOCK, "note text=aside", "ruling challenge=lock outcome=success reason=fiat")
    with pytest.raises(Refused, match=r"steps 2, 4 are in the way.*Step 4: there is no.*drop=2,4") as caught:
        scene.do("void", step=1, reason="no lock")
    assert [(one["step"], one["code"]) for one in caught.value.data()["obstacles"]] == [
        (2, "unknown-challenge"),
        (4, "unknown-challenge"),
    ]
    assert refusal(scene, "void step=1 drop=2 reason=x") == "in-the-way"
    state = play(scene, "void step=1 drop=2,4 reason=x")
    assert (state.challenges, state.rolls[0].voided) == ({}, True)
    assert play(scene, "void reason=undo").challenges["lock"].outcome == "success"


def test_an_attack_that_would_now_hit_needs_its_damage_faces():
    scene = armed("attack who=Ada name=Sword target=Cid faces=11")
    with pytest.raises(Refused, match=r"1d8 for Ada’s damage.*“roll_missing”.*“missing_faces”"):
        scene.do("correct", step=1, set={"modifiers": {"flank": 2}}, reason="flanking")
    state = play(scene, "correct step=1 set.modifiers.flank=2 set.damage_faces=7 reason=flanking")
    assert (state.rolls[1].dealt, state.cast["Cid"].down) == (7, True)
    assert [(entry.step, entry.code) for entry in scene.audit().unchecked] == [
        (1, "typed-in"),
        (2, "typed-in"),
    ]


def test_a_later_attack_can_be_given_its_damage_faces_first():
    scene = armed("edit who=Cid defence=15", "attack who=Ada name=Sword target=Cid faces=13")
    assert refusal(scene, "void step=1 reason=x") == "in-the-way"
    state = play(scene, "correct step=2 set.damage_faces=2 reason=x", "void step=1 reason=x")
    assert state.cast["Cid"].health.current == 4


def test_a_hit_that_became_a_miss_gets_its_drawn_damage_back():
    scene = armed("attack who=Ada name=Sword target=Cid faces=12")
    damage = scene.replay().rolls[1]
    assert len(play(scene, "correct step=1 set.faces=2 reason=x").rolls) == 1
    assert play(scene, "correct step=1 set.faces=15 reason=x").rolls[1] == damage
    assert refusal(scene, "correct step=1 set.damage_faces=8 reason=x") == "faces-were-drawn"


def test_a_fight_is_decided_again_with_each_fighters_own_faces():
    order = ("open id=i kind=initiative who=Ada,Cid", "test who=Ada challenge=i faces=9")
    scene = armed("change who=Ada by=-1", *order, "test who=Cid challenge=i faces=5", "fight", seed=1)
    faces = [(roll.who, roll.faces) for roll in scene.state.rolls]
    state = play(scene, "correct step=3 set.modifiers.alert=1 reason=x")
    assert [(roll.who, roll.faces) for roll in state.rolls] == faces
    assert refusal(scene, "correct step=3 set.faces=1 reason=x") == "in-the-way"  # Cid would strike first.


def test_taking_away_advantage_keeps_the_first_die():
    scene = start("d20", "test who=Ada nd=10 advantage", seed=3)
    first, _ = scene.state.rolls[0].faces
    assert play(scene, "correct step=1 unset=advantage reason=x").rolls[0].faces == [first]
    assert scene.audit().ok


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("correct step=1 set.faces=20", "faces-were-drawn"),
        ("correct step=1 set.advantage=true", "needs-more-faces"),
        ("correct step=2 unset=faces", "needs-a-die"),
        ("correct step=2 set.faces=7,1", "no-such-face"),
        ("correct step=1 set.nd=10", "changes-nothing"),
        ("correct step=1", "changes-nothing"),
        ("correct step=1 set.do=roll", "same-command"),
        ("correct step=1 set.nb=3", "unknown-key"),
        ("correct step=1 set.who=Zed", "unknown-character"),
        ("correct step=1 unset=skill", "not-in-step"),
        ("correct step=1 set.nd=3 unset=nd", "key-twice"),
        ("correct step=2 set.faces=1,1 drop=1", "drop-is-earlier"),
        ("correct step=0 set.title=x", "step-zero"),
        ("correct step=3 set.text=x", "step-is-void"),
        ("void step=4", "step-is-record"),
        ("void step=5", "step-is-record"),
        ("void step=6", "step-is-correction"),
        ("void step=8", "step-to-come"),
        ("void drop=2", "drop-needs-step"),
    ],
)
def test_what_is_refused(line, code):
    before = ("test who=Ada nd=10", "roll dice=2d6 faces=3,4", "note text=a", "void reason=x", "reveal")
    scene = start("d20", *before, "correct step=2 set.faces=5,6 reason=x", "note text=b")
    assert refusal(scene, f"{line} reason=x") == code


@pytest.mark.parametrize("value", [1.5, 10**30, object(), float("nan")])
def test_a_value_that_the_log_could_not_keep_is_refused(value):
    with pytest.raises(Refused, match="a field can be set to"):
        start("d20", *LOCK).do("correct", step=1, set={"nd": value}, reason="x")


def test_naming_the_latest_correction_undoes_it():
    assert start("d20", *LOCK, BONUS, "void step=3 reason=no").state.rolls[0].total == 11


def test_a_closed_scene_takes_no_correction():
    assert refusal(start("d20", *LOCK, "close"), BONUS) == "scene-closed"


def test_cards_stay_as_they_were_played_and_drawn():
    scene = start("luck-cards", seed=1)
    ada, ben = scene.state.hands["Ada"], scene.state.hands["Ben"]
    play(scene, f"play who=Ada nd=9 cards={ada[0]}", f"play who=Ben nd=9 cards={ben[0]}")
    assert refusal(scene, f"correct step=1 set.cards={ada[1]} reason=x") == "other-cards"
    assert refusal(scene, "void step=1 reason=x") == "in-the-way"  # Ben would draw Ada's card.
    assert play(scene, "correct step=1 set.nd=1 reason=x").rolls[0].outcome == "success"
    assert play(scene, "void step=2 reason=x").hands["Ben"] == ben
    step = scene.do("play", who="Ben", nd=9, cards=ben[0])
    assert [event.source for event in step.events if hasattr(event, "marks")] == ["pile"]
    assert scene.seen_by("bruno").audit().ok


@pytest.mark.parametrize(
    ("lines", "favour"),
    [
        ([BONUS], [(("Ada",), "for")]),
        (["correct step=1 set.nd=15 reason=x"], [(("Ada",), "against")]),
        (["void step=2 reason=x", "void reason=x"], [(("Ada",), "for"), (("Ada",), "against")]),
        (["correct step=2 set.approach=softly reason=x"], [(("Ada",), "neither")]),
    ],
)
def test_audit_says_whom_each_favoured(lines, favour):
    assert [(one.who, one.leaning) for one in start("d20", *LOCK, *lines).audit().interventions] == favour


def test_a_player_appeals_and_only_the_game_master_answers():
    scene, ana = start("d20", *LOCK, "test who=Ben nd=5"), Role("ana")
    asked = {"step": 2, "set": {"modifiers": {"picks": 2}}, "reason": "my picks"}
    for do in ("correct", "dismiss"):
        with pytest.raises(Forbidden):
            ana.permitted(scene.state, parse_command({"do": do, "step": 2, "reason": "mine"}))
    scene.do(ana.permitted(scene.state, parse_command({"do": "appeal", "who": "Ada", **asked})))
    assert report(scene.state)["appeals"] == [{"who": "Ada", "unset": [], **asked}]
    assert "Ada waits for an answer on step 2." in map(plain, status(scene.state))
    assert "picks" not in "".join(scene.seen_by("bruno").export())
    assert scene.state.rolls[0].total == 11
    assert refusal(scene, "appeal who=Ada step=3 reason=x") == "not-their-step"
    assert refusal(scene, "appeal who=Ada step=2 set.nb=1 reason=x") == "unknown-key"
    assert play(scene, "dismiss step=2 reason=no").appeals == {}
    assert refusal(scene, "dismiss step=2 reason=no") == "no-appeal"
    assert play(scene, "appeal who=Ada step=2 reason=please", BONUS).appeals == {}


def test_a_repeated_request_corrects_once():
    scene = start("d20", LOCK[0])
    scene.do("test", who="Ada", challenge="lock", request="roll")
    steps = [scene.do("correct", step=2, set={"Approach": "x"}, reason="x", request="fix") for _ in range(2)]
    assert steps[0] == steps[1]
    assert scene.do("test", who="Ada", challenge="lock", request="roll").number == 2


def test_a_character_can_be_given_their_right_player():
    scene = start("luck-cards", "join who=Dot player=dora", "note text=x", seed=1)
    play(
        scene,
        f"play who=Dot nd=3 cards={scene.state.hands['Dot'][0]}",
        "correct step=1 set.player=eva reason=x",
    )
    assert scene.seen_by("eva").state.hands["Dot"] == scene.state.hands["Dot"]


def test_it_replays_and_its_dice_are_checked_when_the_rule_set_is_gone(tmp_path, monkeypatch):
    scene = start("d20", "test who=Ada nd=30", "correct step=1 set.nd=1 reason=x")
    copy = Recording.load(exported(scene, tmp_path / "scene.jsonl"))
    monkeypatch.setattr(installed, "_working", lambda _: {})
    assert report(copy.replay()) == report(scene.state)
    assert (copy.audit().ok, [entry.code for entry in copy.audit().unchecked]) == (True, ["unknown-rules"])
    assert explain(copy, 1)
    with pytest.raises(Refused) as caught:
        copy.whatif()
    assert caught.value.code == "cannot-play-on"


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("the-*.scene.jsonl")), ids=lambda file: file.name)
def test_a_scene_of_format_1_can_be_corrected(file):
    scene = Campaign().adopt(old := Recording.load(file))
    step = next(one.number for one in old.steps() if one.command["do"] == "open")
    if scene.state.closed:
        scene.do("reopen", reason="a dispute")
    scene.do("correct", step=step, set={"stakes": "everything"}, reason="unsaid")
    assert next(iter(scene.state.challenges.values())).terms.stakes == "everything"
    assert report(scene.state)["rolls"] == report(old.state)["rolls"]
    assert scene.audit(receipts=[old.receipt]).ok
