"""What was released keeps working: the public API, and the files that people have stored.

Nothing in fixtures/ is ever regenerated to make these pass. public-api.txt lists what the docs show.
"""

import json
import re
import shutil
from typing import get_args

import pytest

from catalogues import is_used
from public_api import CODE, is_shown, promises, surface
from scenelog.events import AnyEvent
from scenelog.scenes import Campaign
from scenelog.scenes.commands import COMMANDS
from support import FIXTURES, cli, still_says

LISTED = [
    (thing, members.split())
    for line in (FIXTURES / "public-api.txt").read_text().splitlines()
    for thing, _, members in [line.partition(":")]
]


PROMISED = set(promises(one for one in LISTED if one[0] != "errors"))


def test_the_public_api_has_lost_nothing():
    assert sorted(PROMISED - set(promises(surface()))) == [], "released names must keep working"


def test_each_public_name_is_one_that_the_docs_show():
    assert sorted(one for one in PROMISED if not is_shown(*one)) == []


def test_each_name_that_the_docs_import_is_public():
    imported = {
        (f"{module}.{name}", "")
        for module, names in re.findall(r"from scenelog\.([\w.]+) import (.+)", CODE)
        for name in names.split(", ")
    }
    assert (len(imported) > 20, sorted(imported - PROMISED)) == (True, [])


def test_each_command_event_flag_and_route_is_public():
    classes = {f"scenes.commands.{one.__name__}" for one in COMMANDS.values()}
    classes |= {f"events.{one.__name__}" for one in get_args(AnyEvent)}
    whole = (line for line in surface() if line[0] in classes or line[0].startswith(("$", "routes")))
    computed = {  # These are not stored.
        *(
            ("events.Restated", "fact"),
            ("events.Tested", "rank"),
            ("events.ConditionStarted", "is_timed"),
            ("events.ReactionDeclared", "whole"),
        ),
        *(("events.Stipulated", member) for member in ("nd_after", "nd_after(successes@1)")),
    }
    assert sorted(set(promises(whole)) - PROMISED - computed) == [], (
        "document these, and add them to public-api.txt"
    )


def test_each_error_keeps_its_code():
    codes = [code for thing, members in LISTED if thing == "errors" for code in members]
    assert len(codes) > 200
    assert [code for code in codes if not is_used(code)] == []


FORMAT_1 = FIXTURES / "format-1"
STATES = json.loads((FORMAT_1 / "states.json").read_text(encoding="utf-8"))


@pytest.fixture
def campaign_file(tmp_path):
    return shutil.copy(FORMAT_1 / "campaign.db", tmp_path)


@pytest.mark.parametrize("name", STATES)
def test_a_campaign_of_format_1_opens_whole(campaign_file, name):
    assert still_says(
        json.loads(cli("replay", campaign_file, "--scene", name, "--json").stdout)["state"], STATES[name]
    )
    assert cli("audit", campaign_file, "--scene", name).exit_code == 0


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.scene.jsonl")), ids=lambda file: file.name)
def test_an_export_of_format_1_opens_whole(campaign_file, file):
    printed = json.loads(cli("replay", file, "--json").stdout)
    assert still_says(printed["state"], STATES[printed["scene"]])
    assert cli("export", campaign_file, "--scene", printed["scene"]).stdout_bytes == file.read_bytes()


def test_a_campaign_of_format_1_can_be_backed_up(campaign_file, tmp_path):
    assert cli("backup", campaign_file, tmp_path / "copy.db").exit_code == 0
    assert cli("list", tmp_path / "copy.db").stdout == cli("list", campaign_file).stdout


def test_a_players_export_of_format_1_still_verifies():
    assert cli("audit", FORMAT_1 / "the-gate-as-ana.jsonl").exit_code == 0


def test_a_campaign_of_format_1_plays_on_with_its_keys(campaign_file):
    shutil.copy(FORMAT_1 / "campaign-keys.txt", f"{campaign_file}.keys")
    with Campaign(campaign_file) as campaign:
        scene = campaign.scene("the-ambush")
        scene.do("test", who="Rui", nd=5)
        assert (scene.state.rolls[-1].origin, scene.audit().ok) == ("committed", True)
