"""Typing what a game's file shows: its names and outcomes in any language, and its commands."""

import pytest
from typed_scenes import played

from scenelog.app.narration import speaking
from scenelog.scenes import Refused
from scenelog.scenes.lines import complete, parse_line


def read(line, rules, *before):
    scene = played(rules, "join Ana", *before)
    return parse_line(line, scene.rule_set, scene.state)


@pytest.mark.parametrize(
    ("rules", "line", "fields"),
    [
        ("fitd", "open x clock 6", {"segments": 6}),
        ("fitd", "abrir x relógio 6 Ana", {"segments": 6, "who": ["Ana"]}),
        ("5e", "open x clock 6 12", {"segments": 6, "nd": 12}),
        ("5e", "open x clock 12 segments=6", {"segments": "6", "nd": 12}),
        ("5e", "open x single 6", {"nd": 6}),
        ("5e", "état Ana À terre", {"name": "Prone"}),
        ("5e", "condition Ana name=Envenenado", {"name": "Poisoned"}),
        ("5e", "test Ana 5 then={condition:Caído}", {"then": [{"condition": "Prone"}]}),
        ("5e", "descansar curto", {"short": True}),
        ("5e", "act Ana Dash bonus_action", {"name": "Dash", "bonus_action": True}),
        ("fitd", "usar Ana Resistir com Prowess", {"name": "Resist with Prowess"}),
        ("fate", "impulsionar Ana Rolar de novo foi sorte", {"name": "Reroll", "reason": "foi sorte"}),
        ("fate", "boost Ana inv born here", {"name": "Invoke", "reason": "born here"}),
        ("pbta", 'test Ana stakes."réussite franche"=x', {"stakes": {"strong": "x"}}),
        (
            "fate",
            "test Ana 1 then={when:sucesso-com-estilo,say:x}",
            {"then": [{"when": ["style"], "say": "x"}]},
        ),
    ],
)
def test_a_line_reads_as_the_game_has_it(rules, line, fields):
    table = read(line, rules)
    assert {name: table.get(name) for name in fields} == fields


def test_a_name_of_the_scene_comes_before_a_translation_that_is_spelt_alike():
    assert read("condition Ana Cego", "5e", "define conditions.Cego.modifier=-1")["name"] == "Cego"


def test_only_the_readers_own_translation_may_be_cut_short():
    with speaking("pt"):
        assert read("use Ana Auxil Ana", "fitd")["name"] == "Assist"
    with pytest.raises(Refused):
        read("use Ana Auxil Ana", "fitd")


def test_completion_offers_a_games_names_in_the_readers_language():
    scene = played("fate", "join Ana")
    with speaking("fr"):
        assert [one.text for one in complete("améliorer Ana Inv", scene.rule_set, scene.state)] == [
            "Invoquer"
        ]
