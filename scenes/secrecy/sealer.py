"""What the secrets of events and of commands share: some lists of fields, and whom a secret is for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...events import Adjusted, Amendment, Damaged, Event, Opened, Rolled, RollEvent, Settled
from ...events.store.seals import Secret
from ...projections import State
from ...text.names import find_named, name_key
from ..rules.engine.rule_set import RuleSet
from ..rules.installed import narration_rules

PUBLIC = frozenset(
    {"do", "who", "origin", "challenge", "secret", "hidden", "veiled", "held", "hold", "purpose", "seals"}
)
"""Of a secret roll, others learn only that it was made, and by whom."""
PUBLIC_OF_A_SHEET = frozenset({"do", "who", "player", "hidden", "count", "numbered_from", "cause", "seals"})
OF_A_BEARER = (
    *("attribute", "rolls", "advantage", "disadvantage", "attackers"),
    *("defence", "resists", "halves", "helpless"),
    *("ranged_attackers", "critical_hits", "fails_saves", "hinders_saves"),
)
CARDS = ("cards", "salts")
APPEAL = ("reason", "set", "unset")

Rolling = RollEvent | Amendment


@dataclass(slots=True)
class Sealer:
    """Names the audience of a secret, from the state after its step."""

    state: State
    format_2: bool

    @property
    def rules(self) -> RuleSet:
        return narration_rules(self.state.started)

    def spelt(self, name: str) -> str:
        return self.state.spellings[name_key(name)]

    def hides(self, who: str) -> bool:
        return self.state.hides(self.state.cast[who])

    def any_hidden(self, names: Iterable[str]) -> bool:
        return any(self.hides(self.spelt(name)) for name in names)

    def for_owner(
        self, fields: tuple[str, ...], who: str | None, challenge: str | None = None, to: Sequence[str] = ()
    ) -> Secret:
        players = (self.state.cast[name].sheet.player for name in (who, *to) if name is not None)
        opened = None if challenge is None else self.state.challenges[challenge].opened
        return Secret(fields, tuple(dict.fromkeys(filter(None, players))), who, opened)

    def for_owners(self, fields: tuple[str, ...], who: Sequence[str | None]) -> list[Secret]:
        """What rests on the secrets of several characters opens only when everything is revealed."""
        return [self.for_owner(fields, who[0]) if len(set(who)) == 1 else Secret(fields)] if who else []

    def for_game_master(self, fields: tuple[str, ...], who: str | None, challenge: str | None) -> Secret:
        """Revealed with its challenge or, for a test that is a whole challenge in itself, with its roller."""
        if challenge is None:
            return Secret(fields, who=who)
        return Secret(fields, challenge=self.state.challenges[challenge].opened)

    def of_methods(self, terms: Opened, methods: Iterable[str], at: str, settings_at: str) -> list[Secret]:
        """Where a challenge names what only a hidden sheet rolls with. The paths begin with the prefixes."""
        if self.format_2 or not (hidden := list(filter(self.hides, terms.who))):
            return []
        found = [
            self.for_owner((f"{settings_at}methods.{name}",), self.spelt(name))
            for name in methods
            if self.spelt(name) in hidden
        ]
        seen = [self.state.cast[who].sheet for who in terms.who if who not in hidden]
        if seen and (not terms.attribute or any(find_named(terms.attribute, one.attributes) for one in seen)):
            return found
        fields = (f"{at}attribute",) if seen else (f"{at}attribute", f"{at}skill")
        shared = self.for_owner(fields, hidden[0], to=hidden[1:])
        return [*found, shared if len(terms.who) == 1 else shared._replace(who=None)]


def hides_faces(event: Event) -> bool:
    """True for damage or a plain roll from a hidden sheet, of which others see the total and not the dice."""
    return isinstance(event, Damaged | Rolled) and event.veiled


def others(names: Iterable[str], besides: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name not in besides)


def is_veiled(event: Rolling) -> bool:
    return isinstance(event, RollEvent | Adjusted | Settled) and event.veiled


def also_for(event: Rolling) -> tuple[str, ...]:
    return event.to if isinstance(event, RollEvent) else ()
