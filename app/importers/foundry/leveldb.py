"""Reading a LevelDB folder without opening it, since LevelDB itself rewrites a folder when it does.

The layout is that of `doc/log_format.md`, `doc/table_format.md` and `db/version_edit.cc` in LevelDB's source.
"""

import re
import struct
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import cramjam
from google_crc32c import value as crc32c  # pyright: ignore[reportUnknownVariableType]

from ..common import BadEntry, ImportFailed

Report = Callable[[str, BadEntry], None]
"""A callback that takes the name of a file which may lack its latest changes."""

_LOG_BLOCK = 32_768
_LOG_HEADER = struct.Struct("<IHB")
_WHOLE, _FIRST, _MIDDLE, _LAST = 1, 2, 3, 4
_BATCH_HEADER = struct.Struct("<QI")

_FOOTER_SIZE = 48
_MAGIC = bytes.fromhex("57fb808b247547db")
_BLOCK_TRAILER = struct.Struct("<BI")
_MOST_EXPANSION = 32
"""The most that Snappy can expand. A block that claims more is damaged."""

_EDIT_FIELDS = {1: "b", 2: "n", 3: "n", 4: "n", 5: "nb", 6: "nn", 7: "nnnbb", 9: "n"}
"""The numbers and byte strings that follow each tag of a manifest."""
_LOG_NUMBER, _DELETED_TABLE, _NEW_TABLE, _PREVIOUS_LOG_NUMBER = 2, 6, 7, 9


class KeyChange(NamedTuple):
    """One write to a key. The write with the highest sequence stands."""

    key: bytes
    sequence: int
    value: bytes | None
    """The new value, or None if the key is deleted."""


class _CutShort(ValueError):
    """A log ends within a record."""


def is_leveldb(folder: Path) -> bool:
    return any(any(folder.glob(name)) for name in ("CURRENT", "MANIFEST-*", "[0-9]*.ldb", "[0-9]*.log"))


def changes(folder: Path, report: Report) -> Iterator[tuple[BinaryIO, KeyChange]]:
    """Every change in the files that the manifest names, with its open file. Other files are stale."""
    tables, log, previous_log = _manifest(folder)
    for number in tables:
        old_name = folder / f"{number:06}.sst"
        with _opened(old_name if old_name.exists() else folder / f"{number:06}.ldb") as file:
            yield from ((file, change) for change in _table(file))
    logs = {int(path.stem): path for path in folder.glob("*.log") if path.stem.isdecimal()}
    if log and log not in logs:  # It is often empty, and then copying may well leave it out.
        report(f"{log:06}.log", BadEntry("missing-log"))
    for path in (logs[number] for number in sorted(logs) if number >= log or number == previous_log):
        with _opened(path) as file:
            try:
                yield from ((file, change) for record in _log(file) for change in _batch(record))
            except _CutShort:
                report(path.name, BadEntry("cut-log"))


@contextmanager
def _opened(path: Path) -> Generator[BinaryIO]:
    if not path.is_file():
        raise ImportFailed("missing-from-folder", place=path.parent, file=path.name)
    with path.open("rb") as file:
        try:
            yield file
        except (ValueError, LookupError, struct.error, cramjam.DecompressionError):
            raise ImportFailed("damaged-folder", place=path.parent, cause=path.name) from None


def _manifest(folder: Path) -> tuple[list[int], int, int]:
    """The numbers of the live tables, of the first live log, and of one more log that may be live."""
    with _opened(folder / "CURRENT") as file:
        name = file.read(100).decode().strip()
        _require(re.fullmatch("MANIFEST-[0-9]+", name))
    tables: set[tuple[int, ...]] = set()
    latest = {_PREVIOUS_LOG_NUMBER: 0}
    with _opened(folder / name) as file:
        for tag, numbers in (edit for record in _log(file) for edit in _edits(record)):
            if tag == _NEW_TABLE:
                tables.add(numbers[:2])
            elif tag == _DELETED_TABLE:
                tables.discard(numbers)
            elif numbers:
                latest[tag] = numbers[0]
        return sorted(number for _level, number in tables), latest[_LOG_NUMBER], latest[_PREVIOUS_LOG_NUMBER]


