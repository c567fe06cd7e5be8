"""The state as plain data: the JSON that the command line and the routes print."""

from typing import Any

from msgspec import to_builtins

from ..events import Damaged, Joined, Played, RolledElsewhere
from .state import Challenge, Character, Roll, State, Turns

_CHALLENGE_FIELDS = (
    *("kind", "nd", "outcome", "winner", "successes", "failures", "waiting"),
    *("balance", "elapsed", "total", "came_about"),
)
_OPENED_FIELDS = ("who", "attribute", "skill", "technical", "helpers", "retry_of", "settings")
_ROLL_FIELDS = (
    *("kept", "total", "critical", "outcome", "margin", "voided"),
    *("origin", "secret", "dealt", "label", "corrected"),
)
_ROLL_EVENT_FIELDS = (
    *("challenge", "attribute", "skill", "approach", "formula"),
    *("nd", "under", "target", "attack", "held"),
)


def report(state: State) -> dict[str, Any]:
    return {
        "step": state.step,
        "closed": state.closed,
        "characters": {one.name: character_report(state, one) for one in state.present},
        "rolls": [roll_report(roll) for roll in state.rolls],
        "challenges": {name: challenge_report(challenge) for name, challenge in state.challenges.items()},
        "turns": None if state.turns is None else turns_report(state.turns),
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
            for one in state.reactions.values()
        },
    }


def _fields(thing: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}


def character_report(state: State, character: Character) -> dict[str, Any]:
    seen, conditions = not character.withheld, character.conditions
    return {
        "player": character.sheet.player,
        "resources": {one.name: one.current for one in character.resources} if seen else None,
        "conditions": [one.name for one in conditions],
        "condition_terms": {
            one.name: _fields(one, ("modifier", "attribute", "actions", "rounds")) for one in conditions
        },
        "down": character.down,
        "hidden": state.hides(character),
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
    elif isinstance(event, RolledElsewhere) and event.decimal is not None:
        found["total"] = float(event.decimal)
    return found


def challenge_report(challenge: Challenge) -> dict[str, Any]:
    terms = challenge.terms
    return {
        **(challenge.standing.extra or {}),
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
        "pending": {who: _fields(act, ("name", "target", "owed")) for who, act in turns.pending.items()},
        "effects": [_fields(one, ("name", "target", "rounds")) for one in turns.effects],
    }
