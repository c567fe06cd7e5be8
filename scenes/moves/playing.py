"""The moves of a character, which their player or the game master can make."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ...events import RollEvent
from ...projections import Challenge, Character
from .. import commands
from ..refusals import Refused
from ..rules.common.actions import take_action
from ..rules.common.bonuses import attribute_of
from ..rules.common.dying import dying_of
from ..rules.common.helping import helped_challenge
from ..rules.common.turns import check_able
from ..rules.engine.stage import Withheld, known
from .abilities import answers, attacks, automating, continuing, reactions, uses
from .builder import MOST, MoveBuilder, Offered, passes
from .forms import Blank, Move, many, one
from .held_rolls import held_by_default, held_rolls
from .permissions import check_may_save_now, harmful_attacks, those_hit
from .roll_fields import OF_A_TEST, besides

_OF_A_LONE_TEST = ("nd", "target", "hidden", "technical", "stakes", "then", "save")


def playing(offer: MoveBuilder) -> Offered:
    if offer.state.waiting is not None:
        yield from answers(offer, offer.state.waiting)
        yield from _asides(offer)
        return
    for some in (held_rolls, _death_saves, reactions, _attempts, attacks, uses, _turn, _damage, _any_time):
        yield from some(offer)


def _attempts(offer: MoveBuilder) -> Offered:
    running = [] if offer.state.turns is None else [offer.state.challenges[offer.state.turns.challenge]]
    undealt = [who for who in offer.theirs if offer.is_undealt(offer.state.cast[who])]
    yield offer.move("deal", one("who", undealt), due=True)
    ready = [who for who in offer.free if who not in undealt]
    if offer.lacks_draws():
        return
    for challenge in (*offer.context.open, *running):
        yield from _in_challenge(offer, challenge, ready)
    if offer.rules.takes(commands.Help):
        yield _helping(offer, [each.name for each in offer.state.present if _may_attack(each)])
    standing = any(offer.may(check_able, offer.table, offer.state.cast[who]) for who in ready)
    targets = offer.context.targets if standing else ()
    aims = [one("target", targets, required=False)]
    if offer.rules.takes_nd:
        aims.append(Blank("nd", "difficulty", not targets))
    without = ("challenge", "approach", *(besides(OF_A_TEST) if offer.role.player else ()))
    asked, defaults = (one("who", ready), *aims, _attribute(offer)), held_by_default(offer, ready)
    yield offer.move(offer.attempt, *asked, without=without, defaults=defaults)
    # A held roll keeps a character from every other but a save.
    holders = one("who", (who for who in offer.theirs if who not in offer.free))
    against = [Blank("nd", "difficulty", True)] if offer.rules.takes_nd else []
    left_out = (*without, "target", "hold")
    yield offer.move(offer.attempt, holders, *against, _attribute(offer), without=left_out, save=True)
    yield offer.move("discard", one("who", (who for who in offer.theirs if who not in undealt)))


def _in_challenge(offer: MoveBuilder, challenge: Challenge, ready: list[str]) -> Offered:
    """Rolling in a challenge, staying out of it, and helping. One that is open to all waits for nobody."""
    kind, later = offer.table.kind(challenge), offer.roll_fields.of_challenge(challenge)
    if admitted := [who for who in offer.theirs if passes(kind.admit, offer.table, challenge, who)]:
        rollers = (who for who in admitted if who in ready)
        if able := [who for who in rollers if passes(_check_can_roll, offer, challenge, who)]:
            yield offer.move(
                offer.attempt,
                one("who", able),
                *method_blanks(offer, challenge, able),
                without=(*_OF_A_LONE_TEST, "attribute", "skill", "approach", *besides(OF_A_TEST, later)),
                challenge=challenge.id,
                due=not kind.open_to_all,
                cost=_cost_of_roll(offer, challenge),
                defaults=None if kind.name == "initiative" else held_by_default(offer, able),
            )
        abstainers = offer.able("abstain", admitted, challenge=challenge.id)
        yield offer.move("abstain", abstainers, without=besides(later), challenge=challenge.id, due=True)
    if offer.rules.takes(commands.Help):
        helped = offer.context.cast if kind.open_to_all else challenge.waiting
        yield _helping(offer, helped, challenge=challenge.id)


def _death_saves(offer: MoveBuilder) -> Offered:
    """The save of someone who is dying and has no turns. In the order, they make it as their turn comes."""
    seated = offer.state.turns.actions if offer.state.turns else {}
    dying = [
        who for who in offer.theirs if dying_of(offer.table, offer.state.cast[who]) and who not in seated
    ]
    if dying and offer.may(check_may_save_now, offer.state):
        yield offer.move("death-save", one("who", dying), without=["damage_faces"], due=True)


def _may_attack(character: Character) -> bool:
    sheet = character.sheet
    return character.withheld or bool(sheet.attacks) or any(ability.test for ability in sheet.abilities)


def _cost_of_roll(offer: MoveBuilder, challenge: Challenge) -> int | None:
    return challenge.stipulated.cost if challenge.stipulated and offer.state.turns else None


def _check_can_roll(offer: MoveBuilder, challenge: Challenge, who: str) -> None:
    """Refuse a character who cannot pay for a roll in a challenge, or lacks the attribute that it fixes."""
    if (cost := _cost_of_roll(offer, challenge)) is not None:
        next(take_action(offer.table, who, challenge.id, cost))
    if (fixed := offer.table.kind(challenge).binding(challenge, who).attribute) is not None:
        attribute_of(offer.state.cast[who], fixed.name)


def _attribute(offer: MoveBuilder, *, named: bool = False) -> Blank:
    return Blank("attribute", "one", offer.rules.needs_attribute and not named, refers="attribute")


def method_blanks(offer: MoveBuilder, challenge: Challenge, rollers: list[str]) -> Iterator[Blank]:
    """Blanks for only what a challenge leaves one of these characters to choose (K2)."""
    try:
        bindings = [offer.table.kind(challenge).binding(challenge, who) for who in rollers[:MOST]]
    except Withheld:  # The first roll has fixed it all (K3).
        return
    if any(binding.attribute is None for binding in bindings):
        yield _attribute(
            offer,
            named=bool(challenge.terms.attribute) or any(one.attribute or one.usual for one in bindings),
        )
    if any(binding.skill is None for binding in bindings):
        yield Blank("skill", "one", refers="skill")
    if (approach := bindings[0].approach) != "unasked":
        yield Blank("approach", "text", approach == "needed")


def _helping(offer: MoveBuilder, rollers: Sequence[str], **fixed: Any) -> Move | None:
    """Help in the `challenge` that is fixed, or with none for someone's next attack."""

    def allowed(who: str, helps: str) -> bool:
        command = commands.Help.model_construct(who=who, helps=helps, **fixed)
        return passes(helped_challenge, offer.table, command)

    waiting = rollers[:MOST]
    able = [who for who in offer.free if offer.may(check_able, offer.table, offer.state.cast[who])]
    helpers = [who for who in able if any(allowed(who, helps) for helps in waiting)]
    helped = [helps for helps in waiting if any(allowed(who, helps) for who in helpers)]
    return offer.move(
        "help", one("who", helpers), one("helps", helped), _attribute(offer), without=["challenge"], **fixed
    )


