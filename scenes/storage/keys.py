"""Master keys, and the file beside a campaign that keeps them."""

import re
import secrets
from pathlib import Path
from typing import NamedTuple, Self

from ...events.disk import private_opener, sync, sync_folder
from ...events.errors import LogError
from ..dice.algorithm import commitment_to, derive


class MasterKey(NamedTuple):
    """A scene's secret, from which the key of each drawing step is derived."""

    uid: str
    secret: bytes
    first: tuple[bytes, ...] = ()
    """The keys that a scene's first steps drew from while it was prepared, so that they keep their faces."""

    @classmethod
    def fresh(cls, uid: str | None = None) -> Self:
        return cls(uid or secrets.token_hex(16), secrets.token_bytes(32))

    @classmethod
    def seeded(cls, seed: str | int) -> Self:
        root = str(seed).encode(errors="backslashreplace")
        return cls(derive(root, "uid")[:16].hex(), derive(root, "master"))

    def key(self, number: int) -> bytes:
        return (
            self.first[number] if number < len(self.first) else derive(self.secret, "key", self.uid, number)
        )

    def commitment(self, number: int) -> str:
        return commitment_to(self.key(number))


def keys_path(campaign: Path) -> Path:
    return campaign.with_name(campaign.name + ".keys")


class KeyRing:
    """`LOG.keys`: a line of `uid secret` for each master key. It is only ever appended to."""

    def __init__(self, campaign: Path | None) -> None:
        self._path = campaign and keys_path(campaign.absolute())
        self._in_memory: list[MasterKey] = []
        self.place = "memory" if campaign is None else str(keys_path(campaign))

    def add(self, master: MasterKey) -> None:
        """On disk when it returns, which must be before the event that commits to it."""
        if self._path is None:
            self._in_memory.append(master._replace(first=()))
        else:
            # The leading newline keeps this line apart from one that a crash cut short.
            self._append(self._path, f"\n{master.uid} {master.secret.hex()}".encode())

    def of(self, uid: str) -> list[MasterKey]:
        if self._path is None:
            return [master for master in self._in_memory if master.uid == uid]
        found = re.findall(re.escape(uid.encode()) + rb" ([0-9a-f]{64})", self._read(self._path))
        return [MasterKey(uid, bytes.fromhex(secret.decode())) for secret in found]

    def behind(self, uid: str, number: int, commitment: str | None) -> MasterKey | None:
        """The master key whose key of this number was committed to."""
        return next((master for master in self.of(uid) if master.commitment(number) == commitment), None)

    def copy_to(self, campaign: Path) -> None:
        if self._path is None:
            for master in self._in_memory:
                KeyRing(campaign).add(master)
        elif (keys := self._read(self._path)) not in self._read(keys_path(campaign)):
            self._append(keys_path(campaign), b"\n" + keys.lstrip())

    @staticmethod
    def _read(path: Path) -> bytes:
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise LogError("cannot-open", place=path, cause=error.strerror) from None

    @staticmethod
    def _append(path: Path, data: bytes) -> None:
        try:
            with open(path, "ab", opener=private_opener) as file:
                is_new = not file.tell()
                file.write(data)
                sync(file)
            if is_new:
                sync_folder(path.parent)
        except OSError as error:
            raise LogError("disk-error", place=path, cause=error.strerror) from None
