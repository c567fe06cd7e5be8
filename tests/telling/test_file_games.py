"""The story and explanations of games that are files: their rolls, their words and their further rules."""

import pytest
from typed_scenes import played

from scenelog.app.narration import explain, narrate, plain, speaking, status
from scenelog.app.narration.status import sheets

HERO = (
    "join Ana player=ana attributes.CON=2 resources.HP=12 resources.Wind=1 defence=10 short_rest=Wind"
    " abilities.Ward={sustained:true,then:{condition:Warded}}"
    " abilities.Wind={bonus_action:true,uses:{Wind:1},then:{heal:1}}"
    " abilities.Parry={moment:hit,then:{condition:Guard,to:self,defence:5,until:settled}}"
)
DRAKE = (
    "join Drake resources.HP=40 resources.Breath=1 defence=10 recharge.Breath=d6>=5 saves.CON=2"
    ' notes.Flyby="It flies past." abilities.Bite={test:{bonus:5},uses:{Breath:1},then:{damage:1d6}}'
)
ROUNDS = ("open fight initiative", "test Ana fight faces=15", "test Drake fight faces=3")


def tidy(lines):
    return "\n".join(" ".join(plain(one).replace("typed-in", "").split()) for one in lines)


def told(scene, step=-1):
    number = range(scene.last_step + 1)[step]
    return tidy(narrate(list(scene.steps())[number], scene.replay(number)))


def explained(scene):
    return tidy(one for section in explain(scene, scene.last_step)[1:] for one in section.lines)


@pytest.mark.parametrize(
    ("rules", "test", "expected"),
    [
        ("fitd", "faces=6,6", "2 Wits → 2d6kh1 [6 (6)] = 6, two sixes: critical"),
        ("fitd", "adv faces=1,2,5,3", "2 Wits → 2d6kh1 [(1) (2)] [5 (3)] = 5: partial success"),
        ("fate", "2 faces=1,0,-1,0", "4dF [1 0 −1 0] + 2 Wits = 2 against ND 2: tie"),
        (
            "fate",
            "0 faces=1,1,0,0",
            "4dF [1 1 0 0] + 2 Wits = 4 against ND 0: success with style (shifts: 4)",
        ),
        ({"dice": "3d6>=5"}, "3 faces=6,5,1", "3d6>=5 [6✓ 5✓ 1] → 2 + 2 Wits = 4 against ND 3: success by 1"),
        (
            {"dice": "2d6", "total": "dice * 2 - bonus"},
            "9 faces=3,4",
            "2d6 [3 4] → 7 with 2 Wits, for a total of 12 against ND 9: success by 3",
        ),
        (
            {"based_on": "d20", "total": "dice + bonus + 10 * high"},
            "9 faces=20",
            "d20 [20] with 2 Wits, natural 20, for a total of 32 against ND 9: success by 23",
        ),
    ],
)
def test_a_roll_is_told_with_no_false_sum(rules, test, expected):
    scene = played(rules, "join Ana attributes.Wits=2", f"test Ana Wits {test}")
    assert told(scene).splitlines()[1] == expected


def test_a_hidden_sheets_pool_is_not_told_as_a_sum():
    scene = played(
        "fitd", "join Ana player=ana", "join Orc hidden attributes.Wits=2", "test Orc Wits faces=5,5"
    )
    assert " + " not in told(scene.seen_by("ana"))


def test_an_explanation_quotes_the_lines_that_decided_a_pool():
    rows = explained(played("fitd", "join Ana attributes.Wits=2", "test Ana Wits faces=6,6"))
    assert rows.splitlines()[1:6] == [
        "= 2 bonus G6 it says which dice are rolled, and is not added to them",
        '6 2d6kh1 [6 (6)] G3 { when = "bonus > 0", roll = "{bonus}d6kh1" }',
        'two sixes G4 criticals.high = "bonus > 0 and count(6) >= 2"',
        '→ 6 total G4 total = "dice"',
        'critical G5 { name = "critical", worth = 3, when = "high" }',
    ]


