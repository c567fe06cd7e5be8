"""Secret links. Each is derived from one secret beside the campaign, so it outlives the server."""

import hmac
import os
import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from typing import Self

from ...events.names import name_key
from .errors import WebError

_MAC_BYTES = 18


def links_path(log: Path) -> Path:
    return log.with_name(log.name + ".links")


class Links:
    """A token is a MAC and the name that it covers. The game master's name is empty, and no player's is."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    @classmethod
    def beside(cls, log: Path) -> Self:
        path = links_path(log)
        with (
            suppress(FileExistsError),
            open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        ):
            file.write(f"{secrets.token_hex(32)}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        if (found := re.fullmatch(rb"([0-9a-f]{64})\s*", path.read_bytes())) is None:
            raise WebError("bad-links-file", place=path)
        return cls(found[1])

    def path(self, player: str | None) -> str:
        """Where a player's table is, or the game master's."""
        return f"/t/{self._token(name_key(player or '').encode())}/"

    def holder(self, token: str) -> str | None:
        """The player whose token this is, or None for the game master. Any other is refused."""
        with suppress(ValueError):
            name = urlsafe_b64decode(token + "==")[_MAC_BYTES:]
            if hmac.compare_digest(token, self._token(name)):
                return name.decode() or None
        raise WebError("no-access")

    def _token(self, name: bytes) -> str:
        mac = hmac.digest(self._secret, name, "sha256")[:_MAC_BYTES]
        return urlsafe_b64encode(mac + name).decode().rstrip("=")
