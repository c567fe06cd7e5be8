"""`from` in a scene file, a typed line, Python and HTTP, and the places where it reads nothing."""

import json
from pathlib import Path

import pytest
from creatures.inventing import HERO, NIP, conditions, creature, health, sheets
from web.serving import code, in_thread

from scenelog.app.web.limits import MAX_BODY, MAX_UPLOAD
from scenelog.scenes import Campaign, Recording, Refused, documents
from support import cli, exported, play, story_text

LURK = {"name": "Lurk", "desc": "It waits under the duckweed."}
MARSH = json.dumps([creature(NIP, special_abilities=[LURK]), creature(name="Eel"), {"name": "Broken"}])
HOB = {"from": "marsh.json", "like": "Marsh Hob"}
SCENE = """
rules = "5e"
cast.Ana = { defence = 6, resources.HP = 100 }
cast.Hob = { from = "marsh.json", like = "Marsh Hob", count = 2 }
[[step]]
do = "join"
who = "Eel"
from = "marsh.json"
[[step]]
do = "use"
who = "Hob 2"
name = "Nip"
target = "Ana"
"""
CAMP = """
rules = { based_on = "5e", sheet.reduction = 2, conditions.Soaked.defence = -3 }
abilities.Splash.then = [{ condition = "Soaked" }, { condition = "Chilled", rounds = 2 }]
conditions.Chilled = { modifier = -1, rounds = 9 }
cast.Guard = { defence = 14, knows = "splash", count = 2, player = "gil" }
cast.Chief = { like = "Guard 2", resources.HP = 9, hidden = true }
cast.Scout = { player = "sam" }
cast.Pet = { from = "../marsh.json", like = "Eel", defence = 4 }
cast.Loop = { from = "camp.toml" }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("marsh.json").write_text(MARSH)
    Path("old").mkdir()
    Path("old/camp.toml").write_text(CAMP)


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that are read as documents."""
    names, read = [], documents._text
    monkeypatch.setattr(documents, "_text", lambda path, limit: names.append(path.name) or read(path, limit))
    return names


def started(cast=None, campaign=None):
    return (campaign or Campaign()).start(title="Marsh", rules="5e", cast={"Ana": HERO, **(cast or {})})


def test_a_scene_file_names_files_beside_itself_and_reads_each_once(opened):
    Path("old/night.toml").write_text(SCENE.replace("marsh.json", "../marsh.json"))
    answer = json.loads(cli("run", "old/night.toml", "--json").stdout)
    assert list(answer["state"]["characters"]) == ["Ana", "Hob 1", "Hob 2", "Eel"]
    assert [(one["step"], one["params"]) for one in answer["warnings"]] == [
        (0, {"who": ["Hob 1", "Hob 2"], "names": ["Lurk"]})
    ]
    assert opened == ["night.toml", "marsh.json"]


def test_odds_and_simulate_take_such_a_scene_file():
    Path("night.toml").write_text(SCENE)
    assert json.loads(cli("odds", "night.toml", "--json").stdout)["mean"] == pytest.approx(
        0.9 * 6.5 + 0.05 * 10
    )
    assert cli("simulate", "night.toml", "--runs", 5, "--vary", "cast.Hob.defence=1,2").exit_code == 0


def test_a_step_whose_file_is_bad_is_refused_in_its_turn():
    Path("night.toml").write_text(SCENE.replace('who = "Eel"', 'who = "Eeel"'))
    answer = json.loads(cli("run", "night.toml", "--json", "--keep-going").stdout)
    assert [(one["step"], one["file"], one["params"]["nearest"]) for one in answer["refused"]] == [
        (1, "marsh.json", "Eel")
    ]
    assert len(answer["state"]["rolls"]) > 0
    assert "Did you mean" in cli("simulate", "night.toml", "--vary", "cast.Hob.defence=1,2").stderr


def test_a_step_from_a_file_keeps_its_when():
    branch = '[[step]]\ndo = "open"\nid = "c"\nkind = "clock"\nsegments = 2\n[[step]]\nwhen.c = "success"'
    Path("night.toml").write_text(SCENE.replace("[[step]]", branch, 1))
    assert list(json.loads(cli("run", "night.toml", "--json").stdout)["state"]["characters"])[-1] == "Hob 2"


