"""The state as plain data: the JSON that the command line and the routes print."""

from typing import Any

from msgspec import json, to_builtins

from ..events import (
    Ability,
    ConditionStarted,
    Damaged,
    Joined,
    Played,
    Rolled,
    RolledElsewhere,
    Tested,
    Waiting,
)
from .state import Challenge, Character, Roll, State, Turns

_CHALLENGE_FIELDS = (
    *("kind", "nd", "outcome", "winner", "successes", "failures", "waiting"),
    *("balance", "elapsed", "total", "came_about"),
)
_OPENED_FIELDS = ("who", "attribute", "skill", "technical", "helpers", "retry_of", "settings")
_NOT_A_TERM = ("type", "who", "name", "hidden", "seals")
_ROLL_FIELDS = (
    *("kept", "total", "critical", "outcome", "margin", "voided"),
    *("origin", "secret", "dealt", "label", "corrected"),
)
_HARM_FIELDS = ("who", "half", "response", "halved_by", "reduction", "dealt", "absorbed")
_ROLL_EVENT_FIELDS = (
    *("challenge", "attribute", "skill", "approach", "formula"),
    *("nd", "under", "target", "attack", "held"),
)


def report(state: State) -> dict[str, Any]:
    return {
        "step": state.step,
        "closed": state.closed,
        "characters": {one.name: character_report(state, one) for one in state.characters.values()},
        "rolls": [roll_report(roll) for roll in state.rolls],
        "challenges": {name: challenge_report(challenge) for name, challenge in state.challenges.items()},
        "turns": None if state.turns is None else turns_report(state.turns),
        "waiting": state.waiting and waiting_report(state.waiting),
        "won": state.won and {"side": state.won.side, "who": list(state.won.who), "round": state.won.round},
        "acts": [_fields(act, ("who", "name", "status")) for act in state.acts],
        "hands": state.hands,
        "decks": {
            owner: {"pile": len(deck.pile), "discards": [card.name for card in deck.discards]}
            for owner, deck in state.decks.items()
        },
        "luck": state.luck,
        "appeals": [
            {**_fields(one, ("step", "who", "reason", "set")), "unset": list(one.unset)}
            for one in state.appeals.values()
        ],
        "reactions": {
            one.name: {"on": list(one.on), "targeted": one.targeted, "cost": one.cost}
            | ability_report(one.whole)
            for one in state.reactions.values()
        },
        "conditions": {one.name: plain(one.terms) for one in state.conditions.values()},
        "abilities": {one.name: ability_report(one) for one in state.declared_abilities},
    }


def plain(value: object) -> Any:
    """A stored value as JSON would give it, with lists for its tuples."""
    return json.decode(json.encode(value))


def ability_report(ability: Ability) -> dict[str, Any]:
    """An ability as people write it."""
    return {field: value for field, value in plain(ability).items() if field not in ("name", "known")}


def waiting_report(waiting: Waiting) -> dict[str, Any]:
    if waiting.awaits == "reaction":
        return {"who": waiting.who, "choices": waiting.choices and list(waiting.choices)}
    roll = _fields(waiting, ("name", "source", "attribute", "skill", "target", "nd"))
    return {"who": waiting.who, "choices": [], waiting.awaits: roll}


def _condition_report(condition: ConditionStarted) -> dict[str, Any]:
    terms = {field: value for field, value in plain(condition).items() if field not in _NOT_A_TERM}
    return _fields(condition, ("modifier", "attribute", "actions", "rounds")) | terms


def _fields(thing: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}


def character_report(state: State, character: Character) -> dict[str, Any]:
    seen, conditions = not character.withheld, character.conditions
    return {
        "player": character.sheet.player,
        "resources": {one.name: one.current for one in character.resources} if seen else None,
        "conditions": [one.name for one in conditions],
        "temporary": character.temporary if seen else None,
        "condition_terms": {one.name: _condition_report(one) for one in conditions},
        "auto": {one.name: one.auto for one in character.auto.values()} if seen else None,
        "down": character.down,
        "hidden": state.hiding_of(character),
        "sheet": sheet_report(character.sheet) if seen else None,
    }


