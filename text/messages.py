"""Words as data: a message is a key with parameters, and gettext catalogues hold its sentence."""

import gettext
import re
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple, Self, cast

import polib

LANGUAGES = ("en", "pt", "fr")

_SEPARATORS = {
    "pt": str.maketrans(",.", ".,"),
    "fr": str.maketrans({",": "\u202f", ".": ",", "%": "\u202f%"}),
}
_LOCALES = Path(__file__).with_name("locales")
_TIGHT_COMMENT = re.compile(r"^[ \t]*#[,.:]?+(?=[^\s~|])", re.MULTILINE)
"""A comment with no space after its mark, which gettext allows and polib does not."""
_QUOTED = r'"[^"\\\n]*(?:\\[\\"ntrvbf][^"\\\n]*)*"'
_BADLY_QUOTED = re.compile(rf'^(?![ \t]*(?:#.*)?$|[^"\n]*{_QUOTED}[ \t]*$)', re.MULTILINE)
"""A line with an open quote or an unknown escape, which polib would misread in silence."""
_TONE = re.compile("<(/?[a-z]+)>")

_language = ContextVar("language", default="en")
language = _language.get
"""The reader's language, which is English until `speaking` says otherwise."""


@contextmanager
def speaking(chosen: str) -> Generator[None]:
    """Word messages in this language, within this thread or task."""
    token = _language.set(chosen)
    try:
        yield
    finally:
        _language.reset(token)


Labels = Callable[[str, str], str]
"""Gives a page's label for a keyword, from its group and its English name."""

_labels = ContextVar[Labels | None]("labels", default=None)
page_labels = _labels.get
"""The labels of the page in which the reader is, or None if they type their commands."""


@contextmanager
def in_page(labels: Labels | None) -> Generator[None]:
    """Word messages for someone who has forms and no terminal. A sentence gives way to its `KEY.in-page`."""
    token = _labels.set(labels)
    try:
        yield
    finally:
        _labels.reset(token)


class CatalogueError(Exception):
    """A `.po` file cannot be read. The error is in English, as no catalogue can be trusted to word it."""

    def __init__(self, file: Path, line: object, fault: str) -> None:
        super().__init__(f"{file}, line {line}: this catalogue cannot be read ({fault}).")


class _Sentences(NamedTuple):
    forms: Mapping[str, tuple[str, ...]]
    """Each key's sentence, or its plural forms."""
    plural: Callable[[int], int] = bool
    """Gives the place of the form for a count."""


@cache
def _read(folder: str, language: str, domain: str) -> _Sentences:
    """Read a `.po` file as it is, so that a corrected sentence needs no compiling."""
    file = Path(folder, language, f"{domain}.po")
    text = file.read_text(encoding="utf-8-sig", errors="replace") if file.exists() else ""

    def error_at(place: int, fault: str) -> CatalogueError:
        return CatalogueError(file, text.count("\n", 0, place) + 1, fault)

    if "\ufffd" in text:
        raise error_at(text.index("\ufffd"), "it is not UTF-8")
    if found := _BADLY_QUOTED.search(text):
        raise error_at(found.start(), "a quote is missing, or a quote or backslash is not escaped")
    try:
        entries = polib.pofile(_TIGHT_COMMENT.sub(r"\g<0> ", text), encoding="utf-8")
        rule = re.search("plural *=([^;]+)", entries.metadata.get("Plural-Forms", ""))
        plural = cast("Any", gettext).c2py(rule[1] if rule else "n != 1")
    except OSError as error:
        raise CatalogueError(file, re.findall(r"line (\d+)", str(error))[-1], "syntax error") from None
    except ValueError:
        raise error_at(text.find("Plural-Forms"), "the plural rule makes no sense") from None
    forms = {
        entry.msgid: tuple(form for _, form in sorted(entry.msgstr_plural.items())) or (entry.msgstr,)
        for entry in entries
        if not entry.obsolete and not entry.fuzzy
    }
    return _Sentences(forms, plural)


class Catalogue:
    """The sentences of one subject, in a file for each language. Call it with a key to make a `Message`."""

    def __init__(self, domain: str, folder: Path = _LOCALES) -> None:
        """The files are `FOLDER/LANGUAGE/DOMAIN.po`, and each is read when it is first needed."""
        self._domain, self._folder = domain, str(folder)

    @classmethod
    def beside(cls, module_file: str) -> Self:
        """A rule set's catalogue: `locales/LANGUAGE/rules.po`, beside the module with this `__file__`."""
        return cls("rules", Path(module_file).with_name("locales"))

    def __call__(self, key: str, /, **params: object) -> "Message":
        return Message(self, key, params)

    def __contains__(self, key: str) -> bool:
        return key in self._english

    def keys(self) -> list[str]:
        return list(self._english)

    @cached_property
    def _english(self) -> Mapping[str, tuple[str, ...]]:
        return self._sentences("en").forms

    def key_of(self, english: str) -> str | None:
        """The key of a sentence that a library, or a docstring, gives in English."""
        return self._by_english.get(" ".join(english.split()))

    @cached_property
    def _by_english(self) -> dict[str, str]:
        return {" ".join(form.split()): key for key in self.keys() for form in self.forms(key, "en")}

    def check(self) -> None:
        """Read every language's file now, and raise `CatalogueError` if one cannot be read."""
        for locale in LANGUAGES:
            self._sentences(locale)

    def forms(self, key: str, language: str) -> tuple[str, ...]:
        """A sentence, or its plural forms. There are none if this language lacks it."""
        forms = self._sentences(language).forms.get(key, ())
        return forms if all(forms) else ()

    def template(self, key: str, count: object = None) -> str:
        """A key's sentence in the reader's language, or else in English, or else the key itself."""
        if page_labels() is not None and (other := f"{key}.in-page") in self:
            key = other
        if (known := self._invariable.get(asked := (key, language()))) is not None:
            return known
        for tried in (language(), "en"):
            if forms := self.forms(key, tried):
                if len(forms) == 1:
                    return self._invariable.setdefault(asked, forms[0])
                if not isinstance(count, int):
                    return forms[0]
                return forms[min(self._sentences(tried).plural(abs(count)), len(forms) - 1)]
        return key.replace("{", "{{").replace("}", "}}")

    @cached_property
    def _invariable(self) -> dict[tuple[str, str], str]:
        """The sentences with no plural that have been looked up, by key and language."""
        return {}

    def _sentences(self, language: str) -> _Sentences:
        return _read(self._folder, language, self._domain)


