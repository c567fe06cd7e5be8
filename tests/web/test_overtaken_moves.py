"""A stale move may be sent again only if what it was made for is unchanged."""

import pytest
from web.serving import code

from scenelog.scenes.rules.installed import rule_set_names
from support import fighters, play, start

LONG = ("open id=wall kind=timed who=Ada nd=1 successes=9 interval=1 deadline=9 attribute=Might",)
TOGETHER = (
    "open id=raft kind=opposed who=Ada,Ben,Cid attribute=Might",
    "open id=door kind=single who=Ben nd=5",
)
FIGHT = (
    "edit who=Ada attacks.Sword.damage=d4 attacks.Sword.attribute=Might resources.PV=90",
    "edit who=Cid resources.PV=90",
    "open id=fight kind=initiative who=Ada,Ben,Cid attribute=Might",
    *(f"test who={who} challenge=fight faces={face}" for who, face in (("Ada", 19), ("Ben", 10), ("Cid", 2))),
)
ROUND = ("end-turn", "end-turn", "end-turn")
STRIKE = "act who=Cid name=Strike target=Ada"
STRUCK = (*FIGHT, "end-turn", "end-turn", STRIKE)
CLIMB, ROW, ATTACK = "test who=Ada challenge=wall", "test who=Ada challenge=raft", "attack Ada Sword Cid"
SPELLS = (
    "edit who=Ada abilities.Shield={moment:hit,then:[{cancel:true}]} abilities.Mend={then:[{heal:1d4}]}",
    "edit who=Cid attacks.Strike.attribute=Might abilities.Flurry={parts:[Strike,Strike]}",
)
HIT = (*SPELLS, *FIGHT, "end-turn", "end-turn", "use who=Cid name=Flurry target=Ada faces=19")
MEND = "use who=Ada name=Mend target=Cid"

UNRELATED = [
    ("ana", HIT, "react Shield", ["note text=quick", "roll who=Ben dice=d6"]),
    ("ana", HIT, "pass", ["note text=quick"]),
    ("ana", HIT, "roll d20", ["note text=quick"]),
    ("ana", (*SPELLS, *FIGHT), MEND, ["change who=Cid by=-1"]),
    ("ana", (), "roll d20", ["roll who=Ben dice=d6", "join who=Rat"]),
    ("ana", (), "note hello", ["roll who=Ada dice=d6"]),
    ("ana", LONG, CLIMB, ["note who=Ada text=hurry", "test who=Ben nd=5"]),
    ("ana", TOGETHER, ROW, ["test who=Ben challenge=raft", "abandon challenge=door"]),
    ("ana", FIGHT, ATTACK, ["note who=Ben text=careful", "roll who=Ben dice=d6 secret"]),
    ("ana", FIGHT, ATTACK, ["change who=Cid by=-1"]),
    ("ana", FIGHT, "end-turn", ["note text=thunder"]),
    ("ana", STRUCK, "react Ada Parry", ["note text=quick", "roll who=Ben dice=d6"]),
    ("ana", (*FIGHT, *ROUND, "trigger name=Rockfall"), "react Ada Duck", ["react who=Ben name=Duck"]),
    (None, TOGETHER, "abandon challenge=door", [ROW]),
    (None, TOGETHER, "join who=Rat", [ROW]),
    (None, TOGETHER, "open id=gate kind=single who=Ada nd=5", [ROW]),
    (None, (), "change Ada -1", ["roll who=Ada dice=d6"]),
    (None, (), "close", ["note who=Ada text=bye"]),
]
CHANGED = [
    ("ana", HIT, "react Shield", ["pass faces=19"]),
    ("ana", HIT, "pass", ["pass faces=19"]),
    (None, HIT, "pass", ["react who=Ada name=Shield faces=19"]),
    ("ana", HIT, "pass", ["correct step=11 set.modifiers.rage=1 reason=forgot"]),
    ("ana", (*SPELLS, *FIGHT), MEND, ["change who=Cid by=-90"]),
    ("ana", (*SPELLS, *FIGHT), MEND, ["roll who=Ada dice=d4"]),
    (None, FIGHT, "change who=Ben,Cid by=-3", ["change who=Cid,Ada by=-3"]),
    ("ana", (), "roll d20", ["roll who=Ada dice=d20"]),
    ("ana", LONG, CLIMB, [f"{CLIMB} faces=10"]),
    ("ana", LONG, CLIMB, ["roll who=ada dice=d20 secret"]),
    ("ana", LONG, CLIMB, ["raise challenge=wall reason=rain"]),
    ("ana", TOGETHER, "roll d20", ["finish challenge=raft"]),
    ("ana", TOGETHER, "help who=Ada helps=Ben challenge=door", ["roll who=Ben dice=d20"]),
    ("ana", FIGHT, ATTACK, [ATTACK]),
    ("ana", FIGHT, ATTACK, ["change who=Cid by=-90"]),
    ("ana", FIGHT, ATTACK, ROUND),
    ("ana", FIGHT, ATTACK, ["end-rounds"]),
    ("ana", FIGHT, "end-turn", ROUND),
    ("ana", STRUCK, "react Ada Parry", [STRIKE]),
    (None, TOGETHER, "abandon challenge=raft", [ROW]),
    (None, FIGHT, "end-turn", ["end-turn"]),
    (None, FIGHT, "change Cid -3", [f"{ATTACK} faces=19"]),
    (None, ("roll dice=d6",), "void reason=oops", ["note text=wait"]),
    (None, (), "open id=gate kind=initiative", ["join who=Rat"]),
    (None, TOGETHER, "close", [ROW]),
    (None, ("join who=Ratling",), "leave Rat", ["join who=Rat"]),
]


