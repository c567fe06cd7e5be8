"""A replay as one file that needs no server: the table's own styles and scripts, with the scene inside."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256

from ...scenes import Recording
from ...scenes.rules import narration_rules
from ...text import LANGUAGES, in_page, language, speaking
from .labels import FormLabels
from .rendering import STATIC, hash_source, render
from .replay_data import scene_packets

_STYLES = ("base.css", "table.css", "board.css")


def replay_page(recording: Recording, to: int | None = None) -> str:
    """The page for a scene through step `to`. It holds only what `recording` shows."""
    with in_page(FormLabels()):
        return _page(recording, to)


def _page(recording: Recording, to: int | None) -> str:
    seen = recording.history(to)
    history, state = seen.history, seen.state()
    title, rules, receipt = state.title, narration_rules(state.started), history.receipt(history.last)
    pages: dict[str, str] = {}
    for code in sorted(LANGUAGES, key=lambda code: code != language()):  # It opens in the first.
        with speaking(code):
            game = rules.called("game", state.rules)
            shown = {"title": title, "game": game, "viewer": recording.viewer, "receipt": receipt}
            pages[code] = render("replay-page.html", rules, **shown)
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in _STYLES)
    # A script's nonce passes to the modules that it imports. No text in the scene can hold the scene's hash.
    nonce = sha256(pages[language()].encode()).hexdigest()
    return render(
        "replay.html",
        title=title,
        pages=pages,
        packets=scene_packets(recording, seen),
        style=style,
        modules={"imports": dict(_modules())},
        nonce=nonce,
        policy=f"default-src 'none'; style-src {hash_source(style)}; script-src 'nonce-{nonce}'",
    )


def _modules() -> Iterator[tuple[str, str]]:
    """The viewer's scripts, as they are, under the names by which they import each other."""
    for file in sorted((STATIC / "viewer").glob("*.js")):
        yield f"viewer/{file.name}", f"data:text/javascript;base64,{b64encode(file.read_bytes()).decode()}"
