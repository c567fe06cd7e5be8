"""On a bad network a move lands exactly once, and the page says what it knows."""

import pytest
from playwright.sync_api import expect
from web.pages import PHONE, Form

from scenelog.app.web.live import streams
from support import fighters, play, start

MOVE = "POST api/steps"


def test_the_stream_settles_a_move_whose_answer_was_lost(campaign, proxy, visit):
    scene = start("luck-cards", "open id=wall kind=joint who=Ada,Ben nd=5", campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.drop_answers(MOVE)
    card = scene.state.hands["Ada"][0]
    form = ana.choose("play", challenge="wall").fill(cards=card).press()
    expect(form.element).to_have_count(0)
    assert [roll.cards for roll in scene.state.rolls] == [[card]]


def test_the_same_move_again_is_a_new_move(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.drop_answers(MOVE)
    for number in (1, 2):
        form = ana.choose("roll").fill(dice="d20").press()
        expect(ana.step(number)).to_be_attached()
        expect(form.element).to_have_count(0)
    assert scene.last_step == 2
    ana.step(2).click()
    expect(ana.dialog).to_contain_text("This browser made that nonce")


def test_with_no_word_at_all_the_page_asks_until_it_knows(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    form = ana.choose("roll").fill(dice="d20")
    proxy.silence_streams()
    proxy.drop_answers(MOVE)
    form.press()
    ana.is_("fate", "unknown")
    play(scene, "leave who=Ada")  # The repeat is now stale, and not hers to make.
    expect(ana.choose("note").fill(text="hello?").press().alert).to_contain_text("no answer yet")
    proxy.mend()
    expect(ana.part("fate")).to_have_text("Your move landed as step 1.")
    ana.shows(scene)
    assert (scene.last_step, len({body["request"] for body in proxy.bodies(MOVE)})) == (2, 1)


def test_a_move_that_never_arrived_is_sent_again(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.refuse(MOVE)
    ana.choose("roll").fill(dice="d20").press()
    ana.is_("fate", "unknown")
    assert scene.last_step == 0
    proxy.mend()
    ana.is_("fate", "landed")
    assert scene.last_step == 1


def test_a_hung_move_times_out_and_its_late_copy_adds_nothing(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.hang(MOVE)
    ana.choose("roll").fill(dice="d20").press()
    ana.is_("fate", "sending")
    ana.let_pass(10)
    ana.is_("fate", "unknown")
    ana.until(lambda: len(proxy.bodies(MOVE)) == 2)
    proxy.mend()
    ana.is_("fate", "landed")
    ana.until(lambda: proxy.statuses(MOVE) == [200, 200])
    assert scene.last_step == 1


def test_a_reload_does_not_lose_track_of_a_move(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    form = ana.choose("roll").fill(dice="d20")
    proxy.silence_streams()
    proxy.drop_answers(MOVE)
    form.press()
    ana.is_("fate", "unknown")
    start(campaign=campaign, title="The next scene", prepared=False)
    ana.tab.reload()
    ana.is_("fate", "unknown")
    proxy.mend()
    ana.is_("fate", "landed")
    assert (scene.last_step, campaign.scene().last_step) == (1, 0)


def test_an_overtaken_roll_is_sent_again_with_a_new_nonce(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.hang(MOVE)
    ana.choose("roll").fill(dice="d20").press()
    play(scene, "note text=first")
    proxy.mend()
    ana.step(2).click()
    expect(ana.dialog).to_contain_text("witnessed")
    first, second = (body["nonce"] for body in proxy.bodies(MOVE))
    assert first != second == list(scene.events())[-1].nonce


def offline(page):
    page.is_("state", "live")
    page.tab.context.set_offline(True)
    return page


def test_a_roll_tapped_offline_gives_way_to_the_game_masters_and_says_so(campaign, serve, visit):
    opening = "open id=wall kind=timed who=Ada nd=1 successes=9 interval=1 deadline=9 attribute=Might"
    scene = start("d20", opening, campaign=campaign)
    ana = offline(visit(serve().link("ana"), **PHONE))
    ana.due("test", challenge="wall").click()
    ana.is_("fate", "unknown")
    play(scene, "test who=Ada challenge=wall")
    ana.tab.context.set_offline(False)
    expect(ana.tab.get_by_text("changed before the move arrived")).to_have_count(1)
    for _ in range(2):  # The news outlasts a reload, such as a change of scene brings.
        expect(ana.part("fate")).to_contain_text("Your last move did not land: the table changed")
        ana.tab.reload()
    assert len(scene.state.rolls) == 1
    ana.press("Got it")
    ana.tab.reload()
    expect(ana.shows(scene).part("fate")).to_be_hidden()
    ana.tap("test", challenge="wall")


@pytest.mark.parametrize("tab", ["kept", "reloaded", "closed"])
def test_an_attack_lands_once_though_a_friend_wrote_a_note(campaign, proxy, visit, tab):
    order = (f"test who={who} challenge=fight faces={face}" for who, face in (("Ada", 9), ("Cid", 1)))
    opening = "open id=fight kind=initiative who=Ada,Cid attribute=Might"
    scene = start("d10", opening, *order, campaign=campaign, cast=fighters("d10"))
    ana, name = visit(proxy.link("ana")), scene.state.cast["Ada"].sheet.attacks[0].name
    proxy.refuse(MOVE)
    ana.action("attack", who="Ada", name=name).click()
    ana.due("attack", "Cid", who="Ada", name=name).click()
    ana.is_("fate", "unknown")
    play(scene, "note who=Ben text=careful")
    if tab == "reloaded":
        ana.tab.reload()
    elif tab == "closed":
        ana.tab.close()
        ana = ana.new_tab(proxy.link("ana"))
    proxy.mend()
    expect(ana.part("fate")).to_have_text("Your move landed as step 5.")
    assert [step.command["do"] for step in scene.steps(start=4)] == ["note", "attack"]
    assert scene.state.rolls[2].origin == "witnessed"


def test_a_refusal_is_told_though_its_form_has_been_closed(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.refuse(MOVE)
    ana.choose("roll").fill(dice="d").press().press("cancel")
    ana.is_("fate", "unknown")
    proxy.mend()
    expect(ana.part("fate")).to_contain_text("Your last move did not land")
    assert scene.last_step == 0


def test_a_move_does_not_follow_its_scene_off_the_table(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    proxy.refuse(MOVE)
    ana.choose("roll").fill(dice="d20").press()
    ana.is_("fate", "unknown")
    start(campaign=campaign, title="Next", prepared=False)
    expect(ana.heading).to_have_text("Next")
    proxy.mend()
    ana.is_("fate", "refused")
    assert (scene.last_step, campaign.scene("next").last_step) == (0, 0)


def test_an_overtaken_void_takes_nothing_out(campaign, proxy, visit):
    scene = start("d10", "roll dice=d6", campaign=campaign)
    master = visit(proxy.link())
    proxy.hang(MOVE)
    form = master.choose("void").fill(reason="oops").press()
    play(scene, "roll dice=d8")
    proxy.mend()
    expect(form.alert).to_have_count(2)
    expect(form.button).to_be_disabled()
    assert (scene.last_step, proxy.statuses(MOVE)) == (2, [409])


def test_a_scene_whose_answer_was_lost_is_started_once(campaign, proxy, visit):
    master = visit(proxy.link())
    proxy.drop_answers("POST api/scenes")
    form = Form(master.part("example", "the-gate")).press("cast")
    expect(form.alert).to_contain_text("No answer yet")
    proxy.mend()
    master.is_("state", "live")
    assert (len(campaign.scenes()), len(proxy.bodies("POST api/scenes")) > 1) == (1, True)


def test_a_silent_stream_is_not_called_live(campaign, proxy, visit):
    scene = start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    ana.is_("state", "live")
    proxy.silence_streams()
    play(scene, "note text=unheard")
    ana.let_pass(12)
    ana.is_("state", "lost")
    proxy.mend()
    ana.shows(scene).is_("state", "live")


def test_a_quiet_table_stays_live(campaign, proxy, visit, monkeypatch):
    monkeypatch.setattr(streams, "HEARTBEAT_SECONDS", 0)
    start(campaign=campaign)
    ana = visit(proxy.link("ana"))
    ana.is_("state", "live")
    for _ in range(3):
        ana.let_pass(5)
        ana.tab.wait_for_timeout(400)
    assert len(proxy.statuses("GET api/events")) == 1


def test_the_timeline_does_not_claim_a_step_that_it_could_not_fetch(campaign, proxy, visit):
    scene = start("d10", "note text=one", "open id=wall kind=single who=Ada nd=5", campaign=campaign)
    ana = visit(proxy.link("ana")).shows(scene)
    proxy.refuse("GET api/table")
    ana.timeline.fill("1")
    expect(ana.story.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(ana.timeline).to_have_value("2")
    expect(ana.moves.first).to_be_visible()

    play(scene, "void reason=oops")  # The page must fetch the story again, and cannot.
    expect(ana.story).to_contain_text("Step 2 of 3")
    proxy.mend()
    expect(ana.story).to_contain_text("Step 3 of 3")
    expect(ana.part("challenge")).to_have_count(0)
