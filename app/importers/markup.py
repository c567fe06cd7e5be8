"""The words in a piece of chat HTML."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Foundry sends a card's game-master parts to everyone, and hides them in the browser.
_UNSEEN = (
    "script, style, .secret, .gm-only, [data-visibility=gm], [data-visibility=owner], [data-visibility=none]"
)


def squeezed(text: str) -> str:
    return " ".join(text.split())


def words_of(html: str) -> str:
    if "<" not in html and "&" not in html:
        return squeezed(html)
    body = LexborHTMLParser(html).body
    return "" if body is None else words_in(body)


def words_in(node: LexborNode, *, without: str = _UNSEEN) -> str:
    """Takes `node` apart."""
    for unseen in reversed(node.css(without)):  # Inner ones first, since removing frees them.
        unseen.decompose()
    return squeezed(node.text(separator=" "))
