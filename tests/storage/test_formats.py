"""Format 1 is read as it is, the newest begins with a write, and what is newer is called newer."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import verify_export
from forgery import Forgery
from scenelog.app.importers import import_log
from scenelog.app.testing.regression import differences
from scenelog.projections import report
from scenelog.scenes import Campaign, LogError, Recording, Refused
from support import FIXTURES, cli, exported, play, start, still_says

RELEASED = json.loads((FIXTURES / "format-1/unfinished.json").read_text(encoding="utf-8"))


@pytest.fixture
def old(tmp_path):
    shutil.copy(FIXTURES / "format-1/unfinished-keys.txt", tmp_path / "old.db.keys")
    return shutil.copyfile(FIXTURES / "format-1/unfinished.db", tmp_path / "old.db")


def sql(log, *statements):
    with closing(sqlite3.connect(log, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def digest(recording):
    return hashlib.sha256("".join(recording.export()).encode()).hexdigest()


def version(recording):
    return json.loads(next(recording.export()))["version"]


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_campaign_opens_whole_and_is_left_as_it_was(old, name):
    before, then = old.read_bytes(), RELEASED[name]
    with Campaign(old) as campaign:
        scene = campaign.scene(name)
        assert still_says(report(scene.state), then["state"])
        assert still_says(report(scene.seen_by("ana").state), then["seen by ana"])
        assert (scene.audit(receipts=[then["receipt"]]).ok, digest(scene)) == (True, then["export"])
    assert old.read_bytes() == before


@pytest.mark.parametrize("name", [name for name, then in RELEASED.items() if "next" in then])
def test_an_unfinished_scene_plays_on_as_it_would_have(old, name, tmp_path):
    with Campaign(old) as campaign:
        scene = campaign.scene(name)
        assert still_says(report(play(scene, *RELEASED[name]["next"])), RELEASED[name]["then"])
        assert scene.audit(receipts=[RELEASED[name]["receipt"]]).ok
        assert (version(scene), version(scene.seen_by("ana"))) == (3, 3)
        assert (
            verify_export.verify(exported(scene, tmp_path / "on.jsonl"), [RELEASED[name]["receipt"]])[0] == 0
        )
        others = {other.name: digest(other) for other in campaign.scenes() if other.name != name}
    assert others == {other: then["export"] for other, then in RELEASED.items() if other != name}
    assert sql(old, "PRAGMA user_version") == [(3,)]


def test_todays_rules_change_only_the_series_of_a_released_campaign(old):
    told = {name: differences(old, name) for name in RELEASED}
    assert [name for name in told if told[name]] == ["the-chase"]
    assert told["the-chase"].startswith("Step 7 differs")


def test_what_stores_nothing_leaves_the_format_as_it_was(old):
    before = old.read_bytes()
    with Campaign(old) as campaign:
        scene = campaign.scene("the-cellar")
        with pytest.raises(Refused):
            scene.do("test", who="Nobody", nd=5)
        with pytest.raises(ZeroDivisionError), campaign.batch():
            scene.do("note", text="Undone")
            raise ZeroDivisionError
        assert (
            scene.do("note", text="Asked twice.", request="r1").receipt == RELEASED["the-cellar"]["receipt"]
        )
        assert digest(scene) == RELEASED["the-cellar"]["export"]
    assert old.read_bytes() == before


def test_an_upgraded_file_has_the_columns_of_a_new_one(old, tmp_path):
    assert cli("do", old, "start title=x rules=d10").exit_code == 0
    Campaign(tmp_path / "new.db").close()
    columns = (
        "SELECT one.name, it.name, it.type FROM sqlite_master AS one, pragma_table_xinfo(one.name) AS it"
    )
    assert sorted(sql(old, columns)) == sorted(sql(tmp_path / "new.db", columns))


def test_a_copy_of_a_released_scene_is_still_of_format_1(old, tmp_path):
    adopting, importing = Campaign(), Campaign()
    with Campaign(old) as campaign:
        scene = campaign.scene("the-chase")
        for part in (scene.fork(2), scene):
            import_log(exported(part, tmp_path / "part.jsonl"), importing)
        copies = [adopting.adopt(scene), importing.scene(), scene.fork()]
        assert {digest(copy) for copy in copies} == {RELEASED["the-chase"]["export"]}
        play(scene, "note text=Later")
        import_log(exported(scene, tmp_path / "part.jsonl"), importing)
        assert (version(importing.scene()), version(adopting.adopt(scene))) == (3, 3)


def test_a_file_that_a_newer_scenelog_takes_over_is_written_no_more(old):
    with Campaign(old) as campaign:
        scene = campaign.scene("the-chase")
        sql(old, "PRAGMA user_version = 4")
        with pytest.raises(LogError, match="newer scenelog"):
            scene.do("note", text="x")


def in_a_secret(forgery):
    line = forgery.line(2, "rolled")
    line["sealed"][0]["fields"]["omen"] = True
    forgery.reseal(line)


NOVELTIES = {
    "format": lambda forgery: forgery.header.update(version=4),
    "event": lambda forgery: forgery.event(2, "rolled").update(type="foretold"),
    "field": lambda forgery: forgery.event(2, "rolled").update(omen=True),
    "word": lambda forgery: forgery.event(2, "rolled").update(origin="oracle"),
    "field of a seal": lambda forgery: forgery.event(2, "rolled")["seals"][0].update(until=9),
    "sealed field": in_a_secret,
    "longer term": lambda forgery: forgery.event(1, "tested")["terms"][0].append("omen"),
    "field of the start": lambda forgery: forgery.event(0, "scene-started").update(omen=True),
}


@pytest.fixture
def scene():
    lines = ("test who=Ada nd=5 skill=Climb", "roll who=Ada dice=d6 secret", "note text=After")
    return start("d10", *lines, campaign=Campaign())


def stored(forgery, log):
    """A campaign file of the forgery's lines."""
    with Campaign(log) as campaign:
        start("d10", campaign=campaign)
    with closing(sqlite3.connect(log)) as connection, connection:
        connection.execute(f"PRAGMA user_version = {forgery.header['version']}")
        connection.execute("INSERT INTO scenes (name, uid, title) VALUES ('newer', '', '')")
        for position, line in enumerate(forgery.lines, 2_000_000_001):
            body, sealed = (verify_export.compact(line.get(key)) for key in ("event", "sealed"))
            row = (position, line["step"], body, line["hash"], sealed)
            connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, nullif(?, 'null'), NULL)", row)
    return log