def _edits(record: bytes) -> Iterator[tuple[int, tuple[int, ...]]]:
    data = BytesIO(record)
    while data.tell() < len(record):
        tag = _varint(data)
        fields = [_varint(data) if kind == "n" else _sized(data) for kind in _EDIT_FIELDS[tag]]
        yield tag, tuple(field for field in fields if isinstance(field, int))


def _log(file: BinaryIO) -> Iterator[bytes]:
    """Read a log's records, each of which may lie in pieces across blocks."""
    pieces: list[bytes] = []
    while block := file.read(_LOG_BLOCK):
        at = 0
        while at <= _LOG_BLOCK - _LOG_HEADER.size and block.count(0, at) < len(block) - at:  # Zeros pad it.
            start = at + _LOG_HEADER.size
            checksum, size, kind = _LOG_HEADER.unpack(block[at:start].ljust(_LOG_HEADER.size, b"\0"))
            _require((at := start + size) <= _LOG_BLOCK)
            if at > len(block):
                raise _CutShort
            _check(block[start - 1 : at], checksum)
            _require(kind in ((_MIDDLE, _LAST) if pieces else (_WHOLE, _FIRST)))
            pieces.append(block[start:at])
            if kind in (_WHOLE, _LAST):
                yield b"".join(pieces)
                pieces.clear()
    if pieces:
        raise _CutShort


def _batch(record: bytes) -> Iterator[KeyChange]:
    data = BytesIO(record)
    first, count = _BATCH_HEADER.unpack(data.read(_BATCH_HEADER.size))
    for sequence in range(first, first + count):
        is_put, key = _varint(data), _sized(data)
        yield KeyChange(key, sequence, _sized(data) if is_put else None)


def _table(file: BinaryIO) -> Iterator[KeyChange]:
    size = file.seek(0, 2)
    file.seek(max(0, size - _FOOTER_SIZE))
    footer = BytesIO(file.read())
    _require(footer.getvalue().endswith(_MAGIC))
    *_filters, offset, length = (_varint(footer) for _ in range(4))
    for _, handle in _entries(_block(file, offset, length, size)):
        place = BytesIO(handle)
        for key, value in _entries(_block(file, _varint(place), _varint(place), size)):
            sequence, is_put = divmod(int.from_bytes(key[-8:], "little"), 256)
            yield KeyChange(key[:-8], sequence, value if is_put else None)


def _block(file: BinaryIO, offset: int, length: int, file_size: int) -> bytes:
    _require(offset + length <= file_size)
    file.seek(offset)
    data = file.read(length)
    compression, checksum = _BLOCK_TRAILER.unpack(file.read(_BLOCK_TRAILER.size))
    _check(data + bytes([compression]), checksum)
    if not compression:
        return data
    _require(compression == 1 and cramjam.snappy.decompress_raw_len(data) <= length * _MOST_EXPANSION)
    return bytes(cramjam.snappy.decompress_raw(data))


def _entries(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Read a block's keys and values. Each key shares its start with the one before it."""
    end = len(block) - 4 * (1 + int.from_bytes(block[-4:], "little"))
    data, key = BytesIO(block), b""
    while data.tell() < end:
        shared, own, size = _varint(data), _varint(data), _varint(data)
        key = key[:shared] + data.read(own)
        yield key, data.read(size)


def _varint(data: BytesIO) -> int:
    number = 0
    for shift in range(0, 63, 7):
        byte = data.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError


def _sized(data: BytesIO) -> bytes:
    return data.read(_varint(data))


def _check(data: bytes, stored: int) -> None:
    """Verify a checksum, which LevelDB stores rotated and offset."""
    crc = cast("int", crc32c(data))
    _require(((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF == stored)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
