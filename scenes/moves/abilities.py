"""The moves that attacks, abilities and reactions give, and the answers to a step that waits."""

from collections.abc import Iterator
from itertools import chain, islice

from ...events import Ability, Waiting
from ...events.turns import Allowance
from ...projections import Character, State
from ...text.names import find_named
from .. import commands
from ..rules.common.abilities import abilities_on, as_ability, falls_on_target
from ..rules.common.turns import check_able
from ..rules.consequences.calling import FIXED_BY_THE_STEP
from ..rules.consequences.paying import aims_of, check_aims, price_of, reactions_of
from .builder import MOST, MoveBuilder, Offered, passes
from .forms import Blank, Case, Move, many, one
from .held_rolls import held_by_default
from .methods import check_can_test
from .permissions import check_may_strike, check_may_use, harms
from .roll_fields import NOTHING, OF_A_TEST, besides
from .targets import with_remarks
from .trials import why_refused


def answers(offer: MoveBuilder, waiting: Waiting) -> Offered:
    """What the character whom the table waits for can answer (E9)."""
    if (who := waiting.who) not in offer.theirs:
        return
    character, later = offer.state.cast[who], offer.roll_fields.of_rest_of_step(waiting)
    if waiting.awaits != "reaction":
        if offer.is_undealt(character):
            yield offer.move("deal", one("who", [who]), due=True)
        elif not offer.lacks_draws():
            without = (*FIXED_BY_THE_STEP, "save", "approach", "label", *besides(OF_A_TEST, later))
            yield offer.move(offer.attempt, without=without, who=who, due=True)
        return
    for reaction in reactions_of(offer.state, character):
        if reaction.name in (waiting.choices or ()):
            without = ("target", *besides(offer.roll_fields.of_ability(reaction, character), later))
            yield offer.move(
                "react",
                without=without,
                who=who,
                name=reaction.name,
                due=True,
                cost=_cost_of_reaction(offer, reaction),
            )
    yield offer.move("pass", without=("timed_out", *besides(later)), who=who, due=True)


def reactions(offer: MoveBuilder) -> Offered:
    """The reactions to a prompt or to being hurt. One of the scene's is one move for all who can make it."""
    if (turns := offer.state.turns) is None or not (turns.prompts or turns.hurt):
        return
    sheets = {who: offer.state.cast[who].sheet.abilities for who in offer.theirs}
    for reaction in offer.state.reactions.values():
        sharing = (who for who, own in sheets.items() if not find_named(reaction.name, own))
        yield _reacting(offer, reaction.whole, offer.able("react", sharing, name=reaction.name), None)
    for who, own in sheets.items():
        for reaction in (ability for ability in own[:MOST] if ability.is_reaction):
            able = offer.able("react", [who], name=reaction.name)
            yield _reacting(offer, reaction, able, offer.state.cast[who])


def _reacting(offer: MoveBuilder, reaction: Ability, who: Blank, owner: Character | None) -> Move | None:
    without = besides(offer.roll_fields.of_ability(reaction, owner)) + ("target",) * bool(reaction.moment)
    if owner is None:
        return offer.move(
            "react",
            who,
            without=without,
            name=reaction.name,
            due=True,
            cost=_cost_of_reaction(offer, reaction),
        )
    if not who.choices:
        return None
    return offer.move(
        "react",
        without=without,
        who=owner.name,
        name=reaction.name,
        due=True,
        cost=_cost_of_reaction(offer, reaction),
    )


def _cost_of_reaction(offer: MoveBuilder, reaction: Ability) -> int | Allowance:
    return "reactions" if reaction.cost and "reactions" in offer.table.turns().allowances else reaction.cost


def automating(offer: MoveBuilder) -> Offered:
    known = {who: reactions_of(offer.state, offer.state.cast[who]) for who in offer.theirs}
    others = dict.fromkeys(one.name for each in known.values() for one in each if one.moment != "hit")
    when = Blank("auto", "one", True, ("always", "to-miss", "never"))
    when = when.narrowed_by(Case("name", tuple(others), only=("always", "never")))
    yield offer.move("auto", one("who", (who for who in known if known[who])), when)


def attacks(offer: MoveBuilder) -> Offered:
    if offer.lacks_draws():
        return
    armed = (who for who in _acting(offer) if who.sheet.attacks and who.held is None)
    for character in islice((who for who in armed if offer.may(check_may_strike, offer.state, who)), MOST):
        target = one("target", (other for other in offer.context.targets if other != character.name))
        target = with_remarks(target, offer.state, undefended=offer.context.undefended, attacker=character)
        for attack in character.sheet.attacks[:MOST]:
            if passes(check_can_test, offer.table, character, attack.attribute, attack.skill):
                yield _action(offer, "attack", character, as_ability(attack), target)


def uses(offer: MoveBuilder) -> Offered:
    for character in islice((who for who in _acting(offer) if who.sheet.abilities), MOST):
        for ability in islice((each for each in character.sheet.abilities if not each.is_reaction), MOST):
            if not passes(price_of, character, ability):
                continue
            target = _targets(offer, character, ability)
            on_user = aims_of(character, ability, [character.name])
            is_possible = target is not None or passes(check_aims, offer.table, character, on_user)
            if is_possible and offer.may(check_may_use, offer.state, character, ability):
                yield _action(offer, "use", character, ability, target)


