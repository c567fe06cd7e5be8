"""Finding one creature in a file of them, and making its sheet."""

import json
import re
from collections.abc import Container, Iterator
from typing import Any, cast

from ....text.names import loose_key, name_key
from ...commands import Ability
from ...commands.characters import FurtherFields
from ...fields.types import MAX_ENTRIES, MAX_TEXT
from ...refusals import Malformed, Refused, misspelt
from ...rules.common.sheets import Fields
from ...rules.engine.rule_set import RuleSet
from ...rules.engine.stage import known
from ..casts import Entry, under, words
from .actions import is_disputed, options_of, read_action
from .multiattacks import parts_listed, read_multiattack
from .planning import Planner
from .prose import DAMAGE_TYPES, Reading, fits_most_heroes, needs_an_opening, read_parry, tidied
from .shapes import ATTRIBUTES, Action, Core, Immunity, Proficiency, Usage

_SKILLS = {
    "STR": ("Athletics",),
    "DEX": ("Acrobatics", "Sleight of Hand", "Stealth"),
    "INT": ("Arcana", "History", "Investigation", "Nature", "Religion"),
    "WIS": ("Animal Handling", "Insight", "Medicine", "Perception", "Survival"),
    "CHA": ("Deception", "Intimidation", "Performance", "Persuasion"),
}
_ATTRIBUTE_OF = {name_key(skill): attribute for attribute, skills in _SKILLS.items() for skill in skills}
_RESPONSES = {
    "damage_resistances": "resists",
    "damage_immunities": "immune",
    "damage_vulnerabilities": "vulnerable",
}
_TYPES = rf"(?:(?:{DAMAGE_TYPES})(?:,? and |, )?)+"
_UNLESS_MAGICAL = (
    r"(?: damage)? from nonmagical (?:weapons|attacks)(?: that aren't \w+| not made with \w+ weapons)?"
)
_LONGEST_NAME = 100
_FRACTIONS = {"0.125": "1/8", "0.25": "1/4", "0.5": "1/2"}


class Bestiary:
    """A list of creatures, or one by itself. Only the one that is asked for is read."""

    def __init__(self, document: object) -> None:
        entries = cast("list[object]", document) if isinstance(document, list) else [document]
        tables = (cast("Fields", one) for one in entries if isinstance(one, dict))
        self._creatures = [one for one in tables if isinstance(one.get("name"), str)]
        if not self._creatures:
            raise Malformed(words("no-sheets"))
        self._by_name: dict[str, list[Fields]] = {}
        for one in self._creatures:
            self._by_name.setdefault(loose_key(one["name"]), []).append(one)

    def entries(self) -> list[Entry]:
        def entry(creature: Fields) -> Entry:
            name, index, rating = creature["name"], creature.get("index"), creature.get("challenge_rating")
            like = index if isinstance(index, str) and self._by_name[loose_key(name)][1:] else name
            return Entry(name, like, _FRACTIONS.get(text := _as_text(rating)[:_LONGEST_NAME], text) or None)

        return list(map(entry, self._creatures))

    def sheet(self, name: str, rules: RuleSet) -> Fields:
        creature = self._find(name)
        with under(creature["name"][:_LONGEST_NAME]):
            attributes = set(rules.sheet_defaults.get("attributes", ()))
            if not (
                attributes >= {*ATTRIBUTES.values()}
                and rules.takes_nd
                and issubclass(rules.sheet, FurtherFields)
            ):
                raise Refused(words("not-like-5e", rules=rules.name, attributes=list(ATTRIBUTES.values())))
            return _SheetMaker(creature, rules).sheet()

    def _find(self, name: str) -> Fields:
        """The creature that has a name, or an `index`, which tells apart those of one name."""
        named = self._by_name.get(loose_key(name), [])
        indexed = [one for one in self._creatures if one.get("index") == name]
        found = named if len(named) == 1 else indexed or named
        if not found:
            raise Malformed(words("not-in-file", **misspelt(name, (one["name"] for one in self._creatures))))
        if any(one != found[0] for one in found):
            indices = (str(one["index"])[:_LONGEST_NAME] for one in found[:12] if "index" in one)
            raise Malformed(words("named-twice", name=name, choices=", ".join(indices)))
        return found[0]


def _as_text(value: Any) -> str:
    """Any value of the file as a note, such as `walk 30 ft., fly 60 ft.`."""
    if isinstance(value, dict):
        entries = cast("Fields", value).items()
        return ", ".join(
            f"{key.replace('_', ' ')} {_as_text(one)}" for key, one in entries if key not in ("index", "url")
        )
    if isinstance(value, list):
        return "; ".join(map(_as_text, cast("list[Any]", value)))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _heading(key: str) -> str:
    return key.replace("_", " ").title()


def _free_name(name: str, taken: Container[str]) -> str:
    """A name, with a number if need be. `taken` holds the `name_key` of each other one."""
    numbered = (f"{name} {number}" for number in range(2, 10**6))
    return (
        name if name_key(name) not in taken else next(one for one in numbered if name_key(one) not in taken)
    )


