"""A night on one page."""

import json

import pytest
from freezegun import freeze_time
from hypothesis import assume, given
from hypothesis import strategies as st
from imports.writers import d20, die, imported, message, nedb, roll
from markdown_it import MarkdownIt

from chance import plays
from random_corrections import corrected_at_random
from random_play import RULE_SETS
from scenelog.app.narration import plain
from scenelog.app.narration.lines import line, name
from scenelog.app.narration.markup import marked_up
from scenelog.app.narration.recap import recap
from scenelog.events import Damaged, Harmed, WentDown
from scenelog.scenes import Campaign
from scenelog.scenes.commands import Command
from scenelog.scenes.looking_back.highlights import highlights
from scenelog.scenes.rules import COMMON_KINDS, RuleSet
from scenelog.text.messages import speaking
from support import cli, exported, fighters, play, start

PARSER = MarkdownIt("commonmark").enable(["strikethrough", "table"])


def sections(*scenes, **settings):
    return {one.key: list(map(plain, one.lines)) for one in recap(scenes, **settings).sections}


def night(campaign=None):
    return start(
        "d20",
        'open id=wall kind=timed who=Ada nd=10 attribute=Might successes=2 interval=1 stakes="guards wake"',
        *(f"test who=Ada challenge=wall faces={face}" for face in (5, 12, 12)),
        "test who=Ben nd=21 attribute=Wits faces=19 stakes.success=gold stakes.failure=mud",
        "attack who=Ada name=Strike target=Cid faces=10 damage_faces=3",
        "attack who=Ada name=Strike target=Cid faces=10 damage_faces=3",
        "change who=Ben by=-2",
        'open id=gate kind=single who=Ben nd=15 attribute=Wits stakes="the way home"',
        cast=fighters("d20"),
        campaign=campaign,
    )


def test_it_tells_the_stakes_the_turns_the_long_shots_the_fallen_and_what_is_open():
    assert sections(night()) == {
        "stakes": [
            "wall (Ada): success. At stake: guards wake",
            "A test by Ben: success. What came of it: gold",
        ],
        "turns": [
            "Ada settled wall, after 1 roll that went the other way: success.",
            "The heaviest blow: Ada rolled 3 damage against Cid.",
        ],
        "rolls": [
            "Ben (Wits) rolled 21: success, which had a chance of 10.0%.",
            "Ada (wall, Might) rolled 8: failure, which had a chance of 30.0%.",
        ],
        "fallen": ["Cid fell to Ada."],
        "open": ["gate waits for Ben. At stake: the way home", "Ben: PV 4/6."],
    }


def test_it_follows_corrections_and_voids():
    scene = night()
    scene.do("correct", step=5, set={"nd": 25}, reason="it was dark")
    scene.do("void", step=7, reason="one blow only")
    told = sections(scene)
    assert ("fallen" in told, told["stakes"][1]) == (False, "A test by Ben: failure. What came of it: mud")
    assert any(one.startswith("Step 7 was taken back: one blow only") for one in told["turns"])
    [corrected] = [one for one in told["turns"] if one.startswith("Step 5 was put right: it was dark")]
    assert "nd=25" in corrected and "success → " in corrected and corrected.endswith("failure.)")
    assert "Ben (Wits) rolled 19. The dice fall that high 10.0% of the time." in told["rolls"]


class Volley(Command):
    do = "volley"


class Collapse(Command):
    do = "collapse"


def _shot(who):
    return Damaged(who, "typed-in", dice=(6,), faces=(1,), total=1, target="Ben")


def volley(table, command):
    """Two rolls, of which the first downs Ben."""
    yield from (_shot("Ada"), _shot("Cid"), Harmed("Ben", dealt=6, current=0, cause=0), WentDown("Ben"))


def collapse(table, command):
    """A roll that hurts Ben, and then flat harm that downs him."""
    yield from (_shot("Ada"), Harmed("Ben", dealt=1, current=5, cause=0))
    yield from (Harmed("Ben", dealt=5, current=0), WentDown("Ben"))


class Siege(RuleSet):
    name = "siege"
    kinds = COMMON_KINDS
    commands = {Volley: volley, Collapse: collapse}


@pytest.mark.parametrize(("command", "by"), [("volley", "Ada"), ("collapse", None)])
def test_a_fall_is_put_down_to_the_roll_that_caused_it_and_not_to_the_latest(install, command, by):
    install(Siege)
    assert highlights(start("siege", command, cast=fighters("d20"))).casualties == [("Ben", by)]


def test_it_holds_no_secret_unless_asked_and_then_says_so(tmp_path):
    with Campaign(log := tmp_path / "game.db") as campaign:
        scene = night(campaign)
        assert recap([scene], secrets=True) == recap([scene])
        play(scene, "test who=Ada nd=30 attribute=Wits faces=20 secret=true stakes=betrayal")
        copy = exported(scene.seen_by("ana"), tmp_path / "ana.jsonl")
    for arguments in ([log], [log, "--as", "bruno"], [copy]):
        page = cli("recap", *arguments).stdout
        assert ("gold" in page, "betrayal" in page, "secrets" in page) == (True, False, False)
    for flags, whose in (
        (["--secrets"], "game master's secrets"),
        (["--as", "ana"], "secrets that ana knows"),
    ):
        page = cli("recap", log, *flags).stdout
        assert "betrayal" in page and whose in page.splitlines()[2]
    assert json.loads(cli("recap", log, "--secrets", "--json").stdout)["warning"]


