"""The moves of a character, which their player or the game master can make."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from msgspec.structs import replace

from ...events import RollEvent
from ...projections import Challenge, Character
from .. import commands
from ..refusals import Refused
from ..rules.common.actions import take_action
from ..rules.common.dying import dying_of
from ..rules.common.helping import helped_challenge
from ..rules.common.turns import check_able
from ..rules.engine.kind import AnyKind
from ..rules.engine.stage import known
from .abilities import answers, attacks, automating, continuing, reactions, uses
from .builder import MOST, MoveBuilder, Offered, passes, trial
from .forms import EMPTY, Blank, Case, Move, depending, many, one
from .held_rolls import held_by_default, held_rolls
from .methods import Helping, Ways, method_blanks
from .permissions import check_may_save_now, harmful_attacks, those_hit
from .roll_fields import OF_A_TEST, besides
from .targets import with_remarks

_OF_A_LONE_TEST = ("nd", "target", "hidden", "technical", "stakes", "then", "save")
_MOST_CARDS = 6
"""A kind of challenge that takes this many cards is held to take any number."""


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
        yield _helping(offer, offer.context.attackers)
    aims = [target := _target_of_lone_test(offer, ready)]
    if offer.rules.takes_nd:
        nd = Blank("nd", "difficulty", not target.choices)
        aims.append(nd.narrowed_by(Case("target", EMPTY, required=True)))
    without = ("challenge", "approach", *(besides(OF_A_TEST) if offer.role.player else ()))
    asked = (one("who", ready), *aims, _attribute(offer), _technical(offer, ready))
    yield offer.move(offer.attempt, *asked, without=without, defaults=held_by_default(offer, ready))
    # A held roll keeps a character from every other but a save.
    holders = one("who", (who for who in offer.theirs if who not in offer.free))
    against = [Blank("nd", "difficulty", True)] if offer.rules.takes_nd else []
    left_out = (*without, "target", "hold", "technical")
    yield offer.move(offer.attempt, holders, *against, _attribute(offer), without=left_out, save=True)
    yield offer.move("discard", one("who", (who for who in offer.theirs if who not in undealt)))


def _target_of_lone_test(offer: MoveBuilder, rollers: Sequence[str]) -> Blank:
    unable = tuple(who for who in rollers if not offer.may(check_able, offer.table, offer.state.cast[who]))
    others = (who for who in offer.context.targets if [who] != rollers and len(unable) < len(rollers))
    target = replace(one("target", others, required=False), other_than="who")
    target = with_remarks(target, offer.state, undefended=offer.context.undefended, attacker=None)
    return target.narrowed_by(Case("who", unable, only=()))


def _in_challenge(offer: MoveBuilder, challenge: Challenge, ready: list[str]) -> Offered:
    """Rolling in a challenge, staying out of it, and helping. One that is open to all waits for nobody."""
    kind, later = offer.table.kind(challenge), offer.roll_fields.of_challenge(challenge)
    if admitted := [who for who in offer.theirs if passes(kind.admit, offer.table, challenge, who)]:
        rollers = (who for who in admitted if who in ready)
        paying = (who for who in rollers if passes(check_can_pay, offer, challenge, who))
        ways = {who: Ways(offer.table, challenge, who) for who in paying}
        if able := {who: each for who, each in ways.items() if each.exist}:
            holds = passes(partial(kind.admit, hold=True), offer.table, challenge, next(iter(able)))
            unasked = ("attribute", "skill", "approach", *(() if holds else ("hold",)))
            yield offer.move(
                offer.attempt,
                one("who", able),
                *method_blanks(offer.table, challenge, able),
                *_cards(offer, kind),
                without=(*_OF_A_LONE_TEST, *unasked, *besides(OF_A_TEST, later)),
                challenge=challenge.id,
                due=not kind.open_to_all,
                cost=_cost_of_roll(offer, challenge),
                defaults=None if kind.name == "initiative" else held_by_default(offer, able),
            )
        abstainers = offer.able("abstain", admitted, challenge=challenge.id)
        yield offer.move("abstain", abstainers, without=besides(later), challenge=challenge.id, due=True)
    if offer.rules.takes(commands.Help) and kind.takes_help:
        helped = offer.context.cast if kind.open_to_all else challenge.waiting
        yield _helping(offer, helped, challenge)


def _death_saves(offer: MoveBuilder) -> Offered:
    """The save of someone who is dying and has no turns. In the order, they make it as their turn comes."""
    seated = offer.state.turns.actions if offer.state.turns else {}
    dying = [
        who for who in offer.theirs if dying_of(offer.table, offer.state.cast[who]) and who not in seated
    ]
    if dying and offer.may(check_may_save_now, offer.state):
        yield offer.move("death-save", one("who", dying), without=["damage_faces"], due=True)


def _cost_of_roll(offer: MoveBuilder, challenge: Challenge) -> int | None:
    return challenge.stipulated.cost if challenge.stipulated and offer.state.turns else None


def check_can_pay(offer: MoveBuilder, challenge: Challenge, who: str) -> None:
    """Refuse a character who cannot pay for a roll in a challenge."""
    if (cost := _cost_of_roll(offer, challenge)) is not None:
        next(take_action(offer.table, who, challenge.id, cost))


def _attribute(offer: MoveBuilder) -> Blank:
    return Blank("attribute", "one", offer.rules.needs_attribute, refers="attribute")


def _technical(offer: MoveBuilder, rollers: Iterable[str]) -> Blank:
    """The flag of a lone test, which only a trained skill can go with (T6)."""
    skills = (skill for who in rollers for skill in offer.state.cast[who].sheet.skills)
    untrained = dict.fromkeys(skill.name for skill in skills if skill.level < 1)
    return Blank("technical", "flag").narrowed_by(Case("skill", (*EMPTY, *untrained), only=()))


def _cards(offer: MoveBuilder, kind: AnyKind) -> Iterator[Blank]:
    """A blank for the cards, if a kind of challenge limits how many are played (C6)."""
    if offer.rules.attempt is commands.Play:
        counts = [count for count in range(_MOST_CARDS + 1) if passes(kind.check_cards, count)]
        most = None if not counts or _MOST_CARDS in counts else counts[-1]
        yield Blank("cards", "cards", 0 not in counts, refers="card", most=most)


def _helping(offer: MoveBuilder, rollers: Sequence[str], challenge: Challenge | None = None) -> Move | None:
    """Help in a challenge, or with none for someone's next attack."""
    fixed: dict[str, Any] = {} if challenge is None else {"challenge": challenge.id}
    helping = Helping(offer.table, challenge)

    def allowed(who: str, helps: str) -> bool:
        command = trial("help", who=who, helps=helps, **fixed)
        return passes(helped_challenge, offer.table, command) and helping.is_possible(who, helps)

    able = (who for who in offer.free if offer.may(check_able, offer.table, offer.state.cast[who]))
    each = ((who, [helps for helps in rollers[:MOST] if allowed(who, helps)]) for who in able)
    if not (helpers := dict(islice(((who, helped) for who, helped in each if helped), MOST))):
        return None
    helps = depending(one("helps", ()), "who", helpers)
    method = helping.blanks(list(helpers), helps.choices or ())
    return offer.move("help", one("who", helpers), helps, *method, without=["challenge"], **fixed)


