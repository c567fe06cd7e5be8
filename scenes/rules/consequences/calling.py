"""Making a test or a save that was called for, or stopping the step for its player to make it (E3, E10)."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from msgspec.structs import replace

from ....events import Ability, Call, RollEvent, Term, Waiting
from ....events.agenda import Job
from ....projections import State
from ....text.names import name_key
from ...commands import Command, Play, Test
from ...dice.amounts import names_in, parse_amount
from ...refusals import Refused
from ..common.abilities import bound, words
from ..common.held import nd_is_hidden, still_secret, with_its_dice
from ..common.rolling import attempt, free_to_roll
from ..engine.method import terms_of
from ..engine.rule_set import OWN_SAVES, Calling, Table
from ..engine.stage import known, sheet_of
from .port import Check, Told

_OF_AN_ATTACK = ("hold", "secret", "hidden", "technical", "stakes")
_OF_A_TEST = {"modifiers", "situation", "advantage", "disadvantage", "approach", "label", *_OF_AN_ATTACK}
FIXED_BY_THE_STEP = ("challenge", "nd", "target", "attribute", "skill", "then", *_OF_AN_ATTACK)


class Stop(Exception):
    """The task in hand needs someone's answer. It has changed nothing, and is done anew once that comes."""

    def __init__(self, waiting: Waiting) -> None:
        super().__init__(waiting.who)
        self.waiting = waiting


def manner_of(command: Command) -> dict[str, Any]:
    """The fields of a command that bear on the tests which it makes."""
    if not (names := command.model_fields_set & _OF_A_TEST):
        return {}
    given = ((name, getattr(command, name)) for name in sorted(names))
    return {name: value for name, value in given if value is not None and value is not False}


def cards_of(command: Command) -> dict[str, Any] | None:
    fields = vars(command)
    if fields.get("cards") is fields.get("draws") is None:
        return None
    return {name: fields[name] for name in ("cards", "draws") if fields.get(name) is not None}


def check_has_test(command: Command, parts: Iterable[Ability]) -> None:
    """Refuse a field for the user's test, if there is none for it to bear on."""
    if not any(part.test for part in parts):
        for field in (*manner_of(command), *(cards_of(command) or ())):
            raise Refused(words("no-test-for-field", field=field))


def is_veiled(state: State, job: Job) -> bool:
    """True if a job's NDs and formulas are a hidden sheet's: its source's, or its sourceless condition's."""
    return state.hides(state.cast[job.source]) if job.source else job.kind == "condition" and job.hidden


def make_check(table: Table, check: Check) -> Told[RollEvent]:
    """The events of a test or a save, and then its roll."""
    return make_roll(table, check.who, *called_for(table, check), is_users=not check.is_save)


def called_for(table: Table, check: Check) -> tuple[dict[str, Any], Calling]:
    """The fields of the test that a check comes to, and what its calling adds to that."""
    job, name, terms = check.job, check.name, check.terms
    who, site, target = check.who, check.site, check.target
    state, manner = table.state, job.manner or {}
    fields: dict[str, Any] = {"attribute": terms.attribute, "skill": terms.skill}
    bonus = Term("ability", name or "", terms.bonus) if terms.bonus else None
    if terms.nd is not None:
        sheet = sheet_of(state.cast[job.source]) if job.source and names_in(terms.nd) else None
        fields["nd"] = parse_amount(bound(terms.nd, sheet)).sum.constant
    hidden = "nd" in fields and is_veiled(state, job)
    if check.is_save:
        fields |= manner.get("saves", {}).get(who, {})
        calling = Calling(None, site, Call("save", name, job.source), bonus, hidden)
    elif terms.against is None or target is None:
        if manner:
            fields |= {field: value for field, value in manner.items() if field in _OF_A_TEST}
        fields["target"] = target
        calling = Calling(name, site, None, bonus, hidden, terms.ranged)
    else:
        terms_of(with_its_dice(table, hit := known(state.cast[target].undamaged)))
        fields |= {**manner, "nd": hit.total}
        hidden = state.hides(state.cast[target]) or still_secret(table, hit)
        hidden |= "total" in table.rules.shaped_by_nd and nd_is_hidden(table, hit)[0]
        calling = Calling(None, site, Call("counter", name, target), bonus, hidden)
    return fields, calling


def make_roll(
    table: Table, who: str, fields: Mapping[str, Any], calling: Calling, *, is_users: bool
) -> Told[RollEvent]:
    """Roll for a character, or stop for them. `is_users` is true for the test of their own ability."""
    given, rules = table.given, table.rules
    if given.answer is not None:
        answer, given.answer = given.answer, None
        fields = _as_answered(fields, cast("Test | Play", answer), calling)
    elif is_users and given.play is not None:
        fields, given.play = {**fields, **given.play}, None
    elif _is_their_own(table, who, is_users=is_users):
        if (waiting := _waiting_for(who, fields, calling)).awaits == "test":
            free_to_roll(table, who)  # A held roll could not be settled while the table waits.
        raise Stop(waiting)
    elif calling.site is not None:
        fields = rules.automatic(table, who, fields)
    command = rules.attempt.made(who=who, **fields)
    if given.faces is not None and rules.attempt is Test:
        command = command.model_copy(update={"faces": given.faces})
    table.calling = calling
    try:
        events = attempt(table, command)
        roll = cast("RollEvent", next(events))
    finally:
        table.calling = None
    if roll.attack != calling.attack:  # A game's own rule need not have planned it in the usual way.
        roll = replace(roll, attack=calling.attack)
    yield roll
    yield from events
    return roll


def _is_their_own(table: Table, who: str, *, is_users: bool) -> bool:
    """True if a step must wait for a character's roll. Nobody but their holder can pick real cards."""
    if table.unattended:
        return False
    has_player = table.state.cast[who].sheet.player is not None
    if table.rules.attempt is Play:
        return has_player or table.rules.cards_are_typed_in(table.options)
    return has_player and not is_users and OWN_SAVES in table.state.options


def _waiting_for(who: str, fields: Mapping[str, Any], calling: Calling) -> Waiting:
    call = calling.call
    return Waiting(
        who,
        "save" if call and call.kind == "save" else "test",
        calling.attack or (call.name if call else fields.get("challenge")),
        call and call.source,
        hidden=calling.hidden,
        attribute=fields.get("attribute"),
        skill=fields.get("skill"),
        target=fields.get("target"),
        nd=fields.get("nd"),
    )


def _as_answered(fields: Mapping[str, Any], answer: Test | Play, calling: Calling) -> dict[str, Any]:
    """The awaited roll, with what its maker adds. They may repeat what is fixed, but change none of it."""
    for field in FIXED_BY_THE_STEP:
        if (value := getattr(answer, field)) is None or value is False:
            continue
        if (field == "nd" and calling.hidden) or name_key(str(value)) != name_key(str(fields.get(field))):
            raise Refused(words("awaited-roll-is-fixed", field=field))
    added = manner_of(answer) | (cards_of(answer) or {})
    if "modifiers" in added:
        added["modifiers"] = {**fields.get("modifiers", {}), **added["modifiers"]}
    return {**fields, **added}
