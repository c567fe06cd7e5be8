"""Turns, changes to the order, effects that last for rounds, and going down (R2, R5, R7, R11-R13)."""

from collections.abc import Sequence
from math import inf
from typing import Literal

from ....events import (
    Ability,
    ActionBroken,
    Cleared,
    ConditionsAged,
    ConditionStarted,
    Consequence,
    EffectsAged,
    EffectStarted,
    GotUp,
    HelpLapsed,
    Reordered,
    RoundsEnded,
    TurnStarted,
    WentDown,
)
from ....events.abilities import Amount, Until
from ....events.agenda import Aim, DeathSave, Job, PassTurn, Recount, RollOrder
from ....projections import Character
from ....text.names import find_named
from ...commands import Delay, Effect, EndRounds, EndTurn, Reorder
from ...refusals import Refused
from ..engine.rule_set import Table
from ..engine.stage import Events, Stage, Withheld, conditions_of, known, sheet_of
from .abilities import words
from .dying import begin_dying, dying_of, end_dying


def in_order(stage: Stage, name: str) -> str:
    turns, who = stage.turns(), stage.character(name).name
    if who not in turns.actions:
        raise Refused("not-in-order", who=who, challenge=turns.challenge)
    return who


def whose_turn(stage: Stage, name: str) -> str:
    turns, who = stage.turns(), stage.character(name).name
    if who != turns.current:
        raise Refused("not-your-turn", who=who, current=turns.current)
    return who


def break_pending(stage: Stage, who: str) -> Events:
    """Break off a character's unfinished action, if they have one (R4)."""
    if (pending := stage.turns().pending.get(who)) is not None:
        yield ActionBroken(who, pending.name)


def stands(stage: Stage, who: str) -> bool:
    """True if a place in the order takes its turn: not a leaver's (R9), nor that of someone down (P5)."""
    return who in stage.turns().actions and not stage.state.cast[who].down


def end_turn(stage: Table, command: EndTurn) -> Events:
    turns = stage.turns()
    if command.who is not None:
        whose_turn(stage, command.who)
    chosen = None if command.next is None else in_order(stage, command.next)
    if chosen is not None and not stands(stage, chosen):
        raise Refused("is-down", who=chosen)
    if (
        chosen is not None
        and chosen not in turns.due
        and (due := [who for who in turns.due if stands(stage, who)])
    ):
        raise Refused("had-their-turn", who=chosen, rule="R12", choices=", ".join(due[:12]))
    character = stage.state.cast[turns.current]
    if not (character.conditions and (saves := jobs_at_turn_end(stage, character))):
        yield from pass_turn(stage, chosen)
        return
    stage.agenda.tasks.append(PassTurn(chosen))
    _queue(stage, saves, character.name)


def _with_open_terms(stage: Stage, character: Character) -> tuple[ConditionStarted, ...]:
    """A character's conditions, for a rule that needs what they do at the start or the end of a turn."""
    for one in character.conditions if stage.state.started.common_version > 2 else ():
        if one.seals:
            raise Withheld
    return character.conditions


def _job_of(stage: Stage, condition: ConditionStarted, does: Ability, moment: str) -> Job:
    """What a condition does to its bearer."""
    site = f"{condition.who}/{condition.name}/{moment}"
    source = condition.source and stage.state.cast[condition.source]
    hidden = stage.state.hides(stage.state.cast[condition.who]) or (
        stage.state.hides(source) if source else condition.hidden
    )
    return Job("condition", condition.name, condition.source, (does,), site, hidden=hidden)


def _queue(stage: Stage, jobs: Sequence[Job], who: str) -> None:
    stage.agenda.tasks.extend([Aim(stage.agenda.add(job), 0, who) for job in reversed(jobs)])


def jobs_at_turn_start(stage: Stage, character: Character) -> list[Job]:
    """What a character's conditions do to them each turn (E7)."""
    ticking = (one for one in _with_open_terms(stage, character) if one.each_turn)
    return [_job_of(stage, one, Ability(one.name, then=one.each_turn), "start") for one in ticking]


def jobs_at_turn_end(table: Table, character: Character) -> list[Job]:
    """The saves that may end a character's conditions (E7)."""
    jobs: list[Job] = []
    for one in _with_open_terms(table, character):
        if one.ends_on is not None:
            successes = tuple(outcome for outcome, worth in table.rules.outcomes.items() if worth > 0)
            ending = (Consequence(when=successes, clear=one.name),)
            jobs.append(_job_of(table, one, Ability(one.name, save=one.ends_on, then=ending), "end"))
    return jobs


