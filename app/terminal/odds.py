"""The `odds` aside: which step is asked about, and its chances."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from ...scenes import Recording, Scene
from ...scenes.commands import Command, Finish
from ...scenes.lines import command_word, parse_typed
from ...scenes.odds import NoOdds, Odds, chart_of, odds_of, simulate
from ...scenes.rules import RuleSet, read_command
from ...scenes.sheet_files import SheetFiles
from ...text import spelling_of
from ..narration.chances.odds import chart, estimated, exact, say
from ..narration.lines import line, plain, strong
from .output import show
from .reports import show_section


def show_odds(scene: Scene, text: str) -> None:
    """Show the odds of a typed line, or with none, of finishing the challenge that was opened last."""
    if text:
        step = read_asked_step(scene, [text])
    elif challenges := scene.current.open_challenges:
        step = Finish(challenge=challenges[-1].id)
        show([line(strong(step.challenge))])
    else:
        show([say("nothing-open")])
        return
    try:
        odds = odds_of(scene, step)
    except NoOdds as refusal:
        if not refusal.can_be_simulated:
            raise
        estimate = estimated(simulate(scene, step), scene.rule_set)
        show([say("estimate-instead", "faint"), *estimate], first="  ")
    else:
        show_chances(odds, chart_of(scene, step), scene.rule_set)


def show_chances(odds: Odds, by_nd: Mapping[int, Fraction], rules: RuleSet) -> None:
    show(exact(odds, rules), first="  ")
    show_section(plain(say("by-nd")), list(chart(by_nd)))


def read_asked_step(scene: Recording, words: Sequence[str]) -> Command:
    """Read a typed line, or a challenge's id and any fields of its `finish`.

    A lone word is a whole line. Several were already split and unquoted by the shell.
    """
    rules, text = scene.rule_set, " ".join(words)
    state = scene.current if isinstance(scene, Scene) else scene.state
    if (challenge := spelling_of(text, state.unfinished)) is not None:
        return Finish(challenge=challenge)
    if command_word(text.split(), rules)[0] is None:
        words = [f"finish {text}"] if len(words) == 1 else ["finish", *words]
    step = parse_typed(words, rules, state, lambda: scene.state)
    return read_command(rules, SheetFiles(Path()).whole_step(step, rules))
