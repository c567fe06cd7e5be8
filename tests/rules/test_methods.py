"""T2, K11 to K13, A6, C7 and D5."""

import pytest

from scenelog.app.narration import narrate, plain
from scenelog.projections import report
from scenelog.scenes import Campaign
from scenelog.scenes.rules.games.d20 import D20
from support import play, refusal, start, story_text

SERIES = (
    "open id=s kind=series who=Ada,Ben successes=3 tolerated=9",
    "test who=Ada challenge=s attribute=Might skill=Climb faces=10",
    "test who=Ben challenge=s attribute=Wits faces=10",
)


def test_a_series_remembers_each_sides_way_also_in_finish():
    scene = start("d20", *SERIES, "test who=Ada challenge=s faces=10", "finish challenge=s", seed=1)
    assert {(roll.who, roll.total - roll.kept) for roll in scene.state.rolls} == {("Ada", 5), ("Ben", 2)}
    assert len(scene.state.rolls) >= 6


def test_a_series_begun_under_version_1_forgets_as_it_did(install):
    install(type("Released", (D20,), {"versions": (1,)}))
    scene = start("d20", *SERIES, campaign=(campaign := Campaign()))
    install(D20)
    scene = campaign.scene()
    assert play(scene, "test who=Ada challenge=s faces=10").rolls[-1].total == 10
    assert (scene.audit().ok, scene.audit(todays_rules=True).ok) == (True, False)


@pytest.mark.parametrize(("face", "ends"), [(4, ("won", "Ada")), (6, ("tie", None)), (7, ("won", "Ben"))])
def test_methods_bind_each_side_of_a_d10_contest(face, ends):
    scene = start("d10", "open id=o kind=opposed who=Ada,Ben attribute=Wits methods.Ada.attribute=Might")
    assert refusal(scene, "test who=Ada challenge=o attribute=Wits") == "fixed-attribute"
    contest = play(
        scene, "test who=Ada challenge=o faces=5", f"test who=Ben challenge=o faces={face}"
    ).challenges["o"]
    assert (contest.outcome, contest.winner) == ends


def test_a_skill_that_others_have_counts_nothing_and_one_that_nobody_has_is_warned_of():
    scene = start(
        "d10", "test who=Cid nd=5 skill=climb faces=4", "open id=x kind=single who=Ada nd=5 skill=Clim"
    )
    assert scene.state.rolls[0].total == 4
    assert "“Climb”?" in story_text(scene)
    assert refusal(scene, "test who=Cid nd=5 skill=Swim") == "unknown-skill"


def test_each_counted_roll_of_an_extended_test_takes_its_interval():
    opening = "open id=x kind=extended who=Ada nd=9 attribute=Might skill=Climb interval=10 unit=minutes"
    scene = start(
        "attribute-dice", opening, *["test who=Ada challenge=x faces=5"] * 2, "test who=Ada challenge=x hold"
    )
    assert scene.state.challenges["x"].elapsed == 20


def test_only_the_stakes_that_come_about_are_told_at_the_end():
    scene = start("d10", "open id=x kind=single who=Ada nd=5 stakes.success=gold stakes.failure=rats")
    step = scene.do("test", who="Ada", challenge="x", faces=1)
    text = " ".join(map(plain, narrate(step, scene.state)))
    assert ("rats" in text, "gold" in text, report(scene.state)["challenges"]["x"]["came_about"]) == (
        True,
        False,
        "rats",
    )


def test_a_reopened_scene_goes_on_and_the_audit_says_so():
    scene = start("d10", "close", "reopen reason=more", "roll dice=d6")
    assert [(one.step, one.reason) for one in scene.audit().interventions] == [(2, "more")]
    assert refusal(scene, "reopen reason=again")


def test_a_secret_is_shared_only_with_those_named():
    scene = start("d10", "join who=Dot player=dora", "note text=psst who=Ada secret to=Ben")
    assert ["psst" in story_text(scene.seen_by(player)) for player in ("ana", "bruno", "dora")] == [
        True,
        True,
        False,
    ]


def test_a_discard_refills_the_hand():
    scene = start("luck-cards")
    thrown = scene.state.hands["Ada"][:2]
    hand = play(scene, f"discard who=Ada cards={','.join(thrown)}").hands["Ada"]
    assert (len(hand), set(hand) & set(thrown)) == (4, set())
    assert [card.name for card in scene.state.decks[""].discards] == thrown