def recharging(table: Table, character: Character) -> list[Job]:
    """What comes back to each resource that is not full. Each job has the name of its resource (G10).

    A hidden sheet rolls for a full one too, and adds nothing, or players would see when it had come back.
    """
    who, jobs = character.name, list[Job]()
    recharge: dict[str, Amount] = table.rules.further(character.sheet, "recharge") or {}
    for name, amount in recharge.items():
        resource = find_named(name, character.spendable)
        if resource and ((is_spent := resource.current < resource.maximum) or table.state.hides(character)):
            change = amount if is_spent else f"0*({amount})"
            does = Ability(resource.name, then=(Consequence(change=change, resource=resource.name),))
            jobs.append(Job("rule", resource.name, who, (does,), f"{who}/{resource.name}/recharge"))
    return jobs


def pass_turn(stage: Table, chosen: str | None = None) -> Events:
    if (character := stage.state.cast[stage.turns().current]).conditions:
        yield from expire(stage, character)
    yield from next_turn(stage, chosen)


def next_turn(stage: Table, chosen: str | None = None) -> Events:
    turns, cast = stage.turns(), stage.state.cast
    if not (stands(stage, turns.current) or any(stands(stage, who) for who in turns.actions)):
        yield from stop_rounds(stage, "nobody-standing" if turns.actions else "nobody-left")
        return
    terms = stage.state.challenges[turns.challenge].terms
    limit = terms.rounds
    for number, places in ((turns.round, turns.due), (turns.round + 1, turns.seats)):
        if limit is not None and number > limit:
            break
        if number > turns.round and terms.extra and terms.extra.get("each_round"):
            stage.agenda.tasks.append(RollOrder(chosen))
            return
        for who in (chosen,) if chosen is not None and chosen in places else places:
            resumed = number == turns.round and who in turns.delayed
            if not resumed and (turns.effects or cast[who].helping or cast[who].conditions):
                yield from reach(stage, cast[who])
            if stands(stage, who):
                actions = turns.actions[who] if resumed else actions_of(stage, who)
                yield TurnStarted(who, number, actions, chosen is not None, resumed)
                if cast[who].conditions and not resumed and (ticks := jobs_at_turn_start(stage, cast[who])):
                    stage.agenda.tasks.append(Recount())
                    _queue(stage, ticks, who)
                if cast[who].sheet.extra and not resumed:
                    _queue(stage, recharging(stage, cast[who]), who)
                return
            if not resumed and who in turns.actions and dying_of(stage, cast[who]) is not None:
                yield TurnStarted(who, number, 0)  # It passes by itself, unless the save gets them up.
                stage.agenda.tasks.append(DeathSave(who))
                return
            if cast[who].conditions:
                yield from expire(stage, cast[who])
    yield from stop_rounds(stage, "last-round")


def reach(stage: Stage, character: Character) -> Events:
    """What happens when the order comes to someone's place, whether or not they take the turn."""
    who = character.name
    if caused := [effect for effect in stage.turns().effects if effect.who == who]:
        yield EffectsAged(who, tuple((effect.name, effect.target) for effect in caused if effect.rounds == 1))
    for challenge in sorted(character.helping):  # H3. A void can change the order in which they are listed.
        yield HelpLapsed(challenge, who)
    if not character.left and any(condition.rounds for condition in character.conditions):
        yield ConditionsAged(who)
    yield from end_lasting(stage, character, "turn")


def end_lasting(stage: Stage, character: Character, until: Until) -> Events:
    """End a character's conditions that last `until` this moment (E7)."""
    for condition in () if character.left else conditions_of(stage.state, character):
        if condition.until == until:
            yield Cleared(character.name, condition.name, expired=True)


def end_sustained(stage: Stage, who: str, ability: str | None = None) -> Events:
    """End the conditions that a character sustains, or those of one of their abilities (E8)."""
    for bearer in stage.state.cast.values():
        for condition in () if bearer.left else bearer.conditions:
            if condition.source == who and condition.hidden and condition.seals:
                raise Withheld
            if condition.source == who and condition.sustained and ability in (None, condition.sustained):
                yield Cleared(bearer.name, condition.name, expired=True)


