"""Changes to a scene's fight, as the ordinary steps that would make them, and the fight after those."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count as counting
from typing import Any

from ...events import Joined
from ...projections.report import ability_report
from ...text.names import find_named, name_key
from ..commands import Command, Edit, Fight, Join, Leave, Reveal
from ..house_rules import whole_number
from ..refusals import Malformed, Refused, misspelt
from ..rules.common.abilities import abilities_on
from ..rules.common.sheets import Fields, merged
from ..rules.engine.reading import read_command
from ..rules.engine.stage import known
from ..rules.kinds.initiative import Initiative
from ..scene import Recording
from .comparison import Comparison
from .headcount import first_free, numbered, stem_and_number
from .script import NoForecast
from .simulation import Simulation
from .troops import Dial, Troop, attribute_used, place_of_damage, skill_level, troops_in

MAX_COUNT = 50

Changes = Mapping[str, Mapping[str, Any]]
"""For the name of a troop, new values by the names of its dials."""

_POINTS = 7


class Tuning:
    """The fight that a scene has or could have. Every troop takes part, even one that is still offstage."""

    def __init__(self, scene: Recording) -> None:
        self._scene, self._state, self._rules = scene, scene.state, scene.rule_set
        self.troops = {one.name: one for one in troops_in(self._state, self._rules)}
        self.sides = list({name_key(one.side): one.side for one in self.troops.values()}.values())

    @cached_property
    def _simulation(self) -> Simulation:
        try:
            return Simulation(self._scene, Fight(), seed=self._scene.receipt)
        except NoForecast as refusal:
            if refusal.code != "no-initiative":
                raise
            raise NoForecast("tuning-closed" if self._state.closed else "tuning-needs-initiative") from None

    def sifted(self, changes: Changes) -> tuple[Changes, dict[str, dict[str, Refused]]]:
        """The changes that the rules would take, and the refusal of each other one."""
        good, faults = dict[str, dict[str, Any]](), dict[str, dict[str, Refused]]()
        for who, values in changes.items():
            for name, value in values.items():
                self.dial(who, name)
                check_steps = self._simulation.check_steps  # What stops every fight is no fault of a change.
                try:
                    check_steps(self.steps({who: {name: value}}))
                    good.setdefault(who, {})[name] = value
                except Refused as refusal:
                    refusal.path = None  # The fault is told beside its dial.
                    faults.setdefault(who, {})[name] = refusal
        return good, faults

    def dial(self, who: str, name: str) -> Dial:
        if who not in self.troops:
            raise Malformed("unknown-word", field="changes", **misspelt(who, self.troops))
        if name not in (dials := self.troops[who].dials):
            raise Malformed("unknown-word", field=who, **misspelt(name, dials))
        return dials[name]

    def steps(self, changes: Changes) -> list[Command]:
        """The steps that make some changes in the scene."""
        return [step for who, values in changes.items() for step in self._steps(who, values, changes)]

    def names(self, who: str, changes: Changes) -> list[str]:
        """The members of a troop after some changes. The last ones leave, and new ones are numbered on."""
        old = [one.name for one in self.troops[who].members]
        stem, count = stem_and_number(old[0])[0], self._count(who, changes)
        first = first_free(stem, self._state.cast)
        for other, troop in self.troops.items():  # Earlier troops of the same name take their numbers first.
            if other == who:
                break
            if name_key(stem_and_number(troop.sheet.who)[0]) == name_key(stem):
                first += max(0, self._count(other, changes) - len(troop.members))
        return [*old, *numbered(stem, max(0, count - len(old)), first)][:count]

    def has_two_sides(self, changes: Changes) -> bool:
        standing = (troop for troop in self.troops.values() if not troop.members[0].down)
        return len({name_key(troop.side) for troop in standing if self._count(troop.name, changes)}) > 1

    def values_around(self, who: str, name: str, changes: Changes) -> dict[int, Any]:
        """Values to chart for a dial, by their number. That of a damage is what it adds to the formula."""
        dial = self.dial(who, name)
        value = changes.get(who, {}).get(name, dial.value)
        if dial.kind == "plan":
            raise NoForecast("not-a-number", path=f"{who}.{name}")
        if dial.kind == "damage":
            return {more: f"{value}{more:+}" if more else value for more in range(-4, 9, 2)}
        value = whole_number(value)
        stride, below = 2, _POINTS // 2
        if dial.kind in ("count", "health"):  # These go in proportion, and stay above 0.
            stride = max(1, round(value / 5))
            below = min(below, max(0, value - 1) // stride)
        numbers = (value + (place - below) * stride for place in range(_POINTS))
        return {one: one for one in numbers if dial.kind != "count" or 0 < one <= MAX_COUNT}

    def compare(
        self, variants: Sequence[Changes], runs: int, progress: Callable[[Comparison], object] | None = None
    ) -> Comparison:
        """Play the fight with each set of changes, on the same dice."""
        openings = [[*self.steps(changes), *self._entrances(changes)] for changes in variants]
        return self._simulation.compare(openings, runs, progress=progress)

    def _count(self, who: str, changes: Changes) -> int:
        count = whole_number(changes.get(who, {}).get("count", present := len(self.troops[who].members)))
        if not 0 <= count <= (most := max(present, MAX_COUNT)):
            raise NoForecast("count-out-of-range", limit=most)
        return count

    def _steps(self, who: str, values: Mapping[str, Any], changes: Changes) -> Iterator[Command]:
        troop, names, state = self.troops[who], self.names(who, changes), self._state
        old, model = [one.name for one in troop.members], troop.members[0]
        if names != old and any(one.kind == Initiative.name for one in state.open_challenges):
            raise NoForecast("count-during-initiative")
        if fields := self._edit(troop, values):
            yield from (self._command(Edit, who=name, **fields) for name in old[: len(names)])
        yield from (Leave(who=name) for name in reversed(old[len(names) :]))
        if new := names[len(old) :]:
            stem, first = stem_and_number(new[0])
            hidden = state.hiding_of(model)
            yield self._command(
                Join, who=stem, like=model.name, count=len(new), numbered_from=first, hidden=hidden
            )
            if self._is_in_order(troop):
                yield from map(self._initiative_roll, new)

    def _entrances(self, changes: Changes) -> Iterator[Command]:
        """The steps that bring into the fight those who are offstage, or not yet in its order of turns."""
        state = self._state
        for who, troop in self.troops.items():
            for name in self.names(who, changes):
                member = state.characters.get(name)
                if state.turns is None:
                    yield from [Reveal(who=name)] * state.is_offstage(member or troop.members[0])
                elif not (name in state.turns.actions if member else self._is_in_order(troop)):
                    yield self._initiative_roll(name)

    def _is_in_order(self, troop: Troop) -> bool:
        return self._state.turns is not None and troop.sheet.who in self._state.turns.actions

    def _initiative_roll(self, who: str) -> Command:
        turns = self._state.turns
        return self._rules.attempt.made(who=who, challenge=turns and turns.challenge)

    def _command(self, kind: type[Command], **fields: object) -> Command:
        return read_command(self._rules, {"do": kind.do, **fields})

    def _edit(self, troop: Troop, values: Mapping[str, Any]) -> Fields:
        """The fields of the `edit` that gives a troop's sheets some values."""
        fields, sheet = dict[str, Any](), troop.sheet
        for name, value in values.items():
            dial = troop.dials[name]
            if value == dial.value:
                continue
            if dial.kind == "health":
                fields["resources"] = {sheet.resources[0].name: whole_number(value, least=1)}
            elif dial.kind in ("defence", "plan"):
                fields[dial.kind] = value if dial.kind == "plan" else whole_number(value)
            elif dial.ability and find_named(dial.ability.name, sheet.attacks):
                fields = merged(
                    fields, _attack_edit(dial, value, sheet, attribute_used(dial.ability, self._rules))
                )
            elif dial.ability:
                _edit_ability(fields, dial, value, sheet)
        return fields


