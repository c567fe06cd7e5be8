"""What differs between two tellings of a scene, as data. It is made only from what the reader can see."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeVar, cast

from msgspec import Struct

from ...events import (
    Amendment,
    Buffered,
    Call,
    Cancelled,
    Carried,
    Changed,
    Cleared,
    ConditionStarted,
    Damaged,
    Ended,
    Event,
    GotUp,
    Harmed,
    Helped,
    Joined,
    Played,
    Rejudged,
    Reseated,
    Rolled,
    RollEvent,
    RoundsStarted,
    Ruled,
    Tested,
    TurnPassed,
    Waiting,
    WentDown,
    causes_of_harm,
    is_bonus,
    picks_target,
)
from ...events.turns import Allowance
from ...projections import Challenge, Character, State, Turns
from ...projections.report import sheet_report
from ...projections.revisions.step_index import Revision, StepEvents, command_of

ChangeKind = Literal[
    "roll", "save", "rejudged", "cancelled", "damage", "amount", "harm", "change", "condition", "temporary",
    "waiting", "challenge", "resource", "down", "conditions", "present", "order", "turn", "critical",
    "passed", "actions", "bonus-actions", "reactions", "unfinished", "effect", "lasts", "nd", "balance",
    "elapsed", "total", "awaited", "help", "held", "maximum", "sheet", "won",
]  # fmt: skip

Outline = dict[tuple[ChangeKind, str | None, str | None, object], Any]
"""Values by their kind, whom they are about, what they name, and what tells them from others of the same."""

T = TypeVar("T")

_BY_HAND = ("change", "condition", "clear", "carry")
"""Commands that say in so many words what changes, so that a change to the command tells it."""
_ALLOWANCES: dict[Allowance, ChangeKind] = {"bonus_actions": "bonus-actions", "reactions": "reactions"}
_OF_A_RESOURCE = ("resource", "change", "maximum")
_DETAILS = (
    *("actions", "bonus-actions", "reactions", "lasts", "nd", "balance", "elapsed", "total", "awaited"),
    *("maximum", "sheet"),
)
"""Details of a character, a condition, a challenge or the rounds. That one comes or goes is told instead."""


class Change(Struct, frozen=True):
    """One thing that comes out otherwise. `before` or `after` is None where there was no such thing."""

    kind: ChangeKind
    subject: str | None
    """A character or a challenge."""
    before: Any
    after: Any
    step: int | None = None
    """None is the table as it now stands."""
    resource: str | None = None
    name: str | None = None
    """The condition that comes or goes, or the ability, condition or challenge that caused the thing."""


def step_changes(revisions: Iterable[Revision]) -> Iterator[Change]:
    """Step by step: the rolls and what they did, the endings of challenges, who fell and the order."""
    for step, before, after in revisions:
        for change in differences(_of_a_step(before), _of_a_step(after), step):
            # Someone who no longer gets up in a step may be down still, or may never have fallen.
            is_of_other_dice = change.kind == "critical" and None in (change.before, change.after)
            if (change.kind, change.before, change.after) != ("down", False, None) and not is_of_other_dice:
                yield change


def differences(before: Outline, after: Outline, step: int | None = None) -> Iterator[Change]:
    for key in _merged(list(before), list(after)):
        kind, subject, named, _ = key
        old, new = before.get(key), after.get(key)
        if old == new or (kind in _DETAILS and None in (old, new)):
            continue
        if kind == "sheet":
            sheets = cast("tuple[dict[str, Any], dict[str, Any]]", (old, new))
            old, new = _only_in(*sheets), _only_in(*reversed(sheets))
        yield Change(
            kind, subject, old, new, step, *((named, None) if kind in _OF_A_RESOURCE else (None, named))
        )


def _only_in(sheet: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """The fields of a sheet, and the entries of its tables, that another does not share."""
    differing = {name: value for name, value in sheet.items() if value != other.get(name)}
    narrowed = {
        name: _only_in(cast("dict[str, Any]", value), other[name])
        for name, value in differing.items()
        if isinstance(value, dict) and isinstance(other.get(name), dict)
    }
    return {name: value for name, value in (differing | narrowed).items() if value not in ({}, None)}


def _merged(old: list[T], new: list[T]) -> list[T]:
    """The old keys in their order, with each new one after the key that it follows."""
    known, following = set(old), defaultdict[T | None, list[T]](list)
    latest = None
    for key in new:
        if key in known:
            latest = key
        else:
            following[latest].append(key)
    return [one for key in old for one in (key, *following[key])] + following[None]


def _of_a_step(version: StepEvents) -> Outline:
    found: Outline = {}
    seen = Counter[object]()
    made = Counter[str | None]()

    def put(
        kind: ChangeKind, who: str | None, named: str | None, value: object, among: object = None
    ) -> None:
        seen[key := (kind, who, named, among)] += 1
        if value is not None:
            found[kind, who, named, (among, seen[key])] = value

    harms, by_hand = _harms_told_with_rolls(version), bool(version) and command_of(version)["do"] in _BY_HAND
    told = set(harms.values())
    for place, event in enumerate(version):
        if isinstance(event, Tested) and event.faces:  # Other rules may read the same faces otherwise.
            put("critical", event.who, None, event.critical or "none", event.faces)
        match event:
            case Damaged():
                dealt = cast("Harmed", version[harms[place]]).dealt if place in harms else None
                damage = None if event.withheld else {"total": event.total, "dealt": dealt}
                named = None if place in harms or event.site is None else event.attack
                put("damage", event.who, named, damage, made[event.who] if event.target else None)
            case Rolled() if is_bonus(event):
                pass  # Its test's total has it.
            case Rolled() if picks_target(event):
                pass  # Whom it picked shows in what befalls them.
            case Rolled(purpose=str(), attack=str(named)):
                put("amount", event.who, named, event.total)
            case Tested(call=Call(kind="save", name=named)) | Played(call=Call(kind="save", name=named)):
                put("save", event.who, named, _reading(event))
            case Rejudged():
                put("rejudged", event.who, None, _reading(event), made[event.who])
            case RollEvent() | Amendment():
                made[event.who] += 1
                put("roll", event.who, None, _reading(event))
            case Cancelled():
                put("cancelled", event.who, None, True, made[event.who])
            case Harmed() if place not in told:
                put("harm", event.who, None, event.dealt)
            case Changed() if event.name is not None or not by_hand:
                put("change", event.who, event.resource, event.by)
            case Buffered():
                put("temporary", event.who, None, event.current)
            case ConditionStarted() | Cleared(expired=False) if not by_hand:
                put("condition", event.who, event.name, "ends" if isinstance(event, Cleared) else "starts")
            case TurnPassed():
                put("passed", event.who, None, True)
            case Waiting():
                put("waiting", event.who, None, True)
            case Ended() | Ruled():
                found["challenge", event.challenge, None, None] = {
                    "outcome": event.outcome,
                    "winner": event.winner,
                }
            case WentDown() | GotUp():
                found["down", event.who, None, None] = isinstance(event, WentDown)
            case Joined() if isinstance(version[1], Carried):
                found |= {("resource", event.who, one.name, None): one.current for one in event.resources}
            case RoundsStarted() | Reseated():
                put("order", None, None, list(event.order))
            case _:
                pass
    return found


def _reading(event: Event) -> dict[str, Any] | None:
    reading = {name: getattr(event, name, None) for name in ("total", "under", "outcome")}
    return reading if any(value is not None for value in reading.values()) else None


def _harms_told_with_rolls(version: StepEvents) -> dict[int, int]:
    """The place of the harm of each plain attack's damage, by the roll's place. One change tells both."""
    causes = ((harm, at, version[at]) for harm, at in causes_of_harm(version).items())
    return {
        at: harm
        for harm, at, roll in causes
        if isinstance(roll, Damaged) and roll.who and roll.target and not roll.site
    }


def outline(state: State) -> Outline:
    """The table as it stands: its challenges, its characters and the rounds."""
    found: Outline = {}
    for challenge in state.challenges.values():
        found |= _of_a_challenge(challenge)
    for character in state.characters.values():
        found |= _of_a_character(character)
    if state.turns is not None:
        found |= _of_the_rounds(state.turns)
    if state.won is not None:
        found["won", None, None, None] = list(state.won.who)
    if state.waiting is not None:
        found["waiting", state.waiting.who, None, None] = True
    return found


def _of_a_challenge(one: Challenge) -> Outline:
    is_open = one.outcome is None
    tally = {"successes": one.successes, "failures": one.failures} if is_open else {}
    values: dict[ChangeKind, object] = {
        "challenge": {"outcome": one.outcome, "winner": one.winner, **tally},
        "nd": one.nd,
        "balance": one.balance,
        "elapsed": one.elapsed,
        "total": one.total,
        "awaited": one.waiting if is_open else None,
    }
    found: Outline = {(kind, one.id, None, None): value for kind, value in values.items()}
    found |= {("help", who, one.id, None): _worth(tries) for who, tries in one.tries.items()}
    return found


def _of_a_character(one: Character) -> Outline:
    who = one.name
    found: Outline = {("present", who, None, None): True}
    found |= {("resource", who, each.name, None): each.current for each in one.spendable}
    found |= {("maximum", who, each.name, None): each.maximum for each in one.resources}
    values: dict[ChangeKind, object] = {
        "temporary": one.temporary or None,
        "down": one.down or None,
        "conditions": [condition.name for condition in one.conditions] or None,
        "held": one.held is not None or None,
        "help": _worth(one.helped),
        "sheet": None if one.withheld else sheet_report(one.sheet) | {"resources": None},
    }
    found |= {(kind, who, None, None): value for kind, value in values.items()}
    found |= {("lasts", who, each.name, None): each.rounds for each in one.conditions}
    return found


def _worth(tries: Iterable[Helped]) -> int | None:
    """What some help adds to the roll that it waits for."""
    return sum(gift.amount for one in tries for gift in one.gifts) or None


def _of_the_rounds(turns: Turns) -> Outline:
    found: Outline = {
        ("order", None, None, None): turns.order,
        ("turn", None, None, None): {"round": turns.round, "who": turns.current},
    }
    for who in turns.order:
        found["actions", who, None, None] = turns.actions[who]
        for allowance in turns.allowances:
            found[_ALLOWANCES[allowance], who, None, None] = turns.left(who, allowance)
    found |= {("unfinished", who, act.name, None): act.owed for who, act in turns.pending.items()}
    for one in turns.effects:
        found["effect", one.target, one.name, one.who] = {"rounds": one.rounds, "actions": one.actions}
    return found
