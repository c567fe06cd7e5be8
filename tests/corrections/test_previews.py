"""A preview tells every kind of change to the table."""

import pytest
from rat_fight import rat_fight

from scenelog.app.narration import plain
from scenelog.app.narration.story.corrections import findings
from scenelog.scenes.lines import parse_line
from support import play, start, story_text

WALL = "open id=wall kind=single who=Ada nd=10 attribute=Might"


def told(scene, line):
    answer = scene.preview(parse_line(line, scene.rule_set))
    return [plain(one) for _, lines in findings(answer) for one in lines]


@pytest.mark.parametrize(
    ("taken", "change", "expected"),
    [
        ("act who=Ana name=Dash", "set.cost=2", "Ana, actions left: 2 → 1"),
        ("act who=Ana name=Chant cost=5 spend=3", "set.cost=6", "Ana, actions still owed for Chant: 2 → 3"),
        (
            "effect who=Ana name=Haste rounds=2",
            "set.actions=1",
            "The effect Haste on Ana: 2 rounds → +1 to actions, 2 rounds",
        ),
        ("condition who=Rat name=Dazed rounds=1", "set.rounds=3", "Dazed on Rat lasts: 1 round → 3 rounds"),
        ("edit who=Ana defence=14", "set.defence=15", "Ana's sheet: defence=14 → defence=15"),
        ("edit who=Ana resources.PV=22", "set.resources.PV=25", "Ana, most PV: 22 → 25"),
        ("edit who=Ana luck=1", "set.luck=2", "Ana, luck: 1 → 2"),
        ("test who=Ana nd=9 faces=3 hold", "unset=hold", "Ana has no roll held open after all."),
        ("note text=Rain", "set.text=Snow", "The command: text=Rain → text=Snow"),
    ],
)
def test_a_change_in_the_rounds_or_to_a_character_is_listed(taken, change, expected):
    assert expected in told(rat_fight(taken), f"correct step=5 {change}")


def test_a_raise_and_help_are_listed():
    scene = start("d20", WALL, "raise challenge=wall by=2 reason=rain")
    assert "The difficulty of wall: 12 → 10" in told(scene, "void step=2")
    scene = start("d20", WALL, "help who=Ben helps=Ada challenge=wall effects=situation faces=15")
    assert "Help for Ada in wall: +2 → none" in told(scene, "correct step=2 set.faces=2")


def test_someone_who_now_falls_sooner_is_not_said_to_be_standing():
    scene = rat_fight("change who=Rat by=-1", "change who=Rat by=-8")
    play(scene, "correct step=5 set.by=-9 reason=x")
    assert "Step 6: Rat does not go down here after all." in story_text(scene)