def test_the_last_outcome_is_explained_by_the_one_that_was_not_reached():
    rows = explained(played("fitd", "join Ana", "test Ana Insight faces=6,2"))
    assert 'G3 dice.2.roll = "2d6kl1"' in rows
    assert 'not reached: partial success G5 { name = "partial", worth = 1, when = "dice >= 4" }' in rows


def test_no_line_is_quoted_that_the_file_does_not_have():
    rows = explained(played({"dice": "d12"}, "join Ana", "test Ana 5 faces=6"))
    assert "T4" in rows and "G5" not in rows and "G4" not in rows


def test_a_criticals_damage_names_no_natural_face_and_claims_no_sum():
    game = {"based_on": "d20", "criticals": {"damage": "damage * 3"}}
    cast = ("join Ana attacks.Axe={damage:1d6+1}", "join Orc resources.HP=30 defence=10")
    scene = played(game, *cast, "attack Ana Axe Orc faces=20 damage_faces=3")
    assert "1d6+1 [3], high critical, for a total of 12" in told(scene)
    assert 'high critical G8 criticals.damage = "damage * 3"' in explained(scene)


def test_a_tie_brings_about_the_stakes_of_neither_success_nor_failure():
    scene = played("fate", "join Ana", "test Ana 0 stakes.failure=Caught faces=0,0,0,0")
    assert "And so" not in told(scene)


def test_a_scene_names_its_games_own_conditions_in_one_line_and_tells_those_that_it_changes():
    assert told(played("5e", conditions={"Prone": {"defence": -1}}), 0).splitlines()[1:] == [
        "The game's conditions: Blinded, Charmed, Deafened, Exhaustion, Exhaustion 3, Frightened"
        " and 11 others.",
        "Condition Prone: disadvantage on attacks, attackers close by have advantage,"
        " attackers at range have disadvantage, −1 to defence.",
    ]


def test_a_games_own_moves_draw_no_warning_for_a_cast_that_lacks_their_attributes():
    assert "Nobody has" not in told(played("pbta", cast={"Ana": {"attributes": {"Hard": 1}}}), 0)


def test_a_games_names_and_texts_are_told_in_the_readers_language():
    scene = played(
        "pbta",
        "join Ana attributes.Cool=1 knows=Arriscar",
        "condition Ana Forward",
        "use Ana Risk it faces=6,6",
    )
    with speaking("pt"):
        text = "\n".join(
            [told(scene, 1), told(scene, 2), told(scene), explained(scene), tidy(status(scene.state))]
        )
    assert "Dá certo, e você sai ileso." in text and "+ 1 Adiante" in text
    assert "Risk it" not in text and "Forward" not in text


def test_bonus_actions_and_reactions_are_told_as_they_are_spent():
    scene = played(
        "5e",
        HERO,
        DRAKE,
        *ROUNDS,
        "use Ana Wind",
        "end-turn",
        "use Drake Bite Ana faces=8",
        "react Ana Parry",
    )
    assert told(scene, -4).startswith("Ana uses Wind. a bonus action, 0 left")
    assert told(scene).startswith("Ana answers Bite with Parry. a reaction, 0 left")
    assert "Bonus actions left: Ana 0, Drake 1\nReactions left: Ana 0, Drake 1" in tidy(status(scene.state))


def test_a_recharge_is_told_as_one():
    lines = ("end-turn", "use Drake Bite Ana faces=2", "end-turn", "end-turn damage_faces=6")
    assert told(played("5e", HERO, DRAKE, *ROUNDS, *lines)).splitlines()[1:] == [
        "Drake rolls to recharge Breath: 1d6>=5 [6✓] = 1",
        "Drake's Breath recharges: +1. Breath 1/1",
    ]


