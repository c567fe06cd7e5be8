"""The search index is only a cache."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from scenelog.scenes import Campaign, LogError, Recording
from scenelog.scenes.looking_back.finding import find
from support import exported, start


@pytest.fixture
def log(tmp_path):
    with Campaign(path := tmp_path / "game.db") as campaign:
        start("d20", "note text=lantern", "note text=zealot secret=true", campaign=campaign)
    return path


@pytest.fixture
def index(log):
    return log.with_name("game.db.index")


def found(log, text, **settings):
    with Campaign(log, create=False) as campaign:
        return [step for _, step in find(campaign.scenes(), text, **settings).steps]


def note(log, text):
    with Campaign(log) as campaign:
        campaign.scene().do("note", text=text)


def test_a_search_leaves_the_campaign_as_it_was_and_play_leaves_the_index(log, index):
    before = log.read_bytes()
    assert (found(log, "lantern"), log.read_bytes()) == ([1], before)
    indexed = index.read_bytes()
    note(log, "lantern")
    assert (index.read_bytes(), found(log, "lantern")) == (indexed, [1, 3])


def test_only_new_events_are_indexed_and_progress_tells_of_them(log):
    def reports():
        told = []
        found(log, "lantern", progress=lambda *report: told.append(report))
        return told

    [(done, total)] = reports()
    assert (done, reports()) == (total, [])
    note(log, "rope")
    assert reports() == [(2, 2)]


@pytest.mark.parametrize("was_there", [False, True])
@pytest.mark.posix
def test_only_its_owner_can_read_it(log, index, was_there):
    if was_there:
        index.touch(0o644)
    found(log, "zealot")
    assert index.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "harm",
    [
        lambda _: b"",
        lambda _: b"junk" * 999,
        lambda data: data[:5000],
        lambda data: data[:4096].ljust(len(data), b"\xff"),
    ],
)
def test_a_damaged_one_is_made_anew(log, index, harm):
    found(log, "lantern")
    index.write_bytes(harm(index.read_bytes()))
    assert found(log, "lantern") == [1]
    assert found(log, "lantern", progress=pytest.fail) == [1]


def test_a_restored_campaign_loses_the_words_of_the_steps_that_it_lost(log, index, tmp_path):
    with Campaign(log) as campaign:
        campaign.backup(tmp_path / "friday.db")
    note(log, "quicksand")
    assert (found(log, "quicksand"), b"quicksand" in index.read_bytes()) == ([3], True)
    Campaign.restore(tmp_path / "friday.db", log)
    note(log, "rope")
    assert (found(log, "quicksand"), found(log, "rope")) == ([], [3])
    assert b"quicksand" not in index.read_bytes()


def test_a_players_copy_in_its_place_has_the_same_chain_and_no_secrets(log, index, tmp_path):
    assert (found(log, "zealot"), b"zealot" in index.read_bytes()) == ([2], True)
    with Campaign(log) as campaign, Campaign(tmp_path / "copy.db") as copy:
        copy.adopt(Recording.load(exported(campaign.scene().seen_by("ana"), tmp_path / "ana.jsonl")))
    shutil.copy(tmp_path / "copy.db", log)
    assert (found(log, "zealot"), b"zealot" in index.read_bytes()) == ([], False)


def test_where_no_index_can_be_written_a_search_still_works(log, index):
    index.mkdir()  # Permissions would not stop a test that runs as root.
    log.chmod(0o444)
    assert (found(log, "lantern"), list(index.iterdir())) == ([1], [])


def test_another_database_at_its_path_is_left_alone(log, index):
    shutil.copy(log, index)
    assert (found(log, "lantern"), index.read_bytes()) == ([1], log.read_bytes())


def test_an_interrupted_search_leaves_no_half_of_a_scene(log):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        found(log, "lantern", progress=interrupt)
    assert found(log, "") == [0, 1, 2]


def test_searches_at_once_agree(log):
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(found, [log] * 6, ["lantern"] * 6)) == [[1]] * 6


def test_a_changed_event_is_named_and_not_indexed(log):
    with closing(sqlite3.connect(log)) as file:
        file.executescript(
            "DROP TRIGGER events_never_change; UPDATE events SET body = replace(body, 'lantern', 'torch')"
        )
    with pytest.raises(LogError, match="step 1"):
        found(log, "torch")
