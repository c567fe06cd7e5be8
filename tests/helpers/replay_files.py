"""A replay file is compressed, so a test that looks in it for a secret must open it first."""

import re
import zlib
from base64 import b64decode

_PACKET = re.compile(r'(data-packet="[^"]+">)([^<]+)')


def unpacked(text):
    """A text with the JSON of any packets in their place."""
    return _PACKET.sub(lambda found: found[1] + zlib.decompress(b64decode(found[2])).decode(), text)