def test_typed_lines_start_and_join_from_a_file_and_list_what_will_not_run():
    cli("do", "game.db", "start title=T rules=5e cast.Eel.from=marsh.json cast.Eel.count=2")
    told = cli("do", "game.db", "join", "Hob", "from=marsh.json", "like=Marsh Hob").stdout
    assert "Will not run by itself for Hob, and is kept in the sheet's notes: Lurk." in told
    cli("play", "game.db", stdin="join Big from=marsh.json like=Eel\nentrar Pequena de=marsh.json como=eel\n")
    assert list(Recording.load("game.db").state.cast) == ["Eel 1", "Eel 2", "Hob", "Big", "Pequena"]


def test_fields_beside_from_go_over_the_files():
    scene = started({"Hob": HOB | {"from": Path("marsh.json"), "attributes": {"str": 9}, "side": "marsh"}})
    scene.do("join", who="Eel", from_="marsh.json", resources={"HP": 2})
    hob = sheets(scene)["Hob"]
    assert (hob["attributes"]["STR"], hob["attributes"]["DEX"], hob["side"], health(scene, "Eel")) == (
        9,
        2,
        "marsh",
        2,
    )


def test_the_log_needs_no_file_to_audit_correct_or_carry():
    campaign = Campaign()
    scene = started(campaign=campaign)
    scene.do("join", who="Hob", **HOB)
    Path("marsh.json").unlink()
    play(scene, "use who=Hob name=Nip target=Ana faces=10 damage_faces=1")
    scene.do("correct", step=1, set={"defence": 7}, reason="slip")
    assert "marsh.json" not in "".join(scene.export())
    assert Recording.load(exported(scene, Path("marsh.jsonl"))).audit().ok
    later = campaign.start(title="Later", rules="5e")
    later.do("carry", who=["Ana", "Hob"])
    assert health(later) == 96
    assert (sheets(later)["Hob"]["defence"], sheets(later)["Hob"]["notes"]["Lurk"]) == (7, LURK["desc"])


@pytest.mark.parametrize("hidden", [True, "wholly"])
def test_players_learn_nothing_of_a_hidden_creatures_notes(hidden):
    scene = started({"First": HOB | {"hidden": hidden}})
    scene.do("join", who="Second", hidden=hidden, **HOB)
    assert story_text(scene).count("kept in the sheet's notes: Lurk") == 2
    seen = scene.seen_by("ana")
    assert "Lurk" not in story_text(seen) + "".join(seen.export())


def test_a_sheet_of_a_scene_file_brings_what_it_knows_and_what_that_gives():
    scene = started({"Chief": {"from": "old/camp.toml"}})
    chief = sheets(scene)["Chief"]
    assert (chief["defence"], chief["reduction"], chief["resources"], chief["player"]) == (
        14,
        2,
        {"HP": 9},
        None,
    )
    assert scene.state.hides(scene.state.cast["Chief"])
    soaked, chilled = play(scene, "use who=Chief name=Splash target=Ana").cast["Ana"].conditions
    assert (conditions(scene), soaked.defence, chilled.modifier, chilled.rounds) == (
        ["Soaked", "Chilled"],
        -3,
        -1,
        2,
    )


