"""Opening a challenge, and what the game master can do to one (K1-K7)."""

from msgspec.structs import replace

from ....events import Abstained, Ended, Opened, Raised, Ruled, Standing, Stipulated, Ticked
from ....events.challenges import NAMED_SETTINGS
from ....text.names import name_key, spelling_of
from ...commands import Abandon, Abstain, Help, Open, Raise, Ruling, Tick
from ...commands.challenges import YIELDING_TERMS
from ...fields.types import keyword, listed
from ...refusals import Refused, misspelt
from ..engine.kind import WORDS, AnyKind, stored_standing
from ..engine.reading import kind_of, settings_of
from ..engine.rule_set import Table
from ..engine.stage import Events, distinct, known
from .abilities import words
from .bonuses import check_no_sheet_is_withheld, skills_in_cast
from .foreseeing import check_price
from .prices import queue_price
from .rolling import stakes_of
from .writing import stored_consequences


def open_challenge(table: Table, command: Open) -> Events:
    kind = kind_of(table.rules, command)
    if kind.name == "initiative" and table.rules.initiative:
        command = Open.read({**table.rules.initiative, **command.model_dump(exclude_unset=True)}, command.do)
    if name_key(command.id) in table.state.ids:
        raise Refused("name-taken", name=command.id)
    if (has_nd := table.rules.has_nd(kind)) != (command.nd is not None):
        raise Refused("field-needed" if has_nd else "field-not-used", kind=kind.name, field="nd")
    if command.helpers and Help not in table.rules.commands:
        raise Refused("other-rule-set", rules=table.rules.name, what="help")
    stakes, stakes_by = stakes_of(command.stakes, [*kind.outcomes, "abandoned"])
    terms = Opened(
        command.id,
        kind.name,
        _participants(table, kind, command.who),
        Standing(),
        nd=next(iter(listed(command.nd)), None),
        hidden=command.hidden and has_nd,
        attribute=command.attribute and _attribute(table, command.attribute),
        skill=command.skill and _skill(table, command.skill),
        technical=command.technical,
        helpers=command.helpers,
        stakes=stakes,
        retry_of=command.retry_of and _retried(table, command.retry_of, command.reason),
        reason=command.reason,
        stakes_by=stakes_by,
    )
    settings = kind.check(table, terms, settings_of(table.rules, command))
    extra = settings.model_dump(mode="json", exclude_none=True)
    named = {name: extra.pop(name) for name in NAMED_SETTINGS if name in extra}
    terms = replace(
        terms, standing=stored_standing(kind.start(terms, settings)), extra=extra or None, **named
    )
    more = _stipulations(table, command, kind, terms)
    yield terms
    if (
        more.cost is not None
        or more.each
        or more.then
        or more.nds
        or (more.hidden and table.rules.common_version > 2)
    ):
        yield more


def _stipulations(table: Table, command: Open, kind: AnyKind, terms: Opened) -> Stipulated:
    """Check a challenge's consequences, its cost and its list of NDs (E12, E13 and K4)."""
    if not isinstance(command.nd, list) and YIELDING_TERMS.isdisjoint(command.model_fields_set):
        return Stipulated(terms.challenge, command.hidden)
    given = command.model_dump(include=set(YIELDING_TERMS - kind.settings_type.model_fields.keys()))
    each, then = stored_consequences(given.get("each")), stored_consequences(given.get("then"))
    nds = tuple(command.nd) if isinstance(command.nd, list) else ()
    if nds and kind.name != "extended":
        raise Refused(words("one-nd", kind=kind.name))
    if len(nds) > (terms.successes or 0):
        raise Refused(words("too-many-nds", given=len(nds), count=terms.successes))
    if given.get("cost") is not None and kind.name == "initiative":
        raise Refused("field-not-used", kind=kind.name, field="cost")
    judged = table.rules.outcomes if kind.judges_each_roll(terms.standing) else ()
    check_price(table, each, "each", judged, terms.who)
    check_price(table, then, "then", kind.outcomes, terms.who)
    return Stipulated(terms.challenge, command.hidden, given.get("cost"), each, then, nds)


