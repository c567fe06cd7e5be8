"""K14: a correction gives away no secret, and cannot hide a forgery."""

import re

import pytest
from freezegun import freeze_time

import verify_export
from forgery import Forgery
from scenelog.app.narration import explain
from scenelog.projections import report
from scenelog.scenes import Recording
from scenelog.scenes.looking_back.finding import find
from support import exported, play, start


def twin(number, word):
    """Bruno, who plays Ben, sees the same whatever these are. With 3, some corrections change no secret."""
    with freeze_time("2030-01-01"):
        return start(
            "d20",
            f"join who=Ogre hidden attributes.Might=2 resources.PV={90 + number} defence={number}",
            "condition who=Ada name=Dazed modifier=-1 attribute=Might",
            f"test who=Ada nd={number} secret attribute={'Might' if number == 3 else 'Wits'}",
            f"open id=x kind=single who=Ben nd={number} hidden",
            "test who=Ben challenge=x faces=15",
            "test who=Ben target=Ogre faces=15",
            "damage who=Ben dice=d6 faces=4",
            f"note who=Cid text={word} secret",
            "correct step=2 set.modifier=-2 reason=worse",
            f"correct step=4 set.nd={number + 1} reason=misread",
            f"correct step=1 set.reduction={number - 3} set.resists={word} reason=armour",
            f"appeal who=Ada step=3 set.approach={word} reason={word}",
            f"correct step=3 set.modifiers.{word}={number} reason=forgot",
            f"correct step=3 {'unset=modifiers' if number == 3 else 'set.nd=1'} reason=no",
            f"correct step=8 set.text={word}{word} reason=typo",
            "void step=2 reason=never",
            "void reason=undo",
        )


def everything_shown(scene, player):
    view = scene.seen_by(player)
    steps = range(view.last_step + 1)
    shown = [list(view.export()), view.audit(), view.whatif(without=[2]).data()]
    shown += [(report(view.replay(step)), explain(view, step)) for step in steps]
    return re.sub("[0-9a-f]{32,}", "#", repr(shown))


def test_scenes_whose_corrections_differ_only_in_secrets_look_the_same():
    one, other = twin(3, "fire"), twin(8, "a-long-word")
    assert everything_shown(one, "bruno") == everything_shown(other, "bruno")
    assert everything_shown(one, "ana") != everything_shown(other, "ana")


def test_a_reveal_opens_a_correction_whether_it_comes_before_or_after():
    lines = ("open id=x kind=single who=Ada nd=777 hidden", "test who=Ada challenge=x faces=5")
    fix, reveal = "correct step=1 set.nd=555 reason=x", "reveal challenge=x"
    assert '"nd":555' not in "".join(start("d20", *lines, fix).seen_by("ana").export())
    for order in ((fix, reveal), (reveal, fix)):
        view = start("d20", *lines, *order).seen_by("ana")
        assert (view.state.rolls[0].margin, view.state.rolls[0].corrected) == (-550, True)
        assert [entry.code for entry in view.audit().unchecked] == ["typed-in"]


def test_a_secret_is_restated_for_whoever_played_the_character_then():
    scene = start("d20", "roll who=Ada dice=d6 secret label=mine", "edit who=Ada player=eva")
    play(scene, "correct step=1 set.label=whisper reason=x")
    assert ["whisper" in "".join(scene.seen_by(one).export()) for one in ("ana", "eva")] == [True, False]


def long_fight():
    ogre = "join who=Ogre hidden resources.PV=9000 defence=1"
    scene = start("d20", ogre, "edit who=Ada attacks.Jab.damage=d4", "note text=start", seed=1)
    play(scene, *["attack who=Ada name=Jab target=Ogre faces=15"] * 200)
    return scene


def sizes(scene):
    return [len("".join(one.export())) for one in (scene, scene.seen_by("bruno"))]


@pytest.mark.parametrize(
    "asked", ["step=3 set.text=try{}", "step=4 set.label=try{}", "step=1 set.skills.Lore={}"]
)
def test_a_correction_that_changes_no_later_step_costs_little(asked):
    before = sizes(scene := long_fight())
    play(scene, *(f"correct {asked.format(number)} reason=x" for number in range(1, 11)))
    assert all(now < 1.15 * then for now, then in zip(sizes(scene), before, strict=True))
    assert scene.audit().ok and scene.seen_by("bruno").audit().ok


