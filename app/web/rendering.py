"""The page templates and the static files."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...scenes.rules import RuleSet
from ...text.messages import LANGUAGES, language
from .page_words import script_words, words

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


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _own_names() -> dict[str, str]:
    """Each language as its own readers call it."""
    return {code: words.forms("language-name", code)[0] for code in LANGUAGES}


def render(template: str, rules: RuleSet | None = None, **values: object) -> str:
    """In the reader's language. A page that shows a scene needs the words of its `rules`."""
    return _templates.get_template(template).render(
        values,
        import_map=IMPORT_MAP,
        sentence=_sentence,
        say=words,
        language=language(),
        languages=_own_names(),
        script_words=lambda: script_words(rules),
    )


def hash_source(text: str) -> str:
    """What lets an inline script or style through a content security policy."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
