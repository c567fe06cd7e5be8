"""Giving each bare word of a line its field. A word is never dropped, and never guessed at."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ...text.keywords import Keyword
from ..dice.formula import parse_formula
from ..fields.types import as_integer
from ..refusals import Malformed, Refused, misspelt
from .known_names import IN_A_SCENE, Fit, ambiguous, words
from .main_fields import each, is_prose, still_open
from .prose import check_label, check_names_no_resource, check_secrecy
from .secrecy import cannot_be_secret
from .word_meanings import Meaning, Meanings, Word, text_of

Table = dict[str, Any]

MAX_TRIES = 1000
_TRIES_A_FORK = 10
"""The cost of a fork in tries, which keeps a line far from Python's limit on recursion."""
_SHORTEST_START = 3
"""In prose, a shorter word is not taken for the start of a name."""


class BareWords:
    def __init__(self, meanings: Meanings) -> None:
        self._meanings, self._main = meanings, meanings.main
        self._tries = 0

    def filled(self, table: Table, typed: Sequence[Word]) -> Table:
        """Return the table with each of these words in its field."""
        last = ""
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
                readings.append((choice, self.filled(self._with(table, choice), typed[choice.width :])))
            except Refused as refusal:
                if self._tries > MAX_TRIES:
                    raise
                refusals.append(refusal)
        if not readings:
            raise refusals[0]
        whole = [(choice, reading) for choice, reading in readings if not self._lacking(reading)]
        if any(reading != whole[0][1] for _, reading in whole):
            raise self._ambiguous(typed, [choice for choice, _ in whole])
        return (whole or readings)[0][1]

    def _with(self, table: Table, meaning: Meaning) -> Table:
        field, value = meaning.field, meaning.value
        spec = self._meanings.fields[field]
        if field != "who" and meaning.fit > (Fit.EXACT if spec.refers == "challenge" else Fit.LOOSE):
            self._meanings.names.guessed_challenge = True
        if spec.shape == "list" and isinstance(table.get(field, []), list):
            return table | {field: [*table.get(field, ()), value]}
        added = {field: value} | ({} if meaning.times is None else {"times": meaning.times})
        for name in added.keys() & table.keys():
            raise Malformed("key-twice", name=name)
        return table | added

    def _lacking(self, table: Table) -> list[str]:
        return [name for name, spec in self._main.items() if spec.required and name not in table]

    def _choices(self, table: Table, typed: Sequence[Word], last: str) -> list[Meaning]:
        """The meanings of the next words. There are several only if the rest of the line must decide."""
        meanings, lacking = list(self._meanings.of(typed, table)), self._lacking(table)
        unfilled = {name: spec for name, spec in self._main.items() if name not in table}
        prose = next((name for name, spec in unfilled.items() if is_prose(name, spec)), None)
        if prose is not None and lacking in ([], [prose]):
            passed = list(takewhile(lambda name: name != last, self._main)) if last in self._main else []
            ahead = [one for one in meanings if one.field not in passed]
            return self._or_prose(prose, ahead, table, typed)
        due = next(iter(lacking or unfilled), None)
        if due is not None and not self._meanings.is_recognised(each(self._main[due])) and due != prose:
            flags = [one for one in meanings if one.value is True]
            if typed[0].is_for_secrecy and {"secret", "hidden"} & self._meanings.fields.keys():
                if not flags:
                    raise self._stray(typed[0], table)
                return flags
            if lacking or (not flags and each(self._main[due]).refers not in IN_A_SCENE):
                return [Meaning(due, typed[0].text), *flags]
        if not meanings:
            raise self._stray(typed[0], table)
        choices = self._best(meanings, table, typed)
        # The start of what must come next is worth trying too, even if the word is exactly something else.
        mine = [one for one in meanings if lacking and one.field == due]
        return choices + mine if len(mine) == 1 and all(one.field != due for one in choices) else choices

    def _best(self, meanings: list[Meaning], table: Table, typed: Sequence[Word]) -> list[Meaning]:
        """Choose the meaning that takes the most words, and any shorter one that is a whole name."""
        choices: list[Meaning] = []
        for width in sorted({one.width for one in meanings}, reverse=True):
            fit = min(one.fit for one in meanings if one.width == width)
            if choices and fit > Fit.LOOSE:
                continue
            tied = [one for one in meanings if (one.width, one.fit) == (width, fit)]
            # Where a word fits several fields, the order decides in favour of one that must come first.
            first = next((name for name in self._main if name not in table), None)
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
        flag = self._meanings.flag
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
        check_secrecy(written, prose, self._meanings.do, self._meanings.fields)
        if prose == "label":
            check_label(written)
        if "resource" in still_open(self._main, table):
            check_names_no_resource(written, self._meanings.names, table.get("who"))
        return [whole]

    def _check_is_no_field(self, whole: Meaning, starts: list[Meaning], table: Table, first: Word) -> None:
        """Refuse prose whose first word could be a number for some field, or the start of a name."""
        rivals = starts if len(first.text) >= _SHORTEST_START else []
        if (number := as_integer(first.text)) is not None:
            fields = self._meanings.fields.items()
            rivals = [
                Meaning(name, number) for name, spec in fields if spec.shape == "number" and name not in table
            ]
        if rivals:
            raise self._ambiguous([first], [rivals[0], whole._replace(value=whole.value[:60], width=1)])

    def _ambiguous(self, typed: Sequence[Word], meanings: list[Meaning]) -> Refused:
        text = text_of(typed[: max(one.width for one in meanings)])
        return ambiguous(text, map(self._meanings.described, meanings))

    def _stray(self, word: Word, table: Table) -> Refused:
        if word.is_for_secrecy:
            return cannot_be_secret(word.text, self._meanings.do, self._meanings.fields)
        names, who = self._meanings.names, table.get("who")
        specs = [each(spec) for spec in still_open(self._main, table).values()]
        known = [name for spec in specs if spec.refers for name in names.of(spec.refers, who)]
        near = misspelt(word.text, known)
        due = next(iter(self._lacking(table)), None)
        subject = due and each(self._main[due]).refers
        if subject in ("character", "challenge", "reaction"):
            return Refused(f"unknown-{subject}", **misspelt(word.text, names.of(subject)))
        if subject in ("attack", "condition") and who is not None:
            return Refused(f"unknown-{subject}", who=who, **misspelt(word.text, names.of(subject, who)))
        if due and self._main[due].shape == "formula" and "nearest" not in near:
            parse_formula(word.text)  # It says best what is wrong with one.
        return Malformed(words("stray-word", name=word.text[:60], nearest=near.get("nearest", "")))