def _formula(written: object) -> object:
    """A damage as it was typed. An edit would pass over a blank one."""
    if written is None or not str(written).strip():
        raise NoForecast("needs-damage")
    return written


def _attack_edit(dial: Dial, value: Any, sheet: Joined, attribute: str | None) -> Fields:
    """An entry of `attacks` has no bonus of its own, so it gets a skill of its own to hold one."""
    ability = known(dial.ability)
    if dial.kind == "damage":
        return {"attacks": {ability.name: {"damage": _formula(value)}}}
    taken = {name_key(one.name) for one in (*sheet.attributes, *sheet.skills)}
    users = [one for one in abilities_on(sheet) if one.test and one.test.skill == ability.name]
    names = (ability.name if number == 1 else f"{ability.name} {number}" for number in counting(1))
    skill = ability.name if users == [ability] else next(one for one in names if name_key(one) not in taken)
    level = skill_level(ability, sheet) + whole_number(value) - dial.value
    attack = {"skill": skill} | ({"attribute": attribute} if attribute else {})
    return {"skills": {skill: level}, "attacks": {ability.name: attack}}


def _edit_ability(fields: Fields, dial: Dial, value: Any, sheet: Joined) -> None:
    """Add a bonus or a damage to an edit's `fields`. An ability that a sheet only knows becomes its own."""
    ability = known(dial.ability)
    written: Fields = fields.setdefault("abilities", {}).setdefault(ability.name, ability_report(ability))
    if dial.kind == "damage":
        written["then"][place_of_damage(ability)]["damage"] = _formula(value)
    else:
        written["test"]["bonus"] = known(ability.test).bonus + whole_number(value) - dial.value
    if ability.known:
        fields["knows"] = [
            one.name for one in sheet.abilities if one.known and one.name not in fields["abilities"]
        ]
