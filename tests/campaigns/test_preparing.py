"""A prepared scene is the game master's alone, and players get it as it stands when it goes on the table."""

import json
import re

import pytest
from freezegun import freeze_time
from web.serving import Process, in_thread

import verify_export
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from support import cli, exported, fighters, play, start, story_text

DRAGON = "join who=Dragon attributes.Might=6 resources.Health=77"


@pytest.fixture
def campaign(log):
    with Campaign(log) as campaign:
        start("d20", campaign=campaign, title="Tonight", cast=fighters("d20"))
        yield campaign


def prepare(campaign, *lines, rules="d20", title="Lair", **setup):
    return start(rules, *lines, campaign=campaign, title=title, cast={}, reactions={}, prepared=True, **setup)


def shown_after(*lines):
    with freeze_time("2030-01-01"):
        campaign = Campaign()
        start("d20", campaign=campaign, cast=fighters("d20"), seed=1)
        prepare(campaign, *lines, seed=2)
        scene = campaign.go_live("lair")
    assert (scene.audit().problems, campaign.view("ana").audit().problems) == ([], [])
    return re.sub("[0-9a-f]{32,}", "#", "".join(campaign.view("ana").export()))


@pytest.mark.parametrize(
    "command",
    [
        "replay",
        "replay --json",
        "export",
        "export --csv --all",
        "audit",
        "fairness --json",
        "stats",
        "find",
        "whatif",
    ],
)
def test_no_command_shows_a_player_a_prepared_scene(campaign, log, command):
    name, *options = command.split()
    before = cli(name, log, "--as", "ana", *options).output
    prepare(campaign, "carry", "note text=ambush", "test who=Ada nd=5")
    assert cli(name, log, "--as", "ana", *options).output == before
    named = cli(name, log, "--as", "ana", "--scene", "lair", *(one for one in options if one != "--all"))
    assert (named.exit_code, named.stdout) == (2, "")


def test_the_terminal_python_and_http_agree_on_the_scenes_and_the_default(campaign, log):
    start("d20", campaign=campaign, title="Without her", cast={"Ben": {"player": "bruno"}})
    start("d20", campaign=campaign, title="Now", cast={"Ben": {"player": "bruno"}})
    prepare(campaign, "carry scene=tonight")
    with in_thread(log) as table:
        by_http = [one["scene"] for one in table.get("ana", "api/scenes").json()["scenes"]]
        default = table.get(None, "api/state").json()["scene"]
    in_terminal = list(json.loads(cli("audit", log, "--as", "ana", "--json").stdout)["receipts"])
    assert by_http == in_terminal == [view.name for view in campaign.views("ana")] == ["tonight", "now"]
    assert default == campaign.scene().name == campaign.view("ana").name == Recording.load(log).name == "now"
    assert json.loads(cli("replay", log, "--json").stdout)["scene"] == "now"
    for refused in (
        lambda: campaign.scene("lair").seen_by("ana"),
        lambda: campaign.scene("lair").do_as("ana", "roll d6"),
    ):
        with pytest.raises(Refused, match="ana may open no scene called “lair”"):
            refused()


def test_a_new_scene_is_prepared_for_as_long_as_the_table_is_served(campaign, log, tmp_path):
    (file := tmp_path / "next.toml").write_text('rules = "d20"\n[cast.Zed]\nplayer = "ana"')
    (sequel := tmp_path / "after.toml").write_text('rules = "d20"\n[[step]]\ndo = "carry"\nwho = "Zed"')
    server = Process(log)
    try:
        said = cli("run", file, sequel, "--log", log).stdout
        assert "scenelog live" in cli("do", log, "start title=Typed rules=d20").stdout
        assert campaign.start(title="Coded", rules="d20").prepared
        assert (said.count("is prepared"), campaign.scene().name) == (2, "tonight")
        assert cli("live", log, "next").exit_code == 0
        assert (campaign.view("ana").name, list(campaign.go_live("after").state.cast)) == ("next", ["Zed"])
    finally:
        server.stop(9)
    assert not campaign.start(title="Next week", rules="d20").prepared


