"""The `fight` command, which plays the running rounds on by plans and simple tactics (P12, P13)."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...events import Attack, Won
from ...projections import Character, State
from ...text.names import name_key, spelling_of
from .. import commands
from ..commands import Command, EndTurn, Fight, FightTactic
from ..dice.sources import NoDice, WouldDraw
from ..refusals import Refused
from .common.abilities import words
from .common.rolling import defence_of
from .common.turns import end_turn, in_order, stop_rounds
from .common.writing import at_path, stored_plan
from .consequences.aiming import side_of
from .consequences.following import follow_through
from .consequences.using import attack, attack_of, use
from .engine.reading import check_fields
from .engine.rule_set import Rule, Table
from .engine.stage import Events, Stage, distinct, known
from .finish import MAX_ROLLS
from .plans import Move, check_plan, moves_in, next_use, plan_may_wait

MAX_TURNS = 10 * MAX_ROLLS
"""In a crowd where few can attack, the limit on attacks alone would allow a step of any size."""
END_TURN = EndTurn()
_RULES: dict[type[Command], Rule] = {EndTurn: end_turn, commands.Attack: attack, commands.Use: use}


class Fighter(NamedTuple):
    """How one character fights."""

    side: str
    """The `name_key` of the side's name."""
    attack: Attack | None
    """What they attack with, if they have no plan."""
    first_target: str | None
    attack_fields: Mapping[str, Any]
    """The other fields of each of their attacks, and of each ability that has a test."""
    plan: tuple[Move, ...] = ()


def fight(table: Table, command: Fight) -> Events:
    if not is_decided(table, fighters := fighters_of(table, command)):
        check_fighters(table, fighters)
    table.unattended = True
    for made, move in enumerate(moves_of(table, command, fighters)):
        try:
            rule = table.rules.commands.get(type(move)) or _RULES[type(move)]
            events = rule(table, move)
            first = next(events, None)
        except Refused:
            if made:  # Those rolls stand: refusing now would throw away dice that were drawn.
                table.agenda.tasks.clear()
                return
            raise
        if first is not None:
            yield first
            yield from events
        yield from follow_through(table)
        if table.is_long_enough:
            break
    if table.state.turns is not None and is_decided(table, fighters):
        yield victory(table)
        yield from stop_rounds(table, "won")


def fighters_of(table: Table, command: Fight) -> dict[str, Fighter]:
    """How each character in the rounds fights, in the order of turns."""
    order, written = table.turns().order, command.tactics or {}
    distinct(written)
    tactics = {in_order(table, name): tactic for name, tactic in written.items()}
    return {who: _fighter(table, table.state.cast[who], tactics.get(who)) for who in order}


def check_fighters(table: Table, fighters: Mapping[str, Fighter]) -> None:
    """Refuse a slip in anyone's sheet or tactic before any die is drawn (T8)."""
    standing = {one.name: fighters[one.name] for one in standing_in_order(table)}
    armed = {fighter.side for fighter in standing.values() if fighter.attack is not None}
    for who, fighter in standing.items():
        if table.rules.takes_nd and armed - {fighter.side}:
            defence_of(table, table.state.cast[who])
    out_of_turn = Table(replace(table.state, turns=None), table.rules, NoDice(WouldDraw))
    for who, fighter in fighters.items():
        check_plan(table, table.state.cast[who], fighter.plan)
    for who, fighter in standing.items():
        if is_helpless(table, table.state.cast[who]):
            continue
        if fighter.attack is not None and (target := target_of(table, fighters, who)) is not None:
            with suppress(WouldDraw):
                rule = table.rules.commands.get(commands.Attack, attack)
                next(rule(out_of_turn, attack_by(table, who, fighter, target)))


def _fighter(table: Table, character: Character, tactic: FightTactic | None) -> Fighter:
    sheet, side = character.sheet, name_key(side_of(character))
    used, plan, target, attack_fields = next(iter(sheet.attacks), None), sheet.plan, None, dict[str, Any]()
    if tactic is not None:
        check_fields(table.rules, tactic)
        target = None if tactic.target is None else in_order(table, tactic.target)
        if target is not None and name_key(side_of(table.state.cast[target])) == side:
            raise Refused("same-side", who=character.name, target=target)
        attack_fields = tactic.model_dump(exclude_defaults=True, exclude={"attack", "target", "plan"})
        if tactic.attack is not None and tactic.plan:
            with at_path(f"tactics.{character.name}"):
                raise Refused(words("not-both", field="attack", what="plan"))
        if tactic.attack is not None:
            used, plan = attack_of(character, tactic.attack), ()
        elif tactic.plan is not None:
            plan = stored_plan(sheet, tactic.plan, f"tactics.{character.name}.plan")
    return Fighter(side, None if plan else used, target, attack_fields, moves_in(sheet, plan))


def unused_abilities(characters: Iterable[Character], fights: Sequence[Fight]) -> dict[str, list[str]]:
    """What each character could `use`, if in one of these fights they have no plan, and so never do."""
    found = {
        who.name: [one.name for one in who.sheet.abilities if not one.is_reaction]
        for who in characters
        if not all(has_plan(who, command) for command in fights)
    }
    return {who: names for who, names in found.items() if names}


def has_plan(character: Character, command: Fight) -> bool:
    """True if a character follows a plan in a fight: their tactic's, or else their sheet's."""
    tactics = command.tactics or {}
    tactic = tactics.get(spelling_of(character.name, tactics) or "", FightTactic())
    return tactic.attack is None and bool(character.sheet.plan if tactic.plan is None else tactic.plan)


