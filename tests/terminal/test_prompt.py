"""Completion and history at the interactive prompt."""

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from scenelog.app.terminal.active_scene import ActiveScene
from scenelog.app.terminal.interpreter import Interpreter
from scenelog.app.terminal.prompt import LineCompleter, past_lines, run_prompt
from scenelog.scenes import Campaign
from support import start


@pytest.fixture
def interpreter(tmp_path):
    with Campaign(tmp_path / "game.db") as campaign:
        start("d20", 'join who="Old Tom"', "open id=duel kind=opposed who=Ada,Ben", campaign=campaign)
    with ActiveScene(tmp_path / "game.db", None) as active:
        yield Interpreter(active)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("de", ["delay", "declare", "define"]),
        ("settle ", ["Ada", "Ben", "Cid", '"Old Tom"', "who=", "faces=", "damage_faces="]),
        ("test who=Ada adv", ["advantage"]),
        ("test who=o", ['"Old Tom"']),
        ("test who=Ben skill=", ["Lore", "Climb"]),
        ("test challenge=", ["duel"]),
        ("open who=Ada,b", ["Ben"]),
        ("open kind=s", ["single", "series"]),
        ("react name=p", ["Parry"]),
    ],
)
def test_completion(interpreter, typed, offered):
    completions = LineCompleter(interpreter).get_completions(Document(typed), CompleteEvent())
    assert [completion.text for completion in completions] == offered


def test_history_comes_from_the_log(interpreter):
    assert past_lines(interpreter.active) == ['join who="Old Tom"', "open id=duel kind=opposed who=Ada,Ben"]


def test_a_line_that_cannot_be_read_gets_an_example_for_these_rules(interpreter, capsys):
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text("join Old Tom\rquit\r")
        run_prompt(interpreter)
    assert "example  join Íris player=ana attributes.Acuity=3 " in capsys.readouterr().out


def test_the_prompt_outlives_a_refusal(interpreter, capsys):
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text("end-turn\rfinish challenge=duel\rquit\r")
        run_prompt(interpreter)
    assert "Not done: no rounds are running" in capsys.readouterr().out
    assert interpreter.active.scene.state.challenges["duel"].outcome is not None
