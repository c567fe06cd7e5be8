"""R1-R9: initiative, turns, long actions, reactions, effects, arrivals and leavers."""

import pytest

from support import play, refusal, start


def fight(*lines, settings="", faces=(9, 6, 3)):
    rolls = (
        f"test who={who} challenge=i faces={face}"
        for who, face in zip(("Ada", "Ben", "Cid"), faces, strict=True)
    )
    return start("d10", f"open id=i kind=initiative {settings}", *rolls, *lines)


def test_a_tie_break_settles_its_own_tie_only():
    scene = fight(faces=(4, 4, 5))
    assert (scene.state.turns, scene.state.challenges["i"].waiting) == (None, ["Ada", "Ben"])
    turns = play(scene, "test who=Ada challenge=i faces=9", "test who=Ben challenge=i faces=10").turns
    assert (turns.order, turns.current, turns.actions) == (
        ["Cid", "Ben", "Ada"],
        "Cid",
        {"Cid": 3, "Ben": 0, "Ada": 0},
    )


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("act who=Ben name=Walk", "not-your-turn"),
        ("end-turn who=Ben", "not-your-turn"),
        ("act who=Ada name=Ritual cost=4", "too-few-actions"),
        ("act who=Ada name=Walk spend=2", "overspend"),
        ("act who=Ada name=Strike target=Bem", "unknown-character"),
        ("continue who=Ada", "nothing-pending"),
        ("react who=Ben name=Parry", "before-first-turn"),
        ("react who=Ada name=Pary", "unknown-reaction"),
        ("open id=j kind=initiative", "initiative-running"),
        ("test who=Ada challenge=i", "already-in-order"),
        ("ruling challenge=i outcome=ordered reason=x", "no-ruling"),
    ],
)
def test_refusals(line, code):
    assert refusal(fight(), line) == code


def test_a_long_action_spans_turns_and_prompts_only_when_it_is_done():
    scene = fight("end-turn", "act who=Ben name=Strike target=Ada cost=5 spend=3")
    assert refusal(scene, "react who=Ada name=Parry") == "no-prompt"
    state = play(
        scene, *["end-turn"] * 3, "continue who=Ben spend=1", "continue who=Ben", "react who=Ada name=Parry"
    )
    assert [(act.name, act.status) for act in state.acts] == [("Strike", "done"), ("Parry", "done")]
    assert (state.turns.round, state.turns.actions) == (2, {"Ada": 2, "Ben": 1, "Cid": 3})


@pytest.mark.parametrize(
    "lines",
    [
        ["act who=Ada name=Wink cost=0"],
        ["trigger name=Rockfall", "react who=Ada name=Duck"],
        ["end-rounds"],
        ["leave who=Ada"],
    ],
)
def test_what_breaks_a_long_action(lines):
    assert fight("act who=Ada name=Chant cost=2 spend=1", *lines).state.acts[0].status == "broken"


def test_reactions_chain_and_each_prompt_is_answered_once():
    scene = fight("end-turn", "end-turn", "act who=Cid name=strike target=Ada")
    assert refusal(scene, "react who=Ben name=Parry") == "no-prompt"
    play(scene, "react who=Ada name=Parry target=Cid")
    assert refusal(scene, "react who=Ada name=Parry") == "no-prompt"
    assert play(scene, "react who=Cid name=Riposte").turns.actions == {"Ada": 2, "Ben": 3, "Cid": 0}


def test_an_effect_counts_down_on_its_causers_turns_even_after_they_leave():
    scene = fight("effect who=Ada name=Slow target=Ben actions=-5 rounds=2", "leave who=Ada")
    seen = []
    for _ in range(3):
        seen.append(scene.state.turns.actions["Ben"])
        play(scene, "end-turn", "end-turn")
    assert (seen, scene.state.turns.effects) == ([0, 0, 3], ())


@pytest.mark.parametrize(("face", "order"), [(10, "DABC"), (6, "ABDC"), (1, "ABCD")])
def test_a_late_arrival_goes_after_all_who_rolled_at_least_as_well(face, order):
    scene = fight("end-turn", "join who=Dot")
    assert refusal(scene, "test who=Dot challenge=i hold") == "late-roll-held"
    assert refusal(scene, "effect who=Dot name=Glow") == "not-in-order"
    turns = play(scene, f"test who=Dot challenge=i faces={face}").turns
    assert ("".join(who[0] for who in turns.order), turns.current, turns.actions["Dot"]) == (order, "Ben", 0)


def test_someone_who_returns_gets_a_new_place():
    scene = fight("leave who=Cid", "join who=cid", "test who=Cid challenge=i faces=10")
    assert scene.state.turns.order == ["Cid", "Ada", "Ben"]


@pytest.mark.parametrize(
    "lines", [["end-turn"] * 3, ["end-rounds"], ["leave who=Ben", "leave who=Ada", "leave who=Cid"]]
)
def test_the_rounds_end(lines):
    scene = fight(*lines[:-1], settings="rounds=1")
    assert scene.state.turns is not None
    assert play(scene, lines[-1]).turns is None
    assert refusal(scene, "end-turn") == "no-rounds"


def test_nobody_leaves_an_open_challenge():
    assert refusal(fight("open id=x kind=single who=Cid nd=5"), "leave who=Cid") == "engaged"
