"""`use` and `attack`, and the `continue` that sets off a long one (E2, E6 and P6)."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from ....events import Ability, Attack, Begun, Event
from ....events.abilities import AimRule
from ....events.agenda import Aim, Job
from ....projections import Character
from ....text.names import find_named, name_key
from ... import commands
from ...commands import Command, Continue, Use
from ...commands.plans import words as plan_words
from ...commands.rolls import ATTEMPTING
from ...dice.amounts import parse_amount
from ...dice.sources import DieLabel
from ...dice.typed import TYPED_FIELDS, TypedFaces
from ...refusals import Refused, misspelt
from ..common.abilities import abilities_on, as_ability, bound, parts_of, words
from ..common.actions import pay_more, take_action, take_bonus_action
from ..common.rolling import free_to_roll
from ..common.sheets import library_for, merged
from ..common.turns import check_able, in_order
from ..common.writing import Checker
from ..engine.reading import check_fields, read_command
from ..engine.rule_set import Table
from ..engine.stage import Events, distinct, known, sheet_of
from .aiming import AT_FOES, are_allies, candidates, choose_targets, ranked, rule_for
from .calling import cards_of, check_has_test, manner_of
from .following import work_through
from .paying import Aiming, aims_of, check_aims, price_of, start
from .table_world import TableWorld


def attack_of(character: Character, name: str) -> Attack:
    sheet = sheet_of(character)
    if found := find_named(name, sheet.attacks):
        return found
    if ability := find_named(name, sheet.abilities):
        raise Refused(words("is-reaction" if ability.is_reaction else "is-ability", name=ability.name))
    raise Refused("unknown-attack", who=character.name, **misspelt(name, (one.name for one in sheet.attacks)))


def ability_of(table: Table, user: Character | None, name: str) -> Ability:
    """What `use` names: something on the user's sheet, or with no user one of the scene's abilities."""
    listed = list(library_for(table.state) if user is None else abilities_on(sheet_of(user)))
    found = find_named(name, listed)
    if (
        reaction := found
        if found and found.is_reaction
        else not found and find_named(name, table.state.reactions.values())
    ):
        raise Refused(words("is-reaction", name=reaction.name))
    if found is None:
        hints = misspelt(name, (one.name for one in listed if not one.is_reaction))
        raise Refused(
            words("undefined-ability", **hints)
            if user is None
            else words("unknown-ability", who=user.name, **hints)
        )
    return found


def _action(table: Table, who: str, ability: Ability, target: str | None, spend: int | None) -> list[Event]:
    """The events that pay for an ability in rounds, as an `act` of its name and cost would."""
    if table.state.turns is None and spend is None:
        return []
    if ability.bonus_action:
        if spend is not None:
            raise Refused(words("not-both", field="bonus_action", what="spend"))
        return list(take_bonus_action(table, who, ability.name, target))
    return list(take_action(table, who, ability.name, ability.cost, target, spend))


def _begin(table: Table, who: str, command: commands.Attack | Use, payment: Sequence[Event]) -> Events:
    """Pay part of a long action, and keep its command for later."""
    if cards_of(command):
        raise Refused(words("cards-come-later"))
    kept = {
        field: value for field, value in command.recorded().items() if field not in ("spend", *TYPED_FIELDS)
    }
    yield from payment
    yield Begun(who, getattr(command, "secret", False), kept)


def attack(table: Table, command: commands.Attack, paid: Sequence[Event] | None = None) -> Events:
    character = free_to_roll(table, command.who)
    who, used = character.name, attack_of(character, command.name)
    check_able(table, character)
    ability, target = as_ability(used), table.character(command.target)
    payment = _action(table, who, ability, target.name, command.spend) if paid is None else paid
    if command.spend is not None and command.spend < ability.cost:
        check_aims(table, character, [(ability, target.name)])
        yield from _begin(table, who, command, payment)
        return
    if (typed := table.given.damage_faces) is not None and not TableWorld(table).reactions_to_a_hit(
        target.name
    ):
        if command.hold or used.damage is None:
            raise Refused("damage-faces-unused")
        if table.given.faces is None:  # To refuse them only on a hit would show how the test fell (T8).
            take = partial(TypedFaces("damage_faces", typed).take, label=DieLabel("damage", who))
            parse_amount(bound(used.damage, character.sheet)).roll(take)
    table.given.play = cards_of(command) or {}
    job = Job("attack", used.name, who, (ability,), None, manner_of(command), secret=command.secret)
    table.agenda.tasks.append(Aim(table.agenda.add(job), 0, target.name))
    events = work_through(table)
    roll = next(events)  # Its checks come before the action is paid for.
    yield from payment
    yield roll
    yield from events


def use(table: Table, command: Use, paid: Sequence[Event] | None = None) -> Events:
    user = None if command.who is None else table.character(command.who)
    ability = ability_of(table, user, command.name)
    if command.aim is not None:
        yield from _use_by_rule(table, command, user, ability)
        return
    targets = _targets(table, user, ability, command.target)
    payment: Sequence[Event] = paid or ()
    if user is None:
        check_needs_no_user(table, ability, command)
    else:
        check_able(table, user)
        if paid is None:
            payment = _action(
                table, user.name, ability, targets[0] if command.target else None, command.spend
            )
        price_of(user, ability)
    aims = aims_of(user, ability, targets)
    check_aims(table, user, aims)
    check_has_test(command, (part for part, _ in aims))
    manner = manner_of(command) | _saves(table, command, user, aims)
    if user is not None and command.spend is not None and command.spend < ability.cost:
        yield from _begin(table, user.name, command, payment)
        return
    table.given.play = cards_of(command)
    yield from payment
    yield from start(table, user, ability, aims, manner)


def _use_by_rule(table: Table, command: Use, user: Character | None, ability: Ability) -> Events:
    """Use an ability on the targets that the command's `aim` chooses (P13)."""
    if user is None:
        raise Refused("missing-key", where="aim", field="who")
    if command.spend is not None:
        raise Refused(words("not-both", field="aim", what="spend"))
    who, parts = in_order(table, user.name), parts_of(ability, list(abilities_on(sheet_of(user))))
    written = cast("AimRule", command.aim)
    aiming = Aiming(rule_for(parts, written), _preferred(table, user, written, command.target or ()))
    count = 1 if ability.parts else ability.targets or 1
    _action(table, who, ability, None, None)  # A die may choose the target, so this is checked first (T8).
    price_of(user, ability)
    if not (among := candidates(table, user, parts, aiming.rule)):
        raise Refused(plan_words("nobody-to-aim-at", who=who, name=ability.name, aim=written))
    is_certain = aiming.rule != "random-foe" and not ability.parts
    reach = ranked(among, *aiming)[:count] if is_certain else among
    possible = [aim for one in reach for aim in aims_of(user, ability, [one.name])]
    check_aims(table, user, possible)
    check_has_test(command, parts)
    manner = manner_of(command) | _saves(table, command, user, possible)
    sites = [f"target {place}" for place in range(1, min(count, len(among)) + 1)]
    targets = yield from choose_targets(table, user, ability.name, among, aiming, sites)
    table.given.play = cards_of(command)
    yield from _action(table, who, ability, targets[0] if any(one.targets for one in parts) else None, None)
    yield from start(table, user, ability, aims_of(user, ability, targets), manner, aiming)


