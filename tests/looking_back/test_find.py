"""What `find` matches, and for whom."""

import json
import re

import pytest
from hypothesis import assume
from imports.writers import d20, imported, message, nedb

from chance import plays
from random_corrections import corrected_steps
from random_play import RULE_SETS, random_scene
from scenelog.app.narration.lines import plain
from scenelog.app.narration.looking_back import excerpt_lines, story_of
from scenelog.scenes import Campaign, Malformed, Recording
from scenelog.scenes.looking_back.finding import LONGEST_QUERY, find
from support import FIXTURES, cli, exported, fighters, play, start


def steps(scene, text="", **filters):
    return [step for _, step in find([scene], text, story=story_of, **filters).steps]


def noting(*texts, **setup):
    scene = start("d20", **setup)
    for text in texts:
        scene.do("note", text=text)
    return scene


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("CAMARA", [1]),
        ("ca\u0302mara secreta", [1]),
        ("coeur", [2]),
        ("l’ÉTÉ", [2]),
        ("STRASSE", [2]),
        ("cam", []),
        ("cam*", []),
        ("camara cœur", []),
        ("camara OR cœur", []),
        ("AND", [3]),
        ('"rats', [3]),
        ("NEAR(rats bats)", []),
        ("tokens:rats", []),
        ("*", [4]),
        ('"', [4]),
        ("🐉", [4]),
        ("龍", [5]),
        ("§kind6e6f7465", []),
        ("\0 \ud800 ^ -", []),
    ],
)
def test_a_query_is_words_whatever_their_accents_and_never_syntax(text, found):
    scene = noting(
        "A Câmara secreta", "Le cœur de l'été, Straße", "rats and bats", '5* "inn" 🐉', "赤い龍が来る"
    )
    assert steps(scene, text) == found


def test_by_character_and_kind_in_any_language():
    scene = start(
        "d20",
        "test who=Ada nd=5 attribute=Might",
        'note text="Ada waits"',
        "open id=gate kind=single who=Ben nd=5 attribute=Wits",
        "finish challenge=gate",
        "roll dice=d6 who=Ada",
    )
    assert [steps(scene, who=who) for who in ("ÁDA", "ben", "Nobody")] == [[1, 5], [3, 4], []]
    assert [steps(scene, kind=kind) for kind in ("test", "teste", "lancer", "start")] == [[1], [1], [5], [0]]
    assert (steps(scene, "ada"), steps(scene, "might", who="Ada", kind="test")) == ([0, 1, 2, 5], [1])
    assert steps(scene) == [0, 1, 2, 3, 4, 5]


def test_the_words_and_figures_of_the_story_are_found_in_the_readers_language(tmp_path):
    lines = (
        "test who=Ada nd=5 attribute=Might faces=16",
        "test who=Ben nd=15 attribute=Might faces=20",
        "test who=Ben nd=15 attribute=Might faces=7",
        "attack who=Ada name=Strike target=Cid faces=9 damage_faces=4",
    )
    with Campaign(log := tmp_path / "game.db") as campaign:
        start("d20", *lines, campaign=campaign, cast=fighters("d20"))

    def found(tongue, *words):
        printed = cli("--lang", tongue, "find", log, *words, "--json").stdout
        return [one["step"] for one in json.loads(printed)["steps"]]

    asked = ("19", "failure", "natural 20", "takes 4 damage 2", "echec")
    assert [found("en", text) for text in asked] == [[1], [3], [2], [4], []]
    assert (found("fr", "échec"), found("fr", "failure"), found("en", "failure")) == ([3], [], [3])


def test_a_player_finds_no_figure_or_outcome_that_is_kept_from_them():
    secret, hidden = "test who=Ada nd=25 faces=19 secret", "test who=Ben nd=77 hidden faces=3"
    scene = start("d20", secret, hidden)

    def by_reader(text):
        return [steps(one, text) for one in (scene, scene.seen_by("ana"), scene.seen_by("bruno"))]

    assert (by_reader("19"), by_reader("failure")) == ([[1], [1], []], [[1, 2], [1, 2], [2]])
    assert by_reader("77") == by_reader("74") == [[2], [], []]
    play(scene, "reveal")
    assert by_reader("77") == [[2], [2], [2]]


def test_a_kind_that_is_no_command_and_an_endless_query_are_refused():
    with pytest.raises(Malformed, match="test"):
        find([], kind="tset")
    with pytest.raises(Malformed, match="1,000"):
        find([], "a" * (LONGEST_QUERY + 1))


def test_a_player_finds_their_own_secrets_and_then_those_revealed(tmp_path):
    scene = start(
        "d20",
        "note text=poison secret=true",
        "note text=poison secret=true who=Ada",
        "roll dice=d6 label=poison secret=true who=Cid to=Ben",
        campaign=Campaign(tmp_path / "game.db"),
    )

    def by_reader():
        return [steps(one, "poison") for one in (scene, scene.seen_by("ANA"), scene.seen_by("bruno"))]

    assert by_reader() == [[1, 2, 3], [2], [3]]
    assert steps(scene.seen_by("GM", stranger=True), "poison") == []
    play(scene, "reveal who=Ada")
    assert by_reader() == [[1, 2, 3], [2], [2, 3]]
    [revealed, _] = find([scene.seen_by("bruno")], "poison").excerpts
    assert revealed.step.events[1].text == "poison"
    play(scene, "reveal", "note text=poison secret=true")
    assert by_reader() == [[1, 2, 3, 6], [1, 2, 3], [1, 2, 3]]


