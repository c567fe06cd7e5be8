"""Adding creatures from an uploaded file. All of them are invented."""

import json

from playwright.sync_api import expect
from web.pages import PHONE
from web.serving import code

from support import start

SCORES = dict.fromkeys(("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma"), 10)
RAKE = {
    "name": "Rake",
    "desc": "Melee Weapon Attack: +3 to hit. Hit: 5 (1d6 + 2) slashing damage.",
    "attack_bonus": 3,
}


def creature(name, **more):
    return {"name": name, "armor_class": 11, "hit_points": 15, **SCORES, "actions": [RAKE], **more}


SULK = {"name": "Sulk", "desc": "It will not fight <b>in the rain</b>."}
CREATURES = [
    creature("Bog Ghoul"),
    creature("Ghoul", challenge_rating=0.25, special_abilities=[SULK]),
    creature("Wisp", hit_points=None),
    creature("Twin", index="big-twin", hit_points=30),
    creature("Twin", index="small-twin"),
]


def listed(table, text, file="beasts.json"):
    return table.post(None, "api/bestiary", {"file": file, "text": text})


def test_three_ghouls_are_found_and_added_and_the_file_is_kept(campaign, serve, visit, tmp_path):
    scene = start("5e", campaign=campaign, cast={})
    (wrong := tmp_path / "wrong.json").write_text("[1]")
    (file := tmp_path / "beasts.json").write_text(json.dumps(CREATURES))
    master = visit(serve().link(), **PHONE).shows(scene)
    master.show("moves").press("Add from a bestiary")
    master.dialog.get_by_label("Choose a file").set_input_files(wrong)
    expect(master.dialog.get_by_role("alert")).to_contain_text("wrong.json: this holds no sheets")
    master.dialog.get_by_label("Choose a file").set_input_files(file)

    def add(count, hiding):
        master.dialog.get_by_label("Search by name").fill("ghoul")
        expect(master.part("creature").locator("strong")).to_have_text(["Ghoul", "Bog Ghoul"])
        (ghoul := master.part("creature", "Ghoul")).locator("summary").click()
        expect(ghoul.locator("summary")).to_contain_text("Challenge 1/4Health 15Defence 11")
        expect(master.part("features", "actions")).to_contain_text("1d6+2")
        expect(master.part("features", "prose")).to_contain_text(SULK["desc"])
        ghoul.get_by_label("How many").fill(count)
        ghoul.get_by_label("Players see").select_option(label=hiding)
        expect(button := ghoul.get_by_role("button", name="Add")).to_be_in_viewport(ratio=1)
        master.lands(button.click)
        expect(master.dialog).to_be_hidden()

    add("3", "nothing until it acts")
    master.tab.reload()
    master.shows(scene).show("moves").press("Add from a bestiary")
    add("1", "its whole sheet")
    assert list(scene.state.cast) == ["Ghoul 1", "Ghoul 2", "Ghoul 3", "Ghoul 4"]
    assert list(scene.seen_by("ana", stranger=True).state.cast) == ["Ghoul 4"]


def test_a_bad_creature_is_listed_with_its_cause_and_namesakes_are_told_apart(campaign, serve):
    start("5e", campaign=campaign, cast={})
    _, _, wisp, big, small = listed(serve(), json.dumps(CREATURES)).json()["creatures"]
    assert (wisp["sheet"], "hit_points" in wisp["refused"]) == (None, True)
    assert (big["health"], small["health"]) == (30, 15)


def test_another_game_takes_a_scene_files_cast_but_no_creatures(campaign, serve):
    start("d20", campaign=campaign)
    table = serve()
    assert code(listed(table, json.dumps(CREATURES))) == (409, "not-like-5e")
    assert code(listed(table, "{", "beasts.json")) == (400, "bad-syntax")
    pond = 'cast.Newt = { count = 2, resources.PV = 4, attacks.Nip.damage = "d4" }'
    [newt] = listed(table, pond, "pond.toml").json()["creatures"]
    assert (newt["name"], newt["health"], newt["actions"][0]["name"]) == ("Newt", 4, "Nip")
    assert table.post(
        None, "api/steps", {"command": {"do": "join", "who": "Eft", **newt["sheet"]}}
    ).is_success
