"""A replay file says exactly what the served pages say. Its own scripts read it, in a browser."""

import json
import re

import msgspec
import pytest
from playwright.sync_api import expect

from replay_files import unpacked
from scenelog.app.narration import explain
from scenelog.app.web import replay_data
from scenelog.app.web.labels import FormLabels
from scenelog.app.web.live.reader import SectionView, reading
from scenelog.app.web.live.served_file import ServedFile
from scenelog.app.web.replay_file import replay_page
from scenelog.app.web.routes import play as routes
from scenelog.scenes.files import bundled_scenes
from scenelog.scenes.session import Viewer
from scenelog.text import LANGUAGES, in_page, speaking
from support import cli, play, start

READ = """async ([language, rewound]) => {
  const replay = await (await import("viewer/replay.js")).openReplay(language);
  const read = { boards: [], explanations: [], stories: [] };
  for (let step = 0; step <= replay.last; step++) {
    read.boards.push((await replay.at(step)).table.board);
    read.explanations.push(await replay.explain(step));
  }
  for (const step of rewound) read.stories.push((await replay.at(step)).story);
  return JSON.stringify(read);
}"""
SHOWN = ("step", "lines", "voided", "revised")
"""The fields of a served step that its story is drawn from."""

TANGLED = (
    "edit who=Ada resources.PV=30 defence=5 attacks.Sword.damage=d6",
    "join who=Ogre hidden resources.PV=40 defence=8 attacks.Club.damage=d4",
    "open id=door kind=single who=Ben nd=12 hidden attribute=Might",
    "test who=Ben challenge=door faces=15",
    "attack who=Ada name=Sword target=Ogre faces=18 damage_faces=4",
    "open id=wall kind=single who=Ada nd=10 skill=Sailing",  # A reveal brings out its warning.
    "test who=Ben nd=10 secret faces=9",
    "attack who=Ogre name=Club target=Ada faces=12 damage_faces=3",
    "attack who=Ogre name=Club target=Ada faces=12 damage_faces=3",
    "correct step=8 set.damage_faces=1 reason=misread",
    "reveal who=Ogre",
    "correct step=4 set.faces=2 reason=cocked",
    "test who=Ada nd=10 faces=10",
    "roll dice=d6",
    "void reason=oops",
    "correct step=7 set.nd=5 reason=easier",
    "correct step=13 set.nd=15 reason=harder",
    "void reason=no",
    "reveal challenge=door",
    "reveal",
)


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_context(bypass_csp=True) as context:  # The policy would keep out the test's own import.
        yield context.new_page()


def served(log, player, recording, rewound):
    """What the routes of the table and of a step's explanation give."""
    viewer, steps = Viewer(player, None), range(recording.last_step + 1)
    file = ServedFile(log)
    with reading(file) as view:
        said = {
            "boards": [view.table(viewer, step).board for step in steps],
            "explanations": [[SectionView(*one) for one in explain(recording, step)] for step in steps],
            "stories": [routes.story(view, viewer, to=step).story for step in rewound],
        }
    file.stop_serving()
    return json.loads(msgspec.json.encode(said))


def check_agreement(tab, log, scene, player, rewound):
    recording = scene if player is None else scene.seen_by(player)
    (file := log.with_suffix(".html")).write_text(replay_page(recording), encoding="utf-8")
    tab.goto(file.as_uri())
    expect(tab.locator("[data-step]").last).to_be_attached()
    for language in LANGUAGES:
        with speaking(language), in_page(FormLabels("form")):  # As a page asks.
            wanted = served(log, player, recording, rewound)
        read = json.loads(tab.evaluate(READ, [language, list(rewound)]))
        assert read["boards"] == wanted["boards"]
        assert read["explanations"] == wanted["explanations"]
        for ours, theirs in zip(read["stories"], wanted["stories"], strict=True):
            assert shown(ours[-len(theirs) :]) == shown(theirs)


def shown(story):
    return [{field: entry[field] for field in SHOWN} for entry in story]


@pytest.mark.parametrize("name", bundled_scenes())
def test_a_bundled_scene_reads_as_it_is_served(tab, log, campaign, name):
    assert cli("demo", name, "--log", log).exit_code == 0
    scene = campaign.scene()
    check_agreement(tab, log, scene, next(iter(scene.players), None), [scene.last_step // 2, scene.last_step])


@pytest.mark.parametrize("player", [None, "ana"])
def test_corrections_and_reveals_read_as_they_are_served_at_every_step(
    tab, log, campaign, monkeypatch, player
):
    monkeypatch.setattr(replay_data, "EXPLANATIONS_IN_A_PACKET", 4)
    scene = start("d20", *TANGLED, campaign=campaign)
    check_agreement(tab, log, scene, player, range(scene.last_step + 1))


def test_a_file_that_stops_early_knows_nothing_of_later_steps():
    scene = start("d20", *TANGLED[:9])
    early = replay_page(scene)
    play(scene, *TANGLED[9:])
    assert unpacked(replay_page(scene, 9)) == unpacked(early)


def test_a_step_that_repeats_another_adds_little_but_its_key():
    scene = start("d20", "test who=Ada nd=10")
    short = len(replay_page(scene))
    play(scene, *["test who=Ada nd=10"] * 200)
    assert len(page := replay_page(scene)) - short < 200 * 300
    assert len(re.findall(r"\b[0-9a-f]{64}\b", unpacked(page))) > 200