def _turn(offer: MoveBuilder) -> Offered:
    if (turns := offer.state.turns) is None or (who := turns.current) not in offer.theirs:
        return
    yield from continuing(offer, who)
    if passes(check_able, offer.table, offer.state.cast[who]):
        has_action, has_bonus = turns.actions[who] > 0, turns.left(who, "bonus_actions") > 0
        yield offer.move(
            "act",
            *(() if has_action or has_bonus else [Blank("cost", "number", True, default=0, most=0)]),
            without=() if has_bonus else ("bonus_action",),
            defaults=None if has_action or not has_bonus else {"bonus_action": True},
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
        no_dice = tuple(who for who, test in tests.items() if not _has_damage(offer.state.cast[who], test))
        dice = Blank("dice", "name", len(no_dice) == len(tests))
        asked = (
            hitters,
            dice if dice.required else dice.narrowed_by(Case("who", no_dice, required=True)),
            many("target", offer.context.cast, required=False),
        )
        yield offer.move("damage", *asked, without=["damage_faces"], due=after_attack)
    else:
        yield from (_players_damage(offer, offer.state.cast[who], test) for who, test in tests.items())


def _has_damage(character: Character, test: RollEvent) -> bool:
    return any(attack.damage and attack.name == test.attack for attack in character.sheet.attacks)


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
        yield _spending(offer, spenders)
    yield from automating(offer)
    yield from _asides(offer)
    yield from offer.games_own()


def _spending(offer: MoveBuilder, spenders: Iterable[str]) -> Move | None:
    """A player's `change`, which can only take from what is left."""
    each = {who: offer.state.cast[who].spendable for who in spenders}
    left = {who: names for who in each if (names := [one.name for one in each[who] if one.current > 0])}
    resource = depending(one("resource", (), required=False, refers="resource"), "who", left)
    by = Blank("by", "number", True, most=-1)
    return offer.move("change", one("who", left), resource, by, without=besides())


def _asides(offer: MoveBuilder) -> Offered:
    yield offer.move("roll")
    yield offer.move("note")
