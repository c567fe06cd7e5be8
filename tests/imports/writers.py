"""Small logs in other programs' formats, and ways to look at what they become."""

import base64
import json
import struct
from pathlib import Path
from urllib.parse import quote

import google_crc32c

from scenelog.app.importers import import_log
from scenelog.scenes import Campaign

SAMPLES = Path(__file__).with_name("samples")
EVENING = 1_709_321_400_000  # 2024-03-01 19:30 UTC
MINUTE, WEEK = 60_000, 604_800_000


def die(sides, *faces, kind="Die", dropped=()):
    results = [
        {"result": face, "active": at not in dropped} | ({"discarded": True} if at in dropped else {})
        for at, face in enumerate(faces)
    ]
    return {"class": kind, "number": len(faces), "faces": sides, "results": results}


def roll(*terms, formula="1d20", total=0, **fields):
    return {"class": "Roll", "formula": formula, "dice": [], "terms": list(terms), "total": total} | fields


def d20(face):
    return roll(die(20, face), total=face)


def pool(*rolls, kept):
    totals = [{"result": one["total"], "active": at in kept} for at, one in enumerate(rolls)]
    formulas = [one["formula"] for one in rolls]
    return {"class": "PoolTerm", "terms": formulas, "rolls": rolls, "results": totals}


def inline(one, attribute="data-roll", encoding="latin-1"):
    data = quote(json.dumps(one, ensure_ascii=False), encoding=encoding)
    return f'<a {attribute}="{data}">{one["total"]}</a>'


def message(key, *rolls, at=EVENING, user="ana", alias="Íris", **fields):
    """As Foundry v10 writes it."""
    known = {"_id": key, "timestamp": at, "user": user, "speaker": {"alias": alias}, "content": ""}
    return known | {"whisper": [], "rolls": [json.dumps(one) for one in rolls]} | fields


def nedb(path, *documents):
    lines = (one if isinstance(one, str) else json.dumps(one) for one in documents)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def leveldb(folder, *changes, table="messages", number=3, first=1):
    """A write-ahead log with a batch for each change: a document to put, or an id to delete."""
    folder.mkdir(parents=True, exist_ok=True)
    records = b""
    for sequence, change in enumerate(changes, first):
        deletion = isinstance(change, str)
        key = f"!{table}!{change if deletion else change['_id']}".encode()
        value = b"" if deletion else _sized(json.dumps(change).encode())
        records += _record(struct.pack("<QIB", sequence, 1, not deletion) + _sized(key) + value)
    (folder / f"{number:06}.log").write_bytes(records)
    (folder / "CURRENT").write_text("MANIFEST-000002\n")
    (folder / "MANIFEST-000002").write_bytes(_record(b"\2\3"))  # Logs from number 3 on are live.
    return folder


def _record(data):
    crc = google_crc32c.value(b"\1" + data)
    return struct.pack("<IHB", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32, len(data), 1) + data


def _sized(data):
    low, high = len(data) % 128, len(data) // 128
    return bytes([low | 128, high] if high else [low]) + data


def archive(path, messages, page=""):
    data = base64.b64encode(json.dumps([messages], ensure_ascii=False).encode()).decode()
    path.write_text(f'<!DOCTYPE html><body>{page}<script>var msgdata = "{data}";</script>', encoding="utf-8")
    return path


def imported(source, **options):
    """The result of an import into a new campaign, and that campaign."""
    campaign = Campaign()
    return import_log(source, campaign, **options), campaign


def rolls_in(campaign):
    return [one.event for scene in campaign.scenes() for one in scene.state.rolls]
