"""The page templates, the sentences that their scripts say, and the static files."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from os import PathLike, stat_result
from pathlib import Path
from typing import Any, cast

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from ...scenes.commands import Consequence
from ...scenes.fields import Spec, specs_of
from ...scenes.rules import RuleSet
from ...text import LANGUAGES, SUIT_SIGNS, Catalogue, capitalised, language, with_sign
from ..narration.lines import Span
from ..narration.story.context import words as story_words

words = Catalogue("page")

_COUNTS = (0, 1, 2)
"""The counts for which each sentence is given. Any greater count reads as the last does."""
_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
STATIC = Path(__file__).with_name("static")
IMPORT_MAP = '{"imports": {"viewer/": "/static/viewer/"}}'
"""The viewer's scripts go by names that the replay file can give a meaning of its own."""

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def script_words(rules: RuleSet | None = None) -> dict[str, list[str]]:
    """The plural forms of each sentence, by key. A rule set adds the words for all that it declares."""
    sentences = {key: _forms(words, key) for key in words.keys()}  # noqa: SIM118
    sentences |= {key: _forms(story_words, key) for key in story_words.keys() if key.startswith("origin.")}  # noqa: SIM118
    if rules is not None:
        sentences |= {key: [str(said)] for key in _declared(rules) if (said := rules.say(key))}
        sentences |= {f"rank.{rank}": [with_sign(f"{rank}H")[:-1]] for rank in "JQK"}
        sentences |= {f"suit.{suit}": [sign] for suit, sign in SUIT_SIGNS.items()}
        sentences["example.attributes"] = [rules.sample_rating]
    return sentences


def _forms(catalogue: Catalogue, key: str) -> list[str]:
    forms = [catalogue.template(key, count) for count in _COUNTS]
    return forms if len(set(forms)) > 1 else forms[:1]


def _declared(rules: RuleSet) -> Iterator[str]:
    yield f"game.{rules.name}"
    yield from (key for key in rules.words.keys() if key.startswith("text."))  # noqa: SIM118
    yield from (f"move.{command.do}" for command in rules.commands)
    yield from (f"kind.{kind.name}" for kind in rules.kinds)
    for outcomes in (rules.outcomes, ("open", "abandoned"), *(kind.outcomes for kind in rules.kinds)):
        yield from (f"outcome.{outcome}" for outcome in outcomes)
    for model in (rules.sheet, *rules.commands, *(kind.settings_type for kind in rules.kinds)):
        for name, spec in specs_of(model).items():
            yield from _of_a_field(name, spec)


def _of_a_field(name: str, spec: Spec) -> Iterator[str]:
    yield f"field.{name}"
    inner = spec.inner or spec
    yield from (f"word.{choice}" for choice in inner.choices)
    if inner.model is not Consequence:  # These have the page's own words, and can hold more of their kind.
        for field, one in inner.fields.items():
            yield from _of_a_field(field, one)


def _is_marks(span: Span) -> bool:
    """True for a piece of a bar or a track, which a page draws. `viewer/marks.js` does so for the scripts."""
    return span.tone in ("good", "bad", "notice", "faint") and bool(
        re.fullmatch(r"([█·●○✗▲▼■□])\1*", span.text)
    )


cast("dict[str, Any]", _templates.tests)["marks"] = _is_marks


def _own_names() -> dict[str, str]:
    """Each language as its own readers call it."""
    return {code: words.forms("language-name", code)[0] for code in LANGUAGES}


def render(template: str, rules: RuleSet | None = None, **values: object) -> str:
    """Fill in a template in the reader's language. A scene's page needs the words of its `rules`."""
    return _templates.get_template(template).render(
        values,
        import_map=IMPORT_MAP,
        sentence=capitalised,
        say=words,
        language=language(),
        languages=_own_names(),
        script_words=lambda: script_words(rules),
    )


def hash_source(text: str) -> str:
    """What lets an inline script or style through a content security policy."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


class TypedFiles(StaticFiles):
    """Static files with fixed media types.

    Starlette asks the system, and the Windows registry often calls `.js` plain text, which no browser runs.
    """

    def file_response(
        self, full_path: str | PathLike[str], stat_result: stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        suffix = Path(full_path).suffix.lower()
        response.headers["content-type"] = _MEDIA_TYPES.get(suffix, "application/octet-stream")
        return response
