"""The odds of an ability, a condition or a price that is still being written.

Each is tried on a copy of the scene with no rounds running, so it does not matter whose turn it is.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from ...events import AbilitiesDefined, Ability, ConditionTerms, Consequence, Joined, every_consequence
from ...projections import Character, Turns
from ...projections.fold import evolve
from ...text.names import name_key, spelling_of
from ..commands import Open, Use
from ..dice.sources import AllOnes
from ..fields.types import MAX_NUMBER
from ..moves.drafts import UNNAMED, AbilityDraft, ConditionDraft, PriceDraft, with_ability
from ..refusals import Refused
from ..rules.common.abilities import abilities_on, falls_on_target, parts_of, tests_a_defence
from ..rules.consequences.using import check_needs_no_user
from ..rules.decide import play
from ..rules.engine.reading import read_command
from ..rules.engine.rule_set import RuleSet, Table
from .answers import Odds
from .budget import NoOdds
from .exact import odds_at
from .question import Chancy, Question, draft
from .sampler import Sampler

_MOST_RUNS, _MOST_EVENTS = 1000, 6000
"""A price is played out until it reaches either, so that its estimate is the same on every machine."""
_SAMPLE_NDS = (10, 12, 15, 8, 6, 4, 2, 20, 50)
_NOT_ASKED = ("faces", "damage_faces", "draws", "hold", "retry_of")

Roll = Literal["test", "save", "attack", "attacked"]


class AbilityOdds(NamedTuple):
    user: str | None
    target: str
    odds: Odds
    conditions: dict[str, Fraction]
    """The chance that the target gets each condition that hangs on a roll."""


class Comparison(NamedTuple):
    """The odds of one roll, without a draft and with it."""

    roll: Roll
    before: Odds
    after: Odds
    nd: int | None = None
    attribute: str | None = None
    foe: str | None = None
    """The other character in an attack."""
    attack: str | None = None


class ConditionOdds(NamedTuple):
    bearer: str
    rolls: list[Comparison]
    """The sample rolls that the condition changes, or else one that it leaves as it was."""
    each_turn: Odds | None


class PriceOdds(NamedTuple):
    odds: Odds
    changes: dict[tuple[str, str], float]
    """The mean change to each resource, by character and resource."""
    down: dict[str, float]
    runs: int
    """How many times the challenge was played out for those two. Never, in a game of cards."""


def sandbox(table: Table) -> Table:
    """A copy of a table at which anyone may act, and which waits for nothing."""
    copy = replace(draft(table.state, set()), turns=None, waiting=None, closed=False, backstage=True)
    copy.challenges, copy.ids, copy.unfinished = {}, {}, {}
    for character in copy.cast.values():
        character.held = character.undamaged = None
        character.helping, character.helped = {}, ()
    copy.step += 1
    return Table(copy, table.rules, AllOnes())


def _odds(table: Table, **command: object) -> Odds:
    if not isinstance(asked := read_command(table.rules, command), Chancy):
        raise NoOdds("no-odds", do=asked.do)
    return odds_at(Question(Table(table.state, table.rules, table.dice), asked, None))


def _seat(table: Table, sheet: Joined) -> Character:
    """Put a sheet in the cast, rested and with no conditions. A namesake's cards pass to it."""
    state = table.state
    who = state.spellings.get(name_key(sheet.who), sheet.who)
    hand = state.cast[who].hand if who in state.cast else ()
    rested = tuple(replace(one, current=one.maximum) for one in sheet.resources)
    evolve(state, replace(sheet, who=who, resources=rested, luck_spent=0))
    state.cast[who].hand = hand
    return state.cast[who]


def _side(character: Character) -> object:
    return character.sheet.side or character.sheet.player is not None


def _others(table: Table, character: Character | None) -> list[Character]:
    """Everyone else, with foes who are standing first."""
    others = (one for one in table.state.present if one is not character)
    return sorted(
        others, key=lambda one: (one.down, character is not None and _side(one) == _side(character))
    )


def _somebody(characters: list[Character]) -> Character:
    if not characters:
        raise NoOdds("nobody-to-try-on")
    return characters[0]


def _blow(character: Character) -> Ability | None:
    """A character's first attack, or their first ability that is one."""
    blows = (one for one in abilities_on(character.sheet) if tests_a_defence([one]))
    return next((one for one in blows if not (one.is_reaction or one.uses)), None)


