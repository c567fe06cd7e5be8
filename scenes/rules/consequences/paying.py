"""Starting an ability or a reaction: who may, what it costs, and the job that it puts on the agenda."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....events import Ability, Joined, Reacted, Resource, Spent, Used
from ....events.abilities import AimRule, Auto, Moment
from ....events.agenda import Aim, Job, Retarget
from ....events.characters import LUCK
from ....projections import Character, State, Turns
from ....text.names import find_named, name_key
from ...refusals import Refused, misspelt
from ..common.abilities import abilities_on, parts_of
from ..common.actions import check_allowance, payment
from ..common.bonuses import attribute_of, skill_of
from ..common.foreseeing import check_can_save
from ..common.rolling import defence_of
from ..common.turns import break_pending, check_able, end_sustained, fall_or_rise, in_order
from ..common.writing import Checker, as_resource
from ..engine.rule_set import Table
from ..engine.stage import Events, sheet_of


class Aiming(NamedTuple):
    """How one use of an ability chooses its targets."""

    rule: AimRule
    preferred: tuple[str, ...] = ()
    """The characters to take before any other."""


def resource_of(character: Character, name: str | None) -> Resource | None:
    """One of a character's resources, or with no name their health."""
    sheet_of(character)
    if name is None:
        return character.health
    found = find_named(name, character.spendable)
    return found or (find_named(LUCK, character.spendable) if as_resource(name) == LUCK else None)


def needed_resource(character: Character, name: str | None) -> Resource:
    if found := resource_of(character, name):
        return found
    if not character.resources:
        raise Refused("no-resources", who=character.name)
    names = (resource.name for resource in character.spendable)
    raise Refused("unknown-resource", who=character.name, **misspelt(name or "", names))


def _paying(ability: Ability, sheet: Sequence[Ability]) -> Iterator[Ability]:
    """An ability and all its parts, each of which pays its own `uses` (E6)."""
    yield ability
    for part in filter(None, (find_named(name, sheet) for name in ability.parts)):
        yield from _paying(part, sheet)


def uses_of(sheet: Joined, ability: Ability) -> list[tuple[str, int]]:
    """Each resource that an ability or one of its parts uses, as written, with the amount."""
    paying = _paying(ability, list(abilities_on(sheet)) if ability.parts else ())
    return [use for one in paying for use in (one.uses or {}).items()]


def owed_for(character: Character, ability: Ability) -> dict[Resource, int]:
    """How much of each of a character's resources an ability takes, with all its parts."""
    owed: dict[Resource, int] = {}
    for name, amount in uses_of(sheet_of(character), ability):
        resource = needed_resource(character, name)
        owed[resource] = owed.get(resource, 0) + amount
    return owed


def price_of(character: Character, ability: Ability) -> tuple[Spent, ...]:
    """What using an ability takes from a character's resources. Refused if they have too little."""
    owed = owed_for(character, ability)
    for resource, amount in owed.items():
        if amount > resource.current:
            raise Refused(
                "too-little-left", who=character.name, name=resource.name, left=resource.current, cost=amount
            )
    return tuple(Spent(resource.name, amount, resource.current - amount) for resource, amount in owed.items())


def aims_of(user: Character | None, ability: Ability, targets: Sequence[str]) -> list[tuple[Ability, str]]:
    """Each part of an ability with its target, in the order in which they are made (E2, E6)."""
    if not ability.parts:
        return [(ability, target) for target in targets]
    sheet = [] if user is None else list(abilities_on(sheet_of(user)))
    tops = filter(None, (find_named(name, sheet) for name in ability.parts))
    return [
        (part, targets[min(at, len(targets) - 1)] if part.targets or user is None else user.name)
        for at, top in enumerate(tops)
        for part in parts_of(top, sheet)
    ]


def check_aims(table: Table, user: Character | None, aims: Sequence[tuple[Ability, str]]) -> None:
    """Refuse now what a test or a save would be refused for later, once dice had been drawn (T8)."""
    for part, name in aims:
        target = table.state.cast[name]
        if part.test is not None and user is not None:
            if target is user and part.targets:
                raise Refused("own-target", who=name)
            if user.held is not None:
                raise Refused("roll-held", who=user.name)
            skill_of(table, user, part.test.skill, None)
            if table.rules.takes_nd and part.test.against is None and part.targets:
                defence_of(table, target)
        if part.save is not None:
            attribute_of(target, part.save.attribute)
        check_can_save(table.state, part.then, target, user)