def test_a_condition_that_decides_a_roll_is_named_and_is_no_term_of_the_sum():
    scene = played("5e", HERO, DRAKE, "condition Ana Paralyzed", "test Ana DEX 5 save faces=19")
    assert told(scene).endswith(
        "d20 [19] + 0 DEX = 19 against ND 5: failure, whatever was rolled (Paralyzed)"
    )
    assert 'conditions.Paralyzed.fails_saves = ["STR", "DEX"]' in explained(scene)
    scene.do("use", who="Drake", name="Bite", target="Ana", faces=[9, 2], damage_faces=[1, 1])
    assert "+ 5 Bite = 14 against defence 10: success by 4, and the hit is critical (Paralyzed)" in told(
        scene
    )


def test_a_save_to_sustain_is_told_and_explained_by_its_line():
    scene = played("5e", HERO, DRAKE, "use Ana Ward", "use Drake Bite Ana faces=9,2 damage_faces=1")
    assert "Ana rolls a save of CON to keep up Concentration." in told(scene)
    assert 'G11 sustaining.save = { attribute = "CON", nd = "max(10, damage // 2)" }' in explained(scene)


@pytest.mark.parametrize(
    ("faces", "last", "line"),
    [
        ([12, 1], "Ana is dying. ●○○ 1/3 successes ✗✗○ 2/3 failures", "dying.marks"),
        ([12, 12, 12], "Ana is stable, and makes no more death saves.", "dying.marks"),
        ([1, 5], "Ana is dead.", "dying.marks"),
        ([20], "Ana gets up.\nUnconscious on Ana wears off.", "dying.revives"),
    ],
)
def test_death_saves_are_told_with_what_they_come_to(faces, last, line):
    scene = played("5e", HERO, "change Ana -12", *(f"death-save Ana faces={face}" for face in faces))
    story = told(scene)
    assert story.startswith("Ana rolls a death save.") and story.endswith(last) and "Dying" not in story
    assert f"G12 {line} = " in explained(scene)
    assert ("down, stable" in tidy(status(scene.state))) == ("stable" in last)


def test_a_short_rest_claims_only_what_it_brings_back():
    scene = played("5e", HERO, "use Ana Wind", "rest short", "rest short")
    assert told(scene, -2) == "Ana takes a short rest.\nAna: +1 Wind. Wind 1/1"
    assert told(scene) == "Ana takes a short rest, which brings nothing back."


def test_a_sheets_notes_are_named_in_the_story_and_given_whole_with_the_cast():
    scene = played("5e", DRAKE)
    assert told(scene).endswith("saves (CON +2), recharges (Breath d6>=5), notes (Flyby)")
    assert "Flyby (a note): It flies past." in tidy(sheets(scene.state))


def test_a_clock_waits_for_nobody():
    scene = played("fitd", "join Ana", "open alarm clock 6", "tick alarm 2")
    assert "alarm (clock) is open to all. ●●○○○○ 2/6 segments" in tidy(status(scene.state))


@pytest.mark.parametrize(
    ("rules", "lines", "warning"),
    [
        ("5e", ["join Bo resources.PV=3"], "damage comes off “PV”"),
        ("5e", ["join Bo resources.HP=3 resources.Fire=1 recharge.Fire=5-6"], "write d6>=5"),
        ("5e", ["join Bo unaffected=Poisond"], "Did you mean “Poisoned”?"),
        ("5e", ["join Bo", "condition Bo Hex fails_saves=DXE"], "Did you mean “DEX”?"),
        ("d20", ["join Bo death_saves"], "d20 has no death saves"),
        (
            "d20",
            ["join Bo abilities.Hop={bonus_action:true,then:{say:Hop}}", "open f initiative"],
            "give none",
        ),
        ({"based_on": "d20", "criticals": {"high": 19}}, [], "holds for every roll"),
    ],
)
def test_a_likely_slip_in_a_new_field_draws_a_warning(rules, lines, warning):
    assert warning in told(played(rules, *lines))


def test_fields_that_are_written_well_draw_no_warning():
    scene = played("5e", HERO, DRAKE, ROUNDS[0])
    assert [len(told(scene, step).splitlines()) for step in (1, 2, 3)] == [1, 1, 1]
