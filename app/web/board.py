"""The table at one step, as a page draws it.

A board is immutable, in the reader's language, and its size does not follow the scene's length. Most of
its pieces are the same for most viewers and steps, so each is cached by the bytes of what it is drawn from.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from ...events import Ability, ConditionDefined, ConditionStarted, Edited, EffectStarted, Joined, Resource
from ...projections import Challenge, Character, State, Turns, sheet_report
from ...scenes.rules import (
    Balance,
    Boost,
    Clock,
    Figures,
    RuleSet,
    Shape,
    Stage,
    Track,
    narration_rules,
    rules_of,
    side_on,
    sustained_by,
)
from ...text import find_named, is_account_id, language, name_key
from ..narration import Span, plain
from ..narration.abilities import describe, describe_condition, resource_name, translated
from ..narration.lines import figure, joined, line, name, signed
from ..narration.status import piles
from ..narration.story.abilities import waiting_line
from ..narration.story.challenges import awaited, difficulty, facts
from ..narration.story.context import outcome, say
from ..narration.story.dying import is_dying
from ..narration.story.faces import card
from ..narration.story.shapes import label, shapes_of
from ..narration.story.sheets import entries, health_tone, notes_on, rating
from .rendering import words

_OPEN, _ENDED = 50, 2
"""How many of the latest challenges are on the board."""


class Gauge(Struct, frozen=True):
    """A bar of `parts`, each a tone and a count. Every shape and resource is drawn as one."""

    label: str
    figure: str
    parts: tuple[tuple[str, int], ...] = ()


class CardPiece(Struct, frozen=True):
    code: str | None
    face: Span
    value: int | None


class ConditionPiece(Struct, frozen=True):
    name: str
    does: str
    lasts: str
    """How long the condition lasts, and what ends it."""


class CharacterPiece(Struct, frozen=True):
    name: str
    player: str | None
    attributes: tuple[tuple[str, str], ...]
    skills: tuple[tuple[str, str], ...]
    facts: tuple[str, ...]
    """The rest of the sheet, in words."""
    abilities: tuple[tuple[str, str], ...]
    """Each ability's name, and what it costs and does."""
    notes: tuple[tuple[str, str], ...]
    """The heading and the text of each of the sheet's notes."""
    sheet: dict[str, Any]
    """The sheet as `edit` takes it."""
    names: dict[str, tuple[str, ...]]
    """The choices of a blank that refers to something of theirs."""
    side: str
    hand: tuple[CardPiece, ...]
    holding: bool
    resources: tuple[Gauge, ...]
    """The character's resources, health first. A hidden sheet shows none."""
    death_saves: tuple[Gauge, ...]
    """The successes and the failures of someone who is dying."""
    temporary: int
    conditions: tuple[ConditionPiece, ...]
    down: bool
    hidden: bool | str


class ChallengePiece(Struct, frozen=True):
    id: str
    facts: str
    difficulty: str
    stakes: str | None
    protagonist: str | None
    gauges: tuple[Gauge, ...]
    waiting: tuple[str, ...]
    result: tuple[Span, ...]


class SeatPiece(Struct, frozen=True):
    who: str
    actions: int
    allowances: dict[str, int]
    """The `bonus_actions` and `reactions` that are left, in rounds that count those apart."""
    notes: tuple[str, ...]


class TurnsPiece(Struct, frozen=True):
    round: int
    current: str
    seats: tuple[SeatPiece, ...]
    victors: tuple[str, ...]
    """The characters left standing, once they are all of one side and another has fallen."""


class WaitingPiece(Struct, frozen=True):
    who: str
    awaits: str
    words: tuple[Span, ...]


class Board(Struct, frozen=True):
    waiting: WaitingPiece | None
    turns: TurnsPiece | None
    challenges: tuple[ChallengePiece, ...]
    cast: tuple[CharacterPiece, ...]
    piles: tuple[str, ...]
    closed: bool


def board(state: State) -> Board:
    rules = narration_rules(state.started)
    latest = islice(reversed(state.challenges.values()), _OPEN + _ENDED)
    ended = islice((one for one in latest if one.outcome not in (None, "ordered")), _ENDED)
    waiting = state.waiting
    return Board(
        waiting and WaitingPiece(waiting.who, waiting.awaits, tuple(waiting_line(waiting, rules))),
        None if state.turns is None else _turns(state, state.turns),
        tuple(_challenge(state, one, rules) for one in (*state.open_challenges[-_OPEN:], *ended)),
        tuple(_character(state, one, rules) for one in state.characters.values()),
        tuple(map(plain, piles(state))),
        state.closed,
    )


class _CharacterInputs(Struct, array_like=True):
    """All that a character's piece is drawn from."""

    sheet: Joined | Edited
    luck: int
    resources: tuple[Resource, ...]
    spendable: tuple[Resource, ...]
    conditions: tuple[ConditionStarted, ...]
    effects: list[EffectStarted]
    hand: list[tuple[str | None, int | None]]
    holding: bool
    down: bool
    hidden: bool | str
    temporary: int
    sustained: list[str]
    reactions: list[str]
    """The names of the scene's reactions."""
    declared: dict[str, ConditionDefined]


