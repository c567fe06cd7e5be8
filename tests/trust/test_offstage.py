"""P11: players do not learn of a wholly hidden character until it acts or is revealed."""

import re

import pytest
from freezegun import freeze_time
from web.serving import in_thread

import verify_export
from forgery import Forgery
from scenelog.app.narration import speaking
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, Refused
from support import cli, exported, fighters, play, refusal, start, story_text

LURKER = {
    "hidden": "wholly",
    "attributes": {"Might": 2, "Guile": 4},
    "skills": {"Stalk": 3},
    "resources": {"PV": 9, "Ink": 2},
    "defence": 8,
    "attacks": {"Claw": {"attribute": "Guile", "damage": "1d4"}},
    "abilities": {
        "Cloud": {"uses": {"Ink": 1}, "then": [{"temporary": 2}]},
        "Slip": {"moment": "hit", "then": [{"cancel": True}]},
    },
}
UNSEEN = (
    "edit who={who} defence=9 reason=lair",
    "change who={who} by=-9",
    "rest who={who}",
    "change who={who} by=-2",
    "condition who={who} name=Wet modifier=-1",
    "condition who={who} name=Dry",
    "clear who={who} name=Dry",
    "auto who={who} name=Slip",
    "join who=Spawn like={who} count=2",
    "leave who='Spawn 1'",
    "correct step=4 set.by=-3 reason=misread",
)
SECRETS = re.compile("Lurker|Spawn|Guile|Stalk|Ink|Wet|Slip|Claw")


def lair(*lines, rules="d20", who="Lurker", **setup):
    typed = (line.format(who=who) for line in lines)
    return start(rules, *typed, cast=fighters(rules) | {who: LURKER}, seed=3, **setup)


def check_every_view(scene, tmp_path):
    assert scene.state == scene.replay()
    for view in (scene, scene.seen_by("ana")):
        assert view.audit().problems == []
        assert [one.name for one in view.state.present] == [one.name for one in scene.state.present]
        assert verify_export.verify(exported(view, tmp_path / "view.jsonl"), [])[0] == 0
        assert "None" not in story_text(view)


@pytest.mark.parametrize("rules", ["d20", "luck-cards"])
def test_nothing_that_a_player_can_ask_for_tells_one_offstage_character_from_another(rules, tmp_path):
    asked = [
        "export",
        "export --csv --all",
        "replay",
        "replay --json",
        "audit --json",
        "find",
        "recap",
        "stats",
    ]
    asked += [f"audit --step {step}" for step in (0, 1, 9, 11)]
    shown = []
    for who in ("Lurker", "Shade"):
        with freeze_time("2030-01-01"), Campaign(log := tmp_path / f"{len(shown)}.db") as campaign:
            whole_cast = ("open id=order kind=initiative", "finish challenge=order", "rest")
            check_every_view(lair(*UNSEEN, *whole_cast, rules=rules, who=who, campaign=campaign), tmp_path)
        results = [cli(one.split()[0], log, "--as", "ana", *one.split()[1:]) for one in asked]
        results.append(cli("export", log, "--as", "ana", "--sqlite", tables := tmp_path / "tables.db"))
        assert {result.exit_code for result in results} == {0}
        outputs = [*(result.output for result in results), tables.read_bytes().decode("latin-1")]
        shown.append(re.sub("[0-9a-f]{32,}", "#", "".join(outputs)))
    assert (shown[0] == shown[1], SECRETS.findall(shown[0])) == (True, [])


def test_the_game_master_sees_all_that_was_done_offstage():
    scene = lair(*UNSEEN)
    lurker = report(scene.state)["characters"]["Lurker"]
    assert (lurker["hidden"], lurker["resources"]["PV"], lurker["conditions"]) == ("wholly", 6, ["Wet"])
    assert list(scene.state.characters) == ["Ada", "Ben", "Cid", "Lurker", "Spawn 2"]
    assert "Offstage: Lurker" in story_text(scene)
    assert story_text(scene.seen_by("ana")).count("The game master does something in secret.") == 10


