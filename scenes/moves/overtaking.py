"""Judging if a move that other steps have overtaken is still the move that its sender meant.

The rules cannot say: a second roll in a long challenge is as lawful as the first, though the game master has
just made the first in the player's place. In doubt the answer is no, and a person looks again.
"""

from collections.abc import Callable, Iterable
from itertools import takewhile

from msgspec import msgpack

from ...events import Reacted, Resumed
from ...projections import Character, State
from ...text.names import name_key
from .. import commands
from ..commands import Command, is_built_in
from ..fields.specs import specs_of
from ..lines.known_names import named_in
from ..steps import Step

_ASIDES = ("note", "appeal", "rekey")
"""Steps that change nothing in play."""
_ROLLS = (
    *(commands.Roll, commands.Test, commands.Play, commands.Help),
    *(commands.Attack, commands.Use, commands.Damage, commands.DeathSave),
)
_GATHERINGS = (commands.Open, commands.Carry, commands.Rest)
"""Commands whose `who` lists a group, and names no actor."""


def still_stands(command: Command, at: Callable[[int], tuple[Step, State]], seen: int, now: int) -> bool:
    """True if all that a command was made for at step `seen` is the same at step `now`.

    `at` gives a step and the state after it, as the sender knows them. It may reuse one state.
    """
    if isinstance(command, commands.Note):
        return True
    if isinstance(command, commands.Void) and command.step is None:  # It means whichever step is the latest.
        return False
    state = at(seen)[1]
    then, is_answer = _made_for(command, state), state.waiting is not None
    for number in range(seen + 1, now + 1):
        step, state = at(number)
        if (do := step.command["do"]) in _ASIDES:
            continue
        # A step that is answered or corrected may stop again in the very same words.
        if (is_answer and do != "roll" and not isinstance(command, commands.Roll)) or _forestalls(
            step, state, command
        ):
            return False
    return _made_for(command, at(now)[1]) == then


def _forestalls(step: Step, state: State, command: Command) -> bool:
    """True if a step may have done a command's work, or closed its moment, without the state showing it."""
    do, named = step.command["do"], _actors(command) + _named(command, "helps")
    for_them = not set(map(name_key, named)).isdisjoint(map(name_key, _acted_for(step, state)))
    if do == "roll":  # A free roll changes nothing, but may have been made in the place of any other.
        return for_them and (isinstance(command, _ROLLS) or not is_built_in(type(command)))
    if for_them:
        return True
    if isinstance(command, commands.React):  # Two blows in a row leave the same prompt.
        return do != "react" or name_key(str(step.command.get("name"))) != name_key(command.name)
    aimed = named or _named(command, "challenge") or isinstance(command, commands.Roll | commands.Open)
    return not aimed  # `close`, `fight` and the like are made for the whole table.


def _acted_for(step: Step, state: State) -> Iterable[str]:
    """The characters for whom a step was taken or a die was rolled. `state` is the one after the step."""
    if step.command["do"] not in (one.do for one in _GATHERINGS):
        yield from named_in(step.command.get("who"))
    yield from (event.who for event in step.events if isinstance(event, Resumed | Reacted))
    for roll in takewhile(lambda roll: roll.step == step.number, reversed(state.rolls)):
        if roll.who is not None:
            yield roll.who


def _made_for(command: Command, state: State) -> bytes:
    """The parts of the table that a command is about, encoded so that later steps cannot change them."""
    if isinstance(command, commands.Roll):
        return b""
    actors = _characters(state, _actors(command))
    parts: list[object] = [
        state.waiting is None,
        [_own_situation(one) for one in actors],
        [(one.name, one.down, one.left) for one in _concerned(command, state)],
    ]
    for name in _named(command, "challenge"):
        challenge = state.challenges.get(state.ids.get(name_key(name), ""))
        # Friends roll side by side in a challenge, but the game master judges it as it stands.
        terms = challenge and (challenge.opened, challenge.terms, challenge.nd, challenge.outcome)
        parts.append(terms if actors else challenge)
    if (turns := state.turns) is not None and actors:
        parts.append((turns.challenge, turns.seats))
        if actors[0].name == turns.current:
            parts.append((turns.round, None if isinstance(command, commands.React) else turns.prompts))
    return msgpack.encode(parts)


def _concerned(command: Command, state: State) -> list[Character]:
    """Everyone whom a command names, or means without naming."""
    if isinstance(command, commands.Open):
        return state.present if command.who is None else _characters(state, command.who)
    fields = [
        name
        for name, spec in specs_of(type(command)).items()
        if "character" in (spec.refers, (spec.inner or spec).refers)
    ]
    named = _characters(state, _named(command, *fields))
    if isinstance(command, commands.Damage):
        named += _characters(state, [one.undamaged.event.target or "" for one in named if one.undamaged])
    return named


def _own_situation(character: Character) -> object:
    """What a character's own move depends on."""
    rolls = [roll and roll.step for roll in (character.held, character.undamaged)]
    return character.sheet, character.luck, character.resources, character.conditions, character.hand, rolls


def _characters(state: State, names: Iterable[str]) -> list[Character]:
    spellings = (state.spellings.get(name_key(name)) for name in names)
    return [state.cast[name] for name in spellings if name is not None]


def _actors(command: Command) -> list[str]:
    return [] if isinstance(command, _GATHERINGS) else _named(command, "who")


def _named(command: Command, *fields: str) -> list[str]:
    """The names in these fields of a command, which need not have them."""
    return [name for field in fields for name in named_in(getattr(command, field, None))]