def standing_in_order(stage: Stage) -> list[Character]:
    return [character for who in stage.turns().order if not (character := stage.state.cast[who]).down]


def is_decided(stage: Stage, fighters: Mapping[str, Fighter]) -> bool:
    cast = stage.state.cast
    return len({fighter.side for who, fighter in fighters.items() if not cast[who].down}) <= 1


def target_of(stage: Stage, fighters: Mapping[str, Fighter], who: str) -> str | None:
    """The named target, or else the weakest foe standing. A foe with no health resource comes last."""
    cast, side, target = stage.state.cast, fighters[who].side, fighters[who].first_target
    if target is not None and not cast[target].down:
        return target
    target, least = None, inf
    for other in stage.turns().seats:  # The order may have been rolled anew since the fight began.
        if other in fighters and fighters[other].side != side and not (character := cast[other]).down:
            health = character.resources[0].current if character.resources else inf
            if target is None or health < least:
                target, least = other, health
    return target


def attack_by(table: Table, who: str, fighter: Fighter, target: str) -> commands.Attack:
    fields = table.rules.automatic(table, who, fighter.attack_fields)
    return commands.Attack.made(who=who, name=known(fighter.attack).name, target=target, **fields)


def moves_of(
    table: Table,
    command: Fight,
    fighters: Mapping[str, Fighter],
    choose: Callable[[State, str], Command | None] | None = None,
) -> Iterator[Command]:
    """The moves of a fight. The caller plays each one before asking for the next.

    `choose` is asked before every move, and returns None to leave it to a plan or the simple tactics.
    """
    state = table.state
    attacks = other_moves = idle_turns = 0
    decided, acted, falls = is_decided(table, fighters), False, table.turns().falls
    turn, taken = None, set[str]()
    while state.turns is not None and not decided:
        if attacks == MAX_ROLLS or other_moves == MAX_TURNS or idle_turns > len(state.turns.seats):
            return
        who = state.turns.current
        move, is_planned = choose and choose(state, who), False
        if move is None and fighters[who].plan:
            if turn != (state.turns.round, who):
                turn, taken = (state.turns.round, who), set[str]()
            move = _planned_move(table, fighters[who], who, taken)
            is_planned = move is not END_TURN
        move = move or _simple_move(table, fighters, who, acted=acted)
        if type(move) is EndTurn:
            # A user's tactics may be waiting for a later round.
            idle_turns = 0 if acted or choose or _has_timer(table, fighters) else idle_turns + 1
            other_moves, acted = other_moves + 1, False
        yield move
        if (turns := table.state.turns) is None:
            return
        if is_planned or type(move) is commands.Attack:
            attacks, idle_turns, acted = attacks + 1, 0, turns.current == who
            other_moves += not acted  # A game's own attack may fell the attacker, which ends the turn.
        elif type(move) is not EndTurn:
            other_moves, acted = other_moves + 1, turns.current == who and turns.acted
            fighters = fighters_of(table, command)  # The move may have changed a sheet or the order.
            falls = None
        if turns.falls != falls:
            decided, falls = is_decided(table, fighters), turns.falls


def _planned_move(table: Table, fighter: Fighter, who: str, taken: set[str]) -> Command:
    """Take the first entry of a plan that can be taken, and add it to those of this turn. Or end the turn."""
    if is_helpless(table, table.state.cast[who]):
        return END_TURN
    move = next_use(
        table, table.state.cast[who], fighter.plan, fighter.first_target, fighter.attack_fields, taken
    )
    if move is None:
        return END_TURN
    taken.add(move.name)
    return move


def _simple_move(table: Table, fighters: Mapping[str, Fighter], who: str, *, acted: bool) -> Command:
    """Attack while that can be paid for, or once if it is free. Then end the turn."""
    used = fighters[who].attack
    if (
        used is None
        or used.cost > table.turns().actions[who]
        or (acted and not used.cost)
        or is_helpless(table, table.state.cast[who])
    ):
        return END_TURN
    return attack_by(table, who, fighters[who], known(target_of(table, fighters, who)))


def is_helpless(_: Stage, character: Character) -> bool:
    return any(one.helpless for one in conditions) if (conditions := character.conditions) else False


def _has_timer(table: Table, fighters: Mapping[str, Fighter]) -> bool:
    """Whether a round in which nobody attacks may still lead to something."""
    turns, state = table.turns(), table.state
    timed = (has_timed_condition(state.cast[who]) for who in turns.actions)
    waiting = (plan_may_wait(table, state.cast[who], fighter.plan) for who, fighter in fighters.items())
    return bool(state.challenges[turns.challenge].terms.rounds or turns.effects or any(timed) or any(waiting))


def has_timed_condition(character: Character) -> bool:
    return any(one.is_timed or one.each_turn or one.ends_on for one in character.conditions)


def sides_in_order(stage: Stage) -> list[str]:
    """The sides in the fight, each spelt as by its first member in the cast, whatever the dice."""
    seated, sides = stage.turns().actions, dict[str, str]()
    for side in (side_of(one) for one in stage.state.cast.values() if one.name in seated):
        sides.setdefault(name_key(side), side)
    return list(sides.values())


def victory(stage: Stage) -> Won:
    standing = standing_in_order(stage)
    side = spelling_of(side_of(standing[0]), sides_in_order(stage))
    hidden = all(map(stage.state.hides, standing))
    return Won(tuple(one.name for one in standing), stage.turns().round, hidden, side)
