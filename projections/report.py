"""The state as plain data: the JSON that the command line and the routes print."""

from typing import Any

from ..events import Played, RolledElsewhere
from .challenges import Challenge
from .rolls import Roll
from .state import State
from .turns import Turns


def report(state: State) -> dict[str, Any]:
    return {
        "step": state.step,
        "closed": state.closed,
        "rolls": [roll_report(roll) for roll in state.rolls],
        "challenges": {name: challenge_report(challenge) for name, challenge in state.challenges.items()},
        "turns": None if state.turns is None else turns_report(state.turns),
        "acts": [{"who": act.who, "name": act.name, "status": act.status} for act in state.acts],
        "hands": state.hands,
        "decks": {
            owner: {"pile": len(deck.pile), "discards": [card.name for card in deck.discards]}
            for owner, deck in state.decks.items()
        },
        "luck": state.luck,
    }


def roll_report(roll: Roll) -> dict[str, Any]:
    return {
        "step": roll.step,
        "who": roll.who,
        **({"cards": roll.cards} if isinstance(roll.event, Played) else {"faces": roll.faces}),
        "kept": roll.kept,
        "total": roll.total,
        "critical": roll.critical,
        "outcome": roll.outcome,
        "margin": roll.margin,
        "voided": roll.voided,
        "superseded": [list(faces) for faces in roll.superseded],
        "origin": roll.origin,
        "secret": roll.secret,
        **(_imported_report(roll.event) if isinstance(roll.event, RolledElsewhere) else {}),
    }


def _imported_report(roll: RolledElsewhere) -> dict[str, Any]:
    total = roll.total if roll.decimal is None else float(roll.decimal)
    return {"total": total, "formula": roll.formula, "dice": list(roll.dice), "dropped": list(roll.dropped)}


def challenge_report(challenge: Challenge) -> dict[str, Any]:
    fields = (
        "kind",
        "nd",
        "outcome",
        "winner",
        "successes",
        "failures",
        "waiting",
        "balance",
        "elapsed",
        "total",
    )
    return {name: getattr(challenge, name) for name in fields}


def turns_report(turns: Turns) -> dict[str, Any]:
    return {
        "round": turns.round,
        "order": turns.order,
        "current": turns.current,
        "actions": {who: turns.actions[who] for who in turns.order},
        "effects": [{"name": one.name, "target": one.target, "rounds": one.rounds} for one in turns.effects],
    }
