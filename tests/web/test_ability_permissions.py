"""Players use their own abilities and reactions, and can invent none."""

import pytest
from arena import MIGHT, arena, health, in_rounds, save

from scenelog.scenes import Refused
from scenelog.scenes.commands import Use
from scenelog.scenes.moves.trials import trial_table, why_refused_midway
from support import play

SPELLS = {
    "Fireball": {"targets": 2, "save": save(12), "then": [{"damage": "2d6", "half": True}]},
    "Mend": {"uses": {"PM": 1}, "then": [{"heal": 4}]},
    "Bolt": {"test": MIGHT | {"bonus": 30}, "then": [{"damage": 2}]},
    "Missile": {"then": [{"damage": 2}]},
    "Drain": {"then": [{"change": "-1d4", "resource": "PM"}]},
    "Hex": {"then": [{"condition": "Poisoned"}]},
    "Sleep": {"then": [{"condition": "Asleep", "helpless": True}]},
    "Volley": {"parts": ["Mend", "Missile"]},
    "Pact": {"then": [{"damage": 1, "to": "self"}, {"temporary": 2}]},
}
SHIELD = {"abilities": {"Shield": {"moment": "hit", "then": [{"cancel": True}]}}}
POISON = {"each_turn": [{"damage": "1d4"}]}


@pytest.fixture
def wizard(campaign):
    def start(**setup):
        scenery = {"abilities": {"Pit": {"then": [{"damage": 5}]}}, "conditions": {"Poisoned": POISON}}
        return arena(campaign=campaign, **{"ana": {"abilities": SPELLS}} | scenery | setup)

    return start


@pytest.fixture
def sent(serve):
    """Sends a line from a player who may type in dice. Gives the refusal's code, or None."""
    served = []

    def send(player, line):
        served[:] = served or [serve(typed_dice=True)]
        return served[0].do(player, line).json().get("error", {}).get("code")

    return send


def test_a_player_heals_with_an_ability(wizard):
    scene = wizard()
    play(scene, "change who=Bo by=-20")
    scene.do_as("ana", "use Mend Bo")
    assert (health(scene, "Bo"), scene.state.cast["Bo"].down) == ([4], False)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("test nd=5 then=[{when:always, heal:9}]", "game-master-only"),
        ("use name=Fireball target=Orc saves.Orc.disadvantage=true", "game-master-only"),
        ("define abilities.Doom.then=[{damage:99}]", "game-master-only"),
        ("change by=-1d4", "no-formula"),
        ("change who=Ana,Orc by=-5", "one-character-only"),
        ("damage dice=9 target=Orc", "no-hit"),
        ("use name=Pit target=Orc", "unknown-ability"),
        ("use who=Bo name=Sword target=Orc", "not-your-character"),
    ],
)
def test_a_player_invents_nothing(wizard, line, code):
    scene = wizard()
    with pytest.raises(Refused) as caught:
        scene.do_as("ana", line)
    assert (caught.value.code, scene.last_step) == (code, 0)


@pytest.mark.parametrize("name", SPELLS)
def test_only_an_ability_that_harms_waits_for_the_order_of_turns(wizard, sent, name):
    play(wizard(), "open id=fight kind=initiative")
    assert sent("ana", f"use name={name} target=Orc") == (None if name in ("Mend", "Pact") else "order-first")


@pytest.mark.parametrize("damage", ["1d8", "3", "1d4+Might"])
@pytest.mark.parametrize("first", ["attack name=Sword", "use name=Sword", "use name=Bolt"])
def test_no_damage_follows_a_step_that_has_dealt_its_own(wizard, sent, first, damage):
    wizard(ana={"abilities": SPELLS, "attacks": {"Sword": MIGHT | {"damage": damage}}})
    assert sent("ana", f"{first} target=Orc faces=15") is None
    assert sent("ana", "damage") is not None
    assert sent("ana", f"damage dice={damage} target=Orc") is not None