def test_a_correction_of_every_later_secret_costs_the_players_nothing_and_opens_with_a_reveal(tmp_path):
    before, health = sizes(scene := long_fight()), scene.state.cast["Ogre"].health.current
    play(scene, "correct step=1 set.resources.PV=8000 reason=misread")
    assert (sizes(scene)[0] < 1.1 * before[0], sizes(scene)[1] < 1.01 * before[1]) == (True, True)
    [excerpt] = find([scene], kind="attack", limit=1).excerpts
    assert excerpt.step.events[3].current == scene.state.cast["Ogre"].health.current == health - 1000
    play(scene, "reveal who=Ogre")
    view = Recording.load(file := exported(scene.seen_by("bruno"), tmp_path / "bruno.jsonl"))
    assert (report(view.state), view.audit().ok) == (report(scene.state), True)
    assert verify_export.verify(file, [])[0] == 0
    assert play(scene, "void reason=undo").cast["Ogre"].health.current == health


@pytest.fixture
def forgery():
    lines = ("open id=x kind=timed who=Ada nd=30 successes=9 interval=1", *["test who=Ada challenge=x"] * 2)
    scene = start("d20", *lines, "roll dice=d6 secret", "correct step=1 set.nd=2 reason=x", seed=2)
    return Forgery(scene)


def restated(forgery, step, kind=None):
    lines = (line for line in forgery.lines if line["event"]["type"] == "restated")
    return [
        one for one in lines if one["event"]["step"] == step and kind in (None, one["event"]["event"]["type"])
    ]


def better_face(forgery):
    roll = restated(forgery, 2, "tested")[0]["event"]["event"]
    roll |= {"faces": [19], "kept": 19, "total": 19, "margin": 17}


def typed_over(forgery):
    better_face(forgery)
    restated(forgery, 2, "tested")[0]["event"]["event"]["origin"] = "typed-in"
    restated(forgery, 2, "step-taken")[0]["event"]["event"]["command"]["faces"] = [19]


def better_total(forgery):
    restated(forgery, 2, "tested")[0]["event"]["event"]["total"] += 1


def unasked_bonus(forgery):
    restated(forgery, 2, "step-taken")[0]["event"]["event"]["command"]["approach"] = "slyly"
    restated(forgery, 2, "tested")[0]["event"]["event"]["approach"] = "slyly"


def other_amendment(forgery):
    forgery.event(5, "step-taken")["command"]["set"]["nd"] = 25


def step_left_out(forgery):
    forgery.lines = [line for line in forgery.lines if line not in restated(forgery, 3)]


def quiet_drop(forgery):
    step_left_out(forgery)
    forgery.event(5, "corrected")["dropped"] = [3]


def secret_left_out(forgery):
    forgery.lines = [line for line in forgery.lines if line["event"]["type"] != "patched"]


def patch(forgery, fields):
    line = forgery.line(5, "patched")
    line["sealed"][0]["fields"] = {"patches": [[4, 1, fields, []]]}
    forgery.reseal(line)


def patched_face(forgery):
    face = forgery.line(4, "rolled")["sealed"][0]["fields"]["faces"][0] % 6 + 1
    patch(forgery, {"dice": [6], "faces": [face], "total": face})


def patched_total(forgery):
    patch(forgery, {"total": 99})


def patched_in_public(forgery):
    patch(forgery, {"secret": True})


def smuggled_event(forgery):
    forgery.lines.insert(-1, {"step": 5, "event": {"type": "luck-spent", "who": "Ada"}})


def no_such_step(forgery):
    forgery.event(5, "corrected")["dropped"] = [9]


@pytest.mark.parametrize(
    ("forge", "code", "verifier"),
    [
        (better_face, "corrected-dice", 1),
        (typed_over, "corrected-dice", 1),
        (better_total, "differs", 0),
        (unasked_bonus, "corrected-command", 0),
        (other_amendment, "corrected-command", 0),
        (step_left_out, "differs", 0),
        (quiet_drop, "corrected-command", 0),
        (secret_left_out, "wrong-sealing", 0),
        (patched_face, "corrected-dice", 1),
        (patched_total, "differs", 0),
        (patched_in_public, "wrong-sealing", 0),
        (smuggled_event, "broken", 0),
        (no_such_step, "broken", 0),
    ],
)
def test_a_forged_correction_is_caught_at_its_step(forgery, forge, code, verifier, tmp_path):
    assert Recording.load(forgery.write(tmp_path / "honest.jsonl")).audit().ok
    forge(forgery)
    copy = Recording.load(file := forgery.rechain().write(tmp_path / "forged.jsonl"))
    assert (5, code) in [(problem.step, problem.code) for problem in copy.audit().problems]
    assert forge.__name__.startswith(("secret", "patched")) or not copy.seen_by("ana").audit().ok
    assert verify_export.verify(file, [])[0] == verifier
