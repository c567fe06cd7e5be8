"""All of a character that is not a number, as one number.

A *guise* is a character with their conditions, up or down. Its *look* leaves out what no question of the
port may go by: the character's name, and how long each condition has yet to last. So twelve ghouls share
their looks, and the rules are asked about each look once.
"""

from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from ....events import ConditionStarted
from ....projections import Character
from ..slow_path import NotCovered
from .columns import Ints, Numbered

_MOST_GUISES = 30_000
Among = tuple[str, ...] | None
"""Some characters' names, or None for everyone."""


class Guise(NamedTuple):
    person: int
    down: bool
    conditions: tuple[ConditionStarted, ...]


def rested(character: Character) -> Character:
    """A character with everything full, and nothing on them."""
    sheet = character.sheet
    return Character(
        sheet,
        sheet.luck,
        tuple(replace(one, current=one.maximum) for one in sheet.resources),
        hidden_at=character.hidden_at,
        left=character.left,
        auto=character.auto,
        came_offstage=character.came_offstage,
    )


class Guises:
    def __init__(self, *, names_matter: bool) -> None:
        """Where `names_matter`, as they may to a game's own Python, nobody shares a look with another."""
        self._names_matter = names_matter
        self._people, self._guises = Numbered[Character](), Numbered[Guise]()
        self._twins = Numbered[bytes]()
        self._twin_of: list[int] = []
        self._looks = Numbered[Character]()
        self.sustainers: dict[str, None] = {}
        """Everyone who has sustained a condition in any lane."""
        self.names: list[str] = []
        """Whose each guise is."""
        self.count = self.most_conditions = 0

    def person(self, character: Character) -> int:
        """The number of a character who is `rested`."""
        person = self._people.number(character, json.encode(character))
        if person == len(self._twin_of):
            nameless = replace(character, sheet=replace(character.sheet, who=""))
            self._twin_of.append(
                self._twins.number(json.encode(character if self._names_matter else nameless))
            )
        return person

    def twin(self, person: int) -> int:
        """A number that people share if only their names differ."""
        return self._twin_of[person]

    def number(self, person: int, character: Character) -> int:
        """The guise of a person who is now as `character` is."""
        conditions = tuple(map(_bare, character.conditions))
        if (number := self._guises.number(Guise(person, character.down, conditions))) == self.count:
            self.count += 1
            self.names.append(self._people[person].name)
            if number > _MOST_GUISES:
                raise NotCovered("too-varied")
            self.most_conditions = max(self.most_conditions, len(conditions))
            self.sustainers |= {one.source: None for one in conditions if one.sustained and one.source}
        return number

    def after(self, guise: int, character: Character) -> int:
        """The guise of a `character` that was made from another guise, and then changed."""
        return self.number(self._guises[guise].person, character)

    def character(self, guise: int) -> Character:
        """A new character in a guise. Their resources are full, unless they are down."""
        person, down, conditions = self._guises[guise]
        character = replace(self._people[person], down=down, conditions=conditions)
        return with_health(character, 0) if down else character

    @property
    def look_of(self) -> Ints:
        """The look of each guise."""
        return self._guises.column(self._look)

    def characters_by_look(self) -> list[Character]:
        """For each look, the first character who had it."""
        self._guises.column(self._look)
        return self._looks.items

    def _look(self, guise: Guise) -> int:
        conditions = tuple(
            replace(one, who="", rounds=None if one.rounds is None else 1, successes=0, failures=0)
            for one in guise.conditions
        )
        key = self._twin_of[guise.person], guise.down, conditions
        if (look := self._looks.find(key)) is None:
            look = self._looks.number(self.character(self._guises.number(guise)), key)
        return look


def with_health(character: Character, health: int) -> Character:
    first, *others = character.resources
    return replace(character, resources=(replace(first, current=health), *others))


def has_use_for_source(condition: ConditionStarted) -> bool:
    """True if it matters who gave a condition: they sustain it, or get the credit for its damage."""
    return bool(condition.sustained or condition.each_turn)


def _bare(condition: ConditionStarted) -> ConditionStarted:
    if condition.source is None or has_use_for_source(condition):
        return condition
    return replace(condition, source=None)