def _character(state: State, one: Character, rules: RuleSet) -> CharacterPiece:
    hand = [(held.name, _worth(state, held.name)) for held in one.hand]
    effects, holding = _effects_on(state.turns, one.name), one.held is not None
    seen = _CharacterInputs(
        one.sheet,
        one.luck,
        one.resources,
        one.spendable,
        one.conditions,
        effects,
        hand,
        holding,
        one.down,
        state.hiding_of(one),
        one.temporary,
        sustained_by(Stage(state), one.name) if one.sheet.abilities or state.reactions else [],
        [reaction.name for reaction in state.reactions.values()],
        state.conditions if one.sheet.abilities else {},
    )
    return _drawn_character(msgpack.encode(seen), rules, language())


@lru_cache(maxsize=2048)
def _drawn_character(seen: bytes, rules: RuleSet, _language: str) -> CharacterPiece:
    character = msgpack.decode(seen, type=_CharacterInputs)
    sheet = replace(character.sheet, luck_spent=character.sheet.luck - character.luck)
    hidden = character.hidden
    marks = [plain(say("sheet.wholly"))] if isinstance(hidden, str) else []
    in_notes = [field for field in ("notes", "caveats") if rules.further(sheet, field)]
    extra = {field: value for field, value in (sheet.extra or {}).items() if field not in in_notes}
    rest = replace(sheet, attributes=(), skills=(), resources=(), abilities=(), hidden=False, extra=extra)
    names = {
        "attribute": [one.name for one in sheet.attributes],
        "skill": [one.name for one in sheet.skills],
        "attack": [one.name for one in sheet.attacks],
        "resource": [resource_name(one.name) for one in character.spendable],
        "condition": [one.name for one in (*character.conditions, *character.effects)] + character.sustained,
        "reaction": [one.name for one in sheet.abilities if one.is_reaction] + character.reactions,
    }
    return CharacterPiece(
        sheet.who,
        None if is_account_id(sheet.player or "") else sheet.player,
        tuple((one.name, rating(one)) for one in sheet.attributes),
        tuple((one.name, figure(one.level)) for one in sheet.skills),
        (*marks, *(text for _, text, notable in entries(rest, rules) if notable)),
        tuple(
            (str(rules.translated(one.name)), ability_words(one, rules, character.declared))
            for one in sheet.abilities
        ),
        tuple(_notes(sheet, rules)),
        {} if sheet.seals else sheet_report(sheet) | {"hidden": hidden},
        {subject: tuple(dict.fromkeys(each)) for subject, each in names.items()},
        name_key(side_on(sheet)),
        tuple(CardPiece(code, card(code), value) for code, value in character.hand),
        character.holding,
        tuple(_resource(one, is_health=not at) for at, one in enumerate(character.resources)),
        tuple(_death_saves(character, rules)),
        character.temporary,
        tuple(_condition(one, rules) for one in character.conditions),
        character.down,
        hidden,
    )


def ability_words(ability: Ability, rules: RuleSet, declared: dict[str, ConditionDefined]) -> str:
    """What an ability costs and does, given the conditions that its scene has declared."""
    return _described(msgpack.encode((ability, declared)), rules, language())


@lru_cache(maxsize=2048)
def _described(given: bytes, rules: RuleSet, _language: str) -> str:
    ability, declared = msgpack.decode(given, type=tuple[Ability, dict[str, ConditionDefined]])
    return plain(describe(ability, rules, declared))


def boost_words(boost: Boost) -> str:
    """What a boost costs and does."""
    does = (
        words("boost.rerolls") if boost.amount is None else words("boost.adds", amount=signed(boost.amount))
    )
    price = ", ".join(
        f"{amount} {resource_name(resource)}" for resource, amount in (boost.uses or {}).items()
    )
    return str(words("boost.costs", does=does, price=price) if price else does)


def _notes(sheet: Joined, rules: RuleSet) -> Iterator[tuple[str, str]]:
    """A sheet's notes. The heading of one whose rules the table has to mind says so."""
    caveats: dict[str, list[str]] = rules.further(sheet, "caveats") or {}
    marks = {
        title: "by-hand" if kind == "prose" else "partly-by-hand"
        for kind in caveats
        for title in caveats[kind]
    }
    for title, text in notes_on(sheet, rules).items():
        heading = rules.translated(title)
        yield (
            str(words(f"note.{marks[title]}", name=heading) if title in marks else heading),
            str(rules.translated(text)),
        )


def _condition(one: ConditionStarted, rules: RuleSet) -> ConditionPiece:
    effects = replace(one, rounds=None, until=None, ends_on=None, sustained=None)
    ending = ConditionStarted(
        one.who,
        one.name,
        rounds=0 if one.rounds == 0 else None,
        until=one.until,
        ends_on=one.ends_on,
        source=one.source,
        sustained=one.sustained,
    )
    left = str(words("rounds-left", count=one.rounds)) if one.rounds else ""
    lasts = ", ".join(filter(None, (left, plain(describe_condition(ending, rules)))))
    if not (lasts or one.seals or is_dying(one.name, rules)):
        lasts = str(words("until-ended"))
    return ConditionPiece(translated(one.name, rules), plain(describe_condition(effects, rules)), lasts)


