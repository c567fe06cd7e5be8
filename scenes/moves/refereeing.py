"""The moves that only the game master has."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from ...projections import Challenge
from .. import commands
from ..commands.characters import FurtherFields
from ..rules.common.sheets import merged
from ..rules.engine.kind import AnyKind
from .abilities import traps
from .builder import MOST, MoveBuilder, Offered, passes
from .forms import YES_OR_NO, Blank, Case, Move, depending, many, one
from .methods import Ways, method_blanks
from .playing import check_can_pay
from .roll_fields import besides
from .trials import why_refused

_ASKED_BY_THE_PREVIEW = ("drop", "alone", "roll_missing", "missing_faces", "pass_turns")


def refereeing(offer: MoveBuilder) -> Offered:
    closed, waits = offer.state.closed, offer.state.waiting is not None
    if not (closed or waits):
        yield from (_opening(offer, kind) for kind in offer.rules.kind_named.values())
        for some in (_challenges, _rounds, _hazards, _housekeeping):
            yield from some(offer)
    if not closed:
        yield from _corrections(offer)
    recent = (challenge.id for challenge in offer.context.recent if not challenge.held_by)
    yield offer.move("reveal", one("challenge", recent, required=False, refers="challenge"))
    if not waits:
        yield offer.move("reopen" if closed else "close")


def _opening(offer: MoveBuilder, kind: AnyKind) -> Move | None:
    if len(offer.context.cast) < kind.fewest or (kind.name == "initiative" and _has_initiative(offer)):
        return None
    sheets = [character.sheet for character in offer.state.present]
    attributes = dict.fromkeys(attribute.name for sheet in sheets for attribute in sheet.attributes)
    skills = dict.fromkeys(skill.name for sheet in sheets for skill in sheet.skills)
    ended = (challenge.id for challenge in offer.context.recent if challenge.outcome is not None)
    shape = "one" if kind.most == 1 else "many"
    given = [
        one("attribute", attributes, required=False, refers="attribute"),
        Blank("skill", "name", choices=tuple(skills) or None),  # It may be one that nobody has (T2).
        one("retry_of", ended, required=False, refers="challenge"),
    ]
    without = [] if kind.takes_help and offer.rules.takes(commands.Help) else ["helpers"]
    if kind.open_to_all:
        without.append("who")
    else:
        given.append(
            replace(many("who", offer.context.cast, most=kind.most), shape=shape, led=kind.has_protagonist)
        )
    if offer.rules.has_nd(kind):
        given.append(Blank("nd", "difficulty", True))
    else:
        without += ["nd", "hidden"]
    defaults = None
    if kind.name == "initiative":
        defaults = offer.rules.initiative
        without.append("cost")
    return offer.move(
        "open", *given, without=without, settings=kind.settings_type, defaults=defaults, kind=kind.name
    )


def _has_initiative(offer: MoveBuilder) -> bool:
    state = offer.state
    return state.turns is not None or any(one.kind == "initiative" for one in state.open_challenges)


def _challenges(offer: MoveBuilder) -> Offered:
    if not offer.context.physical:
        for challenge in offer.context.open:
            if _can_be_finished(offer, challenge):
                yield offer.move(
                    "finish", *_tactics(offer, challenge), without=["tests"], challenge=challenge.id
                )
    for clock in (each for each in offer.context.open if offer.table.kind(each).takes_ticks):
        yield offer.move("tick", without=besides(offer.roll_fields.of_challenge(clock)), challenge=clock.id)
    trials = (commands.Raise.model_construct(challenge=one.id, reason="") for one in offer.context.open)
    raisable = (trial.challenge for trial in trials if why_refused(offer.table, trial) is None)
    yield offer.move("raise", one("challenge", raisable, refers="challenge"))
    yield offer.move("abandon")
    yield _ruling(offer)


def _can_be_finished(offer: MoveBuilder, challenge: Challenge) -> bool:
    """True if the first who is waited for can roll now. A roll that they hold elsewhere comes first (T7)."""
    if not challenge.waiting or offer.state.cast[first := challenge.waiting[0]].held:
        return False
    return passes(check_can_pay, offer, challenge, first) and Ways(offer.table, challenge, first).exist


def _ruling(offer: MoveBuilder) -> Move | None:
    kind = offer.table.kind
    rulable = [each for each in offer.context.recent if kind(each).takes_ruling and not each.held_by]
    outcomes = {each.id: kind(each).outcomes for each in rulable}
    contenders = {each.id: each.terms.who for each in rulable if "won" in outcomes[each.id]}
    outcome = depending(one("outcome", (), refers="outcome"), "challenge", outcomes)
    others = tuple(name for name in outcome.choices or () if name != "won")
    winner = depending(one("winner", (), required=False), "challenge", contenders).narrowed_by(
        Case("outcome", ("won",), required=True), Case("outcome", others, only=())
    )
    return offer.move("ruling", one("challenge", outcomes, refers="challenge"), outcome, winner)


def _tactics(offer: MoveBuilder, challenge: Challenge) -> Iterator[Blank]:
    for who in challenge.terms.who[:MOST]:
        sheet = offer.state.cast[who].sheet
        names = {"attribute": sheet.attributes, "skill": sheet.skills}
        for field in method_blanks(offer.table, challenge, {who: Ways(offer.table, challenge, who)}):
            if field.name in names and field.choices is None:
                field = replace(field, choices=tuple(entry.name for entry in names[field.name]))
            is_needed = field.required and who in challenge.waiting and field.choices != ()
            yield replace(field, required=is_needed, of=who, cases=())


def _rounds(offer: MoveBuilder) -> Offered:
    if (turns := offer.state.turns) is not None:
        who, seated = one("who", turns.order), turns.order
        yield offer.move("trigger")
        yield offer.move("effect", who, one("target", seated, required=False))
        if len(seated) > 1:
            sides = (one(side, seated, required=False) for side in ("before", "after"))
            yield offer.move("reorder", who, *(replace(side, other_than="who") for side in sides))
        if why_refused(offer.table, commands.Fight()) is None:
            yield offer.move("fight", without=["tactics"])
        yield offer.move("end-rounds")
    yield offer.move("declare", without=["targets", "parts", "bonus_action"])


def _hazards(offer: MoveBuilder) -> Offered:
    """Harm that no character causes."""
    dice, target = Blank("dice", "name", True), many("target", offer.context.cast)
    yield offer.move("damage", dice, target, without=["who", "damage_faces"])
    yield from traps(offer)


def _housekeeping(offer: MoveBuilder) -> Offered:
    given, unused = _of_a_sheet(offer)
    yield offer.move(
        "join", *given, without=["from", *unused], defaults=_new_sheet(offer), due=not offer.context.cast
    )
    yield offer.move("carry", without=["hide", "offstage"], due=not offer.context.cast)
    yield offer.move("edit", *given, without=["rename", "remove", *unused])
    if any(one.spendable for one in offer.state.present):
        has_short = any(offer.rules.further(one.sheet, "short_rest") for one in offer.state.present)
        yield offer.move("rest", without=() if has_short else ("short",))
    yield offer.move("define")
    yield from _conditions(offer)
    yield offer.move(
        "leave", offer.able("leave", offer.context.cast), without=besides(offer.roll_fields.of_new_turn)
    )


def _of_a_sheet(offer: MoveBuilder) -> tuple[list[Blank], list[str]]:
    """The blanks of a sheet that its fields' types do not give, and the fields that the game lacks."""
    given, unused = list[Blank](), [] if offer.attempt == "play" else ["hand_size"]
    carried = (one for who in offer.state.present for one in who.sheet.abilities if one.known)
    shared = dict.fromkeys(one.name for one in (*offer.state.declared_abilities, *carried))
    given.append(Blank("knows", "many", choices=tuple(shared), refers="ability"))
    if not offer.rules.takes_nd:
        unused.append("defence")
    if issubclass(offer.rules.sheet, FurtherFields):
        # Resources are typed, since they may be new in the same form.
        given.append(Blank("short_rest", "list", entry=(Blank("", "name"),)))
        unused.append("caveats")  # Only a file writes them.
        if offer.rules.dying is None:
            unused.append("death_saves")
        else:
            given.append(Blank("death_saves", "one", choices=YES_OR_NO))
    return given, unused