@pytest.mark.parametrize(
    "making",
    [
        [DRAGON, "edit who=Dragon hidden"],
        [f"{DRAGON} hidden", "join who=Spy", "void reason=no"],
        [
            f"{DRAGON} hidden",
            "join who=Spy",
            "note who=Spy text=psst",
            "change who=Dragon by=-1",
            "leave who=Spy",
            "rest who=Dragon",
        ],
        [f"{DRAGON} hidden", "join who=Spy", "reveal who=Spy", "void reason=no"],
        [DRAGON, "correct step=2 set.hidden=true reason=oops"],
        [f"{DRAGON} hidden", "reveal who=Dragon", "edit who=Dragon hidden"],
        [
            f"{DRAGON} hidden",
            "open id=trap kind=single who=Ada nd=9",
            "raise challenge=trap reason=x",
            "abandon challenge=trap",
        ],
        [
            f"{DRAGON} hidden",
            "edit who=Ada defence=30",
            "condition who=Ada name=Sad",
            "edit who=Ada defence=7",
            "clear who=Ada name=Sad",
        ],
    ],
)
def test_players_get_the_scene_as_it_stands_and_not_how_it_was_made(making):
    assert shown_after("carry", *making) == shown_after("carry", f"{DRAGON} hidden")


def test_what_ends_hidden_was_never_shown_even_if_it_has_rolled():
    made = ("carry", DRAGON, "test who=Dragon nd=5 attribute=Might", "open id=x kind=single who=Ada nd=1234")
    text = shown_after(*made, "edit who=Dragon hidden", "raise challenge=x hidden reason=dark")
    assert ("Health" in text, "1234" in text) == (False, False)


@pytest.mark.parametrize("rules", ["d20", "luck-cards"])
def test_rolls_that_were_made_in_preparation_keep_their_faces_and_verify(campaign, rules, tmp_path):
    draft = prepare(
        campaign, "carry", DRAGON, "roll dice=9d20", "void reason=no", "roll dice=9d20", rules=rules
    )
    draft.do("roll", dice="9d20", nonce="mine", seen=draft.receipt)
    play(draft, "open id=order kind=initiative", "finish challenge=order")
    before = report(draft.state)
    scene = campaign.go_live("lair")
    after = report(play(scene, "note text=begin"))
    assert [roll["total"] for roll in after["rolls"]] == [roll["total"] for roll in before["rolls"][1:]]
    assert [after[key] for key in ("characters", "turns", "hands")] == [
        before[key] for key in ("characters", "turns", "hands")
    ]
    play(campaign.scene(), "roll dice=9d20")
    assert len({tuple(roll.faces) for roll in scene.state.rolls if roll.event.formula}) == 3
    assert scene.audit().problems == []
    assert verify_export.verify(exported(campaign.view("ana"), tmp_path / "ana.jsonl"), [])[0] == 0


def test_the_party_is_taken_afresh_with_what_was_done_to_it_in_preparation(campaign):
    prepare(
        campaign,
        "carry",
        "edit who=Ada rename.resources.PV=Vida skills.Swim=2",
        "change who=Ada by=-1 resource=PM",
        "leave who=Ben",
    )
    play(campaign.scene(), "change who=Ada by=-4", "condition who=Ada name=Dazed")
    ada = (state := campaign.go_live("lair").state).cast["Ada"]
    assert [(one.name, one.current) for one in ada.resources] == [("Vida", 2), ("PM", 2)]
    assert (list(state.cast), ada.conditions[0].name, ada.sheet.skills[-1].name) == (["Ada"], "Dazed", "Swim")


def test_a_step_that_no_longer_holds_keeps_the_scene_prepared(campaign):
    draft = prepare(campaign, "carry", "change who=Ada by=-2 resource=PM")
    play(campaign.scene(), "change who=Ada by=-3 resource=PM")
    with pytest.raises(
        Refused, match="lair cannot go on the table, as its step 2 no longer holds: Ada has 0 PM"
    ):
        campaign.go_live("lair")
    assert (campaign.scene().name, draft.prepared, play(draft, "void reason=x").step) == ("tonight", True, 3)
    assert campaign.go_live("lair").name == "lair"