def overtaken(campaign, serve, player, before, move, meanwhile):
    scene = start("d20", *before, campaign=campaign, cast=fighters("d20"))
    table, seen = serve(), scene.receipt
    play(scene, *meanwhile)
    refused = table.do(player, move, seen=seen, request="once")
    assert code(refused) == (409, "stale")
    return scene, table, refused.json()["error"]["params"]["unchanged_at"]


@pytest.mark.parametrize(("player", "before", "move", "meanwhile"), UNRELATED)
def test_a_move_stands_after_unrelated_steps(campaign, serve, player, before, move, meanwhile):
    scene, table, unchanged_at = overtaken(campaign, serve, player, before, move, meanwhile)
    assert unchanged_at == scene.receipt
    assert table.do(player, move, seen=unchanged_at, request="once").json()["step"] == scene.last_step


@pytest.mark.parametrize(("player", "before", "move", "meanwhile"), CHANGED)
def test_a_move_falls_with_what_it_was_made_for(campaign, serve, player, before, move, meanwhile):
    assert overtaken(campaign, serve, player, before, move, meanwhile)[2] is None


def test_a_move_made_for_another_history_does_not_stand(campaign, serve):
    start("d10", "note text=one", campaign=campaign)
    for seen in (f"test/0/{'0' * 32}", f"test/9/{'0' * 32}"):
        assert serve().do("ana", "note hello", seen=seen).json()["error"]["params"] == {"unchanged_at": None}


@pytest.mark.parametrize("rules", rule_set_names())
def test_in_every_game_a_friends_initiative_leaves_ones_own_standing(campaign, serve, rules):
    opening = "open id=fight kind=initiative attribute=Might skill=Lore"
    scene = start(rules, opening, campaign=campaign, cast=fighters(rules))
    table, seen = serve(), scene.receipt

    def attempt(who):
        cards = {"cards": scene.state.hands[who][:1]} if scene.state.hands else {}
        return {"do": scene.rule_set.attempt.do, "who": who, "challenge": "fight", **cards}

    move = {"command": attempt("Ada"), "seen": seen}
    for who, stands in (("Ben", True), ("Ada", False)):
        scene.do(attempt(who))
        error = table.post("ana", "api/steps", move).json()["error"]
        assert error["params"] == {"unchanged_at": scene.receipt if stands else None}


def test_a_test_and_an_awaited_save_never_stand_for_each_other(campaign, serve):
    gas = {"Gas": {"save": {"attribute": "Might", "nd": 10}, "then": [{"say": "Cough"}]}}
    scene = start("d20", campaign=campaign, abilities=gas, options={"own_saves": True})
    table, trap = serve(), "use name=Gas target=Ada"
    for meanwhile, stands in (
        ([trap], False),
        (["note text=hurry"], True),
        (["void step=1 reason=oops", trap], False),
    ):
        seen = scene.receipt
        play(scene, *meanwhile)
        error = table.do("ana", "test", seen=seen).json()["error"]
        assert error["params"] == {"unchanged_at": scene.receipt if stands else None}