def _new_sheet(offer: MoveBuilder) -> dict[str, Any]:
    """The game's defaults for a sheet. Its health comes first among the resources, even with no default."""
    defaults, health = offer.rules.sheet_defaults, offer.rules.health
    return {**defaults, "resources": merged({health: None} if health else {}, defaults.get("resources", {}))}


def _conditions(offer: MoveBuilder) -> Offered:
    state = offer.state
    declared = tuple(condition.name for condition in state.conditions.values())
    name = Blank("name", "name", True, declared or None, refers="declared-condition")
    without = ["rounds"] if state.turns is None else []
    yield offer.move("condition", many("who", offer.context.cast), name, without=without)
    effects = {effect.target for effect in state.turns.effects} if state.turns else set[str]()
    sustainers = {each.source for who in state.present for each in who.conditions if each.sustained}
    affected = (who.name for who in state.present if who.conditions or who.name in effects | sustainers)
    yield offer.move("clear", many("who", affected))


def _corrections(offer: MoveBuilder) -> Offered:
    if offer.state.undo.steps:
        yield offer.move("void", without=["step", *_ASKED_BY_THE_PREVIEW])
    for appeal in islice(offer.state.appeals.values(), MOST):
        asked: dict[str, Any] = {"reason": appeal.reason, "set": appeal.set, "unset": appeal.unset}
        yield offer.move("correct", without=[*_ASKED_BY_THE_PREVIEW], due=True, step=appeal.step, **asked)
        yield offer.move("dismiss", step=appeal.step, due=True)
