"""A plan for a creature: what does the most damage, by a rough reckoning against an ordinary hero (P13)."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...dice.amounts import parse_for_anyone
from ...rules.common.sheets import Fields

_USUAL_DEFENCE = 15
_USUAL_SAVE = 3
_USUAL_FOES = 4
_WORTH_OF_HELPLESSNESS = 10
"""The damage that is as good as making a foe helpless."""
_WORTH_OF_A_CONDITION = 0.1
"""Any other condition only breaks a tie."""


class _Option(NamedTuple):
    name: str
    worth: float
    """What the ability is expected to do to each of its targets, counted as damage."""
    targets: int = 1
    uses: frozenset[str] = frozenset()

    def against(self, foes: int) -> float:
        return self.worth * min(foes, self.targets)


class Planner(NamedTuple):
    abilities: Mapping[str, Fields]
    helpless: Collection[str]
    """The conditions that make their bearer helpless."""

    def plan(self, usable: Iterable[str]) -> list[Fields]:
        """A plan of the `usable` abilities that deal damage: for the action, then for the bonus action."""
        options = [self._option(name) for name in usable if self._harms(self.abilities[name])]
        bonus = [one for one in options if self.abilities[one.name].get("bonus_action")]
        return [*_entries([one for one in options if one not in bonus]), *_entries(bonus)]

    def _harms(self, written: Fields) -> bool:
        parts = (self.abilities[name] for name in written.get("parts", ()))
        return "damage" in written or any(map(self._harms, (*written.get("then", ()), *parts)))

    def _option(self, name: str) -> _Option:
        ability = self.abilities[name]
        parts = [self._option(part) for part in ability.get("parts", ())]
        return _Option(
            name,
            self._worth(ability) + sum(part.worth for part in parts),
            ability.get("targets", 1),
            frozenset[str](ability.get("uses", ())).union(*(part.uses for part in parts)),
        )

    def _worth(self, written: Fields) -> float:
        """What a consequence is worth, or else the `then` of an ability or a save, by its chance to fall."""
        if "damage" in written:
            return _average(written["damage"])
        if "condition" in written:
            return _WORTH_OF_HELPLESSNESS if written["condition"] in self.helpless else _WORTH_OF_A_CONDITION
        faces = 20
        if "test" in written:
            faces = 21 + written["test"]["bonus"] - _USUAL_DEFENCE
        elif "save" in written:
            faces = written["save"]["nd"] - 1 - _USUAL_SAVE
        chance = min(max(faces, 1), 20) / 20
        then: Sequence[Fields] = written.get("then", ())
        return sum(self._worth(one) * ((1 + chance) / 2 if one.get("half") else chance) for one in then)


def _entries(options: Sequence[_Option]) -> Iterator[Fields]:
    """The best that can be done every turn, after all that beats it while there are enough foes."""
    usual = max((one for one in options if not one.uses), key=lambda one: one.against(1), default=None)
    to_beat, listed = usual or _Option("", 0), list[tuple[frozenset[str], int]]()
    for one in sorted(options, key=lambda one: -one.against(_USUAL_FOES)):
        enough = next((n for n in range(1, one.targets + 1) if one.against(n) > to_beat.against(n)), None)
        if enough is None or any(uses <= one.uses and foes <= enough for uses, foes in listed):
            continue  # It is never the better choice, or an earlier entry would always be taken first.
        listed.append((one.uses, enough))
        yield {"use": one.name} | ({"when": f"foes >= {enough}"} if enough > 1 else {})
    if usual is not None:
        yield {"use": usual.name}


def _average(amount: int | str) -> float:
    """Halfway between a formula's totals with every die at 1 and at its best, which is its mean if plain."""
    formula = parse_for_anyone(amount)
    low, high = (
        formula.roll(lambda dice: [1] * len(dice)),
        formula.roll(lambda dice: [max(1, one) for one in dice]),
    )
    return max(0, low.total + high.total) / 2