def sustained_by(stage: Stage, who: str) -> list[str]:
    """The abilities that a character is sustaining (E8)."""
    conditions = (one for bearer in stage.state.present for one in bearer.conditions)
    return list(dict.fromkeys(one.sustained for one in conditions if one.source == who and one.sustained))


def actions_of(stage: Stage, who: str) -> int:
    actions = actions_before_effects(stage, stage.state.cast[who])
    for effect in stage.turns().effects:
        actions += effect.actions if effect.target == who else 0
    return max(0, actions)


def actions_before_effects(stage: Stage, character: Character) -> int:
    """The actions that the rounds, a sheet and its conditions give a turn. That may be below 0."""
    terms = stage.state.challenges[stage.turns().challenge].terms
    actions = known(terms.actions) + sheet_of(character).extra_actions
    for condition in character.conditions:
        actions += condition.actions
    return actions


def expire(_: Stage, character: Character, within: float = 0) -> Events:
    """End a character's conditions that have run out, or that would `within` so many rounds (P7)."""
    for condition in () if character.left else character.conditions:
        if condition.rounds is not None and condition.rounds <= within:
            yield Cleared(character.name, condition.name, expired=True)


def stop_rounds(
    stage: Stage, cause: Literal["called", "last-round", "nobody-left", "nobody-standing", "won"]
) -> Events:
    for who in stage.turns().order:
        yield from break_pending(stage, who)
        yield from expire(stage, stage.state.cast[who], inf)
    for character in stage.state.present:
        yield from end_lasting(stage, character, "turn")
    yield RoundsEnded(cause)


def end_rounds(stage: Stage, _: EndRounds) -> Events:
    yield from stop_rounds(stage, "called")


def _place_of(stage: Stage, name: str, moving: str) -> int:
    """Where someone is in the order, once the one who moves has been taken out of it."""
    if (other := in_order(stage, name)) == moving:
        raise Refused("beside-themselves", who=moving)
    return [who for who in stage.turns().seats if who != moving].index(other)


def reorder(stage: Stage, command: Reorder) -> Events:
    who = in_order(stage, command.who)
    yield Reordered(
        who, _place_of(stage, known(command.before or command.after), who) + (command.before is None)
    )


def delay(stage: Table, command: Delay) -> Events:
    who, turns = whose_turn(stage, command.who), stage.turns()
    place = _place_of(stage, command.after, who) + 1
    if turns.acted:
        raise Refused("too-late-to-delay", who=who)
    if (other := in_order(stage, command.after)) not in turns.due:
        due = [name for name in turns.due if name in turns.actions]
        raise Refused("had-their-turn", who=other, rule="R13", choices=", ".join(due[:12]))
    yield Reordered(who, place, delay=True)
    yield from next_turn(stage)


def effect(stage: Stage, command: Effect) -> Events:
    who = in_order(stage, command.who)
    yield EffectStarted(
        who, command.name, in_order(stage, command.target or who), command.rounds, command.actions
    )


def fall_or_rise(stage: Table, character: Character, *, arrives: bool = False) -> Events:
    """Put a character down at no health, or get them up. Call it whenever health may have changed (P5).

    If it was their turn, that passes once the step's consequences have all fallen. Someone who `arrives`
    from another scene is dying only if they were there.
    """
    who, turns = character.name, stage.state.turns
    is_down = (health := character.health) is not None and health.current == 0
    if character.down and not is_down:
        yield GotUp(who)
        yield from end_dying(stage, character)
    elif is_down and not character.down:
        yield WentDown(who)
        if turns is not None:
            yield from break_pending(stage, who)
        yield from end_sustained(stage, who)
        if not arrives:
            yield from begin_dying(stage, character)


def pass_turn_if_down(stage: Table) -> Events:
    if (turns := stage.state.turns) is not None and stage.state.cast[turns.current].down:
        yield from pass_turn(stage)


def check_standing(character: Character) -> None:
    if character.down:
        raise Refused("is-down", who=character.name)


def check_able(stage: Stage, character: Character) -> None:
    """Refuse an action or a reaction from someone who is down or helpless (P5, E7)."""
    check_standing(character)
    for condition in character.conditions and conditions_of(stage.state, character):
        if condition.helpless:
            raise Refused(words("is-helpless", who=character.name, name=condition.name))
