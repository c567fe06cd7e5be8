"""A replay as one file that needs no server: the table's own styles and scripts, with the scene inside."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256

import msgspec

from ...scenes import Recording
from ...scenes.audit import all_related_steps
from ...scenes.rules import narration_rules
from ...scenes.session import ViewerHistory
from ...text import LANGUAGES, language, speaking
from ..narration import Line, narrate
from ..narration.audit.explain import ExplanationSection, explain_step, what_followed
from .board import Board, board
from .rendering import STATIC, hash_source, render
from .revised import mark_of

_STYLES = ("base.css", "table.css", "board.css")

_Narrations = list[tuple[int, list[Line]]]
"""A step's story as it was known from each step on. A reveal adds one, and so leaves the past as it was."""


class _Pool:
    """Values that are written once and pointed at by number, since most steps repeat most of the last."""

    def __init__(self) -> None:
        self.numbers: dict[bytes, int] = {}

    def add(self, value: object) -> int:
        return self.numbers.setdefault(msgspec.json.encode(value), len(self.numbers))

    def add_each(self, values: Iterable[object]) -> list[int]:
        return [self.add(value) for value in values]


def replay_page(recording: Recording, to: int | None = None) -> str:
    """The page for a scene through step `to`. It holds only what `recording` shows."""
    seen = recording.history(to)
    history, state = seen.history, seen.state()
    title, rules, receipt = state.title, narration_rules(state.started), history.receipt(history.last)
    pages: dict[str, str] = {}
    for code in sorted(LANGUAGES, key=lambda code: code != language()):  # It opens in the first.
        with speaking(code):
            data = _scene_data(seen).decode().replace("<", "\\u003c")  # Nothing can then close the element.
            game = rules.called("game", state.rules)
            shown = {"title": title, "game": game, "viewer": recording.viewer, "receipt": receipt}
            pages[code] = render("replay-page.html", rules, data=data, **shown)
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in _STYLES)
    # A script's nonce passes to the modules that it imports. No text in the scene can hold the scene's hash.
    nonce = sha256(pages[language()].encode()).hexdigest()
    return render(
        "replay.html",
        title=title,
        pages=pages,
        style=style,
        modules={"imports": dict(_modules())},
        nonce=nonce,
        policy=f"default-src 'none'; style-src {hash_source(style)}; script-src 'nonce-{nonce}'",
    )


def _modules() -> Iterator[tuple[str, str]]:
    """The viewer's scripts, as they are, under the names by which they import each other."""
    for file in sorted((STATIC / "viewer").glob("*.js")):
        yield f"viewer/{file.name}", f"data:text/javascript;base64,{b64encode(file.read_bytes()).decode()}"


def _scene_data(seen: ViewerHistory) -> bytes:
    history, pool = seen.history, _Pool()
    boards: list[object] = []
    narrations: list[_Narrations] = []
    for now in range(history.last + 1):
        narrations.append([])
        for number in (*seen.opened_by(now), now):
            narrations[number].append((now, narrate(*seen.at(number, now))))
        boards.append(_pooled(board(seen.state(now)), pool))
    steps = [
        {
            "board": boards[number],
            "tellings": [(since, pool.add_each(lines)) for since, lines in narrations[number]],
            "voidMarks": history.void_marks(number),
            "revised": mark_of(seen, number),
            "why": [pool.add((one.heading, pool.add_each(one.lines), one.aligned)) for one in why],
        }
        for number, why in enumerate(_explanations(seen, narrations))
    ]
    return msgspec.json.encode({"steps": steps, "pool": [msgspec.Raw(value) for value in pool.numbers]})


def _pooled(shown: Board, pool: _Pool) -> object:
    challenges, cast = (pool.add(pool.add_each(pieces)) for pieces in (shown.challenges, shown.cast))
    return (
        pool.add(shown.waiting),
        pool.add(shown.turns),
        challenges,
        cast,
        pool.add(shown.piles),
        shown.closed,
    )


def _explanations(seen: ViewerHistory, narrations: list[_Narrations]) -> Iterator[list[ExplanationSection]]:
    """The explanation of each step, with all that is known at the end."""
    history, numbers = seen.history, range(len(narrations))
    related = all_related_steps(seen.at(number, history.last)[0] for number in numbers)
    for number in numbers:
        later = what_followed((one, narrations[one][-1][1]) for one in related.get(number, ()))
        yield [*explain_step(history.name, *seen.at(number, history.last)), later]