def odds_of_ability(
    table: Table, drafted: AbilityDraft, user: str | None, target: str | None
) -> AbilityOdds | Comparison:
    """What an ability does to a target, or what a reaction to a hit makes of the target's attack.

    The `user` is for an ability with no owner. Where either is None, a likely character is taken.
    """
    ability, sheet = drafted
    if isinstance(sheet, Refused):
        raise sheet
    if sheet is None and user is None and _can_be_a_trap(table, ability):
        aimed = table.character(target) if target else _somebody(_others(table, None))
        return _used(table, ability, None, aimed)
    if sheet is None:
        sheet = (table.character(user) if user else _somebody(_others(table, None))).sheet
    if ability.moment == "hit":
        return _against_a_hit(table, sheet, ability, target)
    ability = replace(ability, moment=None, on=(), targeted=False, auto=None)
    owner = _seat(table, with_ability(sheet, ability))
    parts = parts_of(ability, list(abilities_on(owner.sheet)))
    if not ability.targets or not falls_on_target(ability):
        aimed = owner
    elif target is not None:
        aimed = table.character(target)
    else:
        aimed = _somebody(_others(table, owner)) if any(map(_is_hostile, parts)) else owner
    kinds = {one.kind for part in parts for one in every_consequence(part.then)}
    if "heal" in kinds and "damage" not in kinds:
        _wound(aimed)
    return _used(table, ability, owner, aimed)


def _used(table: Table, ability: Ability, user: Character | None, target: Character) -> AbilityOdds:
    def odds_with(then: tuple[Consequence, ...]) -> Odds:
        tried = replace(ability, then=then)
        if user is None:
            table.state.abilities = (AbilitiesDefined((tried,)),)
        else:
            user.sheet = with_ability(user.sheet, tried)
        return _odds(table, do="use", who=user and user.name, name=ability.name, target=target.name)

    odds, chances = odds_with(ability.then), dict[str, Fraction]()
    spared: list[str] = table.rules.further(target.sheet, "unaffected") or []
    _wound(target)
    for name in dict.fromkeys(_conditions_in(ability.then)) if target.health and not target.down else ():
        healed = odds_with(_healing_for(name, ability.then)).healed
        chance = sum((one for amount, one in healed.items() if amount), Fraction())
        if (chance := Fraction() if spelling_of(name, spared) else chance) < 1:
            chances[name] = chance
    return AbilityOdds(user and user.name, target.name, odds, chances)


def _conditions_in(then: tuple[Consequence, ...]) -> Iterator[str]:
    """The conditions that some consequences may give their target."""
    for one in (one for one in then if one.to != "self"):
        yield from filter(None, [one.condition])
        yield from _conditions_in(one.then)


def _healing_for(condition: str, then: tuple[Consequence, ...]) -> tuple[Consequence, ...]:
    """The saves of some consequences, with healing in the place of a condition, since odds count healing."""
    return tuple(
        replace(one, then=_healing_for(condition, one.then))
        if one.save
        else Consequence(when=one.when, heal=1)
        for one in then
        if one.to != "self" and (one.save or one.condition == condition)
    )


def _can_be_a_trap(table: Table, ability: Ability) -> bool:
    if ability.is_reaction:
        return False
    with suppress(Refused):
        check_needs_no_user(table, ability, Use(name=ability.name))
        return True
    return False


def _is_hostile(ability: Ability) -> bool:
    return bool(ability.test or ability.save or any(one.damage is not None for one in ability.then))


def _wound(character: Character) -> None:
    """Leave room for any amount of healing."""
    if character.health:
        character.resources = (replace(character.health, maximum=MAX_NUMBER), *character.resources[1:])


def _against_a_hit(table: Table, sheet: Joined, reaction: Ability, attacker: str | None) -> Comparison:
    state, bare = table.state, replace(sheet, abilities=())
    owner = _seat(table, bare)
    armed = [one for one in _others(table, owner) if _blow(one)]
    foe = table.character(attacker) if attacker else _somebody(armed or _others(table, owner))
    if (blow := _blow(foe)) is None:
        raise NoOdds("has-no-attack", who=foe.name)
    seats, state.reactions = (foe.name, owner.name), {}
    actions = dict.fromkeys(seats, max(blow.cost, reaction.cost))
    state.turns = Turns("", seats, actions, current=foe.name, have_begun=dict.fromkeys(seats))
    state.turns.allowances = {"bonus_actions": 1}
    before = _odds(table, do="use", who=foe.name, name=blow.name, target=owner.name)
    _seat(
        table,
        with_ability(bare, replace(reaction, auto=reaction.auto if reaction.auto == "to-miss" else "always")),
    )
    after = _odds(table, do="use", who=foe.name, name=blow.name, target=owner.name)
    return Comparison("attacked", before, after, foe=foe.name, attack=blow.name)


def odds_of_condition(table: Table, drafted: ConditionDraft, bearer: str | None) -> ConditionOdds:
    """What a condition does to a test, a save, an attack and a defence of its bearer, and at each turn."""
    state, given = table.state, drafted.given
    character = _seat(table, (table.character(bearer) if bearer else _somebody(_others(table, None))).sheet)
    if drafted.is_definition:
        state.conditions.pop(name_key(given.condition or ""), None)
    declared = state.conditions.get(name_key(given.condition or ""))
    inherited = ConditionTerms() if declared is None else declared.terms
    samples = list(_sample_rolls(table, character, _telling_attribute(character, given, inherited)))
    ticks = inherited.each_turn if given.each_turn is None else given.each_turn
    each_turn = _odds(table, **_as_a_trap(table, ticks, character)) if ticks else None
    play(table, read_command(table.rules, _as_a_trap(table, (given,), character)))
    rolls: list[Comparison] = []
    for sample, command in samples:
        with suppress(Refused):  # Someone helpless makes no attack.
            rolls.append(sample._replace(after=_odds(table, **command)))
    changed = [
        one
        for one in rolls
        if (one.before.outcomes, one.before.totals) != (one.after.outcomes, one.after.totals)
    ]
    return ConditionOdds(character.name, changed or rolls[:1], each_turn)