def start(
    table: Table,
    user: Character | None,
    ability: Ability,
    aims: Sequence[tuple[Ability, str]],
    manner: Mapping[str, Any] | None = None,
    aiming: Aiming | None = None,
) -> Events:
    """Pay an ability's `uses`, and put it on the agenda. It has been checked.

    With `aiming`, only the first part that takes a target keeps it. Each later one chooses afresh (P13).
    """
    state, who = table.state, user and user.name
    hidden, targets = user is not None and state.hides(user), tuple(dict.fromkeys(name for _, name in aims))
    aimed = [at for at, (part, _) in enumerate(aims) if part.targets] if aiming and ability.parts else []
    if aimed:
        targets = (aims[aimed[0]][1],)
    yield Used(who, ability.name, targets, hidden, () if user is None else price_of(user, ability))
    if user is not None:
        if ability.sustained or any(part.sustained for part, _ in aims):
            yield from end_sustained(table, user.name)
        yield from fall_or_rise(table, user)  # Health can be spent too.
    in_parts = bool(ability.parts)
    job = Job(
        "reaction" if ability.is_reaction else "use",
        ability.name,
        who,
        tuple(part for part, _ in aims) if in_parts else (ability,),
        ability.name if ability.is_reaction else "",
        dict(manner) if manner else None,
        is_shared=not in_parts and len(aims) > 1,
        in_parts=in_parts,
        sustained=ability.sustained,
        hidden=user is None
        or hidden
        or any(state.hides(table.character(name)) for name in (manner or {}).get("saves", ())),
    )
    number = table.agenda.add(job)
    for at, (_, name) in reversed(list(enumerate(aims))):
        table.agenda.tasks.append(
            Retarget(number, at, *aiming) if aiming and at in aimed[1:] else Aim(number, at * in_parts, name)
        )


def reactions_of(state: State, character: Character) -> list[Ability]:
    """The reactions on a character's sheet, and then those of the scene that have other names."""
    own = [one for one in sheet_of(character).abilities if one.is_reaction]
    return own + [one.whole for one in state.reactions.values() if not (own and find_named(one.name, own))]


def auto_of(character: Character, reaction: Ability) -> Auto | None:
    """When a reaction is made without asking, if its sheet or its player has said (P14)."""
    chosen = character.auto.get(name_key(reaction.name))
    return reaction.auto if chosen is None else chosen.auto


def check_has_begun(turns: Turns, who: str) -> None:
    """Refuse a reaction before a character's first turn, unless reactions are counted apart (R6, G9)."""
    if who not in turns.have_begun and "reactions" not in turns.allowances:
        raise Refused("before-first-turn", who=who)


def check_can_react(table: Table, character: Character, reaction: Ability) -> None:
    """Refuse a reaction that a character cannot make just now, whatever it would answer (R6)."""
    who, turns = in_order(table, character.name), table.turns()
    check_able(table, character)
    check_has_begun(turns, who)
    if "reactions" not in turns.allowances:
        payment(turns, who, reaction.cost)
    elif reaction.cost:
        check_allowance(turns, who, "reactions")
    if not is_bare(table.state, reaction):
        check_can_make(table, character, reaction)
        price_of(character, reaction)


def check_can_make(table: Table, character: Character, reaction: Ability) -> None:
    """Refuse one of the scene's reactions if it names something that a character's sheet lacks."""
    if reaction not in sheet_of(character).abilities:
        Checker(table.rules, character.sheet).ability(reaction, f"reactions.{reaction.name}")


def is_bare(state: State, reaction: Ability) -> bool:
    """True for one of the scene's reactions that only costs actions."""
    declared = state.reactions.get(name_key(reaction.name))
    return declared is not None and declared.ability is None and declared.whole == reaction


def aims_of_reaction(
    table: Table, character: Character, reaction: Ability, target: str
) -> list[tuple[Ability, str]]:
    aims = aims_of(character, reaction, [target])
    check_aims(table, character, aims)
    return aims


def make_reaction(
    table: Table,
    character: Character,
    reaction: Ability,
    answers: str,
    target: str | None,
    where: int | Moment,
    manner: Mapping[str, Any] | None = None,
    *,
    by_hand: bool = False,
) -> Events:
    """Pay for a reaction to a prompt, by its number, or to a moment, and put it on the agenda."""
    who, bare = character.name, by_hand and is_bare(table.state, reaction)
    aims = [] if bare else aims_of_reaction(table, character, reaction, target or who)
    yield from break_pending(table, who)
    prompt, moment = (where, None) if isinstance(where, int) else (None, where)
    if reaction.cost and "reactions" in table.turns().allowances:
        yield Reacted(who, reaction.name, 0, answers, prompt, target, moment, "reactions")
    else:
        yield Reacted(who, reaction.name, reaction.cost, answers, prompt, target, moment)
    if not bare:
        yield from start(table, character, reaction, aims, manner)
