"""Challenges, from their opening to their end."""

from collections.abc import Iterator

from ....events import Abstained, Ended, HelpLapsed, Opened, Progressed, Raised, Ruled, Ticked
from ....projections import Challenge
from ....scenes.rules import AnyKind, RuleSet
from ..lines import Line, detail, figure, joined, line, name, strong
from .context import StepContext, method, names, outcome, say
from .shapes import ask_kind, label, tracks


def difficulty(nd: int | None, *, hidden: bool) -> Line:
    if nd is None:
        return say("nd-unseen") if hidden else []
    return say("nd-hidden" if hidden else "nd", nd=figure(nd))


def awaited(challenge: Challenge) -> tuple[str, ...]:
    """Whom a challenge waits for. While a roll is held, that is its holder alone (T7)."""
    return (challenge.held_by,) if challenge.held_by else tuple(challenge.waiting)


def is_open_to_all(terms: Opened, rules: RuleSet) -> bool:
    """True for a challenge such as a clock, in which anyone may roll, and which waits for nobody."""
    return bool(ask_kind(terms, rules, lambda kind: kind.open_to_all))


def stakes(text: str | None, by_outcome: tuple[tuple[str, str], ...], rules: RuleSet) -> Iterator[Line]:
    if text is not None:
        yield detail(say("at-stake", stakes=text))
    for word, each in by_outcome:
        yield detail(say("at-stake-on", outcome=outcome(word, rules), stakes=each))


def facts(terms: Opened, rules: RuleSet) -> Iterator[Line]:
    """What there is to say of a challenge beside its kind and its ND."""
    if using := method(terms):
        yield line(using)
    if terms.technical:
        yield say("technical")
    if terms.helpers is not None:
        yield say("helpers" if terms.helpers else "no-helpers", count=terms.helpers)

    def described(kind: AnyKind) -> list[Line] | None:
        labels = kind.describe(kind.settings_of(terms))
        return None if labels is None else [line(label(one, rules)) for one in labels]

    if (lines := ask_kind(terms, rules, described)) is not None:
        yield from lines
        return
    for field, value in terms.settings.items():
        if value is not False:
            yield line(str(rules.called("field", field)), "" if value is True else f" {value}")


def _opened(event: Opened, context: StepContext) -> Iterator[Line]:
    rules = context.rules
    kind, nd = line(str(rules.called("kind", event.kind))), difficulty(event.nd, hidden=event.hidden)
    about = joined([kind, nd, *facts(event, rules)])
    yield say(
        "opened-to-all" if is_open_to_all(event, rules) else "opened",
        challenge=strong(event.challenge),
        who=names(event.who),
        facts=about,
    )
    if event.retry_of is not None:
        yield detail(say("new-try", challenge=strong(event.retry_of), reason=event.reason))
    yield from stakes(event.stakes, event.stakes_by, rules)
    if drawn := tracks(event, event.standing, rules):
        yield detail(drawn)


def _progressed(event: Progressed, context: StepContext) -> Iterator[Line]:
    terms, standing = context.state.challenges[event.challenge].terms, event.standing
    unmoved = ask_kind(terms, context.rules, lambda kind: not kind.has_moved(standing, terms))
    if not unmoved and (drawn := tracks(terms, standing, context.rules)):
        yield detail(drawn)
    tied = [tier for tier in standing.tiers if len(tier) > 1]
    if tied and len(standing.waiting) == sum(map(len, tied)):
        yield detail(say("tied", who=names(standing.waiting)))


def _abstained(event: Abstained, _: StepContext) -> Iterator[Line]:
    key = "abstains" if event.reason is None else "abstains-because"
    yield say(key, who=name(event.who), challenge=strong(event.challenge), reason=event.reason)


def _raised(event: Raised, _: StepContext) -> Iterator[Line]:
    challenge = strong(event.challenge)
    if event.by is None:
        yield say("hidden-nd-changes", challenge=challenge)
    else:
        key = f"{'hidden-' * event.hidden}nd-{'falls' if event.by < 0 else 'rises'}"
        nd = strong(figure(event.nd))
        yield say(key, challenge=challenge, by=abs(event.by), nd=nd, reason=event.reason)


def _ended(event: Ended, context: StepContext) -> Iterator[Line]:
    challenge = strong(event.challenge)
    if event.winner is not None:
        yield say("wins", who=name(event.winner), challenge=challenge)
    elif event.outcome != "ordered":  # The order speaks for itself.
        key = f"ends-{event.outcome}" if event.outcome in ("abandoned", "tie") else "ends"
        yield say(key, challenge=challenge, outcome=outcome(event.outcome, context.rules))
    yield from _came_about(event, context)


def _ruled(event: Ruled, context: StepContext) -> Iterator[Line]:
    winner = event.winner
    result = outcome(event.outcome, context.rules) if winner is None else say("won-by", who=name(winner))
    before = event.overrules and context.rules.called("outcome", event.overrules)
    key = "ruling-instead" if before else "ruling"
    yield say(key, challenge=strong(event.challenge), result=result, before=before, reason=event.reason)
    yield from _came_about(event, context)


def _ticked(event: Ticked, _: StepContext) -> Iterator[Line]:
    deed = say(
        "ticked" if event.by >= 0 else "ticked-back", challenge=strong(event.challenge), count=abs(event.by)
    )
    yield line(deed, ".") if event.reason is None else say("saying", deed=deed, text=event.reason)


def _came_about(event: Ended | Ruled, context: StepContext) -> Iterator[Line]:
    challenge = context.state.challenges.get(event.challenge)
    if challenge is not None and (text := dict(challenge.terms.stakes_by).get(event.outcome)):
        yield detail(say("came-about", stakes=text))


def _help_lapsed(event: HelpLapsed, _: StepContext) -> Iterator[Line]:
    key = "help-lapses" if event.challenge else "help-to-attack-lapses"
    yield say(key, who=name(event.who), challenge=strong(event.challenge))


TELLERS = {
    Opened: _opened,
    Progressed: _progressed,
    Abstained: _abstained,
    Raised: _raised,
    Ticked: _ticked,
    Ended: _ended,
    Ruled: _ruled,
    HelpLapsed: _help_lapsed,
}