def traps(offer: MoveBuilder) -> Offered:
    """A `use` with no user, of each of the scene's abilities that needs none."""
    known = {ability.name for who in offer.state.present for ability in who.sheet.abilities if ability.known}
    # One that nobody knows is likelier to be a trap, so those are the last to be left out.
    for ability in sorted(offer.state.declared_abilities, key=lambda ability: ability.name in known)[:MOST]:
        target = _pick(ability, _possible_targets(offer, None, ability))
        trial = commands.Use.model_construct(name=ability.name, target=list(target.choices or ())[:1])
        if why_refused(offer.table, trial) is None:
            without = ("who", "spend", "aim", *_unused_by(offer, ability, None))
            target = with_remarks(target, offer.state, undefended=(), attacker=None)
            yield offer.move("use", target, without=without, name=ability.name)


def continuing(offer: MoveBuilder, who: str) -> Offered:
    if not offer.able("continue", [who], spend=1).choices:
        return
    turns, character = offer.table.turns(), offer.state.cast[who]
    pending = turns.pending[who]
    ability = pending.begun and find_named(pending.name, abilities_on(character.sheet))
    can_finish = pending.owed <= turns.actions[who]
    needed = offer.roll_fields.of_ability(ability, character) if ability and can_finish else NOTHING
    spend = () if can_finish else (_part_payment(turns.actions[who]),)
    yield offer.move("continue", *spend, without=besides(needed), who=who, due=True)


def ability_in(move: Move, state: State) -> Ability | None:
    """The ability that a move would use or react with. A reaction that only costs actions has none."""
    do, who, name = map(move.command.get, ("do", "who", "name"))
    if do not in ("use", "react") or name is None:
        return None
    own = () if who is None else state.cast[who].sheet.abilities
    declared = (each.ability for each in state.reactions.values() if each.ability)
    return find_named(name, chain(own, declared if do == "react" else state.declared_abilities))


def _acting(offer: MoveBuilder) -> Iterator[Character]:
    """The viewer's characters who could take an action now."""
    turns = offer.state.turns
    characters = (offer.state.cast[who] for who in offer.theirs if turns is None or who == turns.current)
    return (character for character in characters if passes(check_able, offer.table, character))


def _action(
    offer: MoveBuilder, do: str, user: Character, ability: Ability, target: Blank | None
) -> Move | None:
    """An `attack` or a `use`. One that costs more actions than are left can only be begun (P6)."""
    if do == "attack" and offer.is_undealt(user):
        return None
    turns = offer.state.turns
    given, without = (
        [target] if target else [],
        ["target", "aim", "technical", *_unused_by(offer, ability, user)],
    )
    cost = None if turns is None else "bonus_actions" if ability.bonus_action else ability.cost
    if not isinstance(cost, int) or cost <= 1:
        without.append("spend")
    if turns is not None and cost == "bonus_actions" and turns.left(user.name, "bonus_actions") < 1:
        return None
    if turns is not None and isinstance(cost, int) and cost > (left := turns.actions[user.name]):
        if not left:
            return None
        given.append(_part_payment(left))
        without += ("faces", "damage_faces", "cards", "draws")
    return offer.move(
        do,
        *given,
        without=without,
        who=user.name,
        name=ability.name,
        due=bool(turns),
        cost=cost,
        defaults=held_by_default(offer, [user.name]),
    )


def _part_payment(actions: int) -> Blank:
    return Blank("spend", "number", True, default=actions, most=actions)


def _unused_by(offer: MoveBuilder, ability: Ability, user: Character | None) -> tuple[str, ...]:
    fields = offer.roll_fields
    parts = [part for part, _ in aims_of(user, ability, [""])]
    has_saves = any(part.save or any(each.save for each in part.then) for part in parts)
    return besides(fields.of_ability(ability, user), fields.of_automatic_reactions) + ("saves",) * (
        not has_saves
    )


def _targets(offer: MoveBuilder, user: Character, ability: Ability) -> Blank | None:
    """Whom an ability can be used on, or None if all of it falls on its user."""
    if not (ability.targets and falls_on_target(ability)):
        return None
    # Parts such as a blow and a healing touch may each suit other targets.
    parts = [part for part, _ in aims_of(user, ability, [user.name])]
    possible = [set(_possible_targets(offer, user, part)) for part in parts]
    choices = (who for who in offer.context.cast if all(possible) and any(who in each for each in possible))
    undefended = offer.context.undefended if any(part.test for part in parts) else ()
    attacker = user if any(harms(offer.state, part) for part in parts) else None
    return with_remarks(_pick(ability, tuple(choices)), offer.state, undefended=undefended, attacker=attacker)


def _possible_targets(offer: MoveBuilder, user: Character | None, ability: Ability) -> tuple[str, ...]:
    return tuple(who for who in offer.context.cast if passes(check_aims, offer.table, user, [(ability, who)]))


def _pick(ability: Ability, targets: tuple[str, ...]) -> Blank:
    if ability.parts:
        return Blank("target", "each", True, targets, refers="character", parts=ability.parts)
    return one("target", targets) if ability.targets == 1 else many("target", targets, most=ability.targets)
