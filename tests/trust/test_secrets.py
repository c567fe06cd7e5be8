"""K9 and K10: a player learns what they may know, and nothing else."""

import json
import re

import pytest
from freezegun import freeze_time
from hypothesis import given, settings
from hypothesis import strategies as st

from scenelog.events import Shuffled
from scenelog.scenes import Campaign
from scenelog.scenes.rules.games.luck_cards.cards import DECK
from support import cli, exported, fighters, play, start


def everything_shown(log, player, last):
    """All that the command line tells a player, with hashes and commitments blanked."""
    asked = [("export",), ("audit",), ("audit", "--json"), ("replay", "--json")]
    asked += [
        (command, flag, step)
        for step in range(last + 2)
        for command, flag in (("replay", "--to"), ("audit", "--step"))
    ]
    results = [cli(command, log, "--as", player, *rest) for command, *rest in asked]
    assert all(result.output for result in results)
    return [(result.exit_code, re.sub("[0-9a-f]{32,}", "#", result.output)) for result in results]


def tables_of(log, *viewer):
    """Every byte of the SQL tables, free pages and search index included."""
    out = log.with_name("tables.db")
    assert cli("export", log, "--sqlite", out, *viewer).exit_code == 0
    return out.read_bytes()


def dice_scene(log, secret):
    number, words = secret
    with freeze_time("2030-01-01"), Campaign(log) as campaign:
        scene = start(campaign=campaign)
        scene.do(
            "open",
            id="x",
            kind="extended",
            who="Ben",
            nd=number,
            hidden=True,
            attribute="Might",
            skill="Lore",
        )
        scene.do("raise", challenge="x", by=number % 3, reason=words)
        scene.do("test", who="Ben", challenge="x", faces=9, modifiers={"fog": 1})
        scene.do("test", who="Ben", nd=number, hidden=True, attribute="Might", faces=9)
        scene.do(
            "test",
            who="Ada",
            nd=number * 3,
            attribute="Wits" if number % 2 else "Might",
            advantage=number > 4,
            secret=True,
            hold=True,
            stakes=words,
        )
        scene.do("reroll", who="Ada", reason=words)
        scene.do("adjust", who="Ada", amount=100 + number, reason=words)
        scene.do("settle", who="Ada")
        scene.do("damage", who="Ada", dice=f"{number}d6")
        scene.do("roll", dice=f"d{number + 1}", secret=True)
        scene.do("note", text=words, who="Cid", secret=True)
        scene.do("correct", step=1, set={"nd": number - 1}, reason="misread")
        scene.do("correct", step=2, set={"by": number % 3 + 1}, reason="misread")
        scene.do("correct", step=5, set={"modifiers": {f"{words}!": number}}, reason="forgotten")
        scene.do("void", step=2, reason="never")
        return scene.do("void", reason="no").number


def hidden_sheet_scene(log, secret):
    """Whatever the numbers on the sheet, the faces, totals and outcomes are the same."""
    number, words = secret
    sheet = {
        "attributes": {"Might": number, "Wits": 0},
        "skills": {"Bite": -number, words: 1},
        "resources": {"PV": 50 + number, words: number},
        "defence": number,
        "reduction": number % 3,
        "resists": [words],
        "vulnerable": ["steel"] * (number % 2),
        "attacks": {"Bite": {"attribute": "Might", "skill": "Bite", "damage": f"1d4+{number}-{number}"}},
    }
    with freeze_time("2030-01-01"), Campaign(log) as campaign:
        scene = start("d10", campaign=campaign, cast=fighters("d10"))
        scene.do("join", who="Ogre", hidden=True, **sheet)
        scene.do("attack", who="Ben", name="Strike", target="Ogre", faces=10, damage_faces=4)
        scene.do("attack", who="Ogre", name="Bite", target="Ben", faces=9, damage_faces=1)
        scene.do("change", who="Ogre", by=-number, reason=words)
        scene.do("edit", who="Ogre", defence=number + 1, reason=words)
        scene.do("join", who="Whelp", like="Ogre", count=2, luck=number)
        scene.do("note", text=words, secret=True, to="Ada")
        return scene.do("change", who="Ogre", by=-100).number


