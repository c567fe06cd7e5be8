"""Playing and following a scene over HTTP."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from web.serving import PATIENCE, code

from scenelog.app.narration import explain
from scenelog.app.web.app import ENDPOINTS
from scenelog.scenes import Recording
from support import ROOT, cli, play, start

MANUAL = ROOT / "docs" / "reference" / "http.md"


def until_table(events):
    """The numbers of the steps that come before the next table, and that table's id."""
    steps = []
    for kind, event_id, data in events:
        if kind == "table":
            return steps, event_id
        steps.append(data["step"] if kind == "step" else kind)
    raise AssertionError("the stream ended")


def test_the_manual_lists_exactly_the_routes():
    listed = re.findall(r"`(GET|POST) LINK(\S*)`", MANUAL.read_text(encoding="utf-8"))
    assert sorted(listed) == sorted((one.method, one.path) for one in ENDPOINTS)


def test_the_example_bot_makes_a_witnessed_roll_and_tells_the_story(campaign, serve):
    scene = start("d20", "open id=wall kind=single who=Ada nd=15 attribute=Might", campaign=campaign)
    table = serve()
    command = [sys.executable, ROOT / "examples" / "bot.py", table.link("ana")]
    with (
        table.events(None, after=1) as events,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env={}) as bot,
    ):
        receipt = next(data["receipt"] for kind, _, data in events if kind == "step")
        play(scene, "close")
        said = bot.communicate(timeout=PATIENCE)[0]
    [roll] = scene.state.rolls
    assert (bot.returncode, roll.who, roll.origin) == (0, "Ada", "witnessed")
    assert f"= {roll.total}" in said
    assert receipt in said


def test_the_state_and_the_explanation_are_the_command_lines(log, campaign, serve):
    scene = start(
        "attribute-dice", "test who=Ben nd=9 attribute=Wits secret", "roll dice=d6", campaign=campaign
    )
    table = serve()
    printed = json.loads(cli("replay", log, "--json", "--as", "ana", "--to", 1).stdout)
    assert table.get("ana", "api/state", to=1).json()["state"] == printed["state"]
    sections = json.loads(json.dumps([one._asdict() for one in explain(scene, 1)]))
    assert table.get(None, "api/steps/1").json()["sections"] == sections


def test_a_stale_move_draws_nothing_and_a_repeat_rolls_once(campaign, serve):
    scene = start(campaign=campaign)
    table, old = serve(), scene.receipt
    play(scene, "note text=first")
    assert code(table.do("ana", "roll dice=d20", nonce="a", seen=old)) == (409, "stale")
    move = {"request": "r", "nonce": "b", "seen": scene.receipt}
    first = table.do("ana", "roll dice=d20", **move).json()
    assert table.do("ana", "roll dice=d20", **move).json() == first
    assert code(table.do("bruno", "roll dice=d20", **move)) == (409, "request-reused")
    assert (scene.last_step, first["nonce"], scene.state.rolls[0].origin) == (2, "b", "witnessed")


def test_a_downloaded_export_passes_its_audit(campaign, serve, tmp_path):
    scene = start("luck-cards", "play who=Ben nd=3 none", campaign=campaign)
    (tmp_path / "mine.jsonl").write_bytes(serve().get("ana", "export.jsonl").content)
    copy = Recording.load(tmp_path / "mine.jsonl")
    assert (copy.viewer, copy.audit(receipts=[scene.receipt]).ok) == ("ana", True)


def test_the_audit_exposes_a_receipt_of_another_history(campaign, serve):
    scene = start("d10", "roll dice=d6", campaign=campaign)
    table = serve()
    assert table.post("ana", "api/audit", {"receipts": [scene.receipt]}).json()["ok"] is True
    assert table.post("ana", "api/audit", {"receipts": [f"test/1/{'0' * 32}"]}).json()["ok"] is False


def test_the_story_comes_in_pages_with_no_gap(campaign, serve):
    start("d10", *["note text=on"] * 90, campaign=campaign)
    table = serve()
    story = table.get("ana", "api/table").json()["story"]
    while story[0]["step"]:
        story = table.get("ana", "api/steps", before=story[0]["step"]).json()["story"] + story
    assert [entry["step"] for entry in story] == list(range(91))


def test_a_new_log_is_created_by_its_first_scene(log, serve):
    table = serve()
    assert code(table.get("ana", "api/table")) == (404, "no-scene-yet")
    assert code(table.post(None, "api/scenes", {"setup": {"title": "T", "rules": "?"}}))[0] == 400
    assert not log.exists()
    with table.events("ana") as events:
        assert table.post(None, "api/scenes", {"example": "the-gate"}).json()["scene"] == "the-gate"
        assert next(events)[2]["characters"] == ["Lia"]
    assert table.get(None, "api/links").json()["links"]["ana"] == table.links.path("ana")


def test_a_stream_resumes_with_no_gap_and_no_double(campaign, serve):
    scene = start(campaign=campaign)
    table = serve()
    with table.events("ana") as events:
        assert until_table(events)[0] == []
        table.do("bruno", "roll dice=d6")
        assert until_table(events)[0] == [1]
        play(scene, "note text=elsewhere")
        steps, last_id = until_table(events)
        assert steps == [2]
    with campaign.batch():
        play(scene, *["note text=missed"] * 1200)
    with table.events("ana", {"last-event-id": last_id}, after=0) as events:
        assert until_table(events)[0] == list(range(3, 1203))


def test_racing_moves_reach_everyone_once_and_in_order(campaign, serve):
    start(campaign=campaign)
    table = serve()
    with table.events("ana", after=0) as anas, table.events(None, after=0) as hosts:
        with ThreadPoolExecutor(3) as pool:
            answers = pool.map(lambda player: table.do(player, "roll dice=d6"), ["ana", "bruno", None] * 10)
            assert sorted(answer.json()["step"] for answer in answers) == list(range(1, 31))
        for events in (anas, hosts):
            heard = []
            while 30 not in heard:
                heard += until_table(events)[0]
            assert heard == list(range(1, 31))


def test_a_stream_is_reset_by_a_new_scene_or_another_history(campaign, serve):
    start(campaign=campaign)
    table = serve()
    with (
        table.events("ana", after="0-0123456789abcdef") as following,
        table.events("ana", scene="test") as staying,
    ):
        assert until_table(following)[0] == ["reset"]
        until_table(staying)
        start(campaign=campaign, title="Next", prepared=False)
        assert until_table(following)[0] == ["reset"]
        assert next(staying)[2]["on_table"] is False
        play(campaign.scene("test"), "note text=still")
        assert until_table(staying)[0] == [1]


def test_the_scene_that_was_asked_for_stays_on_the_table(campaign, serve):
    start(campaign=campaign, title="Tonight")
    start(campaign=campaign, title="Next week")
    campaign.go_live("tonight")
    assert serve().get("ana", "api/table").json()["table"]["title"] == "Tonight"


def test_a_step_is_marked_voided_only_from_its_void_on(campaign, serve):
    start("d10", "roll dice=d6", "void reason=oops", campaign=campaign)
    table = serve()
    assert [table.get("ana", "api/steps", to=to).json()["story"][1]["voided"] for to in (1, 2)] == [
        False,
        True,
    ]