@pytest.mark.parametrize("flags", [[], ["--json"], ["--limit", 1]])
def test_what_a_player_is_told_does_not_depend_on_a_secret(tmp_path, flags):
    def told(secret):
        with Campaign(log := tmp_path / f"{secret}.db") as campaign:
            noting("the duke", "the duke again", campaign=campaign).do("note", text=secret, secret=True)
        assert ("3" in cli("find", log, "duke", *flags).stdout) == (secret == "duke")
        return cli("find", log, "duke", "--as", "ana", *flags).output

    assert told("duke") == told("rain")


def test_a_prepared_scene_is_the_game_masters_alone():
    scene = noting("ambush", campaign=(campaign := Campaign()))
    campaign.stage.hold_back(scene.name)
    assert (steps(scene, "ambush"), find(campaign.views("ana"), "ambush").steps) == ([1], [])
    assert steps(campaign.go_live(scene.name).seen_by("ana"), "ambush") == [1]


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(1)
def test_an_index_that_grew_with_play_finds_what_the_players_own_copy_does(rules, chance, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("index")
    scene = random_scene(rules, chance, campaign := Campaign(tmp_path / "game.db"))
    with campaign.batch():
        for step in corrected_steps(scene, chance, 100):
            if step.number % 11 == 0:
                find([scene], limit=0, story=story_of)
    copy = Campaign(tmp_path / "copy.db").adopt(
        Recording.load(exported(scene.seen_by("ana"), tmp_path / "a"))
    )
    texts = sorted({*re.findall(r':"([A-Za-z ]{2,20})"', "".join(scene.export()))})
    hers = [steps(scene.seen_by("ana"), text, limit=0) for text in texts]
    assert hers == [steps(copy, text, limit=0) for text in texts]
    assert all(map(excerpt_lines, find([scene.seen_by("ana")], limit=1000).excerpts))
    assume(sum(map(len, hers)) > 50)


def test_a_corrected_step_is_shown_as_it_stands_and_a_voided_one_is_marked():
    scene = noting("a red door", "a blue door")
    scene.do("correct", step=1, set={"text": "a green door"}, reason="misheard")
    scene.do("void", step=2, reason="no such thing")

    def marks():
        found = find([scene], "door", kind="note").excerpts
        return [(one.step.command["text"], one.corrected_at, one.voided_at) for one in found]

    assert marks() == [("a green door", 3, None), ("a blue door", None, 4)]
    assert (steps(scene, "green"), steps(scene, "red")) == ([1, 3], [1])
    play(scene, "void reason=undo", "void reason=undo")
    assert marks() == [("a red door", None, None), ("a blue door", None, None)]


def test_a_correction_of_a_secret_stays_secret():
    scene = start("d20", "note text=poison secret=true who=Ada")
    scene.do("correct", step=1, set={"text": "venom"}, reason="misheard")
    assert [steps(scene.seen_by(player), "venom")[:1] for player in ("ana", "bruno")] == [[1], []]


def test_imported_messages_are_notes_and_rolls_and_keep_their_whispers(tmp_path):
    said = message("a", content="Une épée"), message("b", d20(7), flavor="épée", user="bo", alias="Rui")
    whisper = message("c", content="the épée is cursed", user="bo", alias="Rui", whisper=["gm"])
    scene = imported(nedb(tmp_path / "chat.db", *said, whisper))[1].scene()
    assert (steps(scene, "epee"), steps(scene.seen_by("ana"), "epee")) == ([1, 2, 3], [1, 2])
    assert (steps(scene, kind="roll"), steps(scene, who="iris", kind="note")) == ([2], [1])


def test_excerpts_are_paged_from_the_end_across_scenes_and_files():
    campaign = Campaign()
    scenes = [noting("x", "x", title=title, campaign=campaign) for title in "ab"] + [noting("x", title="c")]
    found = find(scenes, "x", limit=3, offset=1)
    assert found.steps == [("a", 1), ("a", 2), ("b", 1), ("b", 2), ("c", 1)]
    assert [(one.scene, one.step.number) for one in found.excerpts] == found.steps[1:4]


def test_the_command_reads_an_export_of_the_first_release():
    log = FIXTURES / "the-vault.scene.jsonl"
    found = json.loads(cli("find", log, "DARKNESS", "--kind", "test", "--json").stdout)["steps"]
    assert found[0] == {"scene": "the-vault", "step": 3}
    assert "− 2 darkness" in cli("find", log, "darkness").stdout
    assert cli("--lang", "fr", "find", log, "zzz").stdout == "Aucune étape ne correspond.\n"


def told(scene, text):
    (found,) = find([scene], text).excerpts
    return [plain(one) for one in excerpt_lines(found, text)]


def test_an_attack_that_is_found_does_not_guess_at_the_actions_left():
    scene = start(
        "d20",
        "join who=Rat resources.HP=9 defence=5 attacks.Bite.damage=1d4",
        "join who=Cat resources.HP=9 defence=15",
        "open id=fight kind=initiative who=Rat,Cat",
        "test who=Rat challenge=fight faces=19",
        "test who=Cat challenge=fight faces=2",
        "attack who=Rat name=Bite target=Cat faces=3",
    )
    assert scene.state.turns.actions["Rat"] == 2
    assert told(scene, "bite cat")[0] == "Rat attacks Cat with Bite."


def test_a_request_and_its_refusal_are_found_as_sentences():
    scene = start("d20", "test who=Ada nd=10 faces=3")
    step = scene.last_step
    play(scene, f"appeal who=Ada step={step} reason=bucket", f"dismiss step={step} reason=dry")
    for text in ("bucket", "dry"):
        assert told(scene, text)[0].endswith(f": {text}")
