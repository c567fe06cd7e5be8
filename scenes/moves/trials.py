"""Asking the rules without taking a step: why a command would be refused, or a challenge would stall."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple, NoReturn

from ...events import StepTaken, faces_of
from ...projections import Character, State
from ...projections.fold import rewind
from ..commands import Abstain, Command, Open, Play, Test
from ..dice.sources import DieLabel, NoDice, ScriptedDice, WouldDraw
from ..refusals import Refused
from ..rules.common.rolling import plan_test
from ..rules.decide import decide, play
from ..rules.engine.rule_set import RuleSet, Table
from ..rules.engine.stage import Withheld
from ..rules.guard import wrap_plugin_errors
from ..rules.installed import playable_rules
from .methods import check_can_test


def trial_table(state: State) -> Table | None:
    """A table on which nothing can be rolled, or None for a scene that cannot be played on."""
    rules = playable_rules(state.started)
    return None if rules is None else Table(state, rules, NoDice(WouldDraw))


def why_refused(table: Table, command: Command) -> Refused | None:
    """Why the rules would refuse a command. In a player's state, only reasons that they can see count."""
    try:
        with wrap_plugin_errors(table.rules, WouldDraw, Withheld):
            next(decide(table, command), None)  # The event is never applied, so the state stays as it is.
    except Refused as refusal:
        return refusal
    except (WouldDraw, Withheld):
        pass
    return None


def why_refused_midway(table: Table, command: Command) -> Refused | None:
    """Why the rules would refuse a command after its first event, as they do when typed faces run out.

    The step is played with the highest faces and with the lowest, and taken back. So the answer does not
    depend on the dice that were really drawn.
    """
    state = table.state
    for face in (max, min):
        number = state.step + 1
        try:
            with wrap_plugin_errors(table.rules, WouldDraw, Withheld):
                _take(Table(state, table.rules, _UnshuffledDice(face)), command)
        except Refused as refusal:
            return refusal
        except (WouldDraw, Withheld):
            pass
        finally:
            if state.step == number:
                rewind(state, number)
    return None


def dice_for(state: State, test: Test) -> tuple[int, ...]:
    """The dice that a test would throw, before any explode. There are none if a viewer cannot tell."""
    if (table := trial_table(state)) is None or state.waiting is not None or Test in table.rules.commands:
        return ()
    with suppress(Refused, Withheld), wrap_plugin_errors(table.rules, Withheld):
        return plan_test(table, test).dice
    return ()


_MOST_MOVES, _MOST_WAYS = 100, 500


class DeadEnd(NamedTuple):
    who: str
    why: Refused
    attack: str | None = None


class _LoadedDice(ScriptedDice):
    def __init__(self, face: Callable[[Sequence[int]], int]) -> None:
        super().__init__(())
        self._face = face

    def roll(self, dice: Sequence[int], label: DieLabel | None = None) -> tuple[int, ...]:
        return tuple(self._face(faces_of(sides)) for sides in dice)


class _UnshuffledDice(_LoadedDice):
    """For a player's state, in which the cards to shuffle may be face down."""

    def shuffle(self, cards: Sequence[str]) -> NoReturn:
        raise WouldDraw


def dead_end(fresh_state: Callable[[], State], rules: RuleSet, opening: Open) -> DeadEnd | None:
    """Where a challenge stalls, if it does so with random faces, with the highest and with the lowest."""
    found = None
    for face in (random.Random(0).choice, max, min):
        stalled = _play_out(Table(fresh_state(), rules, _LoadedDice(face)), opening)
        if stalled is None:
            return None
        found = found or stalled
    return found


def dead_attack(state: State, rules: RuleSet, command: Command) -> DeadEnd | None:
    """An attack that nobody could ever make, if a `join` or an `edit` would leave a new one on a sheet.

    The command is played on the state, which is then of no further use.
    """
    table = Table(state, rules, _LoadedDice(max))
    before = _dead_attacks(table)
    _take(table, command)
    new = (
        DeadEnd(who, why, name)
        for (who, name), why in _dead_attacks(table).items()
        if (who, name) not in before
    )
    return next(new, None)


def _dead_attacks(table: Table) -> dict[tuple[str, str], Refused]:
    found: dict[tuple[str, str], Refused] = {}
    for character in table.state.cast.values():
        for attack in character.sheet.attacks:
            try:
                check_can_test(table, character, attack.attribute, attack.skill)
            except Refused as refusal:
                found[character.name, attack.name] = refusal
    return found


def _play_out(table: Table, opening: Open) -> DeadEnd | None:
    state = table.state
    _take(table, opening)
    challenge = next(reversed(state.challenges))
    trial, cast = trial_table(state), [state.cast[who] for who in state.challenges[challenge].terms.who]
    if trial is None or table.rules.cards_are_typed_in(table.options) or any(one.held for one in cast):
        return None  # Cards that are yet to be typed in, or a held roll, stand in the way only for now.
    for number in range(_MOST_MOVES):
        standing = state.challenges[challenge]
        if standing.outcome is not None:
            break
        stalls: list[DeadEnd] = []
        for who in standing.waiting:
            move = _any_move(trial, state.cast[who], challenge, approach=str(number))
            if isinstance(move, Command):
                try:
                    _take(table, move)
                except Refused:  # A game's formula fails with these faces, and need not with others.
                    return None
                break
            stalls.append(DeadEnd(who, move))
        else:
            return stalls[0] if stalls else None
    return None


def _any_move(trial: Table, character: Character, challenge: str, approach: str) -> Command | Refused:
    """Any roll or abstention that the rules would take from a character, or else the likeliest cause."""
    refusals: list[Refused] = []
    for command in islice(_rolls(trial.rules, character, challenge, approach), _MOST_WAYS):
        if (refusal := why_refused(trial, command)) is None:
            return command
        refusals.append(refusal)
    if why_refused(trial, abstain := Abstain(who=character.name, challenge=challenge)) is None:
        return abstain
    # That the plainest roll leaves something unsaid is seldom the cause.
    return next((one for one in refusals if not one.code.endswith("-needed")), refusals[0])


def _rolls(rules: RuleSet, character: Character, challenge: str, approach: str) -> Iterator[Command]:
    sheet = character.sheet
    cards = {"cards": [card.name for card in character.hand[:1]]} if rules.attempt is Play else {}
    skills, attributes = ([None, *(one.name for one in each)] for each in (sheet.skills, sheet.attributes))
    for skill, attribute, said in product(skills, attributes, (None, approach)):
        fields = {"challenge": challenge, "attribute": attribute, "skill": skill, "approach": said}
        yield rules.attempt.read({"who": sheet.who, **fields, **cards}, rules.attempt.do)


def _take(table: Table, command: Command) -> None:
    play(table, command, StepTaken(table.state.step + 1, 0, command.recorded()))
