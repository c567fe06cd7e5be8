"""Following a path such as `attacks.Club.damage` into a written table, by the specs of its fields."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, cast

from ...text.names import name_key
from ..fields.pairs import ANY
from ..fields.specs import Spec
from ..fields.types import as_integer, field_name, listed
from ..refusals import misspelt
from ..rules.common.sheets import Fields
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.translating import all_fields
from .script import NoForecast

_OF_NAMES = ("attributes", "skills", "resources", "attacks", "abilities", "conditions", "reactions", "boosts")
"""Tables in which a slip would add an entry that nothing uses, and every variant would come out the same."""
_MOST_DOTS = 8


class Slot(NamedTuple):
    """A place in a table. It need not hold a value yet."""

    table: Mapping[str, Any]
    keys: tuple[str | int, ...]
    """The keys that lead there, as the table spells them, and the indexes in lists."""
    spec: Spec
    value: object

    def whole(self, value: object) -> Fields:
        """A copy of the table, with another value in the slot."""
        return _with(deepcopy(self.table), self.keys, value)

    def patch(self, value: object) -> Fields:
        """The least that puts a value in the slot when it is merged over the table. A list is given whole."""
        keys, changed = list[str](), cast("Any", self.whole(value))
        for key in self.keys:
            if isinstance(key, int):
                break
            keys, changed = [*keys, key], changed[key]
        return _with({}, keys, changed)


def _with(holder: Any, keys: Sequence[str | int], value: object) -> Any:
    if not keys:
        return value
    key, *rest = keys
    if isinstance(key, int):
        entries: list[Any] = listed(holder)
        return [*entries[:key], _with(entries[key], rest, value), *entries[key + 1 :]]
    table = dict[str, Any](holder or {})
    return table | {key: _with(table.get(key), rest, value)}


def leading_name(parts: Sequence[str], names: Iterable[str]) -> tuple[str | None, Sequence[str]]:
    """The name that a path's parts begin with, and the parts after it. A name may hold dots."""
    known = {name_key(name): name for name in names}
    for taken in range(min(len(parts), _MOST_DOTS), 0, -1):
        if (name := known.get(name_key(".".join(parts[:taken])))) is not None:
            return name, parts[taken:]
    return None, parts[1:]


class PathReader(NamedTuple):
    """Reads one path. Its fields may be written in any language, and a slip in it is refused with a hint."""

    path: str
    rules: RuleSet
    characters: Collection[str]

    def slot(self, table: Mapping[str, Any], fields: Mapping[str, Spec], parts: Sequence[str]) -> Slot:
        """Follow the parts of the path that lie inside a table with these fields."""
        if not parts:
            raise NoForecast("bad-path", path=self.path)
        key, spec = self._field(table, fields, parts[0])
        slot, parts = Slot(table, (key,), spec, table.get(key)), parts[1:]
        while parts:
            slot, parts = self._further(slot, parts)
        return slot

    def _further(self, slot: Slot, parts: Sequence[str]) -> tuple[Slot, Sequence[str]]:
        spec, holder, rest = slot.spec, cast("Any", slot.value), parts[1:]
        if spec.shape == "list" or isinstance(slot.value, list):
            entries: list[Any] = listed(holder)
            if not entries:
                raise NoForecast("empty-list", path=self.path, name=slot.keys[-1])
            if (place := as_integer(parts[0])) is None or not 1 <= place <= len(entries):
                raise NoForecast("no-such-entry", path=self.path, name=slot.keys[-1], last=len(entries))
            return Slot(slot.table, (*slot.keys, place - 1), spec.inner or spec, entries[place - 1]), rest
        if not (
            isinstance(slot.value, Mapping) or (holder is None and spec.shape in ("table", "group", "any"))
        ):
            raise NoForecast("bad-path", path=self.path)
        table: Mapping[str, Any] = holder or {}
        if spec.model is not None:
            key, inner = self._field(table, all_fields(spec.model, self.rules), parts[0])
        else:
            (key, rest), inner = self._entry(table, slot, parts), spec.inner or ANY
        return Slot(slot.table, (*slot.keys, key), inner, table.get(key)), rest

    def _field(self, table: Mapping[str, Any], fields: Mapping[str, Spec], written: str) -> tuple[str, Spec]:
        if (field := self.rules.lexicon.english("field", written, fields)) is not None:
            return next((key for key in table if field_name(key) == field), field), fields[field]
        if deeper := next(_paths_to(written, table), None):
            raise NoForecast("not-on-path", path=self.path, name=written[:200], nearest=deeper)
        hints = misspelt(written, fields, "field")
        if not (hints.get("nearest") or hints["choices"]):
            hints["choices"] = ", ".join(key for key, value in table.items() if value and key in fields)
        raise NoForecast("not-on-path", path=self.path, **hints)

    def _entry(self, table: Collection[str], slot: Slot, parts: Sequence[str]) -> tuple[str, Sequence[str]]:
        known = [*self.characters, *table] if slot.spec.refers == "character" else table
        name, rest = leading_name(parts, known)
        if name is None and (slot.spec.refers == "character" or field_name(slot.keys[-1]) in _OF_NAMES):
            raise self.slip(parts[0], known)
        return name or parts[0].strip(), rest

    def slip(self, written: str, known: Iterable[str]) -> NoForecast:
        return NoForecast("not-on-path", path=self.path, **misspelt(written, known))


def _paths_to(name: str, holder: Any) -> Iterator[str]:
    """The paths that lead to a key of this name, as `resources.HP` does to `HP`."""
    if isinstance(holder, list):
        holder = {str(place): one for place, one in enumerate(cast("list[Any]", holder), 1)}
    for key, inner in cast("Fields", holder).items() if isinstance(holder, Mapping) else ():
        if name_key(key) == name_key(name):
            yield key
        yield from (f"{key}.{path}" for path in _paths_to(name, inner))