@pytest.mark.parametrize(
    "line",
    [
        "attack who=Ada name=Strike target={}",
        "note text=hello secret to={}",
        "help who=Ada helps={} attribute=Might effects=situation",
        "test who={} nd=3",
        "test who=Ada nd=3 skill=Stalk",
    ],
)
def test_to_a_player_an_offstage_character_is_exactly_one_who_is_not_there(line):
    answers = []
    for scene in (lair(), start("d20", cast=fighters("d20"))):
        with pytest.raises(Refused) as refused:
            scene.do_as("ana", line.format("Lurker"))
        answers.append(refused.value.data())
    assert answers[0] == answers[1]


@pytest.mark.parametrize(
    "line",
    [
        "attack who=Ada name=Strike target=Lurker",
        "open id=x kind=opposed who=Ada,Lurker",
        "condition who=Ada,Lurker name=Wet",
        "change who=Lurker by=1d4",
        "damage target=Lurker dice=3",
        "note who=Lurker text=hiss",
        "test who=Lurker nd=3 secret",
        "join who=Twin like=Lurker hidden=true",
    ],
)
def test_a_command_that_would_name_them_in_public_is_refused(line):
    assert refusal(lair(), line) == "is-offstage"


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (["join who=Spy player=ana hidden=wholly"], "offstage-player"),
        (["edit who=Lurker player=ana"], "offstage-player"),
        (["edit who=Ada hidden=wholly"], "offstage-player"),
        (
            ["open id=o kind=initiative", "finish challenge=o", "edit who=Cid hidden=wholly"],
            "offstage-seated",
        ),
        (["open id=x kind=single who=Ada nd=3 attribute=Guile"], "nobody-has-attribute"),
        (["attack who=Lurker name=Kick target=Ada"], "unknown-attack"),
        (
            ["change who=Lurker by=-1", "roll who=Lurker dice=d4", "appeal who=Lurker step=1 reason=x"],
            "not-their-step",
        ),
        (["join who=Spy hidden=partly"], "needs-hiding"),
    ],
)
def test_a_refusal_leaves_everyone_where_they_were(lines, code):
    assert refusal(lair(*lines[:-1]), lines[-1]) == code


@pytest.mark.parametrize(
    ("rules", "line"),
    [
        ("d20", "attack who=Lurker name=Claw target=Ada"),
        ("d20", "test who=Lurker nd=3 attribute=Guile"),
        ("d20", "use who=Lurker name=Cloud"),
        ("d20", "roll who=Lurker dice=1d4+71"),
        ("d20", "edit who=Lurker hidden=true"),
        ("luck-cards", "edit who=Lurker hidden=true"),
        ("luck-cards", "attack who=Lurker name=Claw target=Ada cards=none"),
    ],
)
def test_acting_brings_them_on_as_a_hidden_sheet_with_their_conditions(rules, line, tmp_path):
    scene = lair(*UNSEEN, line, rules=rules)
    own, seen = (report(view.state)["characters"]["Lurker"] for view in (scene, scene.seen_by("ana")))
    assert (own["hidden"], own["resources"]["PV"], own["auto"]) == (True, 6, {"Slip": "always"})
    assert (seen["conditions"], seen["sheet"]) == (["Wet"], None)
    assert len(scene.state.cast["Lurker"].hand) == (4 if rules == "luck-cards" else 0)
    assert not re.search(r"Spawn|Guile|Ink|Slip|\+71", "".join(scene.seen_by("ana").export()))
    check_every_view(scene, tmp_path)
    play(scene, "void reason=too-soon")
    assert (list(scene.seen_by("ana").state.cast), scene.state.hiding_of(scene.state.cast["Lurker"])) == (
        ["Ada", "Ben", "Cid"],
        "wholly",
    )


def test_a_roll_for_the_order_joins_the_running_rounds(tmp_path):
    scene = lair(
        "open id=o kind=initiative", "finish challenge=o", "test who=Lurker challenge=o modifiers.x=50"
    )
    assert scene.seen_by("ana").state.turns.order[0] == "Lurker"
    check_every_view(scene, tmp_path)


