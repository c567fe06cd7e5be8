"""Every event has a teller, and harm is told by the roll that it names."""

from typing import get_args

import pytest

from scenelog.app.narration import explain, narrate, plain, speaking
from scenelog.app.narration.story import TELLERS
from scenelog.events import AnyEvent, Damaged, Harmed
from scenelog.scenes.commands import Command
from scenelog.scenes.rules import COMMON_KINDS, RuleSet, Who
from support import start


def test_every_event_has_a_teller_or_is_listed_as_silent():
    assert set(TELLERS) == set(get_args(AnyEvent))


class Trap(Command):
    do = "trap"
    who: Who


@pytest.fixture
def sprung(install):
    """Makes a scene whose last step yields just the given events."""

    def scene_with(*events, **sheet):
        def trap(table, command):
            yield from events

        install(type("Traps", (RuleSet,), {"name": "traps", "kinds": COMMON_KINDS, "commands": {Trap: trap}}))
        cast = {"Ana": {"resources": {"HP": 10}} | sheet, "Bo": {"resources": {"HP": 10}, "player": "bo"}}
        scene = start("traps", cast=cast)
        scene.do("trap", who="Ana")
        return scene

    return scene_with


def story_of(scene):
    return [plain(one) for one in narrate(next(scene.steps(start=scene.last_step)), scene.state)]


def workings_of(scene):
    sections = [one for one in explain(scene, scene.last_step) if one.aligned]
    return [(one.heading, " ".join(" ".join(map(plain, one.lines)).split())) for one in sections]


def damage(total, kind):
    return Damaged(who="Bo", origin="typed-in", dice=(8,), faces=(total,), total=total, damage_type=kind)


@pytest.mark.parametrize(
    ("tongue", "story", "heading", "response"),
    [
        ("en", "Ana takes 3 damage (resists this damage, ", "Damage to Ana, with no roll", "this damage"),
        ("pt", "Ana sofre 3 pontos de dano (resistência a esse", "Dano a Ana, sem rolagem", "esse dano"),
        ("fr", "Ana subit 3 points de dégâts (résistance", "Dégâts infligés à Ana, sans jet", "ces dégâts"),
    ],
)
def test_flat_harm_is_told_and_explained(sprung, tongue, story, heading, response):
    scene = sprung(Harmed("Ana", response="resists", reduction=1, dealt=3, current=7))
    with speaking(tongue):
        [said], [(its_heading, rows)] = story_of(scene), workings_of(scene)
    assert said.startswith(story)
    assert said.endswith("HP 7/10")
    assert its_heading == heading
    assert [part for part in ("÷ 2", response, "−1", "= 3", "→ 7") if part not in rows] == []


def test_flat_harm_to_a_hidden_sheet_keeps_its_amount_from_players(sprung):
    view = sprung(Harmed("Ana", hidden=True, dealt=3, current=7), hidden=True).seen_by("bo")
    assert story_of(view) == ["Ana takes damage, but how much is hidden."]
    assert workings_of(view) == [
        ("Damage to Ana, with no roll", "? dealt to Ana P11 hidden until the sheet is revealed")
    ]


def test_harm_belongs_to_the_roll_that_it_names_and_not_to_the_last(sprung):
    harms = (Harmed(who, response="resists", dealt=4, current=6, cause=0) for who in ("Ana", "Bo"))
    scene = sprung(damage(8, "fire"), damage(5, "cold"), *harms)
    assert ["(resists fire)" in said for said in story_of(scene)] == [False, False, True, True]
    assert [rows.count("dealt to") for _, rows in workings_of(scene)] == [0, 2]


def test_flat_harm_after_a_roll_has_landed_does_not_borrow_its_type(sprung):
    rolled, flat = Harmed("Ana", dealt=8, current=2, cause=0), Harmed("Ana", False, "immune", 0, 0, 2)
    scene = sprung(damage(8, "fire"), rolled, flat)
    assert story_of(scene)[-1].startswith("Ana takes 0 damage (immune to this damage).")
    assert [heading for heading, _ in workings_of(scene)][1:] == ["Damage to Ana, with no roll"]
