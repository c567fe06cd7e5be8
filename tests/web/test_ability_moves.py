"""Abilities, reactions and waits among the moves, on the board and in the forms."""

import re

import pytest
from arena import MIGHT, arena, in_rounds, save
from web.serving import code

from scenelog.scenes.commands import Command
from scenelog.scenes.fields.types import Who
from scenelog.scenes.moves import Role, moves
from scenelog.scenes.rules import Refused, rules_named
from support import play, refusal

ANA, BO, MASTER = Role("ana", types_in=True), Role("bo", types_in=True), Role()
SPELLS = {
    "Fireball": {
        "uses": {"PM": 2},
        "targets": 2,
        "save": save(12),
        "then": [{"damage": "2d6", "half": True}],
    },
    "Mend": {"uses": {"PM": 1}, "then": [{"heal": "1d4"}]},
    "Ward": {"then": [{"temporary": 3, "to": "self"}]},
    "Bless": {"sustained": True, "then": [{"condition": "Blessed", "modifier": 1}]},
    "Ritual": {"cost": 5, "test": MIGHT, "then": [{"damage": 4}]},
    "Flurry": {"parts": ["Sword", "Sword"]},
    "Shield": {"moment": "hit", "uses": {"PM": 1}, "then": [{"cancel": True}]},
    "Rebuke": {"moment": "hurt", "then": [{"damage": "1d4"}]},
}
STRIKE = "attack who=Orc name=Sword target=Ana faces=15"


def wizard(rules="d20", campaign=None, **setup):
    return arena(rules, campaign, ana={"abilities": SPELLS}, **setup)


def offered(scene, role):
    return moves((scene if role.player is None else scene.seen_by(role.player)).state, role)


def names(scene, role, *, due=False):
    """Each move as its command word and the name that it fixes."""
    found = (move.command for move in offered(scene, role) if move.due or not due)
    return [" ".join(filter(None, (one["do"], one.get("name")))) for one in found]


def blanks(scene, role, **command):
    [move] = [move for move in offered(scene, role) if move.command == command]
    return {blank.name: blank for blank in move.blanks}


def test_a_hit_leaves_only_its_answers_and_the_keeping_of_the_record():
    scene = in_rounds(wizard(), "Orc")
    play(scene, STRIKE)
    assert names(scene, ANA, due=True) == ["react Shield", "pass"]
    assert names(scene, ANA) == ["react Shield", "pass", "roll", "note"]
    assert names(scene, BO) == ["roll", "note"]
    assert names(scene, MASTER) == ["react Shield", "pass", "roll", "note", "void", "reveal"]
    assert names(scene, MASTER, due=True) == []
    assert set(blanks(scene, ANA, do="pass", who="Ana")) == {"damage_faces"}
    play(scene, "pass")
    assert names(scene, ANA, due=True) == ["react Rebuke"]


@pytest.mark.parametrize(
    ("rules", "do", "asked"),
    [
        ("d20", "test", {"modifiers", "advantage", "disadvantage", "faces", "damage_faces"}),
        ("luck-cards", "play", {"modifiers", "cards", "damage_faces"}),
    ],
)
def test_an_awaited_save_asks_only_for_what_its_maker_may_add(rules, do, asked):
    scene = wizard(rules, options={"own_saves": True})
    play(scene, "use who=Ana name=Fireball target=Bo")
    assert names(scene, BO, due=True) == [do]
    assert set(blanks(scene, BO, do=do, who="Bo")) - {"situation"} == asked


def test_someone_with_no_real_cards_yet_types_them_in_before_their_save():
    scene = wizard("luck-cards", options={"physical_deck": True})
    play(scene, "use who=Ana name=Fireball target=Bo")
    assert names(scene, BO, due=True) == ["deal"]
    play(scene, "deal who=Bo draws=AH,2H,3H,4H")
    assert names(scene, BO, due=True) == ["play"]
    assert play(scene, "play who=Bo cards=AH draws=5H").waiting is None


def test_the_table_never_waits_for_a_test_from_someone_who_holds_a_roll():
    scene = in_rounds(wizard(options={"own_saves": True}), "Orc", each_round=True)
    play(scene, "test who=Ana nd=5 hold")
    assert refusal(scene, "end-turn") == "roll-held"


