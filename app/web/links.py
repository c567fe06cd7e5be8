"""Secret links. They are derived from one secret beside the campaign, so they outlive the server."""

import hmac
import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec

from ...events import private_opener, sync
from ...text import name_key
from .address import Address
from .errors import WebError

_MAC_BYTES = 18
_ID_BYTES = 5


def links_path(log: Path) -> Path:
    return log.with_name(log.name + ".links")


class _Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    """The links file's second line, if it has one."""

    address: Address = Address()
    withdrawn: dict[str, int] = {}
    """How many of each player's links have been withdrawn."""


class Links:
    """The links of one campaign. A token is a MAC and a player's name, which is empty for the game master."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._secret, self._settings = _read(path)

    @classmethod
    def beside(cls, log: Path) -> Self:
        with suppress(FileExistsError):
            _write(links_path(log), "xb", f"{secrets.token_hex(32)}\n".encode())
        return cls(links_path(log))

    def path(self, player: str | None) -> str:
        """Where a player's table is, or the game master's."""
        return f"/t/{self._token(name_key(player or ''))}/"

    @property
    def table_id(self) -> str:
        """What tells this table's addresses from those of another on the same host. It is no secret."""
        return self._public_id(b"table", "")

    def seat_id(self, player: str | None) -> str:
        """What stands for a player, or the game master, in an address. It is no secret, and never changes."""
        return self._public_id(b"seat", name_key(player or ""))

    def holder(self, token: str) -> str | None:
        """The player whose token this is, or None for the game master. Any other is refused."""
        with suppress(ValueError):
            name = urlsafe_b64decode(token + "==")[_MAC_BYTES:].decode()
            if hmac.compare_digest(token.encode(), self._token(name).encode()):
                return name or None
        raise WebError("no-access")

    def withdraw(self, player: str) -> None:
        """End a player's link for good. `path` then gives a new one."""
        withdrawn, name = self._settings.withdrawn, name_key(player)
        self._save(withdrawn=withdrawn | {name: withdrawn.get(name, 0) + 1})

    @staticmethod
    def last_address(log: Path) -> Address:
        """Where the links that people hold lead."""
        return _read(links_path(log))[1].address if links_path(log).exists() else Address()

    def remember(self, address: Address) -> None:
        if address != self._settings.address:
            self._save(address=address)

    def _save(self, **changes: object) -> None:
        settings, new = msgspec.structs.replace(self._settings, **changes), Path(f"{self._path}.new")
        try:
            _write(new, "wb", b"%s\n%s\n" % (self._secret, msgspec.json.encode(settings)))
            new.replace(self._path)
        except OSError as error:
            raise WebError("links-not-saved", place=self._path, cause=error.strerror) from None
        self._settings = settings

    def _public_id(self, kind: bytes, name: str) -> str:
        return hmac.digest(self._secret + kind, name.encode(), "sha256")[:_ID_BYTES].hex()

    def _token(self, name: str) -> str:
        key = self._secret + str(self._settings.withdrawn.get(name, "")).encode()
        mac = hmac.digest(key, name.encode(), "sha256")[:_MAC_BYTES]
        return urlsafe_b64encode(mac + name.encode()).decode().rstrip("=")


def _read(path: Path) -> tuple[bytes, _Settings]:
    if found := re.fullmatch(rb"([0-9a-f]{64})\s*(.*)", path.read_bytes(), re.DOTALL):
        with suppress(ValueError):
            return found[1], msgspec.json.decode(found[2] or b"{}", type=_Settings)
    raise WebError("bad-links-file", place=path)


def _write(path: Path, mode: str, data: bytes) -> None:
    with open(path, mode, opener=private_opener) as file:
        file.write(data)
        sync(file)
