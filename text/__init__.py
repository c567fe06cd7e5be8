"""Names, messages and keywords in every language. Nothing here knows what a scene is."""

from .keywords import SHARED, SUIT_SIGNS, Keyword, with_sign
from .messages import (
    LANGUAGES,
    Catalogue,
    CatalogueError,
    Labels,
    Message,
    in_page,
    language,
    page_labels,
    pieces,
    speaking,
    written,
)
from .names import (
    capitalised,
    find_named,
    is_account_id,
    known_as,
    loose_key,
    name_key,
    spelling_of,
    unaccented,
)

__all__ = [
    "LANGUAGES", "SHARED", "SUIT_SIGNS", "Catalogue", "CatalogueError", "Keyword", "Labels", "Message",
    "capitalised", "find_named", "in_page", "is_account_id", "known_as", "language", "loose_key", "name_key",
    "page_labels", "pieces", "speaking", "spelling_of", "unaccented", "with_sign", "written",
]  # fmt: skip
