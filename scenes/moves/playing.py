"""The moves of a character, which their player or the game master can make."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from ...events import RollEvent
from ...projections import Challenge, Character
from .. import commands
from ..commands import COMMANDS
from ..refusals import Refused
from ..rules.common.bonuses import attribute_of
from ..rules.common.helping import helped_challenge
from ..rules.common.turns import check_standing
from ..rules.engine.stage import Withheld, known
from .builder import MOST, MoveBuilder, Offered
from .forms import Blank, Move, one
from .permissions import check_may_strike, harmful_attacks, those_hit

_OF_A_LONE_TEST = ("nd", "target", "hidden", "technical", "stakes")


def playing(offer: MoveBuilder) -> Offered:
    for some in (_held_rolls, _reactions, _attempts, _attacks, _turn, _damage, _any_time):
        yield from some(offer)


def _held_rolls(offer: MoveBuilder) -> Offered:
    holding = [who for who in offer.theirs if offer.state.cast[who].held is not None]
    if not holding:
        return
    yield offer.move("settle", one("who", holding), due=True)
    yield offer.move("adjust", one("who", holding), due=True)
    yield offer.move("reroll", offer.able("reroll", holding, reason=""), due=True)


def _reactions(offer: MoveBuilder) -> Offered:
    if offer.state.turns is not None and offer.state.turns.prompts:
        for reaction in offer.state.reactions.values():
            who = offer.able("react", offer.theirs, name=reaction.name)
            yield offer.move("react", who, name=reaction.name, due=True, cost=reaction.cost)


def _attempts(offer: MoveBuilder) -> Offered:
    running = [] if offer.state.turns is None else [offer.state.challenges[offer.state.turns.challenge]]
    characters = map(offer.state.cast.__getitem__, offer.theirs if offer.context.physical else ())
    undealt = [one.name for one in characters if len(one.hand) < one.sheet.hand_size]
    yield offer.move("deal", one("who", undealt), due=True)
    ready = [who for who in offer.free if who not in undealt]
    if offer.context.physical and not offer.role.may(commands.Play, "draws"):
        return
    for challenge in (*offer.context.open, *running):
        admit = offer.table.kind(challenge).admit
        if admitted := [who for who in ready if _passes(admit, offer.table, challenge, who)]:
            if able := [who for who in admitted if _passes(_check_sheet_fits, offer, challenge, who)]:
                asked = (one("who", able), *method_blanks(offer, challenge, able))
                left_out = (*_OF_A_LONE_TEST, "attribute", "skill", "approach")
                yield offer.move(offer.attempt, *asked, without=left_out, challenge=challenge.id, due=True)
            abstainers = offer.able("abstain", admitted, challenge=challenge.id)
            yield offer.move("abstain", abstainers, challenge=challenge.id, due=True)
        if offer.rules.takes(commands.Help):
            yield _helping(offer, challenge)
    standing = any(_may(offer, check_standing, offer.state.cast[who]) for who in ready)
    targets = offer.context.targets if standing else ()
    aims = [one("target", targets, required=False)]
    if offer.rules.takes_nd:
        aims.append(Blank("nd", "difficulty", not targets))
    yield offer.move(
        offer.attempt, one("who", ready), *aims, _attribute(offer), without=("challenge", "approach")
    )
    yield offer.move("discard", one("who", (who for who in offer.theirs if who not in undealt)))


def _check_sheet_fits(offer: MoveBuilder, challenge: Challenge, who: str) -> None:
    """Refuse a character who lacks the attribute that a challenge fixes for them."""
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


def _helping(offer: MoveBuilder, challenge: Challenge) -> Move | None:
    def allowed(who: str, helps: str) -> bool:
        command = commands.Help.model_construct(who=who, helps=helps, challenge=challenge.id)
        return _passes(helped_challenge, offer.table, command)

    waiting = challenge.waiting[:MOST]
    able = [who for who in offer.free if _may(offer, check_standing, offer.state.cast[who])]
    helpers = [who for who in able if any(allowed(who, helps) for helps in waiting)]
    helped = [helps for helps in waiting if any(allowed(who, helps) for who in helpers)]
    return offer.move(
        "help", one("who", helpers), one("helps", helped), _attribute(offer), challenge=challenge.id
    )


def _attacks(offer: MoveBuilder) -> Offered:
    turns = offer.state.turns
    if offer.context.physical and not offer.role.may(commands.Attack, "draws"):
        return
    armed = (
        who for who in offer.free if offer.state.cast[who].sheet.attacks and not offer.state.cast[who].down
    )
    armed = (who for who in armed if _may(offer, check_may_strike, offer.state, offer.state.cast[who]))
    for who in islice((who for who in armed if turns is None or who == turns.current), MOST):
        for attack in offer.state.cast[who].sheet.attacks[:MOST]:
            if turns is None or attack.cost <= turns.actions[who]:
                target = one("target", (other for other in offer.context.targets if other != who))
                cost = None if turns is None else attack.cost
                yield offer.move("attack", target, who=who, name=attack.name, due=bool(turns), cost=cost)


def _turn(offer: MoveBuilder) -> Offered:
    if (turns := offer.state.turns) is None or (who := turns.current) not in offer.theirs:
        return
    if offer.able("continue", [who], spend=1).choices:
        yield offer.move("continue", who=who, due=True)
    yield offer.move("act", who=who, due=turns.actions[who] > 0)
    standing = [other for other in turns.order if not offer.state.cast[other].down]
    due = [other for other in standing if other in turns.due]
    choices = (other for other in due or standing if offer.role.player is None or other != who)
    yield offer.move("end-turn", one("next", choices, required=False), who=who, due=True)
    yield offer.move("delay", one("after", () if turns.acted else due), who=who)


def _damage(offer: MoveBuilder) -> Offered:
    hitters = offer.able("damage", offer.theirs, dice="1d6")
    tests = {who: known(offer.state.cast[who].undamaged).event for who in hitters.choices or ()}
    if offer.role.player is None:
        after_attack = any(test.attack for test in tests.values())
        yield offer.move("damage", hitters, Blank("dice", "name", not after_attack), due=after_attack)
    else:
        yield from (_players_damage(offer, offer.state.cast[who], test) for who, test in tests.items())


def _players_damage(offer: MoveBuilder, character: Character, test: RollEvent) -> Move | None:
    """A player picks among their sheet's attacks. Only damage that falls on nobody takes any dice."""
    if character.down:
        return None
    who, hit, formulas = one("who", [character.name]), those_hit(offer.state, test), list[str]()
    with suppress(Refused):
        formulas += (known(attack.damage) for attack in harmful_attacks(offer.state, character, test))
    if hit and formulas and test.attack:
        return offer.move("damage", who, without=("dice", "target", "type"), due=True)
    if hit and formulas:
        dice = Blank("dice", "one", True, tuple(dict.fromkeys(formulas)))
        return offer.move("damage", who, dice, one("target", hit, required=False), without=("type",))
    return (
        None if test.target else offer.move("damage", who, Blank("dice", "name", True), without=("target",))
    )


def _any_time(offer: MoveBuilder) -> Offered:
    yield offer.move("change", one("who", (who for who in offer.theirs if offer.state.cast[who].spendable)))
    yield offer.move("roll")
    yield offer.move("note")
    yield from (offer.move(command.do) for command in offer.rules.commands if command.do not in COMMANDS)


def _may(offer: MoveBuilder, check: Callable[..., object], *arguments: object) -> bool:
    """True if a check that binds only players lets the viewer through."""
    return offer.role.player is None or _passes(check, *arguments)


def _passes(check: Callable[..., object], *arguments: object) -> bool:
    """True if one of the rules' own checks passes, as far as the viewer can tell."""
    try:
        check(*arguments)
    except Refused:
        return False
    except Withheld:
        pass
    return True
