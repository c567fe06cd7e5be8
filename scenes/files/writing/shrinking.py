"""Making a draft smaller for as long as it gives its step's events."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, cast

from .drafts import Draft, Trials
from .rehearsal import Move, Rehearsal
from .restoring import without_characters
from .setups import Written

T = TypeVar("T")
Path = tuple[str, ...]

_EFFORT = 6000
"""About how many steps may be played in trials for each kind of part, so a long scene's cut is quick too."""
_MOST_MOVES_TRIMMED = 20
_OF_THE_SETUP = ("options", "conditions", "abilities", "reactions")
_NAMING = ("attacks", "abilities", "knows", "plan")
_FRILLS = ("attribute", "skill", "stakes", "label", "approach", "modifiers", "groups", "actions", "rounds")
"""Fields that a step which only sets the stage can often do without."""


class Shrinker:
    """Holds the smallest draft that has passed its trial, with its rehearsal."""

    def __init__(self, trials: Trials, draft: Draft, rehearsal: Rehearsal) -> None:
        self._trials, self.draft, self.rehearsal = trials, draft, rehearsal
        self._limit = 0

    def offer(self, draft: Draft) -> bool:
        """Keep a draft if it gives the step's events. False also once the effort is spent."""
        if self._trials.effort > self._limit or (passed := self._trials.passed(draft)) is None:
            return False
        self.draft, self.rehearsal = passed
        return True

    def allow(self, share: float) -> None:
        """Set the effort that the next trials may take."""
        self._limit = self._trials.effort + int(share * _EFFORT)

    def remove(self, parts: Sequence[T], without: Callable[[Sequence[T]], Draft | None]) -> None:
        """Remove as many of the parts as can go: all at once, or else each half in the same way."""
        if not parts or self._trials.effort > self._limit:
            return
        if ((draft := without(parts)) is not None and self.offer(draft)) or len(parts) == 1:
            return
        self.remove(parts[len(parts) // 2 :], without)
        self.remove(parts[: len(parts) // 2], without)

    def shrink(self) -> None:
        self.allow(1)
        self._remove_moves_and_cast()
        self.allow(0.4)
        self._fold_changes_into_sheets()
        self._trim_commands()
        # Each pass may free what an earlier one had to keep, as an attack keeps its attribute.
        for depth in (3, 4, 2, 3, 4):
            self.remove(list(_paths(self.draft.setup, depth)), self._without_paths)
            if depth == 4:
                self._trim_known_abilities()
        self._remove_moves_and_cast()

    def _remove_moves_and_cast(self) -> None:
        before = None
        while self.draft is not before:
            before = self._with_distinct_moves()
            self.remove(before.moves[:-1], self._without_moves)
            self.remove(list(self._cast), self._without_cast)

    @property
    def _cast(self) -> dict[str, Written]:
        return self.draft.setup.get("cast", {})

    def _with_distinct_moves(self) -> Draft:
        """Make each move an object of its own, to tell like ones apart, such as the ends of turns."""
        self.draft = self.draft._replace(moves=[Move(*move) for move in self.draft.moves])
        return self.draft

    def _without_moves(self, moves: Sequence[Move]) -> Draft | None:
        gone = set(map(id, moves))
        kept = [move for move in self.draft.moves if id(move) not in gone]
        return self.draft._replace(moves=kept) if len(kept) < len(self.draft.moves) else None

    def _without_cast(self, names: Sequence[str]) -> Draft:
        *earlier, last = self.draft.moves
        moves = [*(without_characters(move, names) for move in earlier), last]
        return self._without_paths([("cast", who) for who in names])._replace(moves=moves)

    def _without_paths(self, paths: Sequence[Path]) -> Draft:
        setup = self.draft.setup
        for path in paths:
            setup = _changed(setup, path, None)
        return self.draft._replace(setup=setup)

    def _fold_changes_into_sheets(self) -> None:
        """Have a sheet start with what was left of a resource, in place of a step that takes the rest."""
        for move in self.draft.moves[:-1]:
            who, name = move.command.get("who"), move.command.get("resource")
            if move.number or move.command["do"] != "change" or who not in self._cast:
                continue
            most = self._cast[who].get("resources", {}).get(name)
            if most is not None and (draft := self._without_moves([move])) is not None:
                path = ("cast", who, "resources", str(name))
                self.offer(draft._replace(setup=_changed(draft.setup, path, most + move.command["by"])))

    def _trim_commands(self) -> None:
        for move in self.draft.moves[-_MOST_MOVES_TRIMMED:-1]:
            for field in [one for one in _FRILLS if one in move.command]:
                trimmed = move._replace(command=_changed(move.command, (field,), None))
                moves = [trimmed if one is move else one for one in self.draft.moves]
                move = trimmed if self.offer(self.draft._replace(moves=moves)) else move

    def _trim_known_abilities(self) -> None:
        def forgetting(pairs: Sequence[tuple[str, str]]) -> Draft:
            setup = self.draft.setup
            for who, name in pairs:
                known = [one for one in setup["cast"][who]["knows"] if one != name]
                setup = _changed(setup, ("cast", who, "knows"), known)
            return self.draft._replace(setup=setup)

        pairs = [(who, name) for who, sheet in self._cast.items() for name in sheet.get("knows", ())]
        self.remove(pairs, forgetting)


def _paths(setup: Written, depth: int) -> Iterator[Path]:
    """The parts of a setup at a depth: what it declares, a sheet's fields, or the entries in those."""
    if depth == 2:
        yield from ((key, name) for key in _OF_THE_SETUP for name in setup.get(key, ()))
        return
    for who, sheet in setup.get("cast", {}).items():
        # What names other parts of a sheet comes last in it, and is tried first.
        for field, value in sorted(sheet.items(), key=lambda entry: entry[0] in _NAMING):
            if depth == 3:
                yield "cast", who, field
            elif isinstance(value, dict):
                yield from (("cast", who, field, name) for name in cast("Written", value))


def _changed(table: Written, path: Path, value: Any) -> Written:
    """A copy of a table with a value at a path, or with None without it."""
    key, *rest = path
    if rest:
        value = _changed(table.get(key, {}), tuple(rest), value)
    return (
        {**table, key: value}
        if value is not None
        else {name: one for name, one in table.items() if name != key}
    )