def test_only_the_same_character_keeps_the_player_and_none_keeps_the_count():
    camp = {"from": "old/camp.toml"}
    scene = started({"Scout": camp, "Twin": camp | {"like": "Scout"}, "Guard": camp, "Pet": camp})
    players = {who: one["player"] for who, one in sheets(scene).items()}
    assert players == {"Ana": "ana", "Scout": "sam", "Twin": None, "Guard": "gil", "Pet": None}
    assert (sheets(scene)["Pet"]["defence"], health(scene, "Pet")) == (4, 30)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b'[{"name": "Eel",', "bad-syntax"),
        (b"[1, 2]", "no-sheets"),
        (b'{"title": "Empty"}', "no-sheets"),
        (b"[" * 100_000, "too-deep"),
        (b" " * 21 * 2**20, "file-too-big"),
        (MARSH.encode("utf-16"), "not-utf-8"),
        (json.dumps([creature(name="Eel"), creature(NIP, name="eel")]).encode(), "named-twice"),
        (json.dumps(creature(*[{}] * 1001, name="Eel")).encode(), "too-many"),
        (b'{"cast": {"Eel": {"from": "bad.json"}}}', "from-itself"),
        (b'{"cast": {"Eel": {"like": "Eel"}}}', "not-in-file"),
        (b'{"cast": {"Eel": {"knows": "Zap"}}}', "undefined-ability"),
        (b'{"cast": {"Eel": {"armour": 3}}}', "unknown-key"),
        (b'{"rules": "attribute-dice", "cast": {"Eel": {"attributes": {"Wit": "d8"}}}}', None),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_by_its_name(text, cause):
    Path("bad.json").write_bytes(text)
    with pytest.raises(Refused, match=r"^bad\.json: ") as caught:
        started({"Eel": {"from": "bad.json"}})
    assert cause in (None, caught.value.code)


def test_a_byte_order_mark_and_a_lone_creature_are_read():
    Path("eel.json").write_text(json.dumps(creature(name="Eel")), encoding="utf-8-sig")
    assert health(started({"Eel": {"from": "eel.json"}}), "Eel") == 30


@pytest.mark.parametrize(
    "attempt",
    [
        lambda scene: scene.do_as("ana", "join Eel from=marsh.json"),
        lambda scene: scene.do("join Eel from=marsh.json", sender="ana"),
        lambda scene: scene.do("correct", step=1, set=HOB, reason="slip"),
        lambda scene: scene.whatif(step=1, set=HOB),
        lambda _: started({"Hob": HOB}, Campaign(reads_files=False).draft()),
        lambda _: started(campaign=Campaign(reads_files=False)).do("join", who="Hob", **HOB),
    ],
)
def test_only_the_game_masters_own_join_reads_a_file(attempt, opened):
    scene = started()
    scene.do("join", who="Rat")
    with pytest.raises(Refused) as caught:
        attempt(scene)
    assert (caught.value.code, opened) == ("not-read-here", [])


@pytest.fixture
def table(tmp_path):
    with Campaign("game.db") as campaign:
        started(campaign=campaign)
    with in_thread(tmp_path / "game.db") as served:
        yield served


def test_over_http_a_file_is_uploaded(table):
    text = "\ufeff" + MARSH + " " * MAX_BODY
    body = {"line": 'join Hob from=up.json like="Marsh Hob"', "files": {"up.json": text}, "request": "once"}
    answer = table.post(None, "api/join", body)
    assert "Will not run by itself" in answer.text
    assert table.post(None, "api/join", body).json() == answer.json()
    assert code(table.post("ana", "api/join", body | {"files": {}})) == (403, "game-master-only")
    assert (
        code(table.post(None, "api/join", body | {"files": {"up.json": " " * MAX_UPLOAD}}))[1] == "too-large"
    )


def test_over_http_from_never_names_a_file_of_the_host(table, opened):
    join, setup = {"do": "join", "who": "Hob", **HOB}, {"title": "T", "rules": "5e", "cast": {"Hob": HOB}}
    onward = {"marsh.json": json.dumps({"cast": {"Marsh Hob": {"from": "old/camp.toml"}}})}
    with_game = {"marsh.json": json.dumps({"rules": "old/camp.toml", "cast": {"Marsh Hob": {}}})}
    answers = [
        table.do(None, "join Eel from=marsh.json"),
        table.post(None, "api/steps", {"command": join}),
        table.post(None, "api/scenes", {"setup": setup}),
        *(table.post(None, "api/join", {"command": join, "files": one}) for one in ({}, onward, with_game)),
    ]
    assert [code(one)[1] for one in answers] == [*["not-read-here"] * 4, "not-uploaded", "no-files-here"]
    assert opened == []