@pytest.mark.parametrize("novelty", NOVELTIES)
def test_what_is_unknown_in_an_intact_chain_is_called_newer(scene, novelty, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NOVELTIES[novelty](forgery := Forgery(scene))
    export = forgery.rechain().write(tmp_path / "it.jsonl").name
    runs = [["import", export, "--log", "into.db"]]
    for log in (export, stored(forgery, "it.db")):
        runs += ([command, log] for command in ("replay", "audit", "export"))
        runs += (["audit", log, "--json"], ["audit", log, "--step", 2], ["export", log, "--as", "ana"])
    for words in runs:
        result = cli(*words)
        assert (result.exit_code, "newer scenelog" in result.output, "✗" in result.output) == (2, True, False)
    assert not (tmp_path / "into.db").exists()
    assert verify_export.verify(tmp_path / export, [])[0] != 1


NEW_WORDS = {
    "command": lambda forgery: forgery.event(3, "step-taken")["command"].update(do="foretell"),
    "field": lambda forgery: forgery.event(1, "step-taken")["command"].update(omen=True),
    "option": lambda forgery: forgery.event(0, "scene-started").update(options=[["omens", True]]),
    "kind": lambda forgery: forgery.event(3, "step-taken").update(
        command={"do": "open", "id": "x", "kind": "seance"}
    ),
}


@pytest.mark.parametrize("word", NEW_WORDS)
def test_a_word_that_the_rules_lack_is_called_newer(scene, word, tmp_path):
    NEW_WORDS[word](forgery := Forgery(scene))
    result = cli("audit", forgery.rechain().write(tmp_path / "it.jsonl"))
    assert (result.exit_code, "newer scenelog" in result.output, "✗" in result.output) == (2, True, False)


@pytest.mark.parametrize("todays", [False, True])
def test_newer_rules_are_called_newer_and_judged_by_no_older_ones(scene, todays, tmp_path):
    forgery = Forgery(scene)
    forgery.event(0, "scene-started")["rules_version"] = 99
    forgery.event(1, "tested")["total"] += 1
    copy = Recording.load(forgery.rechain().write(tmp_path / "it.jsonl"))
    audit = copy.audit(todays_rules=todays)
    assert (audit.problems, "newer scenelog" in audit.unchecked[0].what) == ([], True)
    with pytest.raises(Refused, match="newer"):
        copy.fork().do("note", text="x")


def test_the_verifier_names_newer_dice_and_a_fork(scene, tmp_path):
    (forgery := Forgery(scene)).event(0, "scene-started")["algorithm"] = "oracle-v1"
    status, said = verify_export.verify(forgery.rechain().write(tmp_path / "it.jsonl"), [])
    assert (status, "newer scenelog" in said) == (2, True)
    play(fork := scene.fork(1), "note text=Imagined")
    status, said = verify_export.verify(exported(fork, tmp_path / "it.jsonl"), [])
    assert (status, "From step 2 on this is a fork" in said) == (0, True)


def test_an_unknown_field_in_a_broken_chain_is_damage(scene, tmp_path):
    NOVELTIES["field"](forgery := Forgery(scene))
    with Campaign(stored(forgery, tmp_path / "it.db")) as campaign:
        for copy in (campaign.scene(), Recording.load(forgery.write(tmp_path / "it.jsonl"))):
            for read in (copy.replay, copy.export, lambda copy=copy: list(copy.steps())):
                with pytest.raises(LogError, match="step 2: the chain breaks"):
                    read()


def test_an_unknown_field_does_not_hide_a_rewriting_from_a_receipt(scene, tmp_path):
    NOVELTIES["field"](forgery := Forgery(scene))
    copy = Recording.load(forgery.rechain().write(tmp_path / "it.jsonl"))
    assert (copy.audit(receipts=[copy.receipt]).problems, copy.audit().ok) == ([], False)
    assert [problem.code for problem in copy.audit(receipts=[scene.receipt]).problems] == ["receipt-differs"]
