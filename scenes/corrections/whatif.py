"""Questions that store nothing: what a correction would change, and how a scene might have gone."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

from msgspec import to_builtins
from msgspec.structs import replace

from ...events import Event, StepTaken
from ...projections import State, fold, refold, report
from ...projections.revisions.refold import mark_corrected
from ...projections.revisions.step_index import Revision, command_of
from ..commands import Correct, Void, command_named
from ..commands.corrections import words
from ..dice.sources import NoDice
from ..fields.types import tidy_keys
from ..games import Game, find_game
from ..refusals import Malformed, Refused
from ..rules.common.appeals import amended, is_correction, standing_command
from ..rules.common.carrying import copy_in
from ..rules.decide import play
from ..rules.engine.reading import stored_options
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld
from ..rules.engine.translating import all_fields, in_english, step_in_english
from ..rules.guard import wrap_plugin_errors
from ..rules.installed import for_scene, narration_rules, require_rules, unplayable_refusal
from .changes import Change, Outline, differences, outline, step_changes
from .correcting import CopyAnew, Passing, draft_correction, way_round
from .new_dice import Missing, NewDice
from .other_rules import ChangeOfGame
from .redeciding import Obstacle, Redecided, redecide

_TOLD_BY_THE_TABLE = ("challenge", "down", "order", "waiting")
"""The kinds of change that an answer gives only as the table would stand, and not step by step."""


class WhatIf(NamedTuple):
    """How a scene would come out. Steps that would be refused are left out of it."""

    state: State
    differs: list[int]
    """The steps that would give other events, or be taken out."""
    refused: list[Obstacle]
    changes: list[Change]
    """The rolls and what they did, step by step, and then the table as it would stand."""
    unseen: Sequence[int] = ()
    """The steps that rest on a secret which the player may not see, and so were left as they are."""
    later: Sequence[tuple[str, "WhatIf"]] = ()
    """Each later scene that a previewed correction would run on into, by name."""
    revisions: Sequence[Revision] = ()
    """The events of each step that would differ or be refused, as they are and as they would be."""
    missing: Missing | None = None
    """The next dice that a correction would have to roll or be given. The answer stops short at them."""
    passing: Passing | None = None
    """What would come of adding `pass_turns`, if that would make a difference."""

    @property
    def blocked(self) -> bool:
        """True if a step would be refused, in this scene or a later one."""
        return bool(self.refused) or any(answer.refused for _, answer in self.later)

    @property
    def turned(self) -> list[Change]:
        """The rolls and challenges that would have another outcome than the one that they had."""
        kinds = ("roll", "save", "rejudged", "challenge")
        judged = (one for one in self.changes if one.kind in kinds and one.before and one.after)
        return [
            one
            for one in judged
            if any(one.before.get(name) != one.after.get(name) for name in ("outcome", "winner"))
        ]

    def data(self) -> dict[str, Any]:
        return {
            "state": report(self.state),
            "differs": self.differs,
            "refused": [one.data() for one in self.refused],
            "changes": to_builtins(self.changes),
            "unseen": list(self.unseen),
            "missing": self.missing and self.missing.data(),
            "passing": self.passing and self.passing._asdict(),
            "later": [{"scene": name, **answer.data()} for name, answer in self.later],
        }


def read_correction(state: State, written: Mapping[str, Any]) -> Correct | Void:
    """A `correct` or a `void` to preview, which needs no reason yet."""
    rules = require_rules(state.started)
    fields = tidy_keys(cast("Mapping[str, Any]", step_in_english(written, rules)))
    if not issubclass(kind := command_named(fields.pop("do", None), rules.vocabulary), Correct | Void):
        raise Malformed(words("no-preview", do=kind.do))
    return kind.read({"reason": "?", **fields}, kind.do)


def preview_in_scene(state: State, command: Correct | Void, copy_anew: CopyAnew | None) -> WhatIf:
    """What a `correct` or a `void` would do to its own scene. It is applied to the game master's `state`."""
    rules, taken = require_rules(state.started), StepTaken(state.step + 1, 0, command.recorded())
    table, before = Table(state, rules, NoDice(Withheld)), outline(state)
    with wrap_plugin_errors(rules):
        if not is_correction(command, state):
            play(table, command, taken)
            return _answer(state, before, state.undo.index.indexed().revisions(state.step), [])
        draft = draft_correction(table, command, NewDice(command, None), copy_anew)
        obstacles = list(draft.obstacles)
        refold(state, command.step or 0)
        passing = way_round(table, command, copy_anew, draft)
        if draft.lacking is not None:
            missing = draft.lacking.missing
            answer = _answer(state, before, draft.revisions, obstacles, stops_at=missing.step)
            return answer._replace(missing=missing, passing=passing)
        fold([taken, *draft.events], state)
    answer = _answer(state, before, state.undo.index.indexed().revisions(state.step), obstacles)
    return answer._replace(passing=passing)


