"""The words in a piece of chat HTML."""

import re
from html import unescape

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Foundry sends a card's game-master parts to everyone, and hides them in the browser.
_UNSEEN = (
    "script, style, .secret, .gm-only, [data-visibility=gm], [data-visibility=owner], [data-visibility=none]"
)
_SIGNS_OF_UNSEEN = ("<script", "<style", "secret", "gm-only", "data-visibility")
_PLAIN_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def squeezed(text: str) -> str:
    return " ".join(text.split())


def words_of(html: str) -> str:
    # Setting up the parser costs more than all the rest of a message, so it is kept for markup that needs it.
    bare, lower = _PLAIN_TAG.sub(" ", html), html.lower()
    if "<" not in bare and ">" not in bare and not any(word in lower for word in _SIGNS_OF_UNSEEN):
        return squeezed(unescape(bare))
    body = LexborHTMLParser(html).body
    return "" if body is None else words_in(body)


def words_in(node: LexborNode, *, without: str = _UNSEEN) -> str:
    """Takes `node` apart."""
    for unseen in reversed(node.css(without)):  # Inner ones first, since removing frees them.
        unseen.decompose()
    return squeezed(node.text(separator=" "))
