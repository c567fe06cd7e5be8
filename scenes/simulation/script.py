"""What every run plays. A script is plain data, so that another process can be handed it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from operator import itemgetter
from typing import Any, NamedTuple, cast

from ...events import Event, SceneStarted
from ...projections import State
from ...projections.state import without_history
from ...text.messages import Catalogue
from ...text.names import name_key
from ..campaign import Campaign, log_of
from ..commands import Appeal, Carry, Command, Correct, Fight, Finish, Reveal, Void
from ..commands.record import Setup
from ..files.scene_file import FileStep, SceneFile, planned
from ..refusals import Malformed, Refused, whose_view
from ..rules.engine.rule_set import RuleSet
from ..rules.installed import require_rules
from ..scene import Recording
from ..storage.carry_sources import CarrySources

Tactics = Callable[[State, str], Command | Mapping[str, Any] | None]
"""A function of the state and whose turn it is. Returns the next command, or None for what `fight` does."""


class NoForecast(Malformed):
    """The simulation cannot be run as it was put. A step that the rules refuse is counted instead."""

    words = Catalogue("simulation")


class Script(NamedTuple):
    started: SceneStarted
    start: Setup | State
    """A file's opening, which every run plays anew, or a stored scene as it stands."""
    steps: Sequence[object]
    """The steps as they were written, not yet read as commands."""
    seed: str
    tactics: Tactics | None = None
    viewer: str | None = None
    added: tuple[tuple[int, Command], ...] = ()
    """Steps that have no place of their own, each with the place that it comes after. 0 is the start."""
    carried: Mapping[str, Sequence[Event]] = {}
    """The copy that each `carry` takes, by its JSON."""
    past: Sequence[Event] = ()
    """A stored scene's events, if a step may need them."""
    rolls_initiative: bool = False
    """True if the first `fight` need not come with the steps that start its rounds."""

    @property
    def rules(self) -> RuleSet:
        return require_rules(self.started, to_play=True)

    def planned(self) -> list[FileStep]:
        """The steps as commands. A malformed one is refused, since every run would pass it over."""
        steps = planned(self.steps, self.rules, self.start if isinstance(self.start, State) else None)
        for step in steps:
            if isinstance(step.command, Malformed):
                raise NoForecast("bad-step", place=step.place, cause=step.command)
        ordered = [(step.place, step) for step in steps]
        ordered += ((after, FileStep(0, command, {})) for after, command in self.added)
        return [step for _, step in sorted(ordered, key=itemgetter(0))]

    def copy_for(self, command: Carry) -> Sequence[Event]:
        if (copy := self.carried.get(command.model_dump_json())) is None:
            raise Refused("nothing-to-carry-from")
        return copy


def of_file(file: SceneFile, seed: str, tactics: Tactics | None, after: Campaign | None) -> Script:
    with Campaign() if after is None else after.draft() as campaign:
        started = campaign.start(**dict(file.setup)).state.started
    script = Script(started, file.setup, file.steps, seed, tactics)
    steps = script.planned()
    if after is None:
        return script
    carried: dict[str, Sequence[Event]] = {}
    for place, command, *_ in steps:
        try:
            if isinstance(command, Carry):
                carried[command.model_dump_json()] = CarrySources(log_of(after)).copy(command, started)
        except Refused as refusal:
            raise NoForecast("bad-step", place=place, cause=refusal) from None
    return script._replace(carried=carried)


def of_scene(scene: Recording, steps: Sequence[object], seed: str, tactics: Tactics | None) -> Script:
    whole = scene.state
    state = deepcopy(without_history(whole, whole.challenges))
    # The game master's view has the order of each pile. Once it has been revealed, the rules shuffle it.
    added = ((0, Reveal()),) if state.decks and scene.viewer is None else ()
    script = Script(state.started, state, steps or what_is_left(state), seed, tactics, scene.viewer, added)
    return script._replace(past=list(scene.events(state.step))) if reaches_back(script.planned()) else script


def reaches_back(steps: Sequence[FileStep]) -> bool:
    return any(isinstance(step.command, Void | Correct | Appeal) for step in steps)


def what_is_left(state: State) -> list[Command]:
    """The steps that finish each open challenge, and then the fight if its initiative has been opened."""
    challenges = state.open_challenges
    steps: list[Command] = [Finish(challenge=challenge.id) for challenge in challenges]
    if state.turns is not None or any(challenge.kind == "initiative" for challenge in challenges):
        steps.append(Fight())
    return steps


def check_open_to(file: SceneFile, script: Script, player: str) -> None:
    """Refuse a file that hides anything from this player, since its chances follow from all that it says."""
    sheets = {who: sheet.given() for who, sheet in (file.setup.cast or {}).items()}
    steps = [step.command.recorded() for step in script.planned() if isinstance(step.command, Command)]
    tables = [*({"who": who, **sheet} for who, sheet in sheets.items()), *steps]
    played = (one for one in tables if one.get("player"))  # The public, whose name is empty, plays nobody.
    theirs = {name_key(one["who"]) for one in played if name_key(one["player"]) == name_key(player)}
    for table in tables:
        of_a_sheet = table.get("do", "join") in ("join", "edit")
        own = isinstance(who := table.get("who"), str) and name_key(who) in theirs
        for flag in _flags(table):
            if not own or (flag == "hidden" and not of_a_sheet):
                raise NoForecast("sealed", viewer=whose_view(player))
    if any(step["do"] == "use" and "who" not in step for step in steps):  # What a trap does is the GM's.
        raise NoForecast("sealed", viewer=whose_view(player))
    if any(getattr(event, "hidden", False) for copy in script.carried.values() for event in copy):
        raise NoForecast("sealed", viewer=whose_view(player))


def _flags(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if value is True and key in ("hidden", "secret"):
            yield key
        elif isinstance(value, Mapping):
            yield from _flags(cast("Mapping[str, Any]", value))
