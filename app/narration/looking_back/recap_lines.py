"""The lines of a recap. The number beside one is its weight, for when there is no room for all."""

from collections.abc import Iterator, Sequence

from ....events import Corrected, GotUp, Played, RollEvent, Ruled, Tested, Won, is_save, sender_of
from ....projections import Challenge, Character, State
from ....scenes.looking_back.highlights import Decided, HeaviestBlow, Highlights, Surprise, TurningPoint
from ....scenes.rules import RuleSet, narration_rules
from ....text import name_key
from ..abilities import titled, translated
from ..chances.bars import percent
from ..lines import Line, Span, figure, joined, line, name, plain, strong
from ..story.abilities import waiting_line
from ..story.challenges import awaited, is_open_to_all
from ..story.context import method, names, outcome
from ..story.context import say as story_say
from ..story.corrections import consequences
from ..story.dying import is_dead, is_death_save, is_dying
from ..story.rolls import consequence, is_to_sustain
from ..story.shapes import tracks
from ..story.sheets import amount
from ..story.turns import side
from . import say

_MOST_CHANGES = 3


def _result(word: str | None, winner: str | None, rules: RuleSet) -> Line:
    return line(outcome(word or "", rules)) if winner is None else say("won-by", who=name(winner))


def at_stake(scene: Highlights) -> Iterator[tuple[int, Line]]:
    """The challenges and rolls that were decided. Those with written stakes outweigh the others."""
    rules, found = narration_rules(scene.state.started), list[tuple[int, int, Line]]()
    for one in scene.decided:
        if one.outcome not in (None, "ordered"):
            result, stakes = _result(one.outcome, one.winner, rules), one.terms.stakes
            ending = say("ended", challenge=strong(one.id), who=names(one.terms.who), result=result)
            weight = bool(stakes or one.came_about)
            found.append((one.opened, weight, _with_stakes(ending, stakes, one.came_about)))
    for roll in scene.rolls:
        if roll.outcome and ((event := roll.event).stakes or event.stakes_by):
            came_about = consequence(event, roll.outcome, rules)
            ending = say("rolled", who=name(roll.who), result=outcome(roll.outcome, rules))
            found.append((roll.step, 1, _with_stakes(ending, event.stakes, came_about)))
    return ((weight, spans) for _, weight, spans in sorted(found, key=lambda one: one[0]))


def _with_stakes(sentence: Line, stakes: str | None, came_about: str | None = None) -> Line:
    if came_about:
        return say("with-consequence", sentence=sentence, stakes=came_about)
    return say("with-stakes", sentence=sentence, stakes=stakes) if stakes else sentence


def turning_point(turn: TurningPoint, state: State) -> tuple[int, Line]:
    rules = narration_rules(state.started)
    match turn.what:
        case Decided(challenge, roll, against):
            key = "decided" if not against else "decided-late"
            result = _result(challenge.outcome, challenge.winner, rules)
            said = say(key, who=name(roll.who), challenge=strong(challenge.id), result=result, count=against)
            return 1 + bool(against), said
        case Ruled(challenge=challenge, reason=reason) as ruling:
            result = _result(ruling.outcome, ruling.winner, rules)
            return 2, say("ruled", challenge=strong(challenge), result=result, reason=reason)
        case Corrected(step=step, reason=reason, dropped=dropped):
            changes = consequences(state.undo.index.revisions(turn.step), rules, _MOST_CHANGES)
            listed = joined((one if plain(one).endswith(".") else line(one, ".") for one in changes), " ")
            said = say("taken-back" if step in dropped else "put-right", step=step, reason=reason)
            return 1, line(said, listed and line(" (", listed, ")"))
        case Won(who=who, round=round_, side=its_side):
            key = "fight-won" if its_side else "fight-ended"
            return 3, say(key, round=round_, side=side(its_side or ""), who=names(who))
        case GotUp(who=who):
            return 1, say("got-up", who=name(who))
        case HeaviestBlow(roller, cause, targets, total):
            key = "heaviest-blow" if roller else "heaviest-blow-of" if cause else "heaviest-blow-unowned"
            return 1, say(
                key, who=name(roller), name=titled(cause, rules), target=names(targets), total=figure(total)
            )