def test_the_draft_is_kept_for_the_game_master_and_takes_no_more_steps(campaign):
    draft = prepare(campaign, "carry", "join who=Spy", "leave who=Spy")
    campaign.go_live("lair")
    assert [scene.name for scene in campaign.scenes()] == ["tonight", "lair"]
    assert "Spy" in story_text(campaign.scene("lair-draft"))
    for refused in (lambda: draft.do("note", text="x"), lambda: campaign.go_live("lair-draft")):
        with pytest.raises(Refused, match="kept only as lair-draft"):
            refused()
    with pytest.raises(Refused, match="may open no scene"):
        campaign.view("ana", "lair-draft")


def test_carry_never_takes_from_a_scene_that_is_only_prepared(campaign):
    prepare(campaign, "carry", "change who=Ada by=-5")
    scene = start("d20", "carry", campaign=campaign, title="Detour", cast={})
    assert (scene.state.cast["Ada"].health.current, "lair" in story_text(scene)) == (6, False)
    with pytest.raises(Refused, match="lair has not been on the table"):
        start("d20", "carry scene=lair", campaign=campaign, cast={})


def test_carry_takes_from_an_older_scene_that_came_back_only_if_it_was_played(campaign):
    def carried_from():
        return campaign.draft().start(title="Next", rules="d20").do("carry").events[1].scene

    start("d20", "carry", campaign=campaign, title="Detour", cast={})
    back = campaign.go_live("tonight")
    assert carried_from() == "detour"
    with freeze_time("2099-01-01"):
        play(back, "change who=Ada by=-1")
    assert carried_from() == "tonight"


def test_carrying_into_another_game_warns(campaign, log):
    campaign.start(title="Other", rules="d10")
    [warning] = json.loads(cli("do", log, "carry", "--json").stdout)["warnings"]
    assert (warning["code"], "d20" in story_text(campaign.scene())) == ("carried-from-another-game", True)


@pytest.mark.parametrize(
    ("drafted", "health"),
    [("edit who=Ada hidden", 5), ("rest who=Ada", 6), ("edit who=Ada rename.resources.PV=Life", 5)],
)
def test_a_correction_runs_on_through_what_was_done_to_the_party_in_preparation(campaign, drafted, health):
    play(campaign.scene(), "change who=Ada by=-6")
    prepare(campaign, "carry", drafted)
    scene = campaign.go_live("lair")
    play(campaign.scene("tonight"), "correct step=1 set.by=-1 reason=misheard")
    assert (scene.state.cast["Ada"].health.current, scene.state.cast["Ada"].down) == (health, False)
    assert (scene.audit().problems, scene.audit().unchecked) == ([], [])


def test_someone_who_is_carried_and_then_hidden_arrives_hidden(campaign):
    prepare(campaign, "carry who=Ada,Cid", "edit who=Cid hidden")
    campaign.go_live("lair")
    assert campaign.view("ana").replay(1).cast["Cid"].withheld
    assert campaign.scene().audit().problems == []


def test_an_edit_keeps_its_reason_and_never_adds_what_it_was_to_change(campaign):
    draft = prepare(campaign, "carry", "edit who=Ada resources.PV=9 reason=level")
    play(campaign.scene(), "edit who=Ada rename.resources.PV=Life")
    with pytest.raises(Refused, match=r"step 2 no longer holds: Ada's sheet no longer has “resources\.PV”"):
        campaign.go_live("lair")
    play(draft, "correct step=2 unset=resources set.resources.Life=9 reason=renamed")
    scene = campaign.go_live("lair")
    assert [(one.name, one.maximum) for one in scene.state.cast["Ada"].resources] == [("Life", 9), ("PM", 3)]
    assert [one.reason for one in scene.audit().interventions] == ["level"]


def test_a_reveal_of_everything_still_opens_what_is_not_hidden_later(campaign):
    prepare(campaign, "carry", f"{DRAGON} hidden", "test who=Dragon nd=5", "reveal", "join who=Imp hidden")
    campaign.go_live("lair")
    assert [one.name for one in campaign.view("ana").state.present if one.withheld] == ["Imp"]


def test_a_repeated_request_gives_the_scene_that_went_on_the_table(campaign):
    prepare(campaign, request="once")
    live = campaign.go_live("lair")
    assert prepare(campaign, request="once").receipt == live.receipt