def test_an_ability_is_offered_while_it_can_be_paid_for():
    scene = wizard()
    assert {"use Fireball", "use Mend"} <= set(names(scene, ANA))
    assert "use Shield" not in names(scene, ANA)
    play(scene, "change who=Ana by=-4 resource=PM")
    assert {"use Fireball", "use Mend"} & set(names(scene, ANA)) == {"use Mend"}


def test_targets_are_picked_as_the_ability_takes_them():
    scene = wizard()
    play(scene, "change who=Bo by=-20")
    fireball, mend, flurry, ritual = (
        blanks(scene, ANA, do="use", who="Ana", name=name)["target"]
        for name in ("Fireball", "Mend", "Flurry", "Ritual")
    )
    assert (fireball.shape, fireball.most) == ("many", 2)
    assert (mend.shape, mend.choices) == ("one", ("Ana", "Bo", "Orc"))
    assert (flurry.shape, flurry.parts) == ("each", ("Sword", "Sword"))
    assert ritual.choices == ("Bo", "Orc")


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("Ward", set()),
        ("Mend", {"target", "damage_faces"}),
        ("Fireball", {"target", "faces", "damage_faces"}),
        ("Ritual", {"target", "faces", "modifiers", "advantage", "disadvantage"}),
    ],
)
def test_a_form_asks_only_for_the_dice_that_its_step_could_roll(name, asked):
    assert set(blanks(wizard(), ANA, do="use", who="Ana", name=name)) - {"situation"} == asked


def test_the_end_of_a_turn_asks_for_dice_only_while_a_condition_rolls_some():
    scene = in_rounds(wizard())
    assert set(blanks(scene, ANA, do="end-turn", who="Ana")) == {"next"}
    scene.do("condition", who="Bo", name="Poisoned", each_turn=[{"damage": "1d4"}])
    assert set(blanks(scene, ANA, do="end-turn", who="Ana")) == {"next", "damage_faces"}


def test_a_long_ability_is_begun_and_then_continued():
    scene = in_rounds(wizard())
    begun = blanks(scene, ANA, do="use", who="Ana", name="Ritual")
    assert (begun["spend"].required, begun["spend"].most, "faces" in begun) == (True, 3, False)
    play(scene, "use who=Ana name=Ritual target=Orc spend=3", "end-turn", "end-turn", "end-turn")
    assert "faces" in blanks(scene, ANA, do="continue", who="Ana")


def test_someone_helpless_is_offered_no_action():
    scene = in_rounds(wizard())
    play(scene, "condition who=Ana name=Stunned helpless")
    assert names(scene, ANA, due=True) == ["end-turn"]
    assert not {"act", "help", "attack", "use"} & {name.split()[0] for name in names(scene, ANA)}


def test_a_roll_that_costs_an_action_is_offered_only_on_ones_turn():
    scene = in_rounds(wizard(), "Bo")
    play(scene, "open id=lock kind=single who=Ana nd=5 cost=1")
    assert "test" not in names(scene, ANA, due=True)
    play(scene, "end-turn", "end-turn")
    assert "test" in names(scene, ANA, due=True)


def test_only_the_game_master_has_traps_falls_and_definitions():
    scene = wizard(abilities={"Pit": {"then": [{"damage": "1d6"}]}, "Mend": SPELLS["Mend"]})
    nobodys = [move for move in offered(scene, MASTER) if "who" not in move.command]
    assert [move.command["name"] for move in nobodys if move.command["do"] == "use"] == ["Pit"]
    assert set(blanks(scene, MASTER, do="damage")) == {"dice", "target", "type", "label", "faces"}
    assert {"use Pit", "damage", "define"} & {*names(scene, ANA)} == set()
    assert [entry.shape for entry in blanks(scene, MASTER, do="define")["abilities"].entry] == ["nested"]


