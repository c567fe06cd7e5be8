"""One campaign, used from several threads and from asyncio, and followed as it is played."""

import asyncio
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import pytest

from scenelog.events.store import connection
from scenelog.scenes import Campaign, LogError, Malformed, Recording
from support import SCENELOG, exported, play, start


@pytest.fixture(params=["file", "memory"])
def campaign(request, tmp_path):
    with Campaign(tmp_path / "game.db" if request.param == "file" else None) as campaign:
        yield campaign


def numbers(steps):
    return [step.number for step in steps]


def test_threads_share_a_campaign_and_a_scene(campaign):
    scene = start("d10", campaign=campaign)

    def work(number):
        step = (scene if number % 2 else campaign.scene("test")).do("test", who="Ada", nd=5)
        assert scene.state.step >= step.number and len(scene.replay(step.number).rolls) == step.number
        return step

    with ThreadPoolExecutor(6) as threads:
        steps = list(threads.map(work, range(120)))
    assert sorted(numbers(steps)) == list(range(1, 121))
    assert (scene.audit(receipts=[step.receipt for step in steps]).ok, scene.state) == (True, scene.replay())


def test_another_thread_neither_sees_nor_joins_a_batch(campaign):
    scene = start("d10", campaign=campaign)
    with ThreadPoolExecutor(2) as threads:
        with pytest.raises(ZeroDivisionError), campaign.batch():
            play(scene, "leave who=Ada", "leave who=Ben")
            step, last = threads.submit(scene.do, "note", text="x"), threads.submit(lambda: scene.last_step)
            time.sleep(0.05)
            raise ZeroDivisionError
        assert (step.result().number, last.result() < 2, scene.last_step) == (1, True, 1)


def test_another_task_does_not_join_a_batch(campaign):
    scene = start("d10", campaign=campaign)

    async def batched():
        with campaign.batch():
            await asyncio.sleep(0.01)

    async def other():
        with pytest.raises(LogError, match="batch is still open"):
            scene.do("note", text="x")

    async def both():
        await asyncio.gather(batched(), other())

    asyncio.run(both())


def test_a_batch_that_waits_for_another_thread_is_told_so(campaign, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.05)
    scene = start("d10", campaign=campaign)
    with ThreadPoolExecutor() as threads, campaign.batch(), pytest.raises(LogError, match="locked"):
        threads.submit(scene.do, "note", text="x").result()


def test_a_writer_that_waits_for_the_file_holds_up_no_reader(log):
    with Campaign(log) as campaign, closing(sqlite3.connect(log)) as holder, ThreadPoolExecutor() as threads:
        scene = campaign.scene()
        holder.execute("BEGIN IMMEDIATE")
        step = threads.submit(scene.do, "note", text="x")
        time.sleep(0.05)
        assert (scene.state.step, step.done()) == (1, False)
        holder.rollback()
        assert step.result().number == 2


def test_following_gives_the_steps_of_another_process(log):
    with Campaign(log) as campaign:
        scene = campaign.scene()
        news = scene.follow(timeout=30)
        with subprocess.Popen(
            [*SCENELOG, "play", log], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        ) as one:
            one.stdin.write(b"roll dice=d6\n" * 3)
            one.stdin.flush()
            assert list(islice(news, 3)) == list(scene.steps(start=2))


def test_following_from_a_step_gives_each_once(campaign):
    scene = start("d10", *["note text=x"] * 450, campaign=campaign)
    news = scene.follow(7, timeout=0)
    assert numbers(news) == list(range(7, 451))
    play(scene, "note text=x")
    assert (numbers(news), numbers(scene.follow(452, timeout=0))) == ([451], [])
    with pytest.raises(Malformed, match="453"):
        scene.follow(453)


def test_a_player_follows_only_what_they_may_know(campaign):
    scene = start("d10", campaign=campaign)
    feeds = [scene.follow(player="ana", timeout=0), scene.seen_by("bruno").follow(timeout=0)]
    play(scene, "note who=Ada text=hers secret", "note who=Ben text=his secret")
    assert [[step.events[1].text for step in feed] for feed in feeds] == [["hers", None], [None, "his"]]
    play(scene, "reveal who=Ben")
    assert next(scene.follow(2, player="ana")).events[1].text == "his"


def test_a_task_follows_while_others_play_and_loses_nothing_to_a_cancel(campaign):
    scene = start("d10", campaign=campaign)

    async def night():
        news = scene.follow()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(news), 0.001)
        moves = asyncio.gather(*(asyncio.to_thread(scene.do, "roll", dice="d6") for _ in range(20)))
        heard = []
        async for step in news:
            heard.append(step)
            if step.number == 20:
                await moves
                campaign.close()
        return heard

    assert numbers(asyncio.run(night())) == list(range(1, 21))


def test_following_ends_with_an_export_and_with_a_file_that_is_gone(log, tmp_path):
    with Campaign(log) as campaign:
        assert numbers(Recording.load(exported(campaign.scene(), tmp_path / "it.jsonl")).follow(1)) == [1]
        news = campaign.scene().follow(timeout=5)
        log.unlink()
        with pytest.raises(LogError, match="moved"):
            next(news)
