"""Abilities in the terminal: help, waits, warnings, and scene files that write them well or badly."""

import json

import pytest

from scenelog.app.narration import plain
from scenelog.app.terminal.prompt import toolbar
from scenelog.scenes import Campaign
from support import cli, start

SCENE = """start T d20 conditions.Blessed.modifier=1d4 abilities."Dart trap".then={damage:2d4}
join Ana resources.PV=9 abilities.Mend.then={heal:1d8} abilities.Rest.then={heal:7}
join Bo resources.PV=9 abilities.Mend.then={heal:1d6}
"""


def answer(tmp_path, line):
    cli("play", tmp_path / "game.db", stdin=SCENE)
    return cli("play", tmp_path / "game.db", stdin=line).output


@pytest.mark.parametrize(
    ("line", "told", "untold"),
    [
        ("help mend", ["Mend (Ana)", "1d8", "Mend (Bo)", "1d6"], "2d4"),
        ("help Bo Mend", ["Mend (Bo)", "1d6"], "1d8"),
        ("ajuda dart trap", ["Dart trap", "2d4"], "1d8"),
        ("? blessed", ["Blessed", "+1d4"], "1d8"),
        ("help rest", ["Refill", "Rest (Ana)", "7"], "1d8"),
        ("help mned", ["Did you mean “Mend”?"], "1d8"),
    ],
)
def test_help_describes_what_the_scene_declares(tmp_path, line, told, untold):
    output = answer(tmp_path, line)
    assert ([one for one in told if one not in output], untold in output) == ([], False)


def test_a_long_table_does_not_push_a_wait_off_the_toolbar():
    scene = start("d20", "edit Ada player=ana", options={"own_saves": True})
    for number in range(9):
        scene.do(f"open c{number} single Ben 5")
    scene.do("define abilities.Gas.save.nd=10")
    scene.do("use Gas Ada")
    assert "Gas" in plain(toolbar(scene.state)[0])


def test_every_game_lists_own_saves():
    games = json.loads(cli("rules", "--json").stdout)["rules"]
    assert [name for name, game in games.items() if "own_saves" not in game["options"]] == []
    assert cli("rules").stdout.count("own_saves") == len(games)


def test_unused_faces_are_told_in_words_and_in_json(tmp_path):
    cli("play", log := tmp_path / "game.db", stdin=SCENE)
    (file := tmp_path / "a.toml").write_text(
        'rules="d20"\ncast.A={resources={PV=9}, abilities.Mend.then={heal="1d8"}}\n'
        'step=[{do="use", who="A", name="Mend", damage_faces=[3,5]}]'
    )
    for arguments in (("do", log, "use Ana Mend damage_faces=3,5"), ("run", file)):
        (warning,) = json.loads(cli(*arguments, "--json").stdout)["warnings"]
        assert (warning["code"], warning["message"] in cli(*arguments).stdout) == ("unused-faces", True)


FILES = {
    "en": """rules = "d20"
options.own_saves = true
conditions.Burning = { each_turn = { damage = "1d6" }, ends_on.nd = "common", until = "turn", rolls = "save" }
cast.A.resources = { PV = 9, PM = 2 }
[cast.A.abilities.X]
uses.PM = 1
sustained = true
save.nd = 30
then = [{ when = "failure", damage = 2, type = "f", half = true }, { condition = "Burning", to = "self" }]
[[step]]
do = "open"
id = "x"
kind = "single"
nd = 99
then = { when = "failure", change = -1, resource = "PM" }
[[step]]
do = "test"
who = "A"
challenge = "x"
faces = 5
[[step]]
when.x = "failure"
do = "use"
who = "A"
name = "X"
faces = 5
""",
    "pt": """regras = "d20"
opções.resistencias_proprias = "sim"
Condições.Burning = { a_cada_turno.DANO="1d6", termina_com.nd=10, até = "turno", rolagens = "resistência" }
elenco.A.recursos = { PV = 9, PM = 2 }
[elenco.A.habilidades.X]
consome.PM = 1
sustentada = true
"teste de resistência".nd = "singular"
Entao = [{ quando = "Falha", dano = 2, tipo = "f", metade = "sim" }, { condição = "Burning", para = "si" }]
[[passo]]
fazer = "abrir"
id = "x"
tipo = "simples"
nd = 99
então = { quando = "fracasso", mudar = -1, recurso = "PM" }
[[passo]]
fazer = "teste"
quem = "A"
desafio = "x"
faces = 5
[[passo]]
quando.x = "falha"
fazer = "usar"
quem = "A"
nome = "X"
faces = 5
""",
    "fr": """règles = "d20"
options.propres_sauvegardes = "oui"
États.Burning = { chaque_tour.dégâts = "1d6", finit_sur.nd = 10, "jusqu'à" = "tour", jets = "sauvegarde" }
personnages.A.ressources = { PV = 9, PM = 2 }
[personnages.A.capacités.X]
consomme.PM = 1
maintenue = true
sauvegarde.nd = 30
alors = [{ quand = "ECHEC", degats = 2, type = "f", moitié = "oui" }, { état = "Burning", pour = "soi" }]
[[étape]]
faire = "ouvrir"
id = "x"
genre = "simple"
nd = 99
alors = { quand = "échec", changer = -1, ressource = "PM" }
[[étape]]
faire = "test"
qui = "A"
défi = "x"
faces = 5
[[étape]]
quand.x = "échec"
faire = "utiliser"
qui = "A"
nom = "X"
faces = 5
""",
}