def test_conditions_are_chosen_among_those_declared_and_cleared_from_their_sustainer():
    scene = wizard(conditions={"Poisoned": {"modifier": -1}})
    play(scene, "use who=Ana name=Bless target=Bo")
    assert blanks(scene, MASTER, do="condition")["name"].choices == ("Poisoned",)
    who = blanks(scene, MASTER, do="clear")["who"]
    assert (who.shape, who.choices) == ("many", ("Ana", "Bo"))
    assert blanks(scene, ANA, do="change")["who"].shape == "one"


def test_an_attack_can_be_helped():
    asked = blanks(wizard(), BO, do="help")
    assert (asked["helps"].choices, "challenge" in asked) == (("Ana", "Orc"), False)


@pytest.mark.parametrize("word", ["use", "pass", "define", "auto"])
def test_a_games_own_command_keeps_a_name_that_is_also_built_in(install, word):
    class Own(Command):
        do, for_players = word, ()
        who: Who

    def rule(table, command):
        raise Refused("no-rounds")

    d20 = type(rules_named("d20"))
    install(type("Homely", (d20,), {"name": "homely", "commands": {**d20.commands, Own: rule}}))
    scene = in_rounds(wizard("homely"))
    for role in (ANA, MASTER):
        [move] = [move for move in offered(scene, role) if move.command["do"] == word]
        assert (move.command, [blank.name for blank in move.blanks]) == ({"do": word}, ["who"])
    with pytest.raises(Refused) as caught:
        scene.do_as("ana", word)
    assert caught.value.code == "no-rounds"


def test_the_table_says_whom_it_waits_for_and_what_each_ability_does(campaign, serve):
    scene = in_rounds(wizard(campaign=campaign))
    play(scene, "use who=Ana name=Ward", "use who=Ana name=Bless target=Bo", "end-turn", "end-turn", STRIKE)
    served = serve()
    table = served.get("ana", "api/table").json()["table"]
    waiting, [ana, *_] = table["board"]["waiting"], table["board"]["cast"]
    assert (waiting["who"], waiting["awaits"], ana["temporary"]) == ("Ana", "reaction", 3)
    assert "2d6" in dict(ana["abilities"])["Fireball"]
    assert (ana["names"]["condition"], ana["names"]["reaction"]) == (["Bless"], ["Shield", "Rebuke"])
    assert "1 PM" in table["moves"][0]["about"]
    assert "Shield" in str(waiting)
    assert "Shield" not in str(served.get("bo", "api/table").json()["table"]["board"]["waiting"])


def test_no_player_is_shown_a_hidden_sheets_abilities_or_the_scenes(campaign, serve):
    hidden = {"hidden": True, "abilities": {"Gaze": {"then": [{"damage": 77}]}}}
    arena(campaign=campaign, orc=hidden, abilities={"Pitfall": {"then": [{"damage": "1d6"}]}})
    served = serve()
    shown = [set(re.findall("Gaze|Pitfall", served.get(who, "api/table").text)) for who in (None, "ana")]
    assert shown == [{"Gaze", "Pitfall"}, set()]


@pytest.mark.parametrize(
    ("do", "field", "text", "value"),
    [
        (
            "open",
            "then",
            "[{when:failure, dano:1d6, half:true}]",
            [{"when": ["failure"], "damage": "1d6", "half": True}],
        ),
        ("edit", "abilities", "{cost:2, then:[{heal:3}]}", {"cost": 2, "then": [{"heal": 3}]}),
        ("condition", "ends_on", "{nd:12}", {"nd": 12}),
    ],
)
def test_a_nested_blank_is_read_as_in_a_typed_line(campaign, serve, do, field, text, value):
    wizard(campaign=campaign)
    assert serve().post(None, "api/nested", {"do": do, "field": field, "text": text}).json() == {
        "value": value
    }


def test_a_nested_blank_that_cannot_be_read_is_refused(campaign, serve):
    wizard(campaign=campaign)
    served = serve()
    for field, text, cause in (
        ("then", "[{damage:1d6", "bad-line"),
        ("then", "[{dmg:1}]", "unknown-key"),
        ("then", "[" + "{then:[" * 400 + "]}" * 400 + "]", "too-deep"),
        ("nd", "3", "unknown-key"),
    ):
        assert code(served.post(None, "api/nested", {"do": "open", "field": field, "text": text})) == (
            400,
            cause,
        )
