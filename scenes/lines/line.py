"""A command as one typed line: `test iris lock adv`, `/r 2d6+3 # fire`, `teste quem=Íris faces=6,3`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import takewhile
from typing import Any, cast

from ...projections import State
from ...text.keywords import card_code, with_sign
from ...text.messages import language
from ...text.names import find_named
from ..commands import Command, Reaction
from ..commands.characters import FROM
from ..commands.consequences import Ability, AbilitySave, ConditionFields, Consequence
from ..fields.pairs import (
    ANY,
    PAIR,
    WHOLLY_QUOTED,
    format_line,
    holds_tables,
    in_reading_order,
    inside,
    item_spec,
    quoted,
    split,
    store,
    unquote,
    value_of,
)
from ..fields.specs import Spec
from ..fields.types import as_integer
from ..games import setup_in_english
from ..refusals import Malformed, Refused, misspelt
from ..rules import RuleSet
from ..rules.engine.translating import Fields, all_fields, any_field, lexicon_of, step_in_english
from .bare_words import BareWords
from .known_names import IN_A_SCENE, MAY_BE_NEW, NO_CARDS, Fit, KnownNames, typed_card
from .known_names import words as sentences
from .main_fields import main_fields, offered_fields, plays_cards, typed_commands
from .meanings import Word, starts_with_dice
from .prose import asks_for_secrecy, check_secrecy

__all__ = ["command_word", "format_line", "parse_line", "parse_typed", "parse_words", "quoted"]

MAX_LINE = 100_000

_LABEL_SIGN = re.compile(r"(?:[0-9]+#)?+[^#]*+#(?![0-9])")
_DECIMAL = re.compile(r"[-+−]?[0-9]+(?:,[0-9]+)+")
_WIDEST_COMMAND = 3
_WIDEST_VALUE = 6
_FOR_ANY_SHEET = (Ability, AbilitySave, ConditionFields, Consequence, Reaction)
"""Tables whose names are kept as typed, since they may be of a sheet that is not in the scene yet."""


def parse_line(
    line: str,
    rules: RuleSet | None = None,
    state: State | None = None,
    history: Callable[[], State] | None = None,
) -> dict[str, Any]:
    """Read a line as a table of fields in English, with its command under `do`.

    Names are looked up in `state`, which must be the typist's own view. If that lacks ended challenges, as
    `Scene.current` may, `history` gives the whole state, and is called only if the line needs it.
    """
    return parse_words(words_of(line), rules, state, history, shell=False)


def words_of(line: str) -> list[str]:
    if len(line) > MAX_LINE:
        raise Malformed("line-too-long", limit=MAX_LINE)
    return [word for word in split(line, " \t\r\n\u00a0\u202f") if word]


def parse_words(
    words: Iterable[str],
    rules: RuleSet | None = None,
    state: State | None = None,
    history: Callable[[], State] | None = None,
    *,
    shell: bool = True,
) -> dict[str, Any]:
    """Read a line that a shell has already split and unquoted, as `parse_line` would."""
    do, rest = command_word(list(words), rules)
    if do is None:
        raise unknown_command("".join(rest[:1]), typed_commands(rules))
    if shell:
        rest = [
            quoted(word) if re.search(r"\s", word) and not PAIR.fullmatch(word) else word for word in rest
        ]
    names, fields = KnownNames(state, rules), all_fields(typed_commands(rules)[do], rules)
    if all(spec.refers != "challenge" for spec in fields.values()):
        history = None
    try:
        table = _LineReader(do, rules, names).read(rest)
        if history is None or not names.guessed_challenge:
            return table
    except Refused:
        if history is None:
            raise
    return _LineReader(do, rules, KnownNames(history(), rules)).read(rest)


def fields_so_far(do: str, words: list[str], rules: RuleSet | None, state: State | None) -> dict[str, Any]:
    """The fields that the words after a command give, in a line that is still being typed."""
    return _LineReader(do, rules, KnownNames(state, rules)).filled(words)


def unknown_command(word: str, known: Iterable[str]) -> Malformed:
    if asks_for_secrecy(word):  # The nearest command to `/gmroll` is `roll`, which would be public.
        return Malformed(sentences("unknown-command", name=word))
    return Malformed("unknown-command", **misspelt(word, known, "do"))


def parse_typed(
    typed: Sequence[str],
    rules: RuleSet | None = None,
    state: State | None = None,
    history: Callable[[], State] | None = None,
) -> dict[str, Any]:
    """Read a program's arguments: a lone one is a whole line, and several are its words."""
    if len(typed) == 1:
        return parse_line(typed[0], rules, state, history)
    return parse_words(typed, rules, state, history)


