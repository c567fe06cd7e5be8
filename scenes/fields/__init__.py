"""The fields that people fill in: their types, what follows from those, and their spellings."""

from .pairs import split, store, unquote
from .specs import Spec, specs_of
from .types import Count, Flag, Many, Name, Named, Text, Written, as_integer, keyword, listed, tidy_keys

__all__ = [
    "Count", "Flag", "Many", "Name", "Named", "Spec", "Text", "Written", "as_integer", "keyword", "listed",
    "specs_of", "split", "store", "tidy_keys", "unquote",
]  # fmt: skip