def card_scene(log, order):
    """Ben's own cards and Ada's open play are the same each time. The rest of the deck is not."""
    rest = [card for card in order if card not in ("AH", "2H", "3H", "4H", "5H")]
    with freeze_time("2030-01-01"), Campaign(log) as campaign:
        scene = start(
            "luck-cards", "deal who=Ben draws=AH,2H,3H,4H", campaign=campaign, options={"physical_deck": True}
        )
        scene.do("deal", who="Ada", draws=["5H", *rest[:3]])
        scene.do("deal", who="Cid", draws=rest[3:7])
        scene.do("play", who="Ada", nd=3, cards="5H", draws=rest[7])
        scene.do("play", who="Ada", nd=9, cards=rest[0], draws=rest[8], secret=True)
        scene.do("correct", step=5, set={"nd": DECK.index(rest[0]) + 10}, reason="misread")
        scene.do("correct", step=4, set={"nd": 4}, reason="misread")
        return scene.do("leave", who="Cid").number


secrets = st.tuples(st.integers(1, 9), st.text("abc xyz", min_size=1, max_size=30).filter(str.strip))


@pytest.mark.parametrize(
    ("build", "differences"),
    [(dice_scene, secrets), (hidden_sheet_scene, secrets), (card_scene, st.permutations(DECK))],
)
@settings(max_examples=3)
@given(data=st.data())
def test_scenes_that_differ_only_in_secrets_look_the_same(build, differences, data, tmp_path_factory):
    logs = [tmp_path_factory.mktemp("twin") / "game.db" for _ in range(2)]
    one, other = (everything_shown(log, "bruno", build(log, data.draw(differences))) for log in logs)
    assert one == other
    for viewer in (["--as", "bruno"], ["--public"]):
        assert tables_of(logs[0], *viewer) == tables_of(logs[1], *viewer)


def files_written(log, player, last):
    """Each scene file that a player can write from a log, or the reason why not, with receipts blanked."""
    asked = [("export", "--source", "--to", step) for step in (0, 2, last)]
    asked += [("cut", "--step", step) for step in range(1, last + 1)]
    results = [cli(command, log, "--as", player, *rest) for command, *rest in asked]
    return [(result.exit_code, re.sub("[0-9a-f]{32,}", "#", result.output)) for result in results]


def turn_order_scene(log, secret):
    """Bruno can cut most of these steps, though a hidden sheet and a secret ability are at the table."""
    number, words = secret
    ogre = {"hidden": True, "attributes": {"Wits": 0}, "skills": {words: number}, "resources": {"PV": number}}
    with freeze_time("2030-01-01"), Campaign(log) as campaign:
        cast, abilities = fighters("d10") | {"Ogre": ogre}, {words: {"then": [{"heal": number}]}}
        scene = start("d10", campaign=campaign, cast=cast, abilities=abilities)
        play(
            scene,
            "open id=fight kind=initiative who=Ben,Ogre attribute=Wits",
            "test Ogre challenge=fight faces=2",
        )
        play(
            scene,
            "test Ben challenge=fight faces=9",
            "attack Ben Strike Cid faces=9 damage_faces=1",
            "end-turn",
        )
        return scene.last_step


@pytest.mark.parametrize(
    ("build", "twins"),
    [
        *((build, [(2, "a"), (7, "xyz")]) for build in (dice_scene, hidden_sheet_scene, turn_order_scene)),
        (card_scene, [DECK, DECK[::-1]]),
    ],
)
def test_scenes_that_differ_only_in_secrets_give_the_same_scene_files(build, twins, tmp_path):
    logs = tmp_path / "a.db", tmp_path / "b.db"
    one, other = (files_written(log, "bruno", build(log, its)) for log, its in zip(logs, twins, strict=True))
    assert one == other
    assert any(status == 0 for status, _ in one)


def test_that_comparison_does_see_a_players_own_secrets(tmp_path):
    logs = {tmp_path / "a.db": (2, "a"), tmp_path / "b.db": (3, "b")}
    one, other = (everything_shown(log, "ana", dice_scene(log, secret)) for log, secret in logs.items())
    assert one != other
    assert len({tables_of(log, "--as", "ana") for log in logs}) == 2


HIDDEN = (
    "open id=x kind=extended who=Ada nd=777 hidden attribute=Might skill=Climb",
    "test who=Ada challenge=x faces=5",
)