def sheet_report(sheet: Joined) -> dict[str, Any]:
    """A sheet as `join` takes it."""
    return {
        **_fields(sheet, ("player", "luck", "hand_size", "extra_actions", "defence", "reduction", "side")),
        "attributes": {
            one.name: f"d{one.sides}{one.value:+}" if one.sides else one.value for one in sheet.attributes
        },
        "skills": {one.name: one.level for one in sheet.skills},
        "resources": {one.name: one.maximum for one in sheet.resources},
        "attacks": {
            one.name: {field: value for field, value in to_builtins(one).items() if field != "name"}
            for one in sheet.attacks
        },
        "abilities": {one.name: ability_report(one) for one in sheet.abilities if not one.known},
        "knows": [one.name for one in sheet.abilities if one.known],
        "plan": plain(sheet.plan),
        **{name: list(getattr(sheet, name)) for name in ("resists", "vulnerable", "immune")},
        **(sheet.extra or {}),
    }


def roll_report(roll: Roll) -> dict[str, Any]:
    event = roll.event
    unseen = event.withheld or event.veiled_from_reader
    found = {
        "step": roll.step,
        "who": roll.who,
        "type": event.__struct_config__.tag,
        **({"cards": roll.cards} if isinstance(event, Played) else {"faces": roll.faces}),
        **_fields(roll, _ROLL_FIELDS),
        **_fields(event, _ROLL_EVENT_FIELDS),
        "superseded": [list(faces) for faces in roll.superseded],
        "dice": list(event.dice),
        "dropped": list(event.dropped),
        "fates": event.fates and to_builtins(event.fates),
        "terms": None if unseen else [_fields(term, ("source", "name", "amount")) for term in event.terms],
        "stakes": event.stakes or dict(event.stakes_by) or None,
        "to": list(event.to),
    }
    if isinstance(event, Damaged):
        found["damage_type"] = event.damage_type
        found["harm"] = roll.harm and {
            **_fields(roll.harm, ("response", "reduction")),
            "health": roll.harm.current,
        }
        found["harms"] = [_fields(harm, _HARM_FIELDS) | {"health": harm.current} for harm in roll.harms]
    elif isinstance(event, Tested | Played):
        found["call"] = event.call and _fields(event.call, ("kind", "name", "source"))
        found["cancelled"] = roll.cancelled
        found["bonuses"] = [
            {"name": one.caption, "formula": one.formula, "faces": list(one.faces), "total": one.total}
            for one in roll.bonuses
        ]
    elif isinstance(event, Rolled):
        found["purpose"] = event.purpose
    elif isinstance(event, RolledElsewhere) and event.decimal is not None:
        found["total"] = float(event.decimal)
    return found


def challenge_report(challenge: Challenge) -> dict[str, Any]:
    terms, more = challenge.terms, challenge.stipulated
    return {
        **(challenge.standing.extra or {}),
        **{name: plain(getattr(more, name, None)) or None for name in ("each", "then", "nds")},
        "cost": more and more.cost,
        **_fields(challenge, _CHALLENGE_FIELDS),
        **_fields(terms, _OPENED_FIELDS),
        "who": list(terms.who),
        "stakes": terms.stakes or dict(terms.stakes_by) or None,
    }


def turns_report(turns: Turns) -> dict[str, Any]:
    return {
        "round": turns.round,
        "order": turns.order,
        "current": turns.current,
        "due": [who for who in turns.due if who in turns.actions],
        "actions": {who: turns.actions[who] for who in turns.order},
        **{name: {who: turns.left(who, name) for who in turns.order} for name in turns.allowances},
        "pending": {who: _fields(act, ("name", "target", "owed")) for who, act in turns.pending.items()},
        "effects": [_fields(one, ("name", "target", "rounds")) for one in turns.effects],
    }
