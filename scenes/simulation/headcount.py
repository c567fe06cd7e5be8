"""More or fewer copies of a creature: what names them follows, and so does a stored order of turns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from msgspec.structs import replace

from ...events import Standing
from ...projections import Challenge, State
from ...text.names import name_key, spelling_of
from ..fields.specs import Spec
from ..fields.types import field_name, keyword, listed
from ..refusals import Refused
from ..rules.common.sheets import Fields
from ..rules.engine.rule_set import RuleSet
from ..rules.engine.translating import all_fields
from ..rules.kinds.initiative import Initiative, Rounds


def numbered(stem: str, count: int | None, first: int = 1) -> list[str]:
    """The names that a `join` with this `count` gives."""
    return [stem] if count is None else [f"{stem} {number}" for number in range(first, first + count)]


def stem_and_number(name: str) -> tuple[str, int]:
    """`Ghoul 3` is the third `Ghoul`. Someone with no number is the first of their own name."""
    stem, _, last = name.rpartition(" ")
    return (stem, int(last)) if stem and last.isdecimal() else (name, 1)


def first_free(stem: str, names: Iterable[str]) -> int:
    """The first number past those of all the copies among some names."""
    used = (number for other, number in map(stem_and_number, names) if name_key(other) == name_key(stem))
    return max(used, default=0) + 1


class Recount(NamedTuple):
    """The names of the copies `before` and `after`. Each that stays keeps its place in the list."""

    before: Sequence[str]
    after: Sequence[str]

    @property
    def new(self) -> Sequence[str]:
        return self.after[len(self.before) :]

    @property
    def gone(self) -> Sequence[str]:
        return self.before[len(self.after) :]

    def name(self, name: str) -> str | None:
        """What someone is called now, or None if they are gone."""
        if (copy := spelling_of(name, self.before)) is None:
            return name
        return None if copy in self.gone else self.after[self.before.index(copy)]

    def names(self, names: Iterable[str], *, with_last: bool = False) -> list[str]:
        """A list of characters. New copies join one that has all the others, or `with_last`, the last."""
        keys, leaders = list(map(name_key, names := list(names))), self.before[-1 if with_last else 0 :]
        new = self.new if all(name_key(copy) in keys for copy in leaders) else ()
        return [*filter(None, map(self.name, names)), *new]

    def followed(self, table: Fields, fields: Mapping[str, Spec]) -> Fields:
        """A written step or sheet, with these fields, as it reads with the other number of copies."""
        is_initiative = keyword(str(table.get("kind"))) == Initiative.name
        followed: Fields = {}
        for key, value in table.items():
            field = field_name(key)
            if field == "groups" and is_initiative and isinstance(value, Mapping):
                followed[key] = self.groups(cast("Fields", value))
            elif field == "who" and is_initiative and _is_names(value):
                followed[key] = self.names(listed(value), with_last=True)
            elif field == "like" and isinstance(value, str):
                followed[key] = self.name(value) or self.after[-1]
            else:
                followed[key] = self._value(value, fields[field]) if field in fields else value
        return followed

    def groups(self, groups: Mapping[str, Any]) -> Fields:
        followed = {
            group: self.names(listed(members), with_last=True) if _is_names(members) else members
            for group, members in groups.items()
        }
        return {group: members for group, members in followed.items() if members}

    def _value(self, value: Any, spec: Spec) -> Any:
        if spec.shape == "name" and spec.refers == "character" and isinstance(value, str):
            return self.name(value) or value  # A step that needs someone who is gone is refused, and counted.
        if spec.inner is not None and spec.inner.refers == "character" and _is_names(value):
            names: list[str] = listed(value)
            is_one_of_them = len(names) == 1 and spec.usually_one
            return [self.name(names[0]) or names[0]] if is_one_of_them else self.names(names) or names
        if spec.shape == "table" and spec.refers == "character" and isinstance(value, Mapping):
            return self._by_character(cast("Fields", value))
        return value

    def _by_character(self, table: Fields) -> Fields:
        """A table such as `tactics`. New copies do as the last does, and nobody aims at one that is gone."""
        entries = {self.name(who): entry for who, entry in table.items()}
        last = table.get(spelling_of(self.before[-1], table) or "")
        return {who: self._aimed(entries.get(who, last)) for who in self.names(table)}

    def _aimed(self, tactic: Any) -> Any:
        if not isinstance(tactic, Mapping):
            return tactic
        aimed = {
            key: self.name(one) if field_name(key) == "target" and isinstance(one, str) else one
            for key, one in cast("Fields", tactic).items()
        }
        return {key: one for key, one in aimed.items() if one is not None}


def _is_names(value: Any) -> bool:
    return all(isinstance(one, str) for one in cast("list[object]", listed(value)))


def step_followed(step: Fields | Refused, recount: Recount, rules: RuleSet) -> Any:
    if isinstance(step, Refused) or (command := rules.vocabulary.get(step["do"])) is None:
        return step
    return recount.followed(step, all_fields(command, rules))


def enrolled(state: State, recount: Recount) -> State:
    """A stored state in which new copies have their place in the initiative, right after the last copy.

    The copies have yet to join or to leave.
    """
    last, new, challenges, turns = recount.before[-1], recount.new, dict(state.challenges), state.turns
    for challenge in state.open_challenges:
        if challenge.kind == Initiative.name:
            challenges[challenge.id] = _with_rollers(challenge, recount)
    if turns is not None and last in turns.actions:
        at = turns.seats.index(last) + 1
        seats = (*turns.seats[:at], *new, *turns.seats[at:])
        due = {*turns.due, *(new if last in (*turns.due, turns.current) else ())}
        actions = turns.actions | dict.fromkeys(new, 0)
        turns = replace(turns, seats=seats, due=tuple(who for who in seats if who in due), actions=actions)
        initiative = challenges[turns.challenge]
        first = initiative.first | dict.fromkeys(new, initiative.first[last])
        challenges[turns.challenge] = replace(initiative, first=first)
    return replace(state, challenges=challenges, turns=turns)


def _with_rollers(initiative: Challenge, recount: Recount) -> Challenge:
    """An initiative that has no order yet. If nobody would be left to roll, all roll again."""
    terms, extra = initiative.terms, initiative.terms.extra or {}
    who, groups = recount.names(terms.who, with_last=True), recount.groups(extra.get("groups", {}))
    rollers = Rounds(groups=groups).rollers(who)
    waiting = tuple(one for one in rollers if one not in initiative.latest) or rollers
    terms = replace(
        terms, who=tuple(who), extra=extra | {"groups": groups} if "groups" in extra else terms.extra
    )
    return replace(initiative, terms=terms, standing=Standing(waiting))
