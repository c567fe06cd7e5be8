"""The table at a glance: whose turn it is, how everyone is doing, what is open and who is waited for."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...projections import Challenge, Character, State, Turns
from ...scenes.rules import RuleSet, narration_rules
from .abilities import describe, titled
from .lines import Line, column_width, detail, joined, line, name, notice, padded, remark, strong
from .story.abilities import waiting_line
from .story.challenges import awaited, difficulty, is_open_to_all
from .story.context import names, say
from .story.corrections import appeals
from .story.dying import is_stable
from .story.faces import cards
from .story.shapes import tracks
from .story.sheets import amount, condition, current_sheet, health_bar, notes_on, summary


def status(state: State) -> list[Line]:
    rules, cast = narration_rules(state.started), state.present
    lines = [] if state.turns is None else list(_turns(state.turns))
    width = column_width(character.name for character in cast)
    lines += filter(None, (_health(character, width, rules) for character in cast))
    lines += (_abilities(character, rules) for character in cast if character.sheet.abilities)
    lines += (_challenge(state, challenge, rules) for challenge in state.open_challenges)
    for character in cast:
        if character.held is not None:
            lines.append(_holding(character, rules))
        if state.decks:
            lines.append(hand(character))
    for character in filter(state.is_offstage, state.characters.values()):
        lines.append(say("offstage", deed=_health(character, 0, rules) or name(character.name)))
    if state.waiting is not None:
        lines.append(waiting_line(state.waiting, rules))
    return [*lines, *appeals(state), *piles(state)]


def hand(character: Character) -> Line:
    held = cards(card.name for card in character.hand)
    return say("holds-cards" if held else "holds-no-cards", who=name(character.name), cards=held)


def piles(state: State) -> Iterator[Line]:
    for owner, deck in state.decks.items():
        key = "pile-own" if owner else "pile"
        yield say(key, "faint", who=owner, count=len(deck.pile), discards=len(deck.discards))


def sheets(state: State) -> list[Line]:
    return [told for character in state.characters.values() for told in sheet(character, state)]


def sheet(character: Character, state: State) -> Iterator[Line]:
    """A line for a sheet, and under it a line for each of its abilities and notes."""
    rules = narration_rules(state.started)
    yield _sheet(character, state)
    for ability in character.sheet.abilities:
        does = describe(ability, rules, state.conditions)
        yield detail(say("saying", deed=titled(ability.name, rules), text=does))
    for title, text in notes_on(character.sheet, rules).items():
        yield detail(say("note-on-sheet", name=strong(title), text=text))


def _sheet(one: Character, state: State) -> Line:
    now = replace(current_sheet(one), hidden=state.hides(one))
    who = say("played-by", who=name(one.name), player=now.player) if now.player else name(one.name)
    told = line(who, remark(line(summary(now, narration_rules(state.started)))))
    return say("offstage", deed=told) if state.is_offstage(one) else told


def _health(character: Character, width: int, rules: RuleSet) -> Line:
    parts = (
        health_bar(character.health) if character.health else [],
        joined(line(amount(one)) for one in character.resources),
        say("temporary", count=character.temporary) if character.temporary else [],
        joined([say("down") if character.down else [], say("stable") if is_stable(character, rules) else []]),
        joined(condition(one, rules) for one in character.conditions),
    )
    shown = joined(parts, "  ")
    return shown and line(padded(name(character.name), width), "  ", shown)


def _holding(character: Character, rules: RuleSet) -> Line:
    held = say("holds-roll" if rules.takes_adjusting else "holds-fixed-roll", who=name(character.name))
    boosts = joined(titled(one.name, rules) for one in rules.boosts)
    return joined([held, boosts and say("can-boost", names=boosts)], " ")


def _abilities(character: Character, rules: RuleSet) -> Line:
    """The names of what a character can use, and of what they can react with."""
    groups = (
        (key, [titled(one.name, rules) for one in character.sheet.abilities if one.is_reaction is reacts])
        for key, reacts in (("can-use", False), ("can-react", True))
    )
    listed = joined((say(key, names=joined(some)) for key, some in groups if some), " · ")
    return say("saying", deed=name(character.name), text=listed)


def _turns(turns: Turns) -> Iterator[Line]:
    seats = (
        line(notice("▶ ") if who == turns.current else "", name(who), f" {turns.actions[who]}")
        for who in turns.order
    )
    yield say("turn-status", round=turns.round, who=name(turns.current), seats=joined(seats))
    for allowance in filter(turns.allowances.get, turns.allowances):
        left = joined(line(name(who), f" {turns.left(who, allowance)}") for who in turns.order)
        yield detail(say(f"left.{allowance}", seats=left))
    for who in turns.order:
        if (act := turns.pending.get(who)) is not None:
            yield detail(say("needs-actions", who=name(who), name=strong(act.name), count=act.owed))
    for one in turns.effects:
        yield detail(say("effect-lasts", name=strong(one.name), who=name(one.target), count=one.rounds))


def _challenge(state: State, challenge: Challenge, rules: RuleSet) -> Line:
    nd = difficulty(challenge.nd, hidden=state.is_hidden(challenge))
    facts = joined([line(str(rules.called("kind", challenge.kind))), nd])
    key = "open-to-all" if is_open_to_all(challenge.terms, rules) and not challenge.held_by else "waits-for"
    waits = say(key, challenge=strong(challenge.id), facts=facts, who=names(awaited(challenge)))
    drawn = tracks(challenge.terms, challenge.standing, rules)
    return line(waits, detail(drawn) if drawn else "")