def test_a_hidden_nd_shows_faces_total_and_outcome_until_it_is_revealed():
    scene = start("attribute-dice", *HIDDEN)
    state = scene.seen_by("ana").state
    roll = state.rolls[0]
    assert (roll.faces, roll.total, roll.outcome, roll.margin, state.challenges["x"].nd) == (
        [5],
        11,
        "failure",
        None,
        None,
    )
    play(scene, "reveal challenge=x", "test who=Ada challenge=x faces=6", "void reason=a", "void reason=b")
    assert [roll.margin for roll in scene.seen_by("ana").state.rolls] == [-766, -765]
    assert scene.seen_by("ana").replay(to=2).challenges["x"].nd is None
    assert "sealed-result" not in {entry.code for entry in scene.seen_by("bruno").audit().unchecked}


def test_a_hidden_raise_hides_the_nd_from_then_on():
    scene = start(
        "attribute-dice",
        HIDDEN[0].replace(" hidden", ""),
        HIDDEN[1],
        "raise challenge=x reason=trap hidden",
        HIDDEN[1],
    )
    view = scene.seen_by("ana")
    assert [roll.margin for roll in view.state.rolls] == [-766, None]
    assert "trap" not in "".join(view.export())


def test_revealing_a_reused_id_leaves_the_voided_challenge_sealed():
    scene = start(
        "attribute-dice", HIDDEN[0], "void reason=x", HIDDEN[0].replace("777", "5"), "reveal challenge=x"
    )
    assert '"nd":777' not in "".join(scene.seen_by("ana").export())


def test_a_secret_roll_is_its_owners_and_its_effect_is_public():
    scene = start(
        "attribute-dice", "open id=x kind=collective nd=1 attribute=Might", "test who=Ada challenge=x secret"
    )
    own, other = scene.seen_by("ANA"), scene.seen_by("bruno")
    assert (own.state.rolls[0].total, own.audit().dice) == (scene.state.rolls[0].total, 1)
    assert (other.state.rolls[0].who, other.state.rolls[0].faces, other.state.rolls[0].outcome) == (
        "Ada",
        None,
        None,
    )
    assert other.state.challenges["x"].balance == 1
    assert "sealed-dice" in {entry.code for entry in other.audit().unchecked}
    assert scene.state.rolls[0].event.origin == "committed"
    play(scene, "reveal who=Ada")
    assert (other.state.rolls[0].total, other.audit().dice) == (scene.state.rolls[0].total, 1)


def test_rewinding_shows_no_hand_but_ones_own(tmp_path):
    scene = start("luck-cards", "open id=x kind=single who=Ben nd=5", "finish challenge=x", "void reason=x")
    file = exported(scene, tmp_path / "scene.jsonl")
    for step in range(4):
        hands = json.loads(cli("replay", file, "--as", "ana", "--to", step, "--json").stdout)["state"][
            "hands"
        ]
        assert hands == {"Ada": scene.state.hands["Ada"], "Ben": [None] * 4, "Cid": [None] * 4}
    shown = set(re.findall(r'"([0-9AJQK]+[HDSC]|JK[12])"', "".join(scene.seen_by("ana").export())))
    assert shown == {*scene.state.hands["Ada"], *scene.state.rolls[0].cards}


@pytest.mark.parametrize("spoiler", [["reveal"], ["finish challenge=x", "void reason=x"]])
def test_a_pile_that_has_been_seen_is_shuffled_before_the_next_draw(spoiler):
    scene = start("luck-cards", "open id=x kind=single who=Ada nd=5", *spoiler)
    step = scene.do("finish", challenge="x")
    assert [event.source for event in step.events if isinstance(event, Shuffled)] == ["pile"]
    assert {card.name for card in scene.seen_by("ana").state.decks[""].pile} == {None}


def test_a_reveal_of_everything_lets_a_player_check_the_deck():
    scene = start("luck-cards")
    assert "deck" in {entry.code for entry in scene.seen_by("ana").audit().unchecked}
    play(scene, "reveal")
    assert (scene.seen_by("ana").audit().ok, scene.seen_by("ana").audit().unchecked) == (True, [])


def test_a_mistyped_player_gets_nothing(tmp_path):
    result = cli("export", exported(start(), tmp_path / "scene.jsonl"), "--as", "anna")
    assert (result.exit_code, result.stdout, "“ana”" in result.stderr) == (2, "", True)


def test_a_seeded_export_warns_that_it_keeps_no_secrets(tmp_path):
    assert "seeded" in cli("export", exported(start(seed=1), tmp_path / "scene.jsonl"), "--as", "ana").stderr
