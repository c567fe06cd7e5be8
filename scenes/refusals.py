"""Why a command was not accepted: a stable code with parameters."""

import difflib
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from itertools import islice

from ..events.errors import SceneLogError
from ..text.keywords import Group, Keyword, with_sign
from ..text.messages import Catalogue, Labels, Message, in_page, language, page_labels
from ..text.names import loose_key

_KEYWORDS: dict[str, tuple[Group, ...]] = {
    "do": ("do",),
    "field": ("field",),
    "what": ("do", "field"),
    "where": ("do", "field"),
    "kind": ("word",),
    "outcome": ("word",),
    "words": ("word",),
}
"""Parameters that hold something which the reader types in their own language."""
_SUGGESTS: dict[str, Group] = {
    "unknown-command": "do",
    **dict.fromkeys(("unknown-key", "unknown-path", "not-in-step"), "field"),
    **dict.fromkeys(
        ("unknown-word", "unknown-kind", "unknown-outcome", "unknown-stakes", "unknown-when", "when-needed"),
        "word",
    ),
}


class Refused(SceneLogError):
    """A command was not accepted. Nothing was stored and no die was shown."""

    words = Catalogue("refusals")
    path: str | None = None
    """The dotted path of the fault, inside something that was written, such as an ability."""
    file: str | None = None
    """The file that has the fault, if another file or a command only names that one."""

    def at(self, path: str) -> None:
        self.path = self.path or path

    def data(self) -> dict[str, object]:
        places = {"path": self.path, "file": self.file}
        return super().data() | {key: place for key, place in places.items() if place is not None}

    def localised(self) -> str:
        # Whoever wrote a file needs its keys as they are spelt there.
        with in_page(labels := None if self.file else page_labels()):
            told = self._sentence(labels)
        path = self.path and (labels("field", self.path) if labels else Keyword(self.path, "field"))
        for place in (path, self.file):
            told = str(Refused.words("at-path", path=place, refusal=told)) if place else told
        return told

    def _sentence(self, labels: Labels | None) -> str:
        params = self.message.params
        if labels or language() != "en":
            params = {name: self._localised(name, value, labels) for name, value in params.items()}
        refusal = Message(self.message.catalogue, self.code, params)
        if nearest := params.get("nearest"):
            return str(Refused.words("did-you-mean", refusal=refusal, nearest=nearest))
        if choices := params.get("choices"):
            return str(Refused.words("choose-from", refusal=refusal, choices=choices))
        return str(refusal)

    def _localised(self, name: str, value: object, labels: Labels | None) -> object:
        suggested = name in ("nearest", "choices") and self.code in _SUGGESTS
        groups = (_SUGGESTS[self.code],) if suggested else _KEYWORDS.get(name)
        if not isinstance(value, str) or not value:
            return value
        if name == "card":
            return with_sign(value)
        if groups is None:
            return value
        return [labels(groups[-1], one) if labels else Keyword(one, *groups) for one in value.split(", ")]


class Malformed(Refused):
    """The input is wrong in itself, whatever the state of the scene."""


@contextmanager
def in_file(name: str) -> Generator[None]:
    """A refusal inside the block is told with the name of this file, unless it already names another."""
    try:
        yield
    except Refused as refusal:
        refusal.file = refusal.file or name
        raise


def misspelt(name: str, known: Iterable[str], group: Group | None = None) -> dict[str, str]:
    """Parameters for a refusal: the name, and the nearest known one or else a few choices.

    If they are keywords of a `group`, it may also be near to how the reader's language spells one.
    """
    names = {loose_key(one[:200]): one for one in islice(known, 600)}
    spellings = names | {loose_key(Keyword(one, group).localised()): one for one in names.values() if group}
    if near := difflib.get_close_matches(loose_key(name[:200]), spellings, n=1, cutoff=0.55):
        return {"name": name[:200], "nearest": spellings[near[0]]}
    return {"name": name[:200], "choices": ", ".join(names.values()) if len(names) <= 12 else ""}


def whose_view(viewer: str | None) -> str | Message | None:
    """A viewer as a refusal names them. The public view has no name, and is the table's."""
    return Refused.words("the-table") if viewer == "" else viewer
