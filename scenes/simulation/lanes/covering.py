"""Which games, steps and states lanes cover. Everything else is left to the rules, with the reason."""

from collections.abc import Sequence

from ....projections import State
from ....text.names import name_key
from ... import commands
from ...commands import Command, Play, Test
from ...fields.types import WHOLLY, keyword
from ...files.scene_file import FileStep
from ...odds.distributions import is_modelled
from ...refusals import Refused
from ...rules.engine.kind import AnyKind
from ...rules.engine.rule_set import OWN_SAVES, RuleSet
from ..script import Script
from ..slow_path import SlowPath

IN_ROUNDS = (
    *(commands.Fight, commands.EndRounds, commands.Note, commands.Roll, commands.Close, commands.Open),
    *(commands.Change, commands.Condition, commands.Damage, commands.Clear, commands.Join),
)
"""The commands that lanes cover while rounds are running."""
_OUT_OF_ROUNDS = (
    *(*IN_ROUNDS, Test, commands.Finish, commands.Use, commands.Rest, commands.Leave),
    *(commands.Abstain, commands.Raise, commands.Tick, commands.Abandon, commands.Ruling, commands.Define),
)
_MAY_CALL_FOR_A_SAVE = (Test, commands.Use, commands.Damage, commands.Change, commands.Abstain, commands.Tick)
_FIELDS_FOR_A_TABLE = ("faces", "damage_faces", "hold", "spend", "aim", "cards", "draws")
_HOOKS_WITH_A_TABLE = ("automatic", "check_sheets", "on_sheet", "on_leaving")
_HOOKS_WITH_CARDS = ("card_value", "totalled", "outcome")
_BUILT_IN_KINDS = __name__.partition("simulation")[0]


def why_not_the_game(script: Script, rules: RuleSet) -> SlowPath | None:
    """Python that is handed the state may go by anything in it, so no table can stand for that."""
    if script.tactics is not None:
        return SlowPath("tactics")
    if rules.attempt is Play and not _deals_as_usual(script, rules):
        return SlowPath("cards")
    if {*_OUT_OF_ROUNDS, commands.Attack, commands.EndTurn} & rules.commands.keys() or (
        rules.attempt is Test and any(map(rules.overrides, _HOOKS_WITH_A_TABLE))
    ):
        return SlowPath("python")
    return None if _is_built_in(rules.kind_named.get("initiative")) else SlowPath("python")


def _is_built_in(kind: AnyKind | None) -> bool:
    return kind is None or type(kind).__module__.startswith(_BUILT_IN_KINDS)


def _deals_as_usual(script: Script, rules: RuleSet) -> bool:
    """True if scenelog deals, by the built-in rules, and a play goes by nothing of its card but the value."""
    hooks = (getattr(rules, name) for name in (*_HOOKS_WITH_A_TABLE, *_HOOKS_WITH_CARDS))
    is_physical = rules.cards_are_typed_in(rules.options_at(script.started))
    return not is_physical and is_modelled(rules.commands[Play], *hooks)


def first_covered(steps: Sequence[FileStep], first: int, state: State, rules: RuleSet) -> int:
    """The index from which lanes cover every step. The `state` is that before the step at `first`."""
    kinds = {name_key(name): one.kind for name, one in state.challenges.items()}
    running = state.turns and name_key(state.turns.challenge)
    begins, is_by_hand, may_wait = first, False, False
    for at, (_, command, *_) in enumerate(steps[first:], first):
        if isinstance(command, Refused):
            continue
        if isinstance(command, commands.Open):
            kinds[name_key(command.id)] = keyword(command.kind)
        key = name_key(getattr(command, "challenge", None) or "")
        kind, is_late = rules.kind_named.get(kinds.get(key, "")), isinstance(command, Test) and key == running
        if kinds.get(key) == "initiative" and isinstance(command, Test) and not is_late:
            begins, is_by_hand = at + 1, True  # The rounds may or may not have started after this.
        if not (
            (is_late or isinstance(command, IN_ROUNDS if running or is_by_hand else _OUT_OF_ROUNDS))
            and _is_plain(command, state, rules)
            and not (may_wait and isinstance(command, commands.Roll))  # A save would get its dice.
            and _is_built_in(kind)
        ):
            begins = at + 1
        if rules.attempt is Play and not isinstance(command, commands.Note):
            may_wait = isinstance(command, _MAY_CALL_FOR_A_SAVE)
        if isinstance(command, commands.Finish) and kinds.get(key) == "initiative":
            running = key
        elif isinstance(command, commands.Fight | commands.EndRounds):
            running, is_by_hand = None, False
    return begins


def _is_plain(command: Command, state: State, rules: RuleSet) -> bool:
    """False for a command that goes by an earlier roll, by what a person gives, or by who is offstage."""
    fields = vars(command)
    if (
        any(fields.get(name) not in (None, False) for name in _FIELDS_FOR_A_TABLE)
        or fields.get("hidden") == WHOLLY
    ):
        return False
    if isinstance(command, commands.Note):
        return not command.has_rolls
    if OWN_SAVES in state.options and isinstance(command, _MAY_CALL_FOR_A_SAVE):
        return False
    if isinstance(command, commands.Join) and state.turns is not None:
        return state.turns.actions.keys() <= state.characters.keys()  # A varied count seats its copies first.
    if isinstance(command, Test):
        return command.target is None and not (rules.takes_nd and command.challenge is command.nd is None)
    return not (isinstance(command, commands.Damage) and command.who is not None)


def why_not_the_state(state: State) -> SlowPath | None:
    """What is half done at a table, such as a held roll or a long action."""
    turns = state.turns
    if state.waiting is not None or any(one.held for one in state.cast.values()):
        return SlowPath("waiting")
    if any(one.helped or one.helping for one in state.cast.values()):
        return SlowPath("help")
    if state.decks and any(len(one.hand) != one.sheet.hand_size for one in state.present):
        return SlowPath("hand")
    if any(one.down and not one.resources for one in state.cast.values()):
        return SlowPath("hidden-fall")
    if turns is not None and turns.pending:
        return SlowPath("long-action")
    if turns is not None and (
        turns.delayed or turns.due != turns.seats[turns.seats.index(turns.current) + 1 :]
    ):
        return SlowPath("order")
    return None
