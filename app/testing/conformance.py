"""What every rule set must hold to. Call `check_rule_set` from a test of your own."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from ...projections import report
from ...scenes import Campaign, Refused, Scene
from ...scenes.games import Game
from ...scenes.moves import Role, moves
from ...scenes.odds import NoOdds, odds_of, walked_odds
from ...scenes.rules import RuleSet
from ...text import LANGUAGES, pieces, speaking
from ..narration import explain, narrate, status
from .random_moves import filled_in

__all__ = ["check_rule_set"]

_ENDS_PLAY = ("close", "leave")
_FIXED_WORDS = ("about.", "example.", "typed.", "outcome.", "kind.", "field.", "label.")
_TRIES = 50
_WALK_BUDGET = 200_000
"""A walk that is longer than this, about a fifth of a second, is not compared."""


def check_rule_set(
    name: Game,
    *,
    cast: Mapping[str, Mapping[str, Any]],
    options: Mapping[str, Any] | None = None,
    steps: int = 150,
    seed: int = 0,
) -> None:
    """Play a game at random, from its own forms. `AssertionError` lists each fault found.

    `name` is that of an installed rule set, or the path of a game file, or the table that such a file holds.
    The `cast` needs enough characters for each kind of challenge, with the sheets that its rolls need.
    """
    start = partial(Campaign().start, title="Conformance", rules=name, cast=cast, options=options, seed=seed)
    scene = start()
    faults = [*_faults_in_words(scene.rule_set), *_faults_in_play(scene, Random(seed), steps)]
    opened = {challenge.kind for challenge in scene.state.challenges.values()}
    for kind in (kind for kind in scene.rule_set.kind_named if kind not in opened):
        faults += _faults_in_opening(start(), kind, Random(seed))
    faults += _faults_in_record(scene)
    if faults:
        raise AssertionError("\n".join(dict.fromkeys(faults)))


def _faults_in_words(rules: RuleSet) -> Iterator[str]:
    outcomes = {*rules.outcomes, *(outcome for kind in rules.kinds for outcome in kind.outcomes)}
    if rules.source is not None:  # A file need not word its outcomes: their names then serve.
        outcomes -= set(rules.outcomes)
    needed = [*(f"outcome.{one}" for one in sorted(outcomes)), *(f"kind.{one}" for one in rules.kind_named)]
    needed += (f"why.{subject}" for subject in rules.reasons)
    yield from (f"the catalogue lacks {key}" for key in needed if rules.say(key) is None)
    for key in rules.words.keys():  # noqa: SIM118 - a catalogue is no mapping
        if key.startswith(_FIXED_WORDS) and _fields(rules.words.forms(key, "en")):
            yield f"{key} has a placeholder, which nothing fills"
        for language in LANGUAGES:
            if _fields(rules.words.forms(key, language)) - _fields(rules.words.forms(key, "en")) - {"count"}:
                yield f"{key} has a placeholder in {language} that it lacks in English"


def _fields(forms: tuple[str, ...]) -> set[str]:
    return {piece.field for form in forms for piece in pieces(form) if piece.field}


def _faults_in_play(scene: Scene, chance: Random, steps: int) -> Iterator[str]:
    unopened = dict(scene.rule_set.kind_named)
    untried = {command.do for command in scene.rule_set.commands}
    for _ in range(steps):
        offered = [move for move in moves(scene.state, Role(None)) if move.command["do"] not in _ENDS_PLAY]
        wanted = [
            move for move in offered if move.command.get("kind") in unopened or move.command["do"] in untried
        ]
        due = [move for move in offered if move.due]
        command = filled_in(
            chance.choice(chance.choice([due, wanted, offered]) or offered), scene.state, chance
        )
        untried.discard(command["do"])
        state = scene.state
        before = report(state)
        try:
            scene.do(command)
        except Refused as refusal:
            if refusal.code == "rules-failed":
                yield f"{command} crashed: {refusal}"
            elif str(refusal) == refusal.code:
                yield f"the refusal {refusal.code} has no words: raise Refused(words({refusal.code!r}, …))"
            elif report(state) != before:
                yield f"{command} was refused after it had changed the state"
        else:
            yield from _faults_in_drawing(scene)
            if unopened.pop(command.get("kind", ""), None):
                yield from _faults_in_odds(scene, {"do": "finish", "challenge": command["id"]})


def _faults_in_opening(scene: Scene, kind: str, chance: Random) -> Iterator[str]:
    """Try, in a fresh scene, a kind that random play missed, so that bad luck is not taken for a fault."""
    for move in [
        move for move in moves(scene.state, Role(None)) if move.command.get("kind") == kind
    ] * _TRIES:
        with suppress(Refused):
            challenge = scene.do(filled_in(move, scene.state, chance)).command["id"]
            yield from _faults_in_drawing(scene)
            yield from _faults_in_odds(scene, {"do": "finish", "challenge": challenge})
            return
    yield f"no {kind} could be opened with this cast"


def _faults_in_drawing(scene: Scene) -> Iterator[str]:
    """Crashes in drawing a challenge. The story passes over them, so that a log stays readable."""
    for challenge in scene.state.challenges.values():
        kind, terms, standing = scene.rule_set.kind_named[challenge.kind], challenge.terms, challenge.standing
        try:
            list(kind.show(kind.unpacked(standing), kind.settings_of(terms)))
            list(kind.describe(kind.settings_of(terms)) or ())
            kind.has_moved(standing, terms)
        except Exception as error:
            yield f"drawing a {kind.name} crashed: {error!r}"


def _faults_in_odds(scene: Scene, finish: dict[str, Any]) -> Iterator[str]:
    try:
        odds = odds_of(scene, finish)
        walked = walked_odds(scene, finish, units=_WALK_BUDGET)
    except (NoOdds, Refused):
        return
    for fast, slow in ((odds.outcomes, walked.outcomes), (odds.winners, walked.winners)):
        if fast != slow:
            yield f"the fast odds of {finish} are {fast}, and its rules give {slow}"


def _faults_in_record(scene: Scene) -> Iterator[str]:
    if scene.replay() != scene.state:
        yield "a rule changed the state, other than by yielding an event"
    for view in (scene, *map(scene.seen_by, scene.players)):
        yield from (f"the audit fails: {problem}" for problem in view.audit().problems)
        for language in LANGUAGES:
            with speaking(language):
                for step, state in view.timeline(shared=True):
                    status(state)
                    if not narrate(step, state):
                        yield f"{step.command} has no story"
                for roll in view.state.rolls[-3:]:
                    explain(view, roll.step)