def _participants(table: Table, kind: AnyKind, names: list[str] | None) -> tuple[str, ...]:
    characters = table.state.present if names is None else [table.character(name) for name in names]
    who = tuple(character.name for character in characters)
    distinct(who)
    if len(who) < kind.fewest:
        raise Refused(
            "too-few-participants", kind=kind.name, limit=kind.fewest, count=kind.fewest, given=len(who)
        )
    if kind.most is not None and len(who) > kind.most:
        raise Refused(
            "too-many-participants", kind=kind.name, limit=kind.most, count=kind.most, given=len(who)
        )
    return who


def _attribute(table: Table, name: str) -> str:
    declared = [one.name for character in table.state.known_cast for one in character.sheet.attributes]
    if (spelling := spelling_of(name, declared)) is None:
        check_no_sheet_is_withheld(table.state)
        raise Refused("nobody-has-attribute", **misspelt(name, dict.fromkeys(declared)))
    return spelling


def _skill(table: Table, name: str) -> str:
    """A skill as the cast spells it. A challenge may name one that nobody has (T2)."""
    if (spelling := spelling_of(name, skills_in_cast(table.state))) is None:
        check_no_sheet_is_withheld(table.state)
    return spelling or name


def _retried(table: Table, name: str, reason: str | None) -> str:
    earlier = table.challenge(name)
    if earlier.outcome is None:
        raise Refused("challenge-open", challenge=earlier.id)
    if reason is None:
        raise Refused("reason-needed")
    return earlier.id


def abstain(table: Table, command: Abstain) -> Events:
    who, challenge = table.character(command.who).name, table.challenge(command.challenge)
    kind = table.kind(challenge)
    if not kind.takes_abstaining:
        raise Refused("no-abstaining", kind=kind.name)
    kind.admit(table, challenge, who)
    yield Abstained(challenge.id, who, command.reason)
    others = {other: roll for other, roll in challenge.latest.items() if other != who}
    yield from kind.count(table, challenge, table.contribution(challenge, challenge.standing, who, others))
    queue_price(table, challenge, roller=None, ends=True)


def raise_nd(table: Table, command: Raise) -> Events:
    challenge = table.challenge_in_play(command.challenge)
    kind = table.kind(challenge)
    if not table.rules.has_nd(kind):
        raise Refused("no-nd", challenge=challenge.id)
    if kind.nd_is_fixed(challenge):
        raise Refused("too-late-to-raise", challenge=challenge.id)
    hidden = command.hidden or table.state.is_hidden(challenge)
    yield Raised(challenge.id, hidden, command.by, known(challenge.nd) + command.by, command.reason)


def tick(table: Table, command: Tick) -> Events:
    challenge = table.challenge_in_play(command.challenge)
    if not (kind := table.kind(challenge)).takes_ticks:
        raise Refused(WORDS("not-a-clock", challenge=challenge.id))
    progress = kind.ticked(kind.unpacked(challenge.standing), kind.settings_of(challenge.terms), command.by)
    yield Ticked(challenge.id, command.by, command.reason)
    yield from kind.recorded(challenge, progress)
    queue_price(table, challenge, roller=None, ends=True)


def abandon(table: Table, command: Abandon) -> Events:
    challenge = table.challenge_in_play(command.challenge)
    yield Ended(challenge.id, table.kind(challenge).given_up(challenge))


def ruling(table: Table, command: Ruling) -> Events:
    challenge = table.challenge(command.challenge)
    kind, outcome, winner = table.kind(challenge), keyword(command.outcome), None
    if not kind.takes_ruling:
        raise Refused("no-ruling", kind=kind.name)
    if outcome not in kind.outcomes:
        raise Refused("unknown-outcome", kind=kind.name, **misspelt(command.outcome, kind.outcomes))
    if (outcome == "won") != (command.winner is not None):
        raise Refused("winner-needed" if outcome == "won" else "winner-not-used")
    if command.winner is not None and (winner := spelling_of(command.winner, challenge.terms.who)) is None:
        hints = misspelt(command.winner, challenge.terms.who)
        raise Refused("not-a-participant", who=command.winner, challenge=challenge.id, **hints)
    yield Ruled(challenge.id, outcome, command.reason, winner, challenge.outcome)
