"""Giving each bare word of a line its field. A word is never dropped, and never guessed at."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from ...text.keywords import Keyword
from ..dice.formula import parse_formula
from ..fields.pairs import ANY, item_spec
from ..fields.specs import Spec
from ..fields.types import as_integer, listed
from ..refusals import Malformed, Refused, misspelt
from .known_names import (
    IN_A_SCENE,
    Fit,
    ambiguous,
    words,
)
from .main_fields import is_prose, known_words, still_open
from .meanings import Meaning, Table, Word, WordMeanings, text_of
from .prose import (
    cannot_be_secret,
    check_label,
    check_names_no_resource,
    check_secrecy,
    may_be_a_type,
)

_AFTER_THE_USER = ("ability", "damage-type")
"""A character who is named after one of these is a target, as in `use Trap Ana` or `damage 2d6 fire Ana`."""

MAX_TRIES = 1000
_TRIES_A_FORK = 10
"""The cost of a fork in tries, which keeps a line far from Python's limit on recursion."""
_SHORTEST_START = 3
"""In prose, a shorter word is not taken for the start of a name."""


@dataclass
class BareWords(WordMeanings):
    """Reads the words of one line that are not `key=value` pairs."""

    usual: tuple[str, ...] = ()
    _tries: int = 0

    def filled(self, table: Table, typed: Sequence[Word], last: str = "") -> Table:
        """Return the table with each of these words in its field. The word before them filled `last`.

        A field that the line has passed over, so that no later word can fill it, is None.
        """
        while typed:
            self._tries += 1
            if self._tries > MAX_TRIES:
                raise Malformed(words("too-many-words", limit=MAX_TRIES))
            first, *others = choices = self._choices(table, typed, last)
            if others:
                return self._only_whole_reading(table, typed, choices)
            table, typed, last = self._with(table, first), typed[first.width :], first.field
        return table

    def _only_whole_reading(self, table: Table, typed: Sequence[Word], choices: list[Meaning]) -> Table:
        """Try each choice. With both Rat and Rat 2 in the scene, what follows may settle which is meant."""
        self._tries += _TRIES_A_FORK
        readings: list[tuple[Meaning, Table]] = []
        refusals: list[Refused] = []
        for choice in choices:
            try:
                rest = typed[choice.width :]
                readings.append((choice, self.filled(self._with(table, choice), rest, choice.field)))
            except Refused as refusal:
                if self._tries > MAX_TRIES:
                    raise
                refusals.append(refusal)
        if not readings:
            raise refusals[0]
        whole = [(choice, reading) for choice, reading in readings if not self._lacking(reading)]
        whole = [one for one in whole if not one[0].yields] or whole
        if any(reading != whole[0][1] for _, reading in whole):
            raise self._ambiguous(typed, [choice for choice, _ in whole])
        return (whole or readings)[0][1]

    def _with(self, table: Table, meaning: Meaning) -> Table:
        field, value = meaning.field, meaning.value
        spec = self.fields[field]
        if field != "who" and meaning.fit > (Fit.EXACT if spec.refers == "challenge" else Fit.LOOSE):
            self.names.guessed_challenge = True
        if spec.usually_one and not isinstance(table.get(field), dict):
            return table | {field: [*listed(table[field]), value] if field in table else value}
        if spec.shape == "list" and isinstance(table.get(field, []), list):
            return table | {field: [*table.get(field, ()), value]}
        if spec.refers in _AFTER_THE_USER and "who" in self.main and not self.main["who"].required:
            table = {"who": None} | table
        added = {field: value} | ({} if meaning.times is None else {"times": meaning.times})
        for name in added.keys() & table.keys():
            raise Malformed("key-twice", name=name)
        return table | added

    def _lacking(self, table: Table) -> list[str]:
        wanted = (name for name, spec in self.main.items() if spec.required or name in self.usual)
        return [name for name in wanted if name not in table]

    def _choices(self, table: Table, typed: Sequence[Word], last: str) -> list[Meaning]:
        """The meanings of the next words. There are several only if the rest of the line must decide."""
        meanings, lacking = list(self._meanings(typed, table, last)), self._lacking(table)
        unfilled = {name: spec for name, spec in self.main.items() if name not in table}
        prose = next((name for name, spec in unfilled.items() if is_prose(name, spec)), None)
        if prose is not None and lacking in ([], [prose]):
            passed = list(takewhile(lambda name: name != last, self.main)) if last in self.main else []
            ahead = [one for one in meanings if one.field not in passed]
            return self._or_prose(prose, ahead, table, typed)
        due = next(iter(lacking or unfilled), None)
        if due is not None and not self._is_recognised(item_spec(self.main[due])) and due != prose:
            flags = [one for one in meanings if one.value is True]
            if typed[0].is_for_secrecy and {"secret", "hidden"} & self.fields.keys():
                if not flags:
                    raise self._unknown_word(typed[0], table)
                return flags
            if self.main[due].refers == "declared-condition":
                return self._as_condition(due, meanings, table, typed)
            if lacking or (not flags and item_spec(self.main[due]).refers not in IN_A_SCENE):
                return [Meaning(due, typed[0].text), *flags]
        if not meanings:
            return [self._new_damage_type(typed[0], table, last)]
        self._check_flag_or_attribute(meanings, typed)
        choices = self._best(self._type_or_character(meanings, table, typed), table, typed)
        if self.main.get(due or "", ANY).refers == "ability" and all(one.field != "who" for one in choices):
            # In `use s mend`, only what follows can tell the user Sibyl from the ability Smite.
            users = [one for one in meanings if one.field == "who" and one.fit <= choices[0].fit]
            choices += self._best(users, table, typed)
        # The start of what must come next is worth trying too, even if the word is exactly something else.
        mine = [one for one in meanings if lacking and one.field == due]
        return choices + mine if len(mine) == 1 and all(one.field != due for one in choices) else choices

    def _type_or_character(
        self, meanings: list[Meaning], table: Table, typed: Sequence[Word]
    ) -> list[Meaning]:
        """Settle a word that is a type of damage and also starts a name, as `fire` does Fire Imp."""
        types = [one for one in meanings if self.fields[one.field].refers == "damage-type"]
        others = [one for one in meanings if one not in types]
        if not types or not others:
            return meanings
        if "who" in table or any(one.fit <= Fit.LOOSE for one in others):
            return others
        raise self._ambiguous(typed, [types[0], others[0]])

    def _as_condition(
        self, field: str, meanings: list[Meaning], table: Table, typed: Sequence[Word]
    ) -> list[Meaning]:
        """Take a word for a condition's name, which may be new. Failing that, it is a bearer or a flag."""
        declared = self._best([one for one in meanings if one.field == field], table, typed)
        flags = [one._replace(yields=True) for one in meanings if one.value is True]
        bearers: list[Meaning] = []
        with suppress(Refused):  # A word that starts several characters' names still names a condition.
            bearers = self._best([one for one in meanings if one.yields], table, typed)
        if bearers and typed[bearers[0].width :] and self._flag(typed[bearers[0].width]):
            return bearers  # In `condition Ana Bo Helpless`, the flag's word is the name.
        return [*bearers, *(declared or [Meaning(field, typed[0].text)]), *flags]

    def _check_flag_or_attribute(self, meanings: list[Meaning], typed: Sequence[Word]) -> None:
        """Refuse a word such as `dis` after a condition, if it may be Discipline as well as disadvantage."""
        rivals = [one for one in meanings if one.value is True or one.field == "attribute"]
        if self.do == "condition" and len({one.field for one in rivals}) > 1:
            raise self._ambiguous(typed, rivals)

    def _new_damage_type(self, word: Word, table: Table, last: str) -> Meaning:
        """Take an unknown word after the dice for their type, unless it seems meant as something else."""
        field = next((name for name, spec in self.main.items() if spec.refers == "damage-type"), None)
        if field is None or field in table or self.main.get(last, ANY).shape != "formula":
            raise self._unknown_word(word, table)
        check_secrecy(word.raw, field, self.do, self.fields)
        if not word.quoted and not may_be_a_type(word.text, self._known_names(table)):
            raise self._unknown_word(word, table)
        return Meaning(field, word.text)

    def _best(self, meanings: list[Meaning], table: Table, typed: Sequence[Word]) -> list[Meaning]:
        """Choose the meaning that takes the most words, and any shorter one that is a whole name."""
        choices: list[Meaning] = []
        for width in sorted({one.width for one in meanings}, reverse=True):
            fit = min(one.fit for one in meanings if one.width == width)
            if choices and fit > Fit.LOOSE:
                continue
            tied = [one for one in meanings if (one.width, one.fit) == (width, fit)]
            tied = [one for one in tied if not one.yields] or tied
            # Where a word fits several fields, the order decides in favour of one that must come first.
            first = next((name for name in self.main if name not in table), None)
            who_first = first == "who" and not typed[0].is_for_secrecy
            due = [*self._lacking(table), "who"] if who_first else self._lacking(table)
            by_order = next(
                (mine for name in due if (mine := [one for one in tied if one.field == name])), tied
            )
            if len(by_order) > 1:
                raise self._ambiguous(typed, by_order)
            choices += by_order
        return choices

    def _or_prose(
        self, prose: str, meanings: list[Meaning], table: Table, typed: Sequence[Word]
    ) -> list[Meaning]:
        """Take the remaining words as prose, unless they unmistakably start with something else."""
        flag = self._flag
        before = len(list(takewhile(flag, typed)))
        end = len(typed) - len(list(takewhile(flag, reversed(typed[before:]))))
        if before == len(typed) or (end - before == 1 and typed[before].quoted):
            if before:
                return [Meaning(flag(typed[0]) or "", True)]
            typed = typed[:1]
        elif before or end < len(typed):
            word = typed[0 if before else -1]
            raise Refused(words("flag-or-prose", word=word.text, field=Keyword(prose, "field")))
        if sure := [one for one in meanings if one.fit <= Fit.LOOSE or one.width == len(typed)]:
            return self._best(sure, table, typed)[:1]
        whole = Meaning(prose, text_of(typed), len(typed))
        if not typed[0].quoted:
            self._check_is_no_field(whole, meanings, table, typed[0])
        written = "".join(word.raw for word in typed)
        check_secrecy(written, prose, self.do, self.fields)
        if prose == "label":
            check_label(written)
        if "resource" in still_open(self.main, table):
            check_names_no_resource(written, self.names, table.get("who"))
        return [whole]

    def _check_is_no_field(self, whole: Meaning, starts: list[Meaning], table: Table, first: Word) -> None:
        """Refuse prose whose first word could be a number for some field, or the start of a name."""
        rivals = starts if len(first.text) >= _SHORTEST_START else []
        if (number := as_integer(first.text)) is not None:
            fields = self.fields.items()
            rivals = [
                Meaning(name, number) for name, spec in fields if spec.shape == "number" and name not in table
            ]
        if rivals:
            raise self._ambiguous([first], [rivals[0], whole._replace(value=whole.value[:60], width=1)])

    def _ambiguous(self, typed: Sequence[Word], meanings: list[Meaning]) -> Refused:
        text = text_of(typed[: max(one.width for one in meanings)])
        return ambiguous(text, map(self._described, meanings))

    def _unknown_word(self, word: Word, table: Table) -> Refused:
        if word.is_for_secrecy:
            return cannot_be_secret(word.text, self.do, self.fields)
        names, who = self.names, table.get("who")
        near = misspelt(word.text, self._known_names(table))
        due = next(iter(self._lacking(table)), None)
        subject = due and item_spec(self.main[due]).refers
        if subject and (refusal := names.unknown(subject, word.text, who)):
            return refusal
        if due and self.main[due].shape == "formula" and "nearest" not in near:
            parse_formula(word.text)  # It says best what is wrong with one.
        return Malformed(words("stray-word", name=word.text[:60], nearest=near.get("nearest", "")))

    def _known_names(self, table: Table) -> list[str]:
        specs, who = map(item_spec, still_open(self.main, table).values()), table.get("who")
        return [name for spec in specs if spec.refers for name in self.names.of(spec.refers, who)]

    def _is_recognised(self, spec: Spec) -> bool:
        """True if a word can be recognised as a value of this field. If not, its place decides."""
        if spec.refers in IN_A_SCENE:
            return self.names.state is not None
        if spec.refers == "damage-type":
            return True
        worded = spec.refers in ("card", "drawn") or known_words(spec, self.rules)
        return bool(worded) or spec.shape in ("number", "formula")

    def _described(self, meaning: Meaning) -> object:
        spec = item_spec(self.fields[meaning.field])
        alike = sum(item_spec(one).refers == spec.refers for one in self.main.values())
        if spec.refers in IN_A_SCENE and alike < 2:
            return words(f"is.{spec.refers}", name=meaning.value)
        key = "is.flag" if meaning.value is True else "is.field"
        return words(key, field=Keyword(meaning.field, "field"), name=meaning.value)
