"""Turning a tally into a forecast, with its facts in the order of the scene."""

from ...projections import Challenge
from ...text.names import name_key
from ..commands import Fight, Join, Open
from ..fields.types import keyword
from ..refusals import Refused
from ..rules.fight import unused_abilities
from .facts import GROUPS, Fact
from .forecast import Forecast, Spread
from .playing import RunSimulator
from .tally import Tally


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
        self._cast = {name_key(who): place for place, who in reversed(list(enumerate(cast)))}
        self._challenges = {key: place for place, key in enumerate(simulator.watched)}
        fights = [one for one in commands if isinstance(one, Fight) and simulator.script.tactics is None]
        self._unused = unused_abilities(state.present, fights)

    def forecast(self, tally: Tally) -> Forecast:
        facts = sorted(tally.counts, key=self._sort_key)
        counts = {fact: tally.counts[fact][1] for fact in facts if not fact.is_amount}
        spreads = {
            fact: Spread(dict(sorted(tally.counts[fact].items())))
            for fact in facts
            if fact.is_amount and tally.counts[fact]
        }
        counts = {fact: count for fact, count in counts.items() if count or fact.group in ("sides", "down")}
        for run in set(tally.first.values()) - self._replayed:
            self._replay(run, tally)
        refusals = {fact: self._refusals[fact] for fact in counts if fact in self._refusals}
        return Forecast(tally.runs, self._simulator.script.seed, counts, spreads, refusals, self._unused)

    def _replay(self, run: int, tally: Tally) -> None:
        """Play a run again to get its refusals, since a worker process sends back only their codes."""
        self._replayed.add(run)
        self._simulator.play(run)
        for place, refusal in self._simulator.refused:
            if tally.first.get(fact := Fact("refusals", str(place), refusal.code)) == run:
                self._refusals[fact] = refusal

    def _sort_key(self, fact: Fact) -> tuple[int, int, int, Fact]:
        group, name, detail = GROUPS.index(fact.group), name_key(fact.name), name_key(fact.detail)
        match fact.group:
            case "challenges":
                ranked = self._outcomes.get(name, [])
                rank = ranked.index(detail) if detail in ranked else len(ranked)
                return group, self._challenges[name], rank, fact
            case "winners":
                return group, self._challenges[name], self._cast.get(detail, len(self._cast)), fact
            case "skipped" | "refusals":
                return group, int(name), 0, fact
            case "fights":
                return group, int(name), detail != "players", fact
            case "sides":
                return group, name != "players", 0, fact
            case _:
                return group, self._cast.get(name, len(self._cast)), 0, fact
