"""Why a command was not accepted: a stable code with parameters, and the words for each."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import ClassVar

from ..events.errors import SceneLogError
from ..events.names import name_key

_MOVES = {
    # Names
    "unknown-character": "nobody called “{name}” is in the scene.",
    "unknown-challenge": "there is no challenge called “{name}”.",
    "unknown-attribute": "{who} has no attribute “{name}”.",
    "nobody-has-attribute": "nobody in the cast has the attribute “{name}”.",
    "unknown-skill": "{who} has no skill “{name}”.",
    "unknown-reaction": "this scene declares no reaction “{name}”.",
    "unknown-card": "“{name}” is not a card. Cards are written like AH, 10S, QD, 2C, JK1 and JK2.",
    "named-twice": "“{name}” is named twice.",
    "name-taken": "the name “{name}” is already in use in this scene.",
    "already-joined": "the name “{who}” is already in the scene. To change a sheet, leave and join again.",
    "other-rule-set": "the {rules} rules have no “{what}”.",
    "unknown-kind": "the {rules} rules have no “{name}” challenge.",
    # Sheets
    "cast-full": "a cast has at most {limit} characters.",
    "attribute-needs-die": "{who}'s {name} needs a die and a value, such as “d8+3”, not “{value}” (A1).",
    "attribute-needs-number": "{who}'s {name} must be a whole number in the {rules} rules, not “{value}”.",
    "engaged": "{who} is part of “{challenge}”, which is still open (R9).",
    # Tests
    "attribute-needed": "this roll needs an attribute (T1).",
    "repeated-circumstance": "“{reason}” already counts for this roll, and counts only once (T1).",
    "untrained": "this challenge is technical, so {who} needs a skill of level 1 or more in the roll (T6).",
    "fixed-attribute": "this roll must use the attribute {fixed}, not “{name}” ({rule}).",
    "fixed-skill": "this roll must use the skill {fixed}, not “{name}” ({rule}).",
    "no-attribute-allowed": "this roll uses no attribute, so it cannot use “{name}” ({rule}).",
    "no-skill-allowed": "this roll uses no skill, so it cannot use “{name}” ({rule}).",
    "wrong-face-count": "this roll takes {expected} face(s), not {given}.",
    "no-such-face": "a d{sides} has no face {face}.",
    "roll-held": "{who} is holding a roll open. Adjust, reroll or settle it first (T7).",
    "nothing-held": "{who} is not holding a roll. A roll is final unless it is made with hold (T7).",
    "no-dice-to-reroll": "a play has no dice to roll again. Adjust it, settle it or void it.",
    "no-hit": "damage follows {who}'s latest test, once, and only if it succeeded or won (A3).",
    # Challenges
    "field-needed": "{kind} challenges need “{field}”.",
    "field-not-used": "{kind} challenges take no “{field}”.",
    "too-few-participants": "{kind} challenges need at least {limit} participant(s), not {given}.",
    "too-many-participants": "{kind} challenges take at most {limit} participant(s), not {given}. "
    "Name them with “who”.",
    "not-a-participant": "{who} is not part of “{challenge}” (K1).",
    "not-waited-for": "“{challenge}” is not waiting for {who}, but for {waiting} (K1).",
    "challenge-ended": "“{challenge}” has already ended as {outcome} (K1).",
    "challenge-open": "“{challenge}” is still open, so it cannot be tried anew yet (K6).",
    "reason-needed": "a new try needs a reason (K6).",
    "no-nd": "“{challenge}” has no ND to change.",
    "too-late-to-raise": "“{challenge}” has had a contribution, so its ND is fixed (K4).",
    "no-ruling": "{kind} challenges take no ruling (K7).",
    "unknown-outcome": "{kind} challenges cannot end as “{name}” (K7).",
    "winner-needed": "the outcome “won” needs a winner (K7).",
    "winner-not-used": "only the outcome “won” has a winner (K7).",
    "no-abstaining": "nobody can abstain from {kind} challenges.",
    "approach-needed": "say how this helps, with “approach” ({rule}).",
    "approach-spent": "the group has already tried {name} in “{challenge}” ({rule}).",
    "main-skill-owed": "one success must come from {skill}, and only one is left to get (A7).",
    "interval-too-long": "one test takes {interval}, which is past the deadline of {deadline} (D4).",
    # Help
    "helping-self": "{who} cannot help their own roll (H1).",
    "no-help": "“{challenge}” allows no help (H1, H2).",
    "already-helped": "{who} has already tried to help this roll of {helps}'s (H2).",
    "enough-helpers": "this roll has had the {limit} try(s) at help that “{challenge}” allows (H2).",
    "help-nd": "help is rolled against ND 10 or 15, not {nd} (H4).",
    "effects-needed": "name one or two different effects: cancel-situation, situation, skill or luck (H5).",
    "effect-needs-skill": "the effect “skill” needs the help to name a skill (H5).",
    "no-luck": "{who} has no luck point to spend (H5).",
    # Rounds
    "initiative-running": "“{challenge}” is still going, and there is one initiative at a time (R1).",
    "no-rounds": "no rounds are running. Open an initiative challenge and roll for it first (R1).",
    "not-your-turn": "it is {current}'s turn, not {who}'s (R3).",
    "not-in-order": "{who} is not in the turn order, and joins it by rolling in “{challenge}” (R8).",
    "already-in-order": "{who} already has a place in the turn order.",
    "late-roll-held": "a late arrival's roll cannot be held (R8).",
    "too-few-actions": "that takes {cost} action(s), and {who} has {left} left (R3).",
    "overspend": "cannot spend {spend} on something that costs {cost} (R3).",
    "nothing-pending": "{who} has no unfinished action to continue (R3, R4).",
    "before-first-turn": "{who} cannot react before their first turn (R6).",
    "no-prompt": "there is nothing that {who} can answer with {name}, which reacts to {on} (R6).",
    # Cards
    "not-in-hand": "{who} does not hold {card}.",
    "not-in-pile": "{card} cannot be in the pile (C5).",
    "pile-first": "the pile's last cards are drawn before the discards are shuffled (C4).",
    "wrong-draw-count": "type in {expected} card(s) as “draws”, not {given} (C5).",
    "no-hand": "{who} has no hand yet. Type it in with “deal” (C5).",
    "already-dealt": "{who} has already been dealt a hand (C5).",
    "deck-not-physical": "scenelog draws the cards here. Typing them in needs the option physical_deck.",
    "deck-is-physical": "“finish” cannot draw from a physical deck.",
    "deck-too-small": "the hands would take {needed} cards from a deck of {size} (C4).",
    "one-card": "each plays exactly one card in a joint test, or abstains (C6).",
    # The scene
    "scene-closed": "the scene is closed, and takes only “reveal”.",
    "nothing-to-void": "no step is left to take back (K8).",
    "stale": "another step came first. Look at the table again and send the move anew.",
    "request-reused": "the request id “{request}” was used at step {step} for another command.",
    "no-key": "the key for this scene's dice is not in {place}. Put that file back, or go on with "
    "“rekey reason=…”. Typed-in faces, replay, audit, export and reveal need no key.",
    "script-spent": "the scripted dice have run out.",
    "players-copy": "this is {viewer}'s copy of the scene. Only the game master's can be played on.",
    "imported-scene": "an imported scene can only be read. Pick another scene, or start one.",
    "cannot-play-on": "this scenelog cannot play on a scene of “{rules}”, version {version}. It can be read.",
}

_INPUTS = {
    "unknown-command": "there is no command “{name}”.",
    "unknown-key": "{where} takes no key “{name}”.",
    "unknown-word": "“{field}” cannot be “{name}”.",
    "unknown-rules": "there is no rule set “{name}”.",
    "unknown-scene": "{place} has no scene “{name}”.",
    "unknown-player": "no player is called “{name}” here.",
    "someone-elses-copy": "this is {viewer}'s copy of the scene, so it cannot show what {player} knows.",
    "start-first": 'there is no scene yet. Start one: start title="The vault" rules=attribute-dice',
    "start-is-no-step": "start takes no request id, nonce or receipt. To see if a scene began, list them.",
    "no-scenes": "{place} has no scenes yet.",
    "no-such-step": "there is no step {step}: the scene's steps go from 0 to {last}.",
    "missing-key": "{where} needs “{field}”.",
    "key-twice": "the key “{name}” is given twice.",
    "needs-text": "“{field}” must be text, not {value}.",
    "needs-number": "“{field}” must be a whole number, not {value}.",
    "needs-flag": "“{field}” must be true or false, not {value}.",
    "needs-table": "“{field}” must be a table of names and values, not {value}.",
    "blank": "“{field}” cannot be empty.",
    "too-long": "“{field}” is longer than {limit:,} characters.",
    "too-many": "“{field}” has more than {limit:,} entries.",
    "out-of-range": "“{field}” must be between {low:,} and {high:,}.",
    "bad-value": "“{field}”: {cause}.",
    "bad-formula": "“{formula}” is not a dice formula, such as 2d6+3, 4d6kh3 or 1d8+1d4-1.",
    "bad-dice": "“{formula}” needs 1 to 1,000 dice of 1 to 1,000,000 sides, must keep between one and "
    "all of a group, and takes numbers up to 1,000,000.",
    "challenge-or-nd": "{do} needs either “challenge” or “nd”, and not both.",
    "belongs-to-challenge": "“{field}” is set when the challenge is opened, not on a roll in it.",
    "challenge-or-who": "reveal takes “challenge” or “who”, not both.",
    "nonce-alone": "a nonce must come with “seen”, the receipt of the latest step.",
    "bad-receipt": "“{receipt}” is not a receipt. One looks like the-vault/12/ and 32 hex digits.",
    "bad-line": 'cannot read “{near}”. Write key=value, with quotes around words: reason="it fell".',
    "unreadable-file": "cannot be read ({cause}).",
    "not-utf-8": "line {line} is not UTF-8 text. Save the file as UTF-8.",
    "not-a-scene-file": "this is a campaign file, and a TOML or JSON scene file is wanted here.",
    "bad-syntax": "not valid {language}: {cause}.",
    "file-too-big": "a scene file has at most {limit} MB.",
    "too-deep": "tables and lists are nested too deeply for a scene file.",
}


class Refused(SceneLogError):
    """A command was not accepted. Nothing was stored and no die was shown."""

    wording: ClassVar[Mapping[str, str]] = _MOVES | _INPUTS

    def __str__(self) -> str:
        text = super().__str__()
        if nearest := self.params.get("nearest"):
            return f"{text} Did you mean “{nearest}”?"
        if choices := self.params.get("choices"):
            return f"{text} Choose from: {choices}."
        return text


class Malformed(Refused):
    """The input is wrong in itself, whatever the state of the scene."""


def _bare(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name_key(name[:200]))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def misspelt(name: str, known: Iterable[str]) -> dict[str, str]:
    """Parameters for a refusal: the name, and the nearest known one or else a few choices."""
    spellings = {_bare(spelling): spelling for spelling in islice(known, 600)}
    if near := difflib.get_close_matches(_bare(name), spellings, n=1, cutoff=0.55):
        return {"name": name[:200], "nearest": spellings[near[0]]}
    return {"name": name[:200], "choices": ", ".join(spellings.values()) if len(spellings) <= 12 else ""}
