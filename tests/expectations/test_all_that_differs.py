"""A step that today's rules decide otherwise shows each event that changed, appeared or vanished."""

from forgery import Forgery
from scenelog.app.testing.regression import differences
from scenelog.scenes import Recording
from support import cli, fighters, start

ATTACK = "attack who=Ada name=Strike target=Ben"


def with_defence(defence, tmp_path, *lines):
    """An export in which Ben's defence was changed after the play."""
    forgery = Forgery(start("d20", *lines, cast=fighters("d20"), seed=1))
    for line in forgery.lines:
        if (line["event"]["type"], line["event"].get("who")) == ("joined", "Ben"):
            line["event"]["defence"] = defence
    return forgery.rechain().write(tmp_path / "it.jsonl")


def test_a_hit_that_becomes_a_miss_shows_the_damage_that_vanished(tmp_path):
    file = with_defence(15, tmp_path, f"{ATTACK} faces=9")
    for told in (differences(file), cli("audit", file).stdout):
        rows = [row.split()[:2] for row in told.splitlines() if row.strip().startswith(("≠", "-", "+"))]
        assert rows == [["≠", "nd"], ["≠", "outcome"], ["≠", "margin"], ["-", "damaged"], ["-", "harmed"]]


def test_a_miss_that_becomes_a_hit_shows_the_damage_that_appeared(tmp_path):
    told = differences(with_defence(2, tmp_path, f"{ATTACK} faces=2 damage_faces=3"))
    assert "+ harmed (Ben) appeared" in told


def test_a_die_that_was_never_rolled_is_named_as_why_the_list_ends(tmp_path):
    assert "The rules stop there." in differences(with_defence(2, tmp_path, f"{ATTACK} faces=2"))


def test_later_steps_go_on_from_what_was_recorded(tmp_path):
    hurt = "damage target=Ben dice=1"
    file = with_defence(
        15, tmp_path, f"{ATTACK} faces=9 damage_faces=2", hurt, "void reason=no", "void reason=no", hurt
    )
    assert [problem.step for problem in Recording.load(file).audit().problems] == [1]


def test_a_step_that_a_correction_restated_shows_all_too(tmp_path):
    lines = f"{ATTACK} faces=9 damage_faces=2", "correct step=1 set.faces=10 reason=misread"
    problems = Recording.load(with_defence(15, tmp_path, *lines)).audit().problems
    assert [(one.step, [change.now is None for change in one.differences]) for one in problems] == [
        (1, [False, True, True]),
        (2, [False, True, True]),
    ]


def test_what_a_step_did_before_it_differed_still_counts(tmp_path):
    forgery = Forgery(
        start("d20", "damage target=Ben dice=1d4 faces=2", "damage target=Ben dice=1", cast=fighters("d20"))
    )
    harm = forgery.line(1, "harmed")
    forgery.lines.insert(forgery.lines.index(harm) + 1, harm | {"event": {"type": "went-down", "who": "Cid"}})
    problems = Recording.load(forgery.rechain().write(tmp_path / "it.jsonl")).audit().problems
    assert [(one.step, one.code) for one in problems] == [(1, "differs")]