@pytest.mark.parametrize("rules", ["d20", "luck-cards"])
def test_a_reveal_shows_one_character_with_their_past_and_no_other(rules, tmp_path):
    scene = lair(*UNSEEN, "close", "reveal who=Lurker", rules=rules)
    seen = scene.seen_by("ana")
    assert report(seen.state)["characters"]["Lurker"] == report(scene.state)["characters"]["Lurker"]
    assert ("Spawn" in "".join(seen.export()), "Lurker" in seen.replay(to=12).cast) == (False, False)
    play(scene, "reopen reason=more", "open id=o kind=initiative")
    assert len(scene.state.cast["Lurker"].hand) == (4 if rules == "luck-cards" else 0)
    assert scene.state.challenges["o"].terms.who == ("Ada", "Ben", "Cid", "Lurker")
    check_every_view(scene, tmp_path)
    play(scene, "reveal")
    assert report(seen.state) == report(scene.state)
    check_every_view(scene, tmp_path)


def test_someone_known_leaves_for_players_and_comes_back_as_they_now_are(tmp_path):
    scene = lair("condition who=Cid name=Wet", "edit who=Cid hidden=wholly", "change who=Cid by=-2")
    assert (
        "Cid" in scene.seen_by("ana").state.characters,
        "wholly" in "".join(scene.seen_by("ana").export()),
    ) == (False, False)
    play(scene, "edit who=Cid hidden=false", "open id=o kind=initiative")
    cid = report(scene.seen_by("ana").state)["characters"]["Cid"]
    assert (cid["resources"]["PV"], cid["conditions"]) == (4, ["Wet"])
    check_every_view(scene, tmp_path)


def test_one_who_leaves_from_offstage_leaves_no_trace_in_a_later_namesake(tmp_path):
    scene = lair("leave who=Lurker", "join who=Dot", "join who=LURKER", "open id=o kind=initiative")
    assert scene.state.challenges["o"].terms.who[-2:] == ("Dot", "LURKER")
    check_every_view(scene, tmp_path)


@pytest.mark.parametrize("carry", ["carry who=Ada,Lurker", "carry who=Ada,Cid offstage=Cid"])
def test_a_carried_character_can_stay_or_go_offstage_and_a_correction_runs_on(carry, tmp_path):
    who, campaign = re.split("[,=]", carry)[-1], Campaign()
    first = lair(f"change who={who} by=-2", f"condition who={who} name=Wet", campaign=campaign)
    later = start("d20", carry, campaign=campaign, title="Later", cast={})
    play(first, "correct step=1 set.by=-99 reason=misread")
    carried = report(later.state)["characters"][who]
    assert (carried["hidden"], carried["down"], carried["conditions"]) == ("wholly", True, ["Wet"])
    assert who not in "".join(later.seen_by("ana").export())
    for line in ("note text=x", f"reveal who={who}", "reveal"):
        play(later, line)
        check_every_view(later, tmp_path)


@pytest.mark.parametrize(("language", "line"), [("pt", "oculto=totalmente"), ("fr", "caché=entièrement")])
def test_the_word_is_understood_in_each_language(language, line):
    with speaking(language):
        state = play(start("d20"), f"join who=Spy {line}")
    assert state.hiding_of(state.cast["Spy"]) == "wholly"


def test_a_served_table_shows_a_player_nothing_until_the_reveal(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        lair(*UNSEEN, campaign=campaign)
    with in_thread(log) as table:
        assert "wholly hidden" in table.get(None, "api/table").text
        assert SECRETS.findall(table.get("ana", "api/table").text) == []
        assert table.post(None, "api/steps", {"line": "reveal Lurker"}).is_success
        assert set(SECRETS.findall(table.get("ana", "api/table").text)) >= {"Lurker", "Wet"}
        assert table.post("ana", "api/steps", {"line": "attack Strike Lurker"}).is_success


def test_a_player_still_checks_the_rest_of_the_first_step(tmp_path):
    forgery = Forgery(lair().seen_by("ana"))
    forgery.event(0, "joined")["resources"][0][2] += 1
    audit = Recording.load(forgery.rechain().write(tmp_path / "forged.jsonl")).audit()
    assert [problem.code for problem in audit.problems] == ["differs"]