def command_word(words: list[str], rules: RuleSet | None) -> tuple[str | None, list[str]]:
    """The English name of the command that these words start with, and the words after it."""
    known, lexicon = typed_commands(rules), lexicon_of(rules)
    plain = list(takewhile(lambda word: "=" not in word, words[:_WIDEST_COMMAND]))
    for width in range(len(plain), 0, -1):
        if do := lexicon.english("do", " ".join(words[:width]).removeprefix("/"), known):
            return do, words[width:]
    return "roll" if starts_with_dice(" ".join(words)) and words[0][0] != "/" else None, words


class _LineReader:
    def __init__(self, do: str, rules: RuleSet | None, names: KnownNames) -> None:
        command = typed_commands(rules)[do]
        self.do, self.rules, self.names = do, rules, names
        self.fields: Fields = {**all_fields(command, rules), **offered_fields(command, rules)}
        usual = command.usual if issubclass(command, Command) else ()
        self._bare = BareWords(do, self.fields, main_fields(command, rules), rules, names, usual)

    def read(self, words: list[str]) -> dict[str, Any]:
        """Read the words of a finished line, and check them as a whole."""
        table = self.filled(words)
        # Beside `secret`, `hidden` hides only an ND. With none, the bare word may have meant the roll.
        if table.get("hidden") is True and "secret" in self.fields and not table.keys() & {"nd", "secret"}:
            raise Refused(sentences("hidden-or-secret"))
        if table.get("cards") == [NO_CARDS]:
            table["cards"] = []
        elif "cards" not in table and self._must_name_cards(table):
            raise Refused(sentences("say-which-cards"))
        if self.do == "start":
            return {"do": "start"} | setup_in_english({key: table[key] for key in list(table)[1:]})
        table = cast("dict[str, Any]", step_in_english(table, self.rules))
        if isinstance(known := table.get("knows"), list):
            table["knows"] = [
                self.names.untranslated(str(one), "ability") for one in cast("list[object]", known)
            ]
        self._untranslate_conditions(table)
        return table

    def _untranslate_conditions(self, value: object, *, is_consequence: bool = False) -> None:
        """Give each condition that a consequence names in translation its declared name, in place."""
        if isinstance(value, list):
            for one in cast("list[object]", value):
                self._untranslate_conditions(one, is_consequence=is_consequence)
        elif isinstance(value, dict):
            table = cast("dict[str, object]", value)
            for key, one in table.items():
                if is_consequence and key in ("condition", "clear") and isinstance(one, str):
                    table[key] = self.names.untranslated(one, "declared-condition")
                self._untranslate_conditions(one, is_consequence=key in ("then", "each", "each_turn"))

    def _must_name_cards(self, table: dict[str, Any]) -> bool:
        """True if a line would play no cards by naming none. An ability's test waits for them instead."""
        if "who" not in table or not plays_cards(self.do, self.rules) or self.do in ("use", "react"):
            return False
        spend, state = as_integer(table.get("spend")), self.names.state
        if self.do == "continue":
            pending = state and state.turns and state.turns.pending.get(state.turns.current)
            begun = pending and pending.begun and pending.begun.command
            return bool(pending and begun and begun["do"] == "attack" and spend in (None, pending.owed))
        if self.do == "attack" and spend is not None:
            attacks = (one for owner in self.names.owners(table["who"]) for one in owner.sheet.attacks)
            attack = find_named(str(table.get("name")), attacks)
            return attack is not None and spend >= attack.cost
        return True

    def filled(self, words: list[str]) -> dict[str, Any]:
        table: dict[str, Any] = {"do": self.do}
        runs: list[list[Word]] = [[]]
        words, at = self._without_label(words, table), 0
        while at < len(words):
            word, at = words[at], at + 1
            if (pair := PAIR.fullmatch(word)) is None:
                runs[-1] += _bare_words(word)
                continue
            path = [unquote(part) for part in split(pair[1], ".")]
            path[0] = self._field(path[0]) or path[0]
            spec = reduce(self._as_typed, path[1:], self.fields.get(path[0], ANY))
            more = self._rest_of_name(item_spec(spec), pair[2], words[at : at + _WIDEST_VALUE])
            store(table, path, value_of(spec, " ".join([pair[2], *more]), path))
            runs.append([])
            at += len(more)
        given = [name for name in table if name in self.fields]
        if "who" in given:  # The names on a sheet depend on whose it is.
            table["who"] = self._named(table["who"], self.fields["who"], None)
        lengths = {name: len(table[name]) for name in given if isinstance(table[name], list)}
        table = {name: one for name, one in reduce(self._bare.filled, runs, table).items() if one is not None}
        if FROM in table and "like" in given:  # It names a sheet of the file, and none of the scene.
            given.remove("like")
        for name in given:
            value, spec, who = table[name], self.fields[name], table.get("who")
            if (length := lengths.get(name)) is None:
                table[name] = self._named(value, spec, who)
            else:
                table[name] = self._named(value[:length], spec, who) + value[length:]
        return table

    def _field(self, key: str) -> str | None:
        return lexicon_of(self.rules).english("field", key, self.fields)

    def _is_field(self, word: str) -> bool:
        pair = PAIR.fullmatch(word)
        return pair is not None and self._field(pair[1].partition(".")[0]) is not None

    def _without_label(self, words: list[str], table: dict[str, Any]) -> list[str]:
        """Move a label such as `# fire bolt`, which runs to the next field, from the words to the table."""
        for at, word in enumerate(words if "label" in self.fields else ()):
            if (sign := _LABEL_SIGN.match(word)) and not PAIR.fullmatch(word) and unquote(word) == word:
                end = next((i for i in range(at + 1, len(words)) if self._is_field(words[i])), len(words))
                label = " ".join([word[sign.end() :], *words[at + 1 : end]]).strip()
                check_secrecy(label, "label", self.do, self.fields)
                table["label"] = unquote(label)
                return [*words[:at], *filter(None, [sign[0][:-1]]), *words[end:]]
        return words

    def _rest_of_name(self, spec: Spec, value: str, following: list[str]) -> list[str]:
        """The words that make a whole name with a field's value, as in `target=Rat 2`."""
        typed = [value.rpartition(",")[2], *following]
        if spec.shape == "name" and (spec.refers in IN_A_SCENE or spec.refers in MAY_BE_NEW):
            matches = self.names.matches(spec.refers, typed)
            return typed[1 : max((one.width for one in matches if one.fit <= Fit.LOOSE), default=1)]
        if spec.refers in ("card", "drawn"):
            return typed[1 : next((width for width in (3, 2) if card_code(" ".join(typed[:width]))), 1)]
        return []

    def _named(self, value: Any, spec: Spec, who: object) -> Any:
        """Spell out in full each name in a field's value."""
        if item_spec(spec).model in _FOR_ANY_SHEET:
            return value
        if isinstance(value, list):
            return [self._named(one, item_spec(spec), who) for one in cast("list[object]", value)]
        if isinstance(value, dict):
            named: dict[str, Any] = {}
            for key, one in cast("dict[str, Any]", value).items():
                whose = self.names.resolved("character", key) if spec.refers == "character" else None
                store(named, [whose or key], self._named(one, self._entry(spec, key), whose or who))
            return named
        if spec.refers in ("card", "drawn"):
            return typed_card(value) or lexicon_of(self.rules).english("word", value, (NO_CARDS,)) or value
        if spec.refers == "declared-condition":
            return self.names.resolved(spec.refers, value)
        # What a sheet's own attack uses may be new in the same line.
        if item_spec(spec).shape == "name" and spec.refers in IN_A_SCENE and not self._declares(spec):
            return self.names.resolved(spec.refers, value, who)
        return value

    def _entry(self, spec: Spec, key: str) -> Spec:
        """The spec of a table's entry. A correction sets any command's fields, where only `name` varies."""
        if spec.refers != "field":
            return inside(spec, key)
        fields = any_field(self.rules)
        name = lexicon_of(self.rules).english("field", key, fields)
        if name is None or name == "name":
            return ANY
        return fields[name] if holds_tables(fields[name]) else item_spec(fields[name])

    def _as_typed(self, spec: Spec, key: str) -> Spec:
        """The spec that an entry's text is read by. Only the corrected step knows if a field is a list."""
        entry = self._entry(spec, key)
        return entry if spec.refers != "field" or holds_tables(entry) else ANY

    def _declares(self, spec: Spec) -> bool:
        return self.do == "start" or ("attributes" in self.fields and spec.refers != "character")


