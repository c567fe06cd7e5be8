"""Posts for a forum, and steps that are taken with a player's rights."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chance import plays
from random_corrections import corrected_at_random
from random_play import RULE_SETS
from scenelog.app.cli import main
from scenelog.app.narration import plain
from scenelog.app.narration.lines import detail, line, name
from scenelog.app.narration.markup import FORMATS, escaped, marked_up
from scenelog.app.narration.posts import post
from scenelog.app.narration.waiting import waited_for, waiting_lines
from scenelog.scenes import Campaign
from support import cli, exported, fighters, play, start

PARSER = MarkdownIt("commonmark").enable(["strikethrough", "table"])
RECEIPT = re.compile(r"[\w-]+/[0-9]+/[0-9a-f]{32}")
FORGED = f"test/1/{'0' * 32}"
NASTY = [*"*_`~#>-+=|[]()!<&\\@.1 \n\u2028a", "[b]", "[/b]", "<b>", "<#1>", "<t:1>", "@everyone", FORGED]
DOOR = "open id=door kind=single who=Ada nd={} attribute=Might hidden"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(NASTY), min_size=1, max_size=6).map("".join))
def test_typed_text_stays_text_in_each_format(text):
    spans = line(text, name(text), "a", name(text), text)
    for format in FORMATS:
        for written in (marked_up(spans, format), escaped(text, format)):
            assert len(written.splitlines()) <= 1 and not RECEIPT.search(written)
            assert format == "text" or not re.search("@everyone|<#1>|<t:1>|<b>", written)
    assert not re.search(r"\[(?!\u200b)", escaped(text, "bbcode"))
    for inline in PARSER.parse(marked_up(spans, "markdown"))[1:-1]:
        assert {one.type for one in inline.children} <= {"text", "strong_open", "strong_close"}
        shown = "".join(one.content for one in inline.children).replace("\u200b", "")
        assert "".join(shown.split()) == "".join(plain(spans).split())


def test_prose_stays_readable_and_details_stay_indented():
    told = detail(line(name("Ada"), " rolls 2.5 (or so), well - maybe!"))
    assert marked_up(told, "markdown") == "\xa0\xa0**Ada** rolls 2.5 (or so), well - maybe!"
    assert marked_up(told, "bbcode").startswith("\xa0\xa0[b]Ada[/b] rolls")


def test_the_table_waits_for_rolls_turns_and_above_all_for_a_reaction():
    cast = fighters("d20")
    cast["Ada"] |= {"abilities": {"Shield": {"moment": "hit", "then": [{"cancel": True}]}}}
    scene = start("d20", "open id=go kind=initiative who=Ada,Ben attribute=Wits", cast=cast)
    assert waited_for(play(scene, "test who=Ada challenge=go faces=20")) == ["Ben"]
    assert list(map(plain, waiting_lines(scene.state))) == ["Waiting for Ben (bruno) to roll in go."]
    assert waited_for(play(scene, "test who=Ben challenge=go faces=2")) == ["Ada"]
    assert waited_for(play(scene, "test who=Cid attribute=Wits nd=5 hold")) == ["Cid", "Ada"]
    play(scene, "settle who=Cid", "end-turn who=Ada", "attack who=Ben name=Strike target=Ada faces=15")
    assert (waited_for(scene.state), scene.state.turns.current) == (["Ada"], "Ben")


def test_a_post_tells_what_changed_in_the_earlier_ones():
    scene = start("d20", DOOR.format(14), "test who=Ada challenge=door faces=9", "note text=Oops")
    play(scene, "void reason=slip", "correct step=2 set.faces=12 reason=misread", "reveal challenge=door")
    told = post(scene, 4).text
    for news in ("Step 3 no longer stands. It said:\n      Note: Oops", "12, failure → 15, success", "ND 14"):
        assert news in told
    assert "ends in failure" not in told  # The reveal tells step 2 as it was corrected.
    assert "14" not in RECEIPT.sub("", post(scene, 0, 5).text)
    assert "Nothing has happened" in post(scene, post(scene).next).text


@plays(2)
def test_any_night_can_be_posted_from_its_middle(chance):
    scene = corrected_at_random(chance.choice(list(RULE_SETS)), chance, 40)
    scene.do("reveal")
    page = PARSER.render(post(scene, scene.last_step // 2, format="markdown").text)
    assert set(re.findall(r"<(\w+)", page)) == {"p", "br", "strong", "code"} and "**" not in page


def twin(folder, nd, secret):
    """A campaign whose secrets follow from the arguments, with a prepared scene."""
    folder.mkdir()
    cast = fighters("d20")
    cast["Cid"] |= {"hidden": True, "attributes": {"Might": nd}}
    cast[secret] = {"hidden": "wholly"}
    with Campaign(folder / "game.db") as campaign:
        lines = DOOR.format(nd), f'note text="{secret} [[1d{nd}]]" secret who=Ben'
        start("d20", *lines, cast=cast, campaign=campaign)
        campaign.start(title=secret, rules="d20", cast=fighters("d20"), prepared=True)
    return folder


ASKED = [
    *(f"replay --from 0 --format {format}" for format in FORMATS),
    "replay --from 1 --public --json",
    "replay --public",
    "replay --format markdown --as ana",
    "do --as ana note hello --json",
    "do --as ana test who=Mole challenge=door",
    "do --as ana --json attack Strike target=Molee",
    "do --as ana --scene Mole note hello",
    "do --as ana --public --typed-dice test challenge=door faces=19 --json",
    "do --public edit who=Cid attributes.Wits=4",
    "do --public test who=Mole challenge=door --json",
    "do --format bbcode note text=psst secret",
]


def test_logs_that_differ_only_in_secrets_print_the_same(tmp_path, monkeypatch):
    printed = []
    for folder in (twin(tmp_path / "a", 11, "Mole"), twin(tmp_path / "b", 17, "Wasp")):
        monkeypatch.chdir(folder)
        results = (cli(asked.split()[0], "game.db", *asked.split()[1:]) for asked in ASKED)
        by_chance = re.compile(r'[0-9a-f]{32,}|"at": [0-9]+')
        printed.append([(one.exit_code, by_chance.sub("", one.output)) for one in results])
    assert printed[0] == printed[1]
    assert [bool(status) for status, _ in printed[0]] == [at in (7, 8, 9, 12) for at in range(len(ASKED))]


@pytest.fixture
def log(tmp_path):
    return twin(tmp_path / "game", 11, "Mole") / "game.db"


def test_a_rendered_posts_receipt_passes_the_audit_and_a_typed_one_is_spoilt(log):
    cli("do", log, "--as", "ana", "note", f"Receipt: {FORGED}")
    [receipt] = RECEIPT.findall(PARSER.render(cli("replay", log, "--format", "markdown").output))
    assert receipt.startswith("test/3/") and cli("audit", log, "--receipt", receipt).exit_code == 0


def test_a_reveal_tells_a_hidden_sheet_of_the_first_step(log):
    told = cli("do", log, "reveal", "who=Cid", "--format", "text").output
    assert "Step 0 now reads" in told and "Might 11" in told and "Ada joins" not in told


def test_a_players_own_post_has_their_secrets_but_one_from_their_copy_is_public(log, tmp_path):
    own = cli("replay", log, "--format", "text", "--as", "bruno").output
    assert "Mole" in own and "For bruno alone" in own
    with Campaign(log) as campaign:
        copy = exported(campaign.view("bruno"), tmp_path / "copy.jsonl")
    assert "Mole" not in cli("replay", copy, "--format", "text").output


def test_a_player_has_only_their_own_rights(log):
    for line_, code in {
        "reveal": "game-master-only",
        "note who=Ben text=hi": "not-your-character",
        "test challenge=door faces=20": "no-typing-in",
    }.items():
        assert json.loads(cli("do", log, "--as", "ana", line_, "--json").stdout)["refused"][0]["code"] == code
    assert "Did you mean “ana”" in cli("do", log, "--as", "anna", "roll", "d6").stderr
    for options in (("--as", ""), ("--as", "ana", "--dry-run"), ("--public", "--scene", "Mole")):
        assert cli("do", log, *options, "void", "reason=x").exit_code == 2
    with Campaign(log) as campaign:
        assert [one.last_step for one in campaign.scenes()] == [2, 0]


def test_from_narrows_a_plain_replay_or_is_refused(log):
    told = cli("replay", log, "--from", 2).output
    assert "Secret note for Ben: Mole" in told and "Challenge door" not in told
    for options in (("--from", 4), ("--from", -1), ("--from", 2, "--to", 1), ("--from", 1, "--json")):
        assert cli("replay", log, *options).exit_code == 2


def test_public_goes_wherever_as_does(log):
    asked = {"find": ["Mole"], "odds": ["roll", "d6"], "simulate": ["roll", "d6", "--runs", 10]}
    asked |= {"cut": ["--step", 0], "do": ["roll", "d6"]}
    for command in main.list_commands(None):
        if any("--as" in one.opts for one in main.get_command(None, command).params):
            result = cli(command, log, *asked.get(command, ()), "--public")
            assert "Mole" not in result.stdout.replace("“Mole”", ""), command
            assert result.exit_code == 0 or command == "cut", result.output
