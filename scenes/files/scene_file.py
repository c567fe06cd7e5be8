"""Reading a scene file: TOML, or the same structure as JSON."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple, cast

from pydantic import Field

from ...projections import State
from ...text.names import name_key
from ..commands import Command, Open
from ..commands.record import Setup
from ..documents import read_table
from ..fields.types import LISTS_OF_CONSEQUENCES, Many, Name, Named, Written, field_name, keyword
from ..games import setup_with_game
from ..refusals import Malformed, Refused, misspelt
from ..rules import RuleSet
from ..rules.engine.reading import read_command
from ..rules.engine.translating import step_in_english
from ..sheet_files import SheetFiles
from ..sheet_files.casts import names_a_file
from ..storage.supplies import NO_SUPPLIES, Supplies
from .expectations import Expected, read_expected
from .supplied import check_supplies, read_supplies, without_supplies

MAX_MEGABYTES = 20
MAX_STEPS = 200_000
_OF_THE_FILE = ("when", "expect", *Supplies._fields)
"""The keys of a step that are no fields of its command."""
_A_FILE = Malformed.words("a-scene-file")


class SceneFile(NamedTuple):
    setup: Setup
    steps: list[object]
    """The steps, in English. Each is checked when its turn comes, so that a bad one can be skipped.

    A `join` from a file holds the whole sheet, or else is the refusal that reading the file met.
    """
    supplies: Supplies = NO_SUPPLIES
    """The shuffles by which the cast are dealt their first hands, if the file gives them."""


def read_scene_file(path: Path) -> SceneFile:
    return scene_file_of(read_table(path, MAX_MEGABYTES), path.stem, path.parent)


def scene_file_of(written_table: Mapping[str, object], title: str, folder: Path | None) -> SceneFile:
    """Read what a scene file holds. It has this `title` unless it gives one, and names files in `folder`."""
    table, rules = setup_with_game(written_table, folder, "step")
    supplies = read_supplies({"shuffled": table.pop("shuffled", None)})
    known = (*Setup.model_fields, "step")
    for key in table:
        if key not in known:
            raise Malformed("unknown-key", where=_A_FILE, **misspelt(key, known, "field"))
    written = table.pop("step", None)
    lone = [] if written is None else [written]
    steps = cast("list[object]", written) if isinstance(written, list) else lone
    if len(steps) > MAX_STEPS:
        raise Malformed("too-many", field="step", limit=MAX_STEPS)
    files = SheetFiles(folder)
    setup = Setup.read(files.whole_setup({"title": title, **table}, rules), _A_FILE)
    return SceneFile(setup, [_step(one, rules, files) for one in steps], supplies)


def _step(written: object, rules: RuleSet | None, files: SheetFiles) -> object:
    try:
        step = step_in_english(written, rules)
    except Malformed:  # It is refused again when its turn comes, with its place in the file.
        return written
    if rules is None or not names_a_file(step):
        return step
    fields = dict(cast("Mapping[str, object]", step))
    of_the_file = {key: fields.pop(key) for key in list(fields) if field_name(key) in _OF_THE_FILE}
    try:
        return files.whole_step(fields, rules) | of_the_file
    except Refused as refusal:
        return refusal.with_traceback(None)


When = Mapping[str, frozenset[str]]
"""The outcomes that let a step be taken, by the `name_key` of each challenge."""


class _Branch(Written):
    when: Named[Annotated[Many[Name], Field(min_length=1)]] = {}


class FileStep(NamedTuple):
    place: int
    """The step's place in its file, from 1."""
    command: Command | Refused
    when: When
    expected: Expected = {}
    supplies: Supplies = NO_SUPPLIES

    def is_due(self, state: State) -> bool:
        """True if the step's `when` holds. A challenge that is open, or never opened, has no outcome."""
        return all(
            key in state.ids and state.challenges[state.ids[key]].outcome in outcomes
            for key, outcomes in self.when.items()
        )


def planned(steps: Iterable[object], rules: RuleSet, before: State | None = None) -> list[FileStep]:
    """Read a file's steps. A `when` may name challenges of earlier steps, or of the state `before`."""
    outcomes: dict[str, dict[str, None]] = {}
    spellings: dict[str, str] = {}

    def opens(challenge: str, kind_name: str) -> None:
        kind = rules.kind_named.get(keyword(kind_name))
        possible = (*(kind.outcomes if kind else ()), "abandoned")
        outcomes.setdefault(name_key(challenge), {}).update(dict.fromkeys(possible))
        spellings[name_key(challenge)] = challenge

    for challenge in before.challenges.values() if before else ():
        opens(challenge.id, challenge.kind)
    listed: list[FileStep] = []
    for place, written in enumerate(steps, 1):
        when: When = {}
        expected: Expected = {}
        supplies = NO_SUPPLIES
        try:
            if isinstance(written, Refused):
                raise written
            fields, expected = _without_expect(written)
            fields, supplies = without_supplies(fields)
            fields, branch = without_when(fields)
            when = _checked(branch, outcomes, spellings)
            command = read_command(rules, fields)
            check_supplies(supplies, command)
        except Refused as refusal:
            command = refusal.with_traceback(None)
        if isinstance(command, Open):
            opens(command.id, command.kind)
        when = {} if isinstance(command, Malformed) else when
        listed.append(FileStep(place, command, when, expected, supplies))
    return listed


def _without_expect(written: object) -> tuple[object, Expected]:
    """Split a written step into the rest of it and its `expect`."""
    if not isinstance(written, Mapping):
        return written, {}
    fields = dict(cast("Mapping[str, object]", written))
    keys = [key for key in fields if field_name(key) == "expect"]
    if keys[1:]:
        raise Malformed("key-twice", name=keys[1])
    expected = read_expected(fields.pop(keys[0])) if keys else {}
    return fields, expected


def without_when(written: object) -> tuple[object, Mapping[str, list[str]]]:
    """Split a written step into its command and its `when`."""
    if not isinstance(written, Mapping):
        return written, {}
    fields = dict(cast("Mapping[str, object]", written))
    branch = {key: fields.pop(key) for key in list(fields) if field_name(key) == "when"}
    if fields.keys() & LISTS_OF_CONSEQUENCES and any(isinstance(one, str | list) for one in branch.values()):
        raise Malformed("when-names-no-challenge")
    return fields, _Branch.read(branch, Malformed.words("a-step")).when if branch else {}


def _checked(
    branch: Mapping[str, list[str]], outcomes: Mapping[str, Iterable[str]], spellings: Mapping[str, str]
) -> When:
    """Check a `when`, since a typo in it would silently skip the step in every run."""
    when: dict[str, frozenset[str]] = {}
    for challenge, wanted in branch.items():
        if (key := name_key(challenge)) not in outcomes:
            raise Malformed("when-unknown-challenge", **misspelt(challenge, spellings.values()))
        if key in when:
            raise Malformed("key-twice", name=challenge)
        for outcome in wanted:
            if keyword(outcome) not in outcomes[key]:
                hints = misspelt(outcome, outcomes[key])
                raise Malformed("when-unknown-outcome", challenge=spellings[key], **hints)
        when[key] = frozenset(map(keyword, wanted))
    return when
