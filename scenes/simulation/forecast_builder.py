"""From a tally to a forecast, with its facts in the order of the scene."""

from ...projections import Challenge
from ...text.names import name_key
from ..commands import Join, Open
from ..fields.types import keyword
from ..refusals import Refused
from .facts import GROUPS, Fact
from .forecast import Forecast, Spread
from .playing import RunSimulator
from .tally import Tally


class ForecastBuilder:
    def __init__(self, player: RunSimulator) -> None:
        self._player, self._refusals = player, dict[Fact, Refused]()
        self._replayed: set[int] = set()
        state, commands = player.table.state, [step.command for step in player.steps]
        kinds = {
            one.id: one.kind
            for one in (*state.open_challenges, *commands)
            if isinstance(one, Open | Challenge)
        }
        named = player.table.rules.kind_named
        self._outcomes = {
            name_key(name): list(named[keyword(kind)].outcomes)
            for name, kind in kinds.items()
            if keyword(kind) in named  # Any other is refused in every run.
        }
        cast = [*state.cast, *(one.who for one in commands if isinstance(one, Join))]
        self._cast = {name_key(who): place for place, who in reversed(list(enumerate(cast)))}
        self._challenges = {key: place for place, key in enumerate(player.watched)}

    def forecast(self, tally: Tally) -> Forecast:
        facts = sorted(tally.counts, key=self._place)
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
        return Forecast(tally.runs, self._player.script.seed, counts, spreads, refusals)

    def _replay(self, run: int, tally: Tally) -> None:
        """A refusal's words stay in the process that met it, so its run is played again here."""
        self._replayed.add(run)
        self._player.play(run)
        for place, refusal in self._player.refused:
            if tally.first.get(fact := Fact("refusals", str(place), refusal.code)) == run:
                self._refusals[fact] = refusal

    def _place(self, fact: Fact) -> tuple[int, int, int, Fact]:
        group, name, detail = GROUPS.index(fact.group), name_key(fact.name), name_key(fact.detail)
        match fact.group:
            case "challenges":
                ranked = self._outcomes.get(name, [])
                return (
                    group,
                    self._challenges[name],
                    ranked.index(detail) if detail in ranked else len(ranked),
                    fact,
                )
            case "winners":
                return group, self._challenges[name], self._cast.get(detail, len(self._cast)), fact
            case "skipped" | "refusals":
                return group, int(name), 0, fact
            case "sides":
                return group, name != "players", 0, fact
            case _:
                return group, self._cast.get(name, len(self._cast)), 0, fact
