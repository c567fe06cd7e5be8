"""Turning a tally into a forecast, with its facts in the order of the scene."""

from collections.abc import Collection, Iterable, Mapping
from copy import copy

from ...events import Joined
from ...projections import Challenge, Character, State
from ...text.names import find_named, name_key
from ..commands import Declare, Edit, Fight, Join, Open
from ..fields.types import keyword
from ..refusals import Refused
from ..rules.consequences.aiming import side_of
from ..rules.fight import has_plan, unused_abilities
from .facts import GROUPS, Fact, other_resources, usable_by
from .forecast import Forecast, Member, Spread
from .playing import RunSimulator
from .tally import Tally

_RUNS_TO_MEET = 100
"""How many runs are played again, at most, to see the sheets of those who join in only some of them."""


class ForecastBuilder:
    def __init__(self, simulator: RunSimulator) -> None:
        self._simulator, self._refusals = simulator, dict[Fact, Refused]()
        self._replayed: set[int] = set()
        state, commands = simulator.table.state, [step.command for step in simulator.steps]
        opened = (one for one in (*state.open_challenges, *commands) if isinstance(one, Open | Challenge))
        kinds = simulator.table.rules.kind_named
        self._outcomes = {
            name_key(one.id): list(kinds[keyword(one.kind)].outcomes)
            for one in opened
            if keyword(one.kind) in kinds  # Any other kind is refused in every run.
        }
        cast = [*state.cast, *(one.who for one in commands if isinstance(one, Join))]
        self._places = {name_key(who): place for place, who in reversed(list(enumerate(cast)))}
        self._challenges = {key: place for place, key in enumerate(simulator.watched)}
        fights = [one for one in commands if isinstance(one, Fight)]
        self._fights = fights if simulator.script.tactics is None else []
        """The fights in which plans and the simple tactics choose every move."""
        self._members, self._met, self._runs_met = dict[str, Member](), dict[str, Character](), 0
        if not any(isinstance(one, Edit | Declare) for one in commands):
            self._meet(state)  # These sheets end as they are now, so no run need be played again.

    def forecast(self, tally: Tally) -> Forecast:
        named = {fact.name for fact in tally.counts if fact.is_of_a_character}
        self._meet_all(named, tally.runs)
        facts = sorted(tally.counts, key=self._sort_key)
        counts = {fact: tally.counts[fact][1] for fact in facts if not fact.is_amount}
        spreads = {
            fact: Spread(dict(sorted(tally.counts[fact].items())))
            for fact in facts
            if fact.is_amount and tally.counts[fact]
        }
        always_listed = ("fights", "sides", "down", "dead")
        counts = {fact: count for fact, count in counts.items() if count or fact.group in always_listed}
        for run in set(tally.first.values()) - self._replayed:
            self._replay(run, tally)
        refusals = {fact: self._refusals[fact] for fact in counts if fact in self._refusals}
        cast = {who: self._members[who] for who in sorted(named & self._members.keys(), key=self._rank)}
        characters, seed = [self._met[who] for who in cast], self._simulator.script.seed
        unused, never_used = unused_abilities(characters, self._fights), self._never_used(characters, spreads)
        return Forecast(
            tally.runs,
            seed,
            counts,
            spreads,
            refusals,
            unused,
            never_used,
            cast,
            dict(tally.slow.most_common()),
        )

    def _meet(self, state: State) -> None:
        for character in state.cast.values():
            who = character.name
            if who not in self._members and not (character.withheld or state.is_offstage(character)):
                self._members[who], self._met[who] = _member(state, character), copy(character)
                self._places.setdefault(name_key(who), len(self._places))

    def _meet_all(self, named: set[str], runs: int) -> None:
        """Read each character's sheet as it is at the end of the first run that has them."""
        while self._runs_met < min(runs, _RUNS_TO_MEET) and not all(map(self._is_met, named)):
            self._runs_met += 1
            self._simulator.play(self._runs_met)
            self._meet(self._simulator.table.state)

    def _is_met(self, who: str) -> bool:
        """True if no run could tell more about a character, as when the reader may not see their sheet."""
        character = self._simulator.table.state.cast.get(who)
        return who in self._members or (character is not None and character.withheld)

    def _never_used(
        self, characters: Iterable[Character], spreads: Mapping[Fact, Spread]
    ) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for character in characters:
            if any(has_plan(character, fight) for fight in self._fights):
                who = character.name
                uses = {name: spreads.get(Fact("used", who, name)) for name in self._members[who].abilities}
                used = _with_parts(
                    character.sheet, [name for name, times in uses.items() if times and times.mean]
                )
                found[who] = [name for name in uses if name_key(name) not in used]
        return {who: names for who, names in found.items() if names}

    def _replay(self, run: int, tally: Tally) -> None:
        """Play a run again to get its refusals, since a worker process sends back only their codes."""
        self._replayed.add(run)
        self._simulator.play(run)
        for place, refusal in self._simulator.refused:
            if tally.first.get(fact := Fact("refusals", str(place), refusal.code)) == run:
                self._refusals[fact] = refusal

    def _rank(self, who: str) -> tuple[int, str]:
        return self._places.get(name_key(who), len(self._places)), who

    def _sort_key(self, fact: Fact) -> tuple[int, tuple[int, str], int, Fact]:
        group, name = GROUPS.index(fact.group), name_key(fact.name)
        match fact.group:
            case "challenges":
                rank = _place_in(self._outcomes.get(name, []), name_key(fact.detail))
                return group, (self._challenges[name], ""), rank, fact
            case "winners":
                return group, (self._challenges[name], ""), self._rank(fact.detail)[0], fact
            case "skipped" | "refusals" | "fights":
                return group, (int(name), ""), name_key(fact.detail) != "players", fact
            case "sides":
                return group, (0, ""), name != "players", fact
            case _:
                member = self._members.get(fact.name)
                listed = (
                    () if member is None else member.resources if fact.group == "left" else member.abilities
                )
                return group, self._rank(fact.name), _place_in(listed, fact.detail), fact


def _place_in(names: Collection[str], name: str) -> int:
    return next((place for place, one in enumerate(names) if one == name), len(names))


def _member(state: State, character: Character) -> Member:
    return Member(
        side_of(character),
        character.sheet.player,
        character.health and character.health.maximum,
        {one.name: one.maximum for one in other_resources(character)},
        tuple(usable_by(state, character)),
    )


def _with_parts(sheet: Joined, names: Iterable[str]) -> set[str]:
    """The `name_key` of each of some abilities, of their parts, and of those parts' own."""
    found = set[str]()
    for name in names:
        ability = find_named(name, sheet.abilities)
        found |= {name_key(name), *_with_parts(sheet, ability.parts if ability else ())}
    return found