def _telling_attribute(character: Character, *terms: ConditionTerms) -> str | None:
    """An attribute that a condition names, or else its bearer's best."""
    own = [one.name for one in sorted(character.sheet.attributes, key=lambda one: -one.value)]
    named = (
        name
        for one in terms
        for name in (one.attribute, *(one.fails_saves or ()), *(one.hinders_saves or ()))
    )
    return next(filter(None, (*(name and spelling_of(name, own) for name in named), *own)), None)


def _as_a_trap(table: Table, then: tuple[Consequence, ...], character: Character) -> dict[str, object]:
    """Declare a trap with these consequences, and return the command that springs it on a character."""
    on_them = tuple(replace(one, to=None) for one in then)
    table.state.abilities = (AbilitiesDefined((Ability(UNNAMED, then=on_them),)),)
    return {"do": "use", "name": UNNAMED, "target": character.name}


def _sample_rolls(
    table: Table, character: Character, attribute: str | None
) -> Iterator[tuple[Comparison, dict[str, object]]]:
    """Each roll that the game and the cast allow, with its odds as they are and its command."""
    rules = table.rules
    fields = rules.automatic(table, character.name, {"attribute": attribute})
    test: dict[str, object] = {"do": rules.attempt.do, "who": character.name, **fields}
    nd = test["nd"] = _even_nd(table, test) if rules.takes_nd else None
    wanted: list[tuple[Roll, dict[str, object], dict[str, Any]]] = [
        ("test", test, {"nd": nd, "attribute": attribute}),
        ("save", test | {"save": True}, {"nd": nd, "attribute": attribute}),
    ]
    others = _others(table, character)
    if others and (blow := _blow(character)):
        use: dict[str, object] = {
            "do": "use",
            "who": character.name,
            "name": blow.name,
            "target": others[0].name,
        }
        wanted.append(("attack", use, {"foe": others[0].name, "attack": blow.name}))
    for foe in others:
        if blow := _blow(foe):
            use = {"do": "use", "who": foe.name, "name": blow.name, "target": character.name}
            wanted.append(("attacked", use, {"foe": foe.name, "attack": blow.name}))
            break
    for roll, command, about in wanted:
        with suppress(Refused):
            odds = _odds(table, **command)
            yield Comparison(roll, odds, odds, **about), command


def _even_nd(table: Table, test: Mapping[str, object]) -> int | None:
    """The first of some usual NDs at which a test could well go either way."""
    for nd in _SAMPLE_NDS:
        with suppress(Refused):
            if abs(success_of(_odds(table, **test, nd=nd), table.rules) - Fraction(1, 2)) <= Fraction(1, 4):
                return nd
    return _SAMPLE_NDS[0]


def success_of(odds: Odds, rules: RuleSet) -> Fraction:
    """The chance that the first roll succeeds, and that no reaction cancels it."""
    succeeds = (chance for word, chance in odds.outcomes.items() if rules.succeeds(word))
    return sum(succeeds, Fraction()) - (odds.cancelled or 0)


def odds_of_price(table: Table, drafted: PriceDraft) -> PriceOdds:
    """The exact odds of a challenge or a test, and an estimate of what its `each` and `then` come to."""
    state, rules = table.state, table.rules
    command = {field: value for field, value in drafted.command.items() if field not in _NOT_ASKED}
    if command["do"] == Open.do:
        play(table, read_command(rules, command | {"id": UNNAMED}))
        command = {"do": "finish", "challenge": UNNAMED}
    odds, asked = _odds(table, **command), read_command(rules, command)
    before = {(who.name, one.name): one.current for who in state.present for one in who.spendable}
    standing = [who.name for who in state.present if not who.down]
    changes, down = Counter[tuple[str, str]](), Counter[str]()
    dice, runs, events = Sampler("price"), 0, 0
    # To play cards out would show the order of the pile.
    while not rules.cards and runs < _MOST_RUNS and events < _MOST_EVENTS:
        with state.undo.trial():
            events += len(play(Table(state, rules, dice, unattended=True), asked))
            for who in state.present:
                changes.update(
                    {(who.name, one.name): one.current - before[who.name, one.name] for one in who.spendable}
                )
            down.update(who for who in standing if state.cast[who].down)
        runs += 1
    means = {key: total / runs for key, total in changes.items() if total}
    return PriceOdds(odds, means, {who: count / runs for who, count in down.items()}, runs)
