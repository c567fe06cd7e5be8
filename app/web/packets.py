"""Packets: the compressed pieces of a replay file, each of which a page can open without the others.

`static/viewer/packets.js` reads them.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterable
from typing import cast

from msgspec import Raw, Struct, json

Pooled = int
"""A value's place in a pool."""

_encode = json.Encoder().encode


class Pool:
    """Values that are written once and pointed at by number, since most steps repeat most of the last."""

    def __init__(self) -> None:
        self._places: dict[bytes, Pooled] = {}

    def add(self, value: object) -> Pooled:
        """Keep any value that JSON can hold, in one piece."""
        return self._place((value,))

    def add_each(self, values: Iterable[object]) -> Pooled:
        """Keep a list whose items other lists may share."""
        return self._place({"items": [self._place((value,)) for value in values]})

    def add_fields(self, value: Struct) -> Pooled:
        """Keep a struct field by field, and each field that is a sequence item by item."""
        fields: dict[str, Pooled] = {}
        for name in value.__struct_fields__:
            part: object = getattr(value, name)
            is_sequence = isinstance(part, tuple | list)
            fields[name] = self.add_each(cast("Iterable[object]", part)) if is_sequence else self.add(part)
        return self._place({"fields": fields})

    def packet(self, contents: object) -> str:
        """The pool with some `contents` that point into it, as JSON that is deflated and then in base 64."""
        text = _encode({"pool": list(map(Raw, self._places)), "contents": contents})
        return b64encode(zlib.compress(text)).decode()

    def _place(self, entry: object) -> Pooled:
        return self._places.setdefault(_encode(entry), len(self._places))
