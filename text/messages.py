"""Words as data: a message is a key with parameters, and gettext catalogues hold its sentence."""

import gettext
import json
import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple, Self, cast

LANGUAGES = ("en", "pt", "fr")

_SEPARATORS = {
    "pt": str.maketrans(",.", ".,"),
    "fr": str.maketrans({",": "\u202f", ".": ",", "%": "\u202f%"}),
}
_LOCALES = Path(__file__).with_name("locales")
_CONTINUED = re.compile(r'"[ \t]*\n"')
_ENTRY = re.compile(
    r'^(#,.*fuzzy.*\n(?:#.*\n)*)?msgid "(.*)"\n(?:msgid_plural .*\n)?((?:msgstr.*\n?)+)', re.M
)
_TEXT = re.compile('".*"')
_TONE = re.compile("<(/?[a-z]+)>")

_language = ContextVar("language", default="en")
language = _language.get
"""The reader's language. It is English until `speaking` says otherwise."""


@contextmanager
def speaking(chosen: str) -> Generator[None]:
    """Word messages in this language, within this thread or task."""
    token = _language.set(chosen)
    try:
        yield
    finally:
        _language.reset(token)


class _Sentences(NamedTuple):
    written: Mapping[str, str]
    """The `msgstr` lines of each key. They are unquoted when they are first used."""
    plural: Callable[[int], int]


def _read(file: Path) -> _Sentences:
    """A `.po` file is read as it is, so that a corrected sentence needs no compiling."""
    text = _CONTINUED.sub("", file.read_text(encoding="utf-8-sig")) if file.exists() else ""
    written = {key: lines for fuzzy, key, lines in _ENTRY.findall(text) if not fuzzy}
    rule = re.search("plural=([^;]+);", written.pop("", ""))
    return _Sentences(written, cast("Any", gettext).c2py(rule[1] if rule else "n != 1"))


@lru_cache(maxsize=8192)
def _forms(lines: str) -> tuple[str, ...]:
    return tuple(json.loads(quoted, strict=False) for quoted in _TEXT.findall(lines))


class Catalogue:
    """The sentences of one subject, in a file for each language. Call it with a key to make a `Message`."""

    def __init__(self, domain: str, folder: Path = _LOCALES) -> None:
        """They are in `FOLDER/LANGUAGE/DOMAIN.po`."""
        self._domain, self._folder = domain, folder
        self._loaded: dict[str, _Sentences] = {}

    @classmethod
    def beside(cls, module_file: str) -> Self:
        """A rule set's own: `locales/LANGUAGE/rules.po`, beside the module whose `__file__` this is."""
        return cls("rules", Path(module_file).with_name("locales"))

    def __call__(self, key: str, /, **params: object) -> "Message":
        return Message(self, key, params)

    def __contains__(self, key: str) -> bool:
        return key in self._sentences("en").written

    def keys(self) -> list[str]:
        return list(self._sentences("en").written)

    def key_of(self, english: str) -> str | None:
        """For a sentence that a library, or a docstring, gives in English."""
        return self._by_english.get(" ".join(english.split()))

    @cached_property
    def _by_english(self) -> dict[str, str]:
        return {
            " ".join(form.split()): key
            for key in self._sentences("en").written
            for form in self.forms(key, "en")
        }

    def forms(self, key: str, language: str) -> tuple[str, ...]:
        """A sentence, or its plural forms. There are none if this language lacks it."""
        forms = _forms(self._sentences(language).written.get(key, ""))
        return forms if all(forms) else ()

    def template(self, key: str, count: object = None) -> str:
        """In the reader's language, or else in English. A key that nobody has worded stands for itself."""
        for tried in (language(), "en"):
            if forms := self.forms(key, tried):
                plural = len(forms) > 1 and isinstance(count, int)
                return forms[self._sentences(tried).plural(abs(cast("int", count))) if plural else 0]
        return key.replace("{", "{{").replace("}", "}}")

    def _sentences(self, language: str) -> _Sentences:
        if (sentences := self._loaded.get(language)) is None:
            sentences = self._loaded[language] = _read(self._folder / language / f"{self._domain}.po")
        return sentences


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
    """`str` gives it in the reader's language. The parameter `count` picks among plural forms."""

    __slots__ = ("catalogue", "key", "params")

    def __init__(self, catalogue: Catalogue, key: str, params: Mapping[str, object]) -> None:
        self.catalogue, self.key, self.params = catalogue, key, params

    def __repr__(self) -> str:
        return f"<Message {self.key} {dict(self.params)}>"

    def __str__(self) -> str:
        return "".join(self._texts())

    def english(self) -> str:
        with speaking("en"):
            return str(self)

    def data(self) -> dict[str, object]:
        """For JSON: its key as `code`, its `params`, and the `message` in the reader's language."""
        params = {name: _plain(value) for name, value in self.params.items()}
        return {"code": self.key, "message": str(self), "params": params}

    def pieces(self) -> tuple[Piece, ...]:
        return pieces(self.catalogue.template(self.key, self.params.get("count")))

    def _texts(self) -> Iterator[str]:
        for text, field, spec, _ in self.pieces():
            value = "" if field is None else written(self.params[field], spec)
            yield text + (_cause(value) if field in ("cause", "place") and language() != "en" else value)


_CAUSES = Catalogue("causes")
_PLACED = re.compile(r"(.*?)(?: at)?(?::| \(at) (?:line (\d+),? column (\d+)|end of document).*", re.DOTALL)


def _cause(english: str) -> str:
    """The usual words of the system, SQLite, TOML and JSON, which come only in English."""
    if placed := _PLACED.fullmatch(english):
        what = _CAUSES(_CAUSES.key_of(placed[1]) or "syntax")
        return str(_CAUSES("at-line" if placed[2] else "at-end", what=what, line=placed[2], column=placed[3]))
    key = _CAUSES.key_of(english)
    return english if key is None else str(_CAUSES(key))


def in_english(value: object) -> object:
    """A parameter as it was given, unless it would be worded for the reader."""
    parts = cast("Sequence[object]", value) if isinstance(value, list | tuple) else [value]
    worded = any(isinstance(part, Message) or hasattr(part, "told") for part in parts)
    return _plain(cast("object", value)) if worded else cast("object", value)


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_plain(one) for one in cast("Sequence[object]", value)]
    with speaking("en"):
        return value if value is None or isinstance(value, int | float) else str(value)


def written(value: object, spec: str = "") -> str:
    """A value as the reader's language writes it. A number takes Python's format, such as `,` or `.1%`."""
    if isinstance(value, int | float):
        return format(value, spec).translate(_SEPARATORS.get(language(), {}))
    if isinstance(value, list | tuple):
        return ", ".join(map(written, cast("Sequence[object]", value)))
    told = getattr(value, "told", None)  # An error, whose own `str` is always English.
    return str(value) if told is None else told()