def test_a_hidden_nd_is_not_given_away_by_its_chance():
    def page(nd):
        return sections(start("d20", f"test who=Ada nd={nd} attribute=Might faces=19 hidden=true"))

    assert (
        page(20)
        == page(5)
        == {"rolls": ["Ada (Might) rolled 19. The dice fall that high 10.0% of the time."]}
    )


def test_a_night_is_the_scenes_with_no_long_silence_between_them():
    campaign = Campaign()
    for title, time in (
        ("a", "01 20:00"),
        ("b", "08 20:00"),
        ("c", "08 23:00"),
        ("d", "09 04:00"),
        ("e", "09 05:00"),
    ):
        with freeze_time(f"2025-03-{time}"):
            start("d20", "roll dice=d6", title=title, campaign=campaign)
    campaign.stage.hold_back("e")
    start("d20", title="not begun", campaign=campaign)
    assert recap(campaign.scenes()).scenes == ["b", "c", "d"]
    assert recap(campaign.scenes(), secrets=True).scenes == ["b", "c", "d"]
    play(campaign.scene("a"), "roll dice=d6")
    assert recap(campaign.scenes()).scenes == ["a"]
    assert "Nothing has been played" in recap([]).markdown


def test_imported_dice_are_as_unlikely_as_their_faces(tmp_path):
    messages = (
        message("a", roll(die(20, 20, 3, dropped=[1]), formula="2d20kh", total=20), alias="A"),
        message("b", roll(die(6, 1, 1), formula="2d6", total=2), alias="B"),
        message("c", roll(die(6, 6, 6, 5), formula="1d6x", total=17), alias="C"),
        message("d", d20(20), alias="D", blind=True),
    )
    assert sections(imported(nedb(tmp_path / "chat.db", *messages))[1].scene())["rolls"] == [
        "B (2d6) rolled 1, 1. The dice fall that low 2.8% of the time.",
        "A (2d20kh) rolled 20, 3. The dice fall that high 9.8% of the time.",
    ]


def test_a_game_that_rolls_under_has_its_own_long_shots():
    scene = start("percentile", "test who=Ada skill=Climb modifiers.rope=58 faces=3")
    assert "a chance of 12.0%" in sections(scene)["rolls"][0]


@pytest.mark.parametrize("rules", RULE_SETS)
@plays(1)
def test_any_night_fits_a_page_in_each_language(rules, chance):
    scene, pages = corrected_at_random(rules, chance, 220), set()
    for tongue in ("en", "pt", "fr"):
        with speaking(tongue):
            pages |= {recap([view], secrets=True).markdown for view in (scene, scene.seen_by("ana"))}
    assert len(pages) >= 3
    assert all(page.count("\n") < 50 and "None" not in page for page in pages)
    assume(all(page.count("\n") > 10 for page in pages))


NASTY = [
    *"*_`~#>-+=|[]()!<&\\:@.1 \n\r\x1b",
    "a",
    "http://x.y",
    "www.x.y",
    "<b>",
    "&amp;",
    "    ",
    "@everyone",
]


@given(st.lists(st.sampled_from(NASTY), min_size=1, max_size=8).map("".join))
def test_peoples_text_stays_text(text):
    for spans in (line(text, " end"), line(name(text), " ends: ", text)):
        tokens = PARSER.parse(f"- {(written := marked_up(spans, 'markdown'))}")
        [inline] = [one for one in tokens if one.type == "inline"]
        assert {one.type for one in inline.children} <= {"text", "strong_open", "strong_close"}
        shown = "".join(one.content for one in inline.children).replace("\u200b", "")
        assert (len(tokens), shown.split()) == (7, plain(spans).replace("\x1b", " ").split())
        assert not any(live in written for live in ("@everyone", "p://", "www."))


def test_a_title_and_long_stakes_are_escaped_and_cut():
    scene = start("d20", title="<b>[x](y)</b> #")
    scene.do("open", id="a", kind="single", who="Ada", nd=5, stakes="*" * 900)
    page = recap([scene]).markdown
    assert "<h1>&lt;b&gt;[x](y)&lt;/b&gt; #</h1>" in PARSER.render(page)
    assert PARSER.render(page).count("*") == 160


def test_what_is_open_in_several_scenes_names_each_ones_scene():
    campaign = Campaign()
    for title in ("Cellar", "Roof"):
        scene = campaign.start(title=title, rules="d20", cast=fighters("d20"))
        play(scene, "open id=gate kind=single who=Ben nd=15 attribute=Wits", "roll dice=d6")
    assert sections(*campaign.scenes())["open"] == [
        "Cellar · gate waits for Ben.",
        "Roof · gate waits for Ben.",
    ]
