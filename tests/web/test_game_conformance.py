"""The tools for other people's tests take games that are files."""

import pytest

from scenelog.app.testing.conformance import check_rule_set
from scenelog.app.testing.regression import differences
from support import exported, fighters, start

UNDER = """
dice = "3d6"
better = "lower"
nd = false
total = "dice - bonus"
kinds = ["clock", "opposed", "collective"]
outcomes = [{ name = "clean", worth = 2, when = "total <= 5" }, { name = "botched", worth = -1 }]
"""
HITS = {"dice": "{max(1, bonus)}d10!>=8", "total": "dice", "kinds": ["extended", "clock"]}


@pytest.mark.parametrize("game", ["5e", "pbta", "fitd", "fate", HITS], ids=str)
def test_a_name_or_a_table_keeps_the_contract(game):
    check_rule_set(game, cast=fighters("d20"), steps=40)


def test_a_file_keeps_the_contract_with_no_words_of_its_own(tmp_path):
    (file := tmp_path / "under.toml").write_text(UNDER)
    check_rule_set(file, cast=fighters("d20"), steps=40)


def test_a_recorded_scene_is_checked_against_the_game_that_it_stores(tmp_path):
    (file := tmp_path / "under.toml").write_text(UNDER)
    scene = start(file, "test who=Ada attribute=Might", "open id=c kind=clock segments=4", "tick challenge=c")
    file.unlink()
    for view in (scene, scene.seen_by("ana")):
        assert differences(exported(view, tmp_path / "night.scene.jsonl")) == ""


def test_a_kind_that_random_play_missed_is_no_fault():
    check_rule_set("5e", cast=fighters("d20"), steps=1)


def test_a_kind_that_the_cast_cannot_play_is_a_fault():
    with pytest.raises(AssertionError, match="no opposed could be opened"):
        check_rule_set("5e", cast={"Ada": fighters("d20")["Ada"]}, steps=1)