def _preferred(table: Table, user: Character, rule: AimRule, named: Sequence[str]) -> tuple[str, ...]:
    """The characters whom a rule is to take first. One whom it could never take is refused."""
    distinct(named)
    preferred = tuple(in_order(table, name) for name in named)
    for who in preferred:
        if are_allies(user, table.state.cast[who]) == (rule in AT_FOES) or (
            rule == "self" and who != user.name
        ):
            raise Refused(plan_words("never-aims-at", aim=rule, target=who))
    return preferred


def _targets(
    table: Table, user: Character | None, ability: Ability, named: Sequence[str] | None
) -> list[str]:
    targets = [table.character(name).name for name in named or ()]
    if not targets and user is None:
        raise Refused("missing-key", where="use", field="target")
    if not ability.targets and user is not None and targets == [user.name]:
        return targets
    if len(targets) > (most := len(ability.parts) or ability.targets):
        raise Refused(words("too-many-targets", name=ability.name, count=most, given=len(targets)))
    if not ability.parts:
        distinct(targets)
    return targets or [known(user).name]


def check_needs_no_user(table: Table, ability: Ability, command: Use) -> None:
    if (
        ability.test
        or ability.uses
        or ability.parts
        or ability.sustained
        or not ability.targets
        or command.spend
    ):
        raise Refused(words("needs-a-user", name=ability.name))
    Checker(table.rules, has_owner=False).ability(ability, f"abilities.{ability.name}")


def _saves(
    table: Table, command: Use, user: Character | None, aims: Sequence[tuple[Ability, str]]
) -> dict[str, Any]:
    """How some characters roll their saves, by their names as the scene spells them."""
    distinct(command.saves or ())
    saves: dict[str, Any] = {}
    for name, manner in (command.saves or {}).items():
        check_fields(table.rules, manner)
        who = table.character(name).name
        theirs = [part for part, target in aims if who in (target, user and user.name)]
        if not any(part.save or any(one.save for one in part.then) for part in theirs):
            raise Refused(words("makes-no-save", who=who))
        saves[who] = manner.model_dump(exclude_defaults=True)
    return {"saves": saves} if saves else {}


def continue_action(table: Table, command: Continue) -> Events:
    payment = list(pay_more(table, command))
    who = table.turns().current
    pending = table.turns().pending[who]
    if pending.begun is None or command.spend not in (None, pending.owed):
        if cards_of(command) and pending.begun is not None:
            raise Refused(words("cards-come-later"))
        check_has_test(command, ())
        return iter(payment)
    now = {field: value for field, value in command.recorded().items() if field in ATTEMPTING}
    whole: Command = read_command(table.rules, merged(known(pending.begun.command), now))
    if (
        isinstance(whole, Use)
        and whole.target
        and not ability_of(table, table.state.cast[who], whole.name).parts
    ):
        still_here = [name for name in whole.target if name_key(name) in table.state.names]
        whole = whole.model_copy(update={"target": still_here or whole.target})
    return (
        attack(table, whole, payment)
        if isinstance(whole, commands.Attack)
        else use(table, cast("Use", whole), payment)
    )
