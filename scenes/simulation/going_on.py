"""The steps that nobody has to type: what is left of a scene, and the initiative that its fight needs."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from ...projections import Challenge, State
from ...text.names import name_key
from ..commands import Carry, Command, Fight, Finish, Join, Note, Open, Reopen, Rest
from ..files.scene_file import FileStep
from ..refusals import Refused
from ..rules.consequences.aiming import side_of
from ..rules.engine.rule_set import RuleSet
from ..rules.kinds.initiative import Initiative
from .playing import RunSimulator
from .script import NoForecast, Script, what_is_left

_ONLY_GATHER = (Carry, Join, Note, Rest)


def rehearsed(script: Script, through: int) -> RunSimulator:
    """The first run of a script, played up to and including the step at a place."""
    added = tuple((after, command) for after, command in script.added if after <= through)
    simulator = RunSimulator(script._replace(steps=script.steps[:through], added=added))
    simulator.play(1, len(simulator.steps))
    return simulator


def file_going_on(script: Script) -> Script:
    """A file that only gathers its cast has no chances of its own, so two sides in it fight."""
    if all(isinstance(step.command, _ONLY_GATHER) for step in script.planned()) and _has_two_sides(
        rehearsed(script, len(script.steps)).table.state
    ):
        return script._replace(steps=[*script.steps, Fight()], rolls_initiative=True)
    return script


def scene_going_on(script: Script, state: State) -> Script:
    """A stored scene with no steps given. If nothing in it is under way, two sides in it fight."""
    is_idle = not (script.steps or state.waiting)
    if state.closed or (is_idle and not _has_two_sides(state)):
        is_ambush = not state.closed and len(state.present) < len(state.characters)
        raise NoForecast("only-offstage" if is_ambush else "nothing-left")
    return script._replace(steps=[Fight()] if is_idle else script.steps, rolls_initiative=True)


def steps_going_on(script: Script, state: State, *, are_asked: bool) -> Script:
    """Add what follows a stored scene's given steps, which `are_asked` about or else only come first."""
    commands = [step.command for step in script.planned() if step.place]
    has_fight = any(isinstance(one, Fight) for one in commands)
    script = script._replace(rolls_initiative=True)
    if are_asked and (has_fight or not isinstance(commands[-1], Join)):
        return script
    if state.closed:
        script = script._replace(added=((0, Reopen(reason="simulation")), *script.added))
    state = checked(script, range(1, len(commands) + 1)).table.state
    rest = [] if are_asked else what_is_left(state)
    may_fight = not rest or any(isinstance(one, Join) for one in commands)
    if may_fight and Fight() not in rest and _has_two_sides(state):
        rest.append(Fight())
    return script._replace(steps=[*script.steps, *rest])


def checked(script: Script, places: Sequence[int]) -> RunSimulator:
    """Rehearse the steps at some places. No answer would mean anything if the rules passed one over."""
    simulator = rehearsed(script, max(places))
    for place, refusal in simulator.refused:
        if place in places:
            raise NoForecast("bad-step", place=place, cause=refusal)
    return simulator


def with_initiative(script: Script) -> Script:
    """Add the rolls that put everyone in the order of turns before the first `fight`.

    They have no place, so the fight has the same dice however many roll.
    """
    steps = [step for step in script.planned() if step.place] if script.rolls_initiative else []
    before = list(takewhile(lambda step: not isinstance(step.command, Fight), steps))
    if len(before) == len(steps) or any(step.when for step in before):
        return script
    joining = any(isinstance(step.command, Join | Carry) for step in before)
    start = script.start if isinstance(script.start, State) else None
    if start and start.turns and all(isinstance(step.command, Finish) for step in before):
        return script
    state = rehearsed(script, len(before)).table.state
    old = rehearsed(script, 0).table.state.names if joining else state.names
    newcomers = [one.name for one in state.present if name_key(one.name) not in old]
    if (initiative := _initiative_of(state)) is not None:
        rolls = list(_late_rolls(initiative, state, script.rules, newcomers))
    else:
        beaten = (one.name for one in (start or state).present if one.down and one.sheet.player is None)
        fallen = [who for who in beaten if state.cast[who].down]
        opening = _new_initiative(state, script.rules, fallen)
        rolls, script = [opening, Finish(challenge=opening.id)], _without(script, fallen, before)
    script = script._replace(added=(*script.added, *((len(before), roll) for roll in rolls)))
    try:
        rehearsed(script, len(before))
    except Refused as refusal:
        raise NoForecast("no-initiative", cause=refusal) from None
    return script


def _without(script: Script, fallen: Sequence[str], before: Sequence[FileStep]) -> Script:
    """Take those who fell earlier out of a stored scene, unless a step needs them. They crowd the answer."""
    start, gathers = script.start, all(isinstance(step.command, _ONLY_GATHER) for step in before)
    if not (fallen and gathers and isinstance(start, State)):
        return script
    cast = {name: replace(one, left=True) if name in fallen else one for name, one in start.cast.items()}
    names = {key: name for key, name in start.names.items() if name not in fallen}
    trimmed = script._replace(start=replace(start, cast=cast, names=names))
    try:
        return script if rehearsed(trimmed, len(before)).refused else trimmed
    except Refused:
        return script


def _late_rolls(
    initiative: Challenge, state: State, rules: RuleSet, newcomers: Sequence[str]
) -> Iterator[Command]:
    if initiative.outcome is None:
        yield Finish(challenge=initiative.id)
    enrolled = {*initiative.terms.who, *(state.turns.actions if state.turns else ())}
    for who in newcomers:
        if who not in enrolled and state.cast[who].health is not None:
            yield rules.attempt.made(who=who, challenge=initiative.id)


def _new_initiative(state: State, rules: RuleSet, fallen: Sequence[str]) -> Open:
    """An initiative as the game has it, or else as the scene last had it, for all who can be felled."""
    earlier = [one for one in state.challenges.values() if one.kind == Initiative.name]
    last = max(earlier, key=lambda one: one.opened, default=None)
    terms = {
        field: getattr(last.terms, field)
        for field in ("attribute", "skill", "actions")
        if last and field not in rules.initiative
    }
    who = [one.name for one in state.present if (one.withheld or one.health) and one.name not in fallen]
    names = (f"fight {number}" if number > 1 else "fight" for number in range(1, len(state.ids) + 2))
    name = next(name for name in names if name not in state.ids)
    return Open.read({**terms, "id": name, "kind": Initiative.name, "who": who}, Open.do)


def _initiative_of(state: State) -> Challenge | None:
    """The initiative whose rounds are running, or that is being rolled."""
    if state.turns is not None:
        return state.challenges[state.turns.challenge]
    return next((one for one in state.open_challenges if one.kind == Initiative.name), None)


def _has_two_sides(state: State) -> bool:
    """True if two sides have someone standing. A sheet that is withheld may be on any side."""
    standing = [one for one in state.present if not one.down and (one.withheld or one.health)]
    return len({one.name if one.withheld else name_key(side_of(one)) for one in standing}) > 1