def _turn(offer: MoveBuilder) -> Offered:
    if (turns := offer.state.turns) is None or (who := turns.current) not in offer.theirs:
        return
    yield from continuing(offer, who)
    if passes(check_able, offer.table, offer.state.cast[who]):
        has_action, has_bonus = turns.actions[who] > 0, turns.left(who, "bonus_actions") > 0
        yield offer.move(
            "act",
            without=() if has_bonus else ("bonus_action",),
            defaults=None if has_action else {"bonus_action": True},
            who=who,
            due=has_action or has_bonus,
        )
    without = besides(offer.roll_fields.of_new_turn)
    standing = [other for other in turns.order if not offer.state.cast[other].down]
    due = [other for other in standing if other in turns.due]
    choices = (other for other in due or standing if offer.role.player is None or other != who)
    yield offer.move("end-turn", one("next", choices, required=False), without=without, who=who, due=True)
    yield offer.move("delay", one("after", () if turns.acted else due), without=without, who=who)


def _damage(offer: MoveBuilder) -> Offered:
    hitters = offer.able("damage", offer.theirs, dice="1d6")
    tests = {who: known(offer.state.cast[who].undamaged).event for who in hitters.choices or ()}
    if offer.role.player is None:
        after_attack = any(test.attack for test in tests.values())
        asked = (
            hitters,
            Blank("dice", "name", not after_attack),
            many("target", offer.context.cast, required=False),
        )
        yield offer.move("damage", *asked, without=["damage_faces"], due=after_attack)
    else:
        yield from (_players_damage(offer, offer.state.cast[who], test) for who, test in tests.items())


def _players_damage(offer: MoveBuilder, character: Character, test: RollEvent) -> Move | None:
    """A player picks among their sheet's attacks. Only damage that falls on nobody takes any dice."""
    if character.down:
        return None
    who, hit, formulas = one("who", [character.name]), those_hit(offer.state, test), list[str]()
    with suppress(Refused):
        formulas += (str(attack.damage) for attack in harmful_attacks(offer.state, character, test))
    if hit and formulas and test.attack:
        return offer.move("damage", who, without=("dice", "target", "type"), due=True)
    if hit and formulas:
        dice = Blank("dice", "one", True, tuple(dict.fromkeys(formulas)))
        return offer.move("damage", who, dice, one("target", hit, required=False), without=("type",))
    return (
        None if test.target else offer.move("damage", who, Blank("dice", "name", True), without=("target",))
    )


def _any_time(offer: MoveBuilder) -> Offered:
    spenders = (who for who in offer.theirs if offer.state.cast[who].spendable)
    if offer.role.player is None:
        yield offer.move("change", many("who", spenders), without=["damage_faces"])
    else:
        yield offer.move("change", one("who", spenders), without=besides())
    yield from automating(offer)
    yield from _asides(offer)
    yield from offer.games_own()


def _asides(offer: MoveBuilder) -> Offered:
    yield offer.move("roll")
    yield offer.move("note")