class GivenWords(Catalogue):
    """A catalogue that has no files, and no plural forms."""

    def __init__(self, given: Mapping[str, Mapping[str, str]], usual: Callable[[str, str], str]) -> None:
        """Each key is `given` in some languages. One that lacks English too gets what is `usual`."""
        self._given, self._usual, self._read = given, usual, dict[str, _Sentences]()

    def _sentences(self, language: str) -> _Sentences:
        if language not in self._read:
            forms = {
                key: (texts.get(language) or texts.get("en") or self._usual(key, language),)
                for key, texts in self._given.items()
            }
            self._read[language] = _Sentences(forms)
        return self._read[language]


class Piece(NamedTuple):
    """Part of a sentence: its own words, then a parameter if there is one. `<good>…</good>` sets the tone."""

    text: str
    field: str | None
    spec: str
    tone: str


@lru_cache(maxsize=8192)
def pieces(template: str) -> tuple[Piece, ...]:
    parts = ["plain", *_TONE.split(template)]
    return tuple(
        Piece(text, field, spec or "", "plain" if tone[0] == "/" else tone)
        for tone, part in zip(parts[::2], parts[1::2], strict=True)
        for text, field, spec, _ in Formatter().parse(part)
    )


class Message:
    """A key with parameters, which `str` words in the reader's language. `count` picks the plural form."""

    __slots__ = ("catalogue", "key", "params")

    def __init__(self, catalogue: Catalogue, key: str, params: Mapping[str, object]) -> None:
        self.catalogue, self.key, self.params = catalogue, key, params

    def __repr__(self) -> str:
        return f"<Message {self.key} {dict(self.params)}>"

    def __str__(self) -> str:
        said = ""
        for text, field, spec, _ in self.pieces():
            value = "" if field is None else written(self.params[field], spec)
            said += text + (_cause(value) if field in ("cause", "place") and language() != "en" else value)
        return said

    def english(self) -> str:
        with speaking("en"), in_page(None):
            return str(self)

    def data(self) -> dict[str, object]:
        """The message for JSON: its key as `code`, its `params`, and its sentence as `message`."""
        params = {name: _plain(value) for name, value in self.params.items()}
        return {"code": self.key, "message": str(self), "params": params}

    def pieces(self) -> tuple[Piece, ...]:
        return pieces(self.catalogue.template(self.key, self.params.get("count")))


_CAUSES = Catalogue("causes")
_PLACED = re.compile(r"(.*?)(?: at)?(?::| \(at) (?:line (\d+),? column (\d+)|end of document).*", re.DOTALL)


def _cause(english: str) -> str:
    """Translate a common error of the system, SQLite, TOML or JSON, which comes only in English."""
    if placed := _PLACED.fullmatch(english):
        what = _CAUSES(_CAUSES.key_of(placed[1]) or "syntax")
        return str(_CAUSES("at-line" if placed[2] else "at-end", what=what, line=placed[2], column=placed[3]))
    key = _CAUSES.key_of(english)
    return english if key is None else str(_CAUSES(key))


def in_english(value: object) -> object:
    """A parameter as it was given, or in English if it would be worded for the reader."""
    parts = cast("Sequence[object]", value) if isinstance(value, list | tuple) else [value]
    worded = any(isinstance(part, Message) or hasattr(part, "localised") for part in parts)
    return _plain(cast("object", value)) if worded else cast("object", value)


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(one) for one in cast("Sequence[object]", value)]
    with speaking("en"):
        return value if value is None or isinstance(value, int | float) else str(value)


def written(value: object, spec: str = "") -> str:
    """A value as the reader's language writes it. A number takes Python's format, such as `,` or `.1%`."""
    if type(value) is str:
        return value
    if isinstance(value, int | float):
        return format(value, spec).translate(_SEPARATORS.get(language(), {}))
    if isinstance(value, list | tuple):
        return ", ".join(map(written, cast("Sequence[object]", value)))
    told = getattr(value, "localised", None)  # An error, whose own `str` is always English.
    return str(value) if told is None else told()