class _SheetMaker:
    """Makes one creature's sheet. Whatever has no known shape becomes a note, and is listed in `caveats`."""

    def __init__(self, creature: Fields, rules: RuleSet) -> None:
        self._creature, self._rules = creature, rules
        core = Core.read(creature, words("a-creature"))
        self._attributes = {name: (getattr(core, score) - 10) // 2 for score, name in ATTRIBUTES.items()}
        self._health = rules.health or "HP"
        self._sheet: Fields = {
            "attributes": self._attributes,
            "defence": core.armor_class,
            "resources": {self._health: core.hit_points},
            "death_saves": False,
        }
        self._names = {name_key(self._health), "luck"}
        """The names of notes, abilities and resources. Those of one action share theirs."""
        self._usable: list[str] = []
        """The abilities that can be used at any time, unlike "Bite (half HP)" or a blow at someone prone."""

    def sheet(self) -> Fields:
        self._add_actions()
        self._add_bonus_actions()
        self._add_plan()
        for name, reaction in self._named("reactions"):
            if (parry := read_parry(tidied(reaction.desc))) is None:
                self._add_prose(name, reaction)
            else:
                self._add_abilities(name, reaction, Reading({"": parry}), self._uses(name, reaction.usage))
        for key in self._creature:
            if key == "special_abilities" or (key.endswith("_actions") and key != "bonus_actions"):
                for name, trait in self._named(key):
                    self._add_prose(name, trait)
        self._add_proficiencies()
        self._add_responses()
        self._add_immunities()
        self._add_description()
        return self._sheet

    # Notes.

    def _claim(self, name: str) -> str:
        name = _free_name(" ".join(name.split())[:_LONGEST_NAME].strip(), self._names)
        self._names.add(name_key(name))
        return name

    def _put(self, table: str, name: str, value: object) -> None:
        self._sheet.setdefault(table, {})[name] = value

    def _note(self, name: str, text: str) -> None:
        """Keep a text, in several notes if it is too long for one."""
        text = text.strip()
        for start in range(0, len(text), MAX_TEXT):
            if piece := text[start : start + MAX_TEXT].strip():
                self._put("notes", self._claim(name) if start else name, piece)

    def _caveat(self, kind: str, name: str) -> None:
        if name not in (listed := self._sheet.setdefault("caveats", {}).setdefault(kind, [])):
            listed.append(name)

    def _keep(self, key: str, value: object, kind: str = "prose") -> None:
        self._note(name := self._claim(_heading(key)), _as_text(value))
        self._caveat(kind, name)

    def _entries(self, key: str) -> list[Any]:
        value = self._creature.get(key)
        entries = cast("list[Any]", value) if isinstance(value, list) else [value] if value else []
        if len(entries) > MAX_ENTRIES:
            raise Malformed("too-many", field=key[:_LONGEST_NAME], limit=MAX_ENTRIES)
        return entries

    def _add_description(self) -> None:
        creature = self._creature
        if len(armours := self._entries("armor_class")) > 1:
            self._keep("armor_class", armours, "first")
        kind = (_as_text(creature.get(key)) for key in ("size", "type", "subtype", "alignment"))
        self._note(self._claim("Type"), ", ".join(filter(None, kind)))
        for key in ("speed", "senses", "languages", "challenge_rating", "xp", "desc"):
            heading = {"xp": "XP", "desc": "Description"}.get(key) or _heading(key)
            self._note(self._claim(heading), _as_text(creature.get(key)))

    # Numbers.

    def _add_proficiencies(self) -> None:
        """The file gives a whole bonus, and the sheet what it adds to the attribute."""
        for entry in self._entries("proficiencies"):
            try:
                listed = Proficiency.read(entry, "")
            except Malformed:
                self._keep("proficiencies", entry)
                continue
            kind, _, name = listed.proficiency.partition(": ")
            if name_key(kind) == "saving throw" and name.upper() in self._attributes:
                self._put("saves", name.upper(), listed.value - self._attributes[name.upper()])
            elif attribute := _ATTRIBUTE_OF.get(name_key(name)):
                self._put("skills", name, listed.value - self._attributes[attribute])
            else:
                self._keep(listed.proficiency, listed.value)

    def _add_responses(self) -> None:
        """Damage has no mark of magic, so what holds against nonmagical weapons holds against its types."""
        for key, field in _RESPONSES.items():
            types: dict[str, None] = {}
            for text in map(_as_text, self._entries(key)):
                if found := re.fullmatch(rf"({_TYPES})({_UNLESS_MAGICAL})?", tidied(text)):
                    types |= dict.fromkeys(re.findall(DAMAGE_TYPES, found[1]))
                if found is None or found[2]:
                    self._keep(key, text, "prose" if found is None else "unconditional")
            if types:
                self._sheet[field] = list(types)

    def _add_immunities(self) -> None:
        """An immunity to Exhaustion also covers the game's levels of it, such as `Exhaustion 3`."""
        names: dict[str, None] = {}
        for entry in self._entries("condition_immunities"):
            try:
                name = Immunity.read({"condition": entry}, "").condition
            except Malformed:
                self._keep("condition_immunities", entry)
                continue
            declared = [
                one for one in self._rules.conditions if name_key(one.rstrip(" 123456")) == name_key(name)
            ]
            names |= dict.fromkeys(declared or [name])
        if names:
            self._sheet["unaffected"] = list(names)

    # Actions.

    def _named(self, key: str) -> Iterator[tuple[str, Action]]:
        """The entries of a list of actions or traits. Of one whose data is odd, only the prose is read."""
        for entry in self._entries(key):
            table = cast("Fields", entry) if isinstance(entry, dict) else {"desc": entry}
            title, text = _as_text(table.get("name")).strip() or _heading(key), _as_text(table.get("desc"))
            if key == "legendary_actions" and name_key(title) in self._names:
                title += " (legendary)"
            name = self._claim(title)
            try:
                yield name, Action.read(table | {"name": name, "desc": text}, "")
            except Malformed:
                rest = {field: one for field, one in table.items() if field not in ("name", "desc")}
                self._caveat("partly", name)
                yield name, Action(name=name, desc=f"{text}\n{_as_text(rest)}")

    def _add_prose(self, name: str, trait: Action) -> None:
        self._note(name, trait.desc)
        self._caveat("prose", name)
        self._uses(name, trait.usage)

    def _add_actions(self) -> None:
        """Multiattacks come last, as they name the others."""
        multiattacks: list[tuple[str, Action]] = []
        for name, action in list(self._named("actions")):
            if parts_listed(action) is not None:
                multiattacks.append((name, action))
            elif options := options_of(action):
                self._add_options(name, action, options)
            else:
                self._add_abilities(name, action, read_action(action), self._uses(name, action.usage))
        singles = dict(self._sheet.get("abilities", {}))
        for name, action in multiattacks:
            reading, uncounted = read_multiattack(action, known(parts_listed(action)), singles)
            self._add_abilities(name, action, reading, self._uses(name, action.usage))
            for single in uncounted:  # The multiattack takes the action, and then each of these is free.
                self._put("abilities", self._claim(f"{single} ({name})"), singles[single] | {"cost": 0})

    def _add_bonus_actions(self) -> None:
        for name, action in self._named("bonus_actions"):
            if (reading := read_action(action)).forms:
                self._add_abilities(
                    name, action, reading, self._uses(name, action.usage) | {"bonus_action": True}
                )
            else:
                self._add_prose(name, action)

    def _add_plan(self) -> None:
        """A creature that can do harm only at certain times is planned as if those had come."""
        abilities: Fields = self._sheet.get("abilities", {})
        planner = Planner(
            abilities, [name for name, one in self._rules.conditions.items() if one.get("helpless")]
        )
        if plan := planner.plan(self._usable) or planner.plan(abilities):
            self._sheet["plan"] = plan

    def _add_options(self, name: str, action: Action, options: list[Action]) -> None:
        """Each option is an ability, and they share their uses. The action's own name makes the first."""
        uses = self._uses(name, action.usage)
        names = [self._claim(one.name) for one in options]
        for own, option in zip(names, options, strict=True):
            self._add_abilities(own, option, read_action(option), uses)
        self._put("abilities", name, self._sheet["abilities"][names[0]])
        self._note(name, action.desc)
        self._caveat("first", name)

    def _add_abilities(self, name: str, action: Action, reading: Reading, uses: Fields) -> None:
        """An action that is only prose is an ability too, which takes its action and its uses."""
        try:
            for form in reading.forms.values():
                Ability.read(form, name)
        except Malformed:
            reading = Reading(whole=False)
        for label, form in (reading.forms or {"": {}}).items():
            suffix = f" {label}" if label.isdecimal() else f" ({label})"
            self._put("abilities", own := self._claim(name + suffix) if label else name, form | uses)
            is_usual = not label or label.isdecimal() or fits_most_heroes(label)
            if is_usual and (form.get("parts") or not needs_an_opening(tidied(action.desc))):
                self._usable.append(own)
        self._note(name, action.desc)
        if not reading.forms or not reading.whole:
            self._caveat("partly" if reading.forms else "prose", name)
        if reading.forms and is_disputed(action, reading):
            self._caveat("disputed", name)

    def _uses(self, name: str, usage: Usage | None) -> Fields:
        """Give a limited action a resource of its own name. Returns the fields by which an ability pays."""
        if usage is None or usage.type == "at will":
            return {}
        die = re.fullmatch(r"1?(d[1-9][0-9]{0,2})", usage.dice)
        if usage.type == "recharge on roll" and usage.min_value and die:
            self._put("recharge", name, f"{die[1]}>={usage.min_value}")
        elif usage.type in ("recharge after rest", "per rest"):
            if "short" in usage.rest_types:
                self._sheet.setdefault("short_rest", []).append(name)
        elif usage.type != "per day":
            self._keep(f"{name} usage", usage.model_dump(exclude_unset=True))
            return {}
        self._put("resources", name, usage.times)
        return {"uses": {name: 1}}