def _bare_words(word: str) -> Iterator[Word]:
    """Split a word at its commas, unless it is a number."""
    *listed, last = [word] if _DECIMAL.fullmatch(word) else split(word, ",")
    typed = [(part, ",") for part in listed] + ([(last, "")] if last else [])
    for at, (part, comma) in enumerate(typed, 1):
        raw = f"{part}{comma} " if at == len(typed) else part + comma
        yield Word(unquote(part) or part or comma, raw, WHOLLY_QUOTED.fullmatch(part) is not None)


def localised_line(command: Mapping[str, Any], rules: RuleSet | None = None) -> str:
    """Write a stored command as a line in the reader's language, which reads back as the same command."""
    model = typed_commands(rules).get(command["do"])
    if language() == "en" or model is None:
        return format_line(command)
    table = _localised_table(in_reading_order(command), all_fields(model, rules), rules)
    return format_line({"do": lexicon_of(rules).spoken("do", command["do"]), **table}, ordered=True)


def _localised_table(table: Mapping[str, Any], fields: Fields, rules: RuleSet | None) -> dict[str, Any]:
    spoken = lexicon_of(rules).spoken
    return {
        spoken("field", key): _localised(value, fields.get(key, ANY), rules) for key, value in table.items()
    }


def _localised(value: Any, spec: Spec, rules: RuleSet | None) -> Any:
    spoken = lexicon_of(rules).spoken
    if isinstance(value, list):
        return [_localised(one, item_spec(spec), rules) for one in cast("list[object]", value)]
    if isinstance(value, Mapping):
        table, spec = cast("Mapping[str, Any]", value), item_spec(spec)
        if spec.model is not None or spec.refers == "field":
            fields = any_field(rules) if spec.model is None else all_fields(spec.model, rules)
            return _localised_table(table, fields, rules)
        return {
            spoken("word", key) if spec.refers == "outcome" else key: _localised(
                one, spec.inner or ANY, rules
            )
            for key, one in table.items()
        }
    if isinstance(value, bool):
        return spoken("word", str(value).lower())
    if spec.refers in ("card", "drawn") and (code := card_code(value)):
        return with_sign(code)
    if spec.refers == "field":
        field, dot, rest = value.partition(".")
        return spoken("field", field) + dot + rest
    keyword = spec.shape == "word" or (spec.shape == "name" and spec.refers in ("kind", "outcome"))
    return spoken("word", value) if keyword else value