def whatif(
    state: State,
    step: int | None,
    new: Mapping[str, Any] | None,
    unset: Sequence[str],
    without: Iterable[int],
    rules: Game | None,
    options: Mapping[str, Any] | None,
) -> WhatIf:
    """Decide a scene again with a changed step, without some steps, or under other rules. Spoils `state`."""
    if (step is None) != (not new and not unset):
        raise Malformed(words("step-with-set"))
    if state.started.algorithm is None:
        raise unplayable_refusal(state.started)
    game = (
        require_rules(state.started) if rules is None else for_scene(find_game(rules, Path()), state.started)
    )
    commands: dict[int, dict[str, Any]] = {}
    if step is not None:
        fields = {"step": step, "reason": "?", "set": new, "unset": unset}
        asked = Correct.read(in_english(fields, all_fields(Correct, game), game), "whatif")
        old = standing_command(state, asked.step)
        if any(event.seals for event in state.undo.index.latest(asked.step)):
            raise Refused(words("step-is-sealed", step=asked.step))
        commands[asked.step] = amended(game, asked.step, old, asked.set or {}, asked.unset or ())
    for number in (dropped := set(without)):
        standing_command(state, number)
    if both := dropped & commands.keys():
        raise Malformed(words("changed-and-dropped", step=min(both)))
    before, first = outline(state), min([*commands, *dropped], default=1)
    copies = None
    with wrap_plugin_errors(game):
        if rules is not None or options or not (commands or dropped):
            (state, copies), first = _begun_under(state, game, options or {}), 1
        steps = redecide(state, game, first, commands, dropped, binding=False, copies=copies)
        return _played_again(state, steps, before)


def _played_again(state: State, steps: Iterable[Redecided], was: Outline) -> WhatIf:
    revisions: list[Revision] = []
    refused: list[Obstacle] = []
    unseen: list[int] = []
    for step, before, after, refusal, sealed in steps:
        revisions.append(Revision(step, before, after))
        if refusal is not None:
            refused.append(Obstacle(step, refusal))
        elif after:
            mark_corrected(state, after)
        if sealed:
            unseen.append(step)
    return _answer(state, was, revisions, refused)._replace(unseen=unseen)


def _answer(
    state: State,
    before: Outline,
    revisions: Sequence[Revision],
    refused: list[Obstacle],
    stops_at: int | None = None,
) -> WhatIf:
    in_the_way = dict(refused)
    changed = [one for one in revisions if list(one.before[1:]) != list(one.after[1:])]
    # A refused attack still shows that it would hit, but no roll is said to vanish with its step.
    unfinished = {*in_the_way, stops_at}
    rolls = [
        change
        for change in step_changes(changed)
        if change.kind not in _TOLD_BY_THE_TABLE
        and (change.after is not None or change.step not in unfinished)
    ]
    differs = [one.step for one in changed if one.step not in in_the_way]
    return WhatIf(state, differs, refused, [*rolls, *differences(before, outline(state))], revisions=changed)


def _begun_under(
    old: State, rules: RuleSet, options: Mapping[str, Any]
) -> tuple[State, dict[int, Sequence[Event]]]:
    """The scene after step 0, with its later steps still to be gone through, and what each `carry` brings."""
    index = old.undo.index.indexed()
    kept = {name: value for name, value in old.options.items() if name in rules.all_options.model_fields}
    given = tidy_keys(in_english(options, all_fields(rules.all_options, rules), rules))
    written = stored_options(rules, kept | given)
    started = replace(
        old.started, rules=rules.name, rules_version=rules.version, options=written, game=rules.source
    )
    carries = {step: copy_in(one) for step, one in index.standing() if command_of(one)["do"] == "carry"}
    try:
        change = ChangeOfGame(narration_rules(old.started), rules)
        state = change.begun(started, index.events[: index.start_of(1) if index.last else None])
        copies: dict[int, Sequence[Event]] = {step: [*map(change.carried, carries[step])] for step in carries}
    except Refused as refusal:
        raise Refused(words("cannot-begin", rules=rules.name, cause=refusal)) from None
    state.undo.index = index
    return state, copies
