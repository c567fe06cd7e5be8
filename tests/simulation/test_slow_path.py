"""Each reason for playing runs one at a time is given when it applies, and those runs are still right."""

import json

import pytest
from agreement import agree
from simulation.encounters import FIGHT, LOCK, ORDER, encounter, sheet

from scenelog.scenes.files.runner import run_file
from scenelog.scenes.rules.engine.stage import Withheld
from scenelog.scenes.simulation import Simulation
from scenelog.scenes.simulation.batcher import Batcher
from scenelog.scenes.simulation.script import of_file, of_scene
from support import cli

ANA_FIRST = [ORDER, FIGHT[1] | {"tests": {"Ana": {"modifiers": {"quick": 50}}}}]
HELP = {"do": "help", "who": "Rat 1", "helps": "Ana", "attribute": "Might", "modifiers": {"aid": 40}}
RAT_TRIES = {"do": "test", "who": "Rat 1", "attribute": "Might", "nd": 5}
ASLEEP = {"attacks": None}
SHADE = {"do": "join", "who": "Shade", "hidden": "wholly", **sheet()}
CLASH = [
    {"do": "effect", "who": "Ana", "name": "Haste", "actions": 1, "rounds": 3},
    {"do": "condition", "who": "Ana", "name": "Haste", "modifier": 1},
]


def after(*steps, rules="d10", then=(), player=None):
    """What is left of a stored scene that has had some steps."""
    played = run_file(encounter(rules, steps), seed=1)
    return of_scene(played.scene.seen_by(player) if player else played.scene, then, "s", None)


def duel(steps=FIGHT, **fields):
    return encounter(steps=steps, Ana=sheet(player="ana", **fields), Rat=sheet(**fields))


def with_options(file, **options):
    return file._replace(setup=file.setup.model_copy(update={"options": options}))


SCENES = {
    "tactics": lambda: of_file(encounter(), "s", lambda state, who: None, None),
    "step": lambda: encounter(steps=[*FIGHT, {"do": "edit", "who": "Ana", "defence": 3}]),
    "waiting": lambda: after(
        {"do": "test", "who": "Ana", "nd": 5, "hold": True}, then=[{"do": "roll", "dice": "d6"}]
    ),
    "help": lambda: after(HELP, rules="attribute-dice", then=FIGHT),
    "long-action": lambda: after(
        *ANA_FIRST, {"do": "act", "who": "Ana", "name": "Chant", "cost": 3, "spend": 1}
    ),
    "order": lambda: after(*ANA_FIRST, {"do": "delay", "who": "Ana", "after": "Rat 1"}),
    "effect": lambda: after(*ANA_FIRST, *CLASH),
    "offstage": lambda: after(SHADE, then=[*LOCK, {"do": "change", "who": "Shade", "by": -1}]),
    "hidden-fall": lambda: after(
        {"do": "edit", "who": "Rat 1", "hidden": True},
        {"do": "change", "who": "Rat 1", "by": -9},
        then=LOCK,
        player="ana",
    ),
    "rounds-still-run": lambda: duel([*FIGHT, {"do": "rest"}], **ASLEEP),
    "refused": lambda: duel(defence=None),
    "too-long": lambda: duel(
        [ORDER | {"actions": 1100}, *FIGHT[1:]], health=1050, damage="1d2-1", defence=-9
    ),
    "hand": lambda: after({"do": "edit", "who": "Ana", "hand_size": 1}, rules="luck-cards", then=FIGHT),
    "cards": lambda: with_options(
        encounter("luck-cards", [{"do": "roll", "dice": "d6"}]), physical_deck=True
    ),
    "too-many-dice": lambda: duel(damage="201d6kh1"),
}


@pytest.mark.parametrize("code", SCENES)
def test_a_reason_is_given_when_it_applies(code):
    assert agree(SCENES[code](), 2) == {code: 2}


def test_a_step_that_goes_by_a_hidden_sheet_is_left_to_the_rules_which_tell_a_player_nothing():
    script = after({"do": "edit", "who": "Rat 1", "hidden": True}, then=[*LOCK, RAT_TRIES], player="ana")
    batcher = Batcher(script)
    with pytest.raises(Withheld):
        batcher.batch(1, 2)
    assert batcher._why.code == "hidden"


@pytest.mark.parametrize("limit", ["guises._MOST_GUISES", "stages._MOST_STAGES", "stages._MOST_SETTINGS"])
def test_runs_that_outgrow_a_table_are_left_to_the_rules(monkeypatch, limit):
    monkeypatch.setattr(f"scenelog.scenes.simulation.lanes.{limit}", 1)
    assert agree(encounter(steps=[*LOCK, *FIGHT]), 4) == {"too-varied": 4}


@pytest.mark.parametrize("fields", [{"rounds": 1}, {}])
def test_a_plain_fight_does_not_end_in_a_round_that_the_rules_would_have_cut_short(fields):
    file = duel([ORDER | {"actions": 1100} | fields, *FIGHT[1:]], health=1550, damage="1d2", defence=-9)
    assert agree(file, 1) == {"too-long": 1}


def test_the_reason_is_printed_and_is_in_the_json(tmp_path):
    steps = [*FIGHT, {"do": "edit", "who": "Ana", "defence": 3}]
    cast = {"Ana": sheet(player="ana"), "Rat": sheet()}
    (path := tmp_path / "den.json").write_text(json.dumps({"rules": "d10", "cast": cast, "step": steps}))
    why = "step 4 (`edit`) is played one run at a time, and so is all before it."
    assert why in " ".join(cli("simulate", path, "--whole", "--runs", 5).stdout.split())
    found = json.loads(cli("simulate", path, "--whole", "--runs", 5, "--json").stdout)
    assert found["slow_path"] == [{"code": "step", "step": 4, "runs": 5, "why": why}]


def test_no_reason_is_given_if_lanes_take_every_run():
    assert Simulation(encounter()).run(5).data()["slow_path"] == []