def unlikely(surprise: Surprise, state: State) -> Line:
    event, chance = surprise.roll.event, percent(surprise.chance)
    rules = narration_rules(state.started)
    what = event.caption or event.challenge or translated(event.attack, rules) or _called_for(event, rules)
    listed = ", ".join(filter(None, (what, method(event) or event.formula)))
    sender = sender_of(state.undo.index.indexed().original(surprise.roll.step))
    who = line(name(event.who or getattr(event, "player", sender)), listed and f" ({listed})")
    if surprise.high is None and isinstance(event, Tested | Played):
        result = outcome(event.outcome or "", rules)
        return say("long-shot", who=who, total=figure(event.total), result=result, chance=chance)
    faces = ", ".join(map(figure, event.faces))
    return say("fell-high" if surprise.high else "fell-low", who=who, faces=faces, chance=chance)


def _called_for(roll: RollEvent, rules: RuleSet) -> str:
    called = translated(roll.call.name, rules) if isinstance(roll, Tested | Played) and roll.call else ""
    if is_death_save(roll, rules):
        return plain(say("death-save"))
    is_against = called and is_save(roll) and not is_to_sustain(roll, rules)
    return plain(say("save-against", name=called)) if is_against else called


def _latest(night: Sequence[Highlights]) -> dict[str, tuple[Character, RuleSet]]:
    """Each character as the last of their scenes left them, with that scene's rules."""
    scenes = ((scene.state, narration_rules(scene.state.started)) for scene in night)
    return {name_key(one.name): (one, rules) for state, rules in scenes for one in state.cast.values()}


def downed(night: Sequence[Highlights]) -> Iterator[tuple[int, Line]]:
    """The characters who went down. Players' characters outweigh the others."""
    for (who, by), state in ((fall, scene.state) for scene in night for fall in scene.casualties):
        character = state.cast[who]
        key = f"fell{'-to' if by else ''}{'' if character.down else '-and-rose'}"
        told, rules = say(key, who=name(who), by=name(by)), narration_rules(state.started)
        if any(is_dead(one.name, rules) for one in character.conditions):
            told = line(told, " ", story_say("is-dead", who=name(who)))
        yield bool(character.sheet.player), told


def still_open(night: Sequence[Highlights]) -> Iterator[tuple[int, Line]]:
    """What each scene left unsettled, under its title if several did, and then how the characters stand."""
    unsettled = [(scene.state.title, some) for scene in night if (some := list(_unsettled(scene.state)))]
    for title, some in unsettled:
        place = line(Span(title, "faint"), " · ") if len(unsettled) > 1 else line()
        yield from ((weight, line(place, told)) for weight, told in some)
    for one, rules in _latest(night).values():
        if one.down and any(is_dying(it.name, rules) for it in one.conditions):
            yield 3, story_say("is-dying", who=name(one.name))
        if one.held is not None:
            yield 1, say("roll-open", who=name(one.name))
        hurt = [one.health] if one.health and one.health.current < one.health.maximum else []
        marks = [*map(amount, hurt), *(translated(it.name, rules) for it in one.conditions)]
        if marks and not one.left and not one.down:
            yield bool(one.sheet.player), say("stands-at", who=name(one.name), marks=joined(map(Span, marks)))


def _unsettled(state: State) -> Iterator[tuple[int, Line]]:
    yield from ((2, _waiting(one, state)) for one in state.open_challenges)
    if state.turns is not None and not state.closed:
        yield 3, say("in-rounds", round=state.turns.round, who=name(state.turns.current))
    if state.waiting is not None:
        yield 3, waiting_line(state.waiting, narration_rules(state.started))
    for appeal in state.appeals.values():
        yield 1, say("appeal-open", who=name(appeal.who), step=appeal.step)


def _waiting(challenge: Challenge, state: State) -> Line:
    terms = challenge.terms
    drawn = tracks(terms, challenge.standing, narration_rules(state.started))
    subject = line(strong(challenge.id), line(" (", drawn, ")") if drawn else "")
    stakes = terms.stakes or " / ".join(text for _, text in terms.stakes_by)
    key = "stands-open" if is_open_to_all(terms, narration_rules(state.started)) else "waits"
    return _with_stakes(say(key, challenge=subject, who=names(awaited(challenge) or terms.who)), stakes)
