"""Events to and from the JSON text that is stored and hashed."""

import re
from hashlib import sha256

import msgspec

from ..base import Event
from ..corrections import Appealed, Corrected, DiceAdded, Dismissed, Fact, Patched, Postponed, Restated

FORMAT_VERSION = 3

AnyEvent = Fact | Restated | Patched | DiceAdded | Postponed | Corrected | Appealed | Dismissed

UNREADABLE = (ValueError, RecursionError)
"""What decoding raises on text that is not what it should be."""

_UNKNOWN = re.compile(
    r"Object contains unknown field|Invalid enum value|Expected `array` of at most"
    r"|Invalid value .* - at `\$[^`]*\.type`"
)

encode_bytes = msgspec.json.Encoder().encode
_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(AnyEvent)
decode = _decoder.decode
decode_lines = _decoder.decode_lines


def is_unknown(error: Exception) -> bool:
    """True if decoding met an unknown type, field or value in text that is otherwise sound."""
    return isinstance(error, msgspec.ValidationError) and _UNKNOWN.match(str(error)) is not None


def encode(value: object) -> str:
    """Compact JSON: the one spelling that hashes are taken over."""
    return encode_bytes(value).decode()


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
