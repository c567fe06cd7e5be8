"""A reaction that is declared on no attack gets a warning, which tells nothing of a hidden sheet."""

import json

import pytest

from scenelog.scenes.rules.warnings import warnings_of
from support import cli, fighters, start, story_text


def warned(recording):
    step = next(recording.steps(start=recording.last_step))
    return [str(one) for one in warnings_of(step.events, recording.state)]


def test_a_reaction_on_no_attack_says_so_and_names_the_attacks(tmp_path):
    log = tmp_path / "game.db"
    cli("play", log, stdin="start T d20\njoin Ana attacks.Sword.damage=d6 attacks.Bow.damage=d6\n")
    (warning,) = json.loads(cli("do", log, "declare Shield on=attack", "--json").stdout)["warnings"]
    assert warning["params"] == {"reaction": "Shield", "name": "attack", "attacks": "Sword, Bow"}
    assert "matches no attack" in warning["message"]


@pytest.mark.parametrize(("on", "count"), [("strike", 0), ("Parry", 0), ("Strike,Strik,Bow", 2)])
def test_each_name_that_is_no_attack_or_reaction_gets_a_warning(on, count):
    assert len(warned(start("d20", f"declare Shield on={on}", cast=fighters("d20")))) == count


@pytest.mark.parametrize(("on", "count"), [("Rockfall", 0), ("attack", 1), ("ataque", 1)])
def test_a_scene_may_start_with_reactions_to_what_comes_later(on, count):
    assert len(warned(start("d20", reactions={"Shield": {"on": on}}))) == count


@pytest.mark.parametrize("on", ["Bite", "Bit", "attack"])
def test_only_the_game_master_is_warned_while_a_sheet_is_hidden(on):
    scene = start("d20", "join Ghoul hidden attacks.Bite.damage=d6", f"declare Shield on={on}")
    assert (["Bite" in one for one in warned(scene)], warned(scene.seen_by("ana"))) == (
        [True] * (on != "Bite"),
        [],
    )


def test_the_story_says_that_a_reaction_answers_nothing():
    scene = start("d20", "declare name=Shield on=attack", cast=fighters("d20"))
    [warning] = warnings_of(next(scene.steps(start=1)).events, scene.state)
    assert str(warning) in story_text(scene)
