"""A fault in what one viewer is shown stays with that viewer."""

import pytest
from web.serving import code

from scenelog.app.web.live.reader import RequestView
from support import play, start


def next_of(kind, events):
    return next(data for heard, _, data in events if heard == kind)


def next_error(events):
    return next(data["error"] for kind, _, data in events if kind == "status" and data["error"])


def break_the_game_masters_table(patch, fault):
    working = RequestView.table

    def table(look, viewer, to=None):
        if viewer.player is None:
            raise fault("a secret of the game master's")
        return working(look, viewer, to)

    patch.setattr(RequestView, "table", table)


@pytest.mark.parametrize("fault", [KeyError, RecursionError, StopIteration, SystemExit])
def test_one_viewers_fault_ends_no_stream(campaign, serve, monkeypatch, caplog, fault):
    scene = start(campaign=campaign)
    table = serve()
    with table.events(None, status=1) as masters, table.events("ana") as anas:
        next(masters), next(anas)
        with monkeypatch.context() as patch:
            break_the_game_masters_table(patch, fault)
            for number in (1, 2):
                play(scene, "note text=on")
                assert next_of("step", anas)["step"] == number
            assert next_error(masters)["code"] == "server-fault"
        assert [next_of("step", masters)["step"] for _ in range(2)] == [1, 2]
    assert [record.exc_info[0] for record in caplog.records if record.exc_info] == [fault]


def test_a_fault_that_all_share_is_told_and_outlived(campaign, serve, monkeypatch):
    scene = start(campaign=campaign)
    with serve().events("ana", status=1, lang="pt") as anas:
        next(anas)
        with monkeypatch.context() as patch:
            patch.setattr(RequestView, "__init__", lambda *_: 1 / 0)
            assert "anfitrião" in next_error(anas)["message"]
        play(scene, "note text=on")
        assert next_of("step", anas)["step"] == 1


def test_a_routes_fault_is_answered_as_an_error_and_logged(campaign, serve, monkeypatch, caplog):
    start(campaign=campaign)
    break_the_game_masters_table(monkeypatch, KeyError)
    answer = serve().get(None, "api/table")
    assert code(answer) == (500, "server-fault")
    assert ("a secret" in answer.text, "a secret" in caplog.text) == (False, True)
