"""The keys `rolled`, `shuffled` and `carried`, by which a scene file needs neither chance nor a campaign."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, cast

import msgspec

from ...events import (
    Carried,
    ConditionDefined,
    ConditionStarted,
    ConditionTerms,
    Event,
    Joined,
    Offstage,
    ReactionDeclared,
    Retained,
    WentDown,
    unwrapped,
)
from ...projections.report import ability_report, plain
from ..commands import Command, Correct
from ..commands.characters import Carry
from ..commands.consequences import ConditionFields
from ..commands.turns import Reaction
from ..fields.types import MAX_NAME, MAX_NUMBER
from ..refusals import Malformed
from ..steps import Receipt
from ..storage.supplies import NO_SUPPLIES, Supplies, words

_Copied = Carried | ReactionDeclared | ConditionDefined | Joined | ConditionStarted | Retained | Offstage
_Face = Annotated[int, msgspec.Meta(ge=-1, le=MAX_NUMBER)]
_Card = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]


def without_supplies(written: object) -> tuple[object, Supplies]:
    """Split a written step into the rest of it and its supplies."""
    if not isinstance(written, Mapping):
        return written, NO_SUPPLIES
    fields = dict(cast("Mapping[str, object]", written))
    given = {key: fields.pop(key) for key in Supplies._fields if key in fields}
    return fields, read_supplies(given) if given else NO_SUPPLIES


def read_supplies(given: Mapping[str, object]) -> Supplies:
    return Supplies(
        _converted(given, "rolled", list[_Face] | None),
        _converted(given, "shuffled", list[list[_Card]] | None),
        _read_copy(given["carried"]) if "carried" in given else None,
    )


def _converted(given: Mapping[str, object], key: str, kind: Any) -> Any:
    try:
        return msgspec.convert(given.get(key), kind)
    except msgspec.ValidationError:
        raise Malformed(words(f"bad-{key}")) from None


def check_supplies(supplies: Supplies, command: Command) -> None:
    if supplies.carried is not None and not isinstance(command, Carry | Correct):
        raise Malformed(words("carried-needs-carry"))


def _read_copy(written: object) -> Sequence[Event]:
    """Read the events of a copy. The rule of `carry` checks their sheets, and the rest is checked here."""
    try:
        copy = msgspec.convert(written, list[_Copied])
    except (msgspec.ValidationError, RecursionError) as error:
        raise Malformed(words("bad-carried", cause=error)) from None
    if not copy or not isinstance(first := copy[0], Carried):
        raise Malformed(words("bad-carried", cause=words("unfit-event", place=1)))
    Receipt.parse(first.receipt)
    arrived: dict[str, bool] = {}
    for place, event in enumerate(copy[1:], 2):
        if event.seals or not _fits(event, arrived):
            raise Malformed(words("bad-carried", cause=words("unfit-event", place=place)))
    if not arrived:
        raise Malformed(words("bad-carried", cause=words("nobody-carried")))
    return copy


def _fits(event: Event, arrived: dict[str, bool]) -> bool:
    """True if an event can follow in a copy. `arrived` notes who has joined, and whether offstage."""
    fact, offstage = unwrapped(event), isinstance(event, Offstage)
    match fact:
        case Joined() if type(fact) is Joined and fact.who not in arrived:
            arrived[fact.who] = offstage
            has_luck = 0 <= fact.luck_spent <= fact.luck
            return has_luck and all(0 <= one.current <= one.maximum for one in fact.resources)
        case ConditionStarted():
            terms = {key: one for key, one in plain(fact).items() if key in ConditionTerms.__struct_fields__}
            ConditionFields.read(terms, fact.name)
            has_source = fact.source is None or arrived.get(fact.source) is False
            return arrived.get(fact.who) is offstage and has_source
        case Retained() | WentDown():
            return arrived.get(fact.who) is offstage
        case ConditionDefined():
            ConditionFields.read(plain(fact.terms), fact.name)
            return True
        case ReactionDeclared():
            Reaction.read(ability_report(fact.whole), fact.name)
            return True
        case _:
            return False


def written_supplies(supplies: Supplies) -> dict[str, Any]:
    return {key: plain(value) for key, value in supplies._asdict().items() if value is not None}