@pytest.mark.parametrize("hold", [False, True])
def test_no_damage_follows_a_cancelled_hit(wizard, sent, hold):
    scene = in_rounds(wizard(bo=SHIELD), "Orc")
    play(
        scene,
        "end-turn",
        f"attack who=Ana name=Sword target=Bo faces=15 hold={hold}",
        *["settle who=Ana"] * hold,
    )
    assert (sent("bo", "react Shield"), sent("ana", "damage")) == (None, "no-hit")


@pytest.mark.parametrize(("damage", "typed", "left"), [("3", "3", 17), ("2+Might", "2+might", 18)])
def test_a_sheets_damage_may_be_a_number_or_name_attributes(wizard, sent, damage, typed, left):
    scene = wizard(ana={"attacks": {"Sword": MIGHT | {"damage": damage}}})
    assert sent("ana", "test Might target=Orc faces=15") is None
    assert sent("ana", "damage dice=9+Might") == "sheets-damage-only"
    assert sent("ana", f"damage dice={typed}") is None
    assert sent("ana", f"damage dice={typed}") == "no-hit"
    assert health(scene, "Orc") == [left]


def test_a_player_of_two_characters_passes_for_the_one_who_is_awaited(wizard, sent):
    scene = in_rounds(wizard(bo=SHIELD | {"player": "ana"}), "Orc")
    play(scene, "attack who=Orc name=Sword target=Bo faces=15")
    assert (sent("ana", "pass"), scene.state.waiting) == (None, None)


@pytest.mark.parametrize("faces", ["faces=5", "faces=5,5 damage_faces=1", "damage_faces=1"])
def test_too_few_faces_get_the_real_refusal_and_change_nothing(wizard, serve, faces):
    wizard()
    served = serve(typed_dice=True)
    before = served.get("ana", "api/table").json()
    refused = served.do("ana", f"use name=Fireball target=Orc,Bo {faces}").json()["error"]
    assert refused["code"] == "too-few-faces"
    assert served.get("ana", "api/table").json() == before
    assert served.do("ana", "use name=Fireball target=Orc,Bo faces=5,5 damage_faces=1,1").status_code == 200


def test_a_refusal_of_faces_names_no_die_of_a_hidden_sheet_and_changes_nothing(wizard, serve):
    wizard(orc={"hidden": True})
    served = serve(typed_dice=True)
    before = served.get("ana", "api/table").json()
    refused = served.do("ana", "use name=Fireball target=Bo,Orc faces=5").json()["error"]
    assert refused["code"] == "secret-reason-or-faces"
    assert served.get("ana", "api/table").json() == before


@pytest.mark.parametrize("hidden", [False, True])
def test_a_player_types_no_faces_for_a_secret_formula(wizard, sent, hidden):
    venom = {"Venom": {"then": [{"condition": "Poisoned"}]}}
    scene = in_rounds(wizard(bo=SHIELD, orc={"hidden": hidden, "abilities": venom}), "Orc")
    expected = "secret-dice" if hidden else None
    play(scene, "use who=Orc name=Venom target=Bo", "end-turn")
    assert sent("ana", "end-turn damage_faces=1") == expected
    while scene.state.turns.current != "Orc":
        scene.do("end-turn")
    play(scene, "attack who=Orc name=Sword target=Bo faces=15")
    assert sent("bo", "pass damage_faces=1") == expected


def test_a_player_types_no_faces_for_the_price_of_a_hidden_challenge(wizard, sent):
    play(wizard(), "open id=door kind=single who=Ana nd=15 hidden")
    assert sent("ana", "test door faces=2 damage_faces=1") == "secret-dice"


@pytest.mark.parametrize("target", ["Bo", "Orc"])
def test_a_trial_is_taken_back_whether_it_ends_or_meets_a_secret_halfway(wizard, target):
    seen = wizard(orc={"hidden": True}).seen_by("ana")
    state, missile = seen.replay(), Use(who="Ana", name="Missile", target=[target])
    assert why_refused_midway(trial_table(state), missile) is None
    assert state == seen.replay()
