"""Importing scenelog's own exports."""

import json

import pytest
from imports.writers import imported

from scenelog.app.importers import import_log
from scenelog.events.store.codec import digest, encode
from scenelog.events.store.source import EMPTY
from scenelog.scenes import Campaign, LogError
from scenelog.scenes.fairness import fairness
from support import exported, play, start


@pytest.fixture
def scene():
    return start("d20", "roll who=Ada dice=1d20", "roll who=Ben dice=1d6 faces=5 secret=true", seed=1)


@pytest.fixture
def bring(tmp_path):
    """Import an export of a recording, always into the same campaign."""
    campaign = Campaign()

    def bring(recording):
        return import_log(exported(recording, tmp_path / "scene.jsonl"), campaign).added

    bring.campaign = campaign
    return bring


def test_the_same_or_a_longer_or_an_older_export_adds_only_what_is_new(scene, bring):
    assert [bring(scene).rolls, bring(scene).rolls] == [2, 0]
    older = scene.fork()
    play(scene, "roll who=Ada dice=2d8 faces=1,8")
    added = bring(scene)
    assert (added.steps, added.known, added.faces) == (1, 2, {8: {1: 1, 8: 1}})
    assert bring(older).scenes == bring(scene.seen_by("ana")).scenes == []
    [copy] = bring.campaign.scenes()
    assert list(copy.export()) == list(scene.export()) and copy.audit().ok


def test_a_players_later_export_that_opens_a_secret_is_a_further_copy_counted_once(scene, bring):
    assert bring(scene.seen_by("ana")).rolls == 1
    play(scene, "reveal who=Ben")
    added = bring(scene.seen_by("ana"))
    assert (added.faces, added.scenes) == ({6: {5: 1}}, ["test-2"])
    play(scene, "note text=Later")
    assert bring(scene.seen_by("ana")).scenes == ["test-2"]
    assert all(copy.audit().ok for copy in bring.campaign.scenes())
    assert fairness(bring.campaign.scenes()) == fairness([scene])


def test_scenes_from_one_seed_are_not_taken_for_each_other(scene, bring):
    bring(scene)
    assert bring(start("d20", "roll dice=1d4", seed=1, title="Other")).scenes == ["other"]


def test_a_scene_with_another_history_is_refused(scene, bring):
    other = scene.fork(1)
    play(other, "note text=Instead")
    bring(scene)
    with pytest.raises(LogError, match="step 2: this differs from test"):
        bring(other)
    assert len(bring.campaign.scenes()) == 1


@pytest.mark.parametrize("way", ["as it is", "as a player", "adopted", "before the real scene"])
def test_a_fork_and_its_scene_never_become_one(scene, bring, way):
    fork = scene.fork(dice=[20])
    play(fork, "roll who=Ada dice=d20", "note text=Imagined")
    first, second = {
        "as it is": (scene, fork),
        "as a player": (scene.seen_by("ana"), fork.seen_by("ana")),
        "adopted": (scene, Campaign().adopt(fork)),
        "before the real scene": (fork, scene),
    }[way]
    bring(first)
    with pytest.raises(LogError, match=r"step 3: .* fork"):
        bring(second)
    assert [copy.receipt for copy in bring.campaign.scenes()] == [first.receipt]
    assert [entry.step for entry in fork.audit().unchecked if entry.code == "fork"] == [3]


def test_a_longer_export_of_a_fork_goes_on_in_that_fork(scene, bring):
    play(fork := scene.fork(), "note text=One")
    bring(fork)
    play(fork, "note text=Two")
    assert (bring(fork).steps, bring.campaign.scene().receipt) == (1, fork.receipt)


@pytest.mark.parametrize("rechained", [False, True])
def test_a_tampered_export_is_refused(scene, tmp_path, rechained):
    header, *lines = map(json.loads, scene.export())
    event = next(line["event"] for line in lines if "faces" in line["event"])
    event["faces"] = [event["faces"][0] % 20 + 1]
    link = EMPTY.hash
    for line in lines if rechained else ():
        header["hash"] = line["hash"] = link = digest(link + encode(line["event"]))
    path = tmp_path / "forged.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in (header, *lines)))
    with pytest.raises(LogError, match=r"step 1: .*fails its audit"):
        imported(path)