def test_abilities_in_a_file_of_any_language_play_the_same(tmp_path):
    played = []
    for tongue, text in FILES.items():
        (file := tmp_path / f"{tongue}.toml").write_text(f'title = "T"\n{text}', encoding="utf-8")
        assert cli("run", file, "--log", file.with_suffix(".db")).stderr == ""
        with Campaign(file.with_suffix(".db")) as campaign:
            scene = campaign.scene()
            state, commands = scene.state, [step.command for step in scene.steps(start=1)]
            played.append((state.options, state.conditions, state.cast["A"].sheet, commands))
            assert [one.current for one in state.cast["A"].spendable] == [7, 0]
    assert played[0] == played[1] == played[2]


def nested(depth):
    return '{"then":[' + '{"save":{"nd":5},"then":[' * (depth - 1) + '{"damage":1}' + "]}" * depth


@pytest.mark.parametrize(
    ("ability", "path", "cause"),
    [
        ('{"then":[{"damag":1}]}', "then.1", "Did you mean “damage”?"),
        ('{"test":{},"then":[{"damage":1,"when":"sucess"}]}', "then.1.when", "Did you mean “success”?"),
        ('{"uses":{"Mana":1}}', "uses", "no resource “Mana”"),
        ('{"parts":["Bit"]}', "parts", "no attack or ability “Bit”"),
        ('{"parts":["X"]}', "parts", "circle: X → X"),
        ('{"then":[{"damage":true}]}', "then.1.damage", "a whole number or a formula"),
        ('{"then":[{"say":"a"},{"damage":1,"dano":2}]}', "then.2", "given twice"),
        pytest.param(nested(7), "then", "more than 6 deep", id="7 deep"),
        pytest.param(nested(200), "then", "more than 6 deep", id="200 deep"),
    ],
)
@pytest.mark.parametrize(
    ("scene", "place"),
    [('"cast":{"A":{%s}}', "cast.A."), ('"step":[{"do":"join","who":"A",%s}]', "step 1: ")],
    ids=["cast", "step"],
)
def test_a_bad_ability_is_refused_with_its_place_and_cause(tmp_path, scene, place, ability, path, cause):
    sheet = f'"resources":{{"PV":3}},"abilities":{{"X":{ability}}}'
    (file := tmp_path / "bad.json").write_text(f'{{"rules":"d20",{scene % sheet}}}')
    told = cli("run", file).stderr
    assert f"bad.json: {place}abilities.X.{path}" in told.replace("“", "")
    assert cause in told


@pytest.mark.parametrize(
    ("when", "told"),
    [({"when": "failure"}, "dentro da consequência"), ({}, "Escolha entre: sucesso, falha, sempre")],
)
def test_a_consequence_without_its_own_when_is_told_what_it_lacks(tmp_path, when, told):
    step = {"do": "test", "who": "A", "nd": 5, "then": {"say": "Ouch"}} | when
    (file := tmp_path / "a.json").write_text(json.dumps({"rules": "d20", "cast": {"A": {}}, "step": step}))
    assert told in cli("--lang", "pt", "run", file).stderr