def _death_saves(character: _CharacterInputs, rules: RuleSet) -> Iterator[Gauge]:
    dying = rules.dying
    if dying and character.down and (so_far := find_named(dying.condition, character.conditions)):
        tracks = (
            Track(words("death-saves.successes"), so_far.successes, dying.successes),
            Track(words("death-saves.failures"), so_far.failures, dying.failures, good=False),
        )
        yield from (gauge for track in tracks for gauge in _gauges(track, rules))


def _resource(one: Resource, *, is_health: bool) -> Gauge:
    parts = _filled(health_tone(one) if is_health else "die", one.current, one.maximum)
    return Gauge(one.name, f"{one.current}/{one.maximum}", parts)


def _effects_on(turns: Turns | None, who: str) -> list[EffectStarted]:
    return [] if turns is None else [one for one in turns.effects if one.target == who]


def _worth(state: State, code: str | None) -> int | None:
    if code is None or (rules := rules_of(state.started)) is None:
        return None
    return rules.card_value(code, rules.options_of(state))


def _challenge(state: State, challenge: Challenge, rules: RuleSet) -> ChallengePiece:
    shown = replace(challenge, first={}, latest={}, tried={}, tries={}, raised={})
    return _drawn_challenge(msgpack.encode(shown), state.is_hidden(challenge), rules, language())


@lru_cache(maxsize=1024)
def _drawn_challenge(shown: bytes, hidden: bool, rules: RuleSet, _language: str) -> ChallengePiece:
    challenge = msgpack.decode(shown, type=Challenge)
    terms, winner, ended = challenge.terms, challenge.winner, challenge.outcome
    result = say("won-by", who=name(winner)) if winner else line(outcome(ended, rules)) if ended else []
    kind = rules.kind_named.get(terms.kind)
    return ChallengePiece(
        challenge.id,
        plain(joined((line(str(rules.called("kind", terms.kind))), *facts(terms, rules)), " · ")),
        plain(difficulty(challenge.nd, hidden=hidden)),
        terms.stakes,
        terms.who[0] if kind is not None and kind.has_protagonist else None,
        tuple(one for shape in shapes_of(terms, challenge.standing, rules) for one in _gauges(shape, rules)),
        () if kind is not None and kind.open_to_all and not challenge.held_by else awaited(challenge),
        tuple(result),
    )


def _gauges(shape: Shape, rules: RuleSet) -> Iterator[Gauge]:
    match shape:
        case Track(what, reached, length, good):
            parts = _filled("good" if good else "bad", reached, length)
            yield Gauge(label(what, rules), f"{reached}/{length}", parts)
        case Balance(up, down, waiting):
            yield Gauge(
                str(words("balance")), signed(up - down), (("good", up), ("bad", down), ("empty", waiting))
            )
        case Clock(elapsed, interval, deadline, unit) if deadline is not None:
            parts = _filled("notice", elapsed // interval, deadline // interval)
            yield Gauge(unit or str(words("time")), f"{elapsed}/{deadline}", parts)
        case Clock(elapsed, _, _, unit):
            yield Gauge(unit or str(words("time")), str(elapsed))
        case Figures(rows):
            for what, value in rows:
                yield Gauge(label(what, rules), figure(value) if isinstance(value, int) else value)


def _filled(tone: str, reached: int, length: int) -> tuple[tuple[str, int], ...]:
    shown = max(0, min(reached, length))
    return (tone, shown), ("empty", max(0, length - shown))


def _turns(state: State, turns: Turns) -> TurnsPiece:
    def seat(who: str) -> SeatPiece:
        effects = _effects_on(turns, who)
        notes = [say("effect-lasts", name=one.name, who=who, count=one.rounds) for one in effects]
        if (act := turns.pending.get(who)) is not None:
            notes.append(say("needs-actions", who=who, name=act.name, count=act.owed))
        left = {
            str(allowance): turns.left(who, allowance) for allowance, most in turns.allowances.items() if most
        }
        return SeatPiece(who, turns.actions[who], left, tuple(map(plain, notes)))

    return TurnsPiece(turns.round, turns.current, tuple(map(seat, turns.order)), _victors(state, turns))


def _victors(state: State, turns: Turns) -> tuple[str, ...]:
    def side(who: str) -> str | tuple[str]:
        """A sheet that the reader cannot see may be on any side, so it counts as one of its own."""
        character = state.cast[who]
        return (who,) if character.withheld else name_key(side_on(character.sheet))

    standing = tuple(who for who in turns.order if not state.cast[who].down)
    if len(standing) == len(turns.seats) or len(set(map(side, standing))) != 1:
        return ()
    return standing if len(set(map(side, turns.seats))) > 1 else ()
