#!/usr/bin/env python3
"""Check the chain, the secrets and the dice of a scenelog export, with the standard library alone.

    python3 verify_export.py SCENE.jsonl [RECEIPT...]

It follows docs/reference/log-format.md and shares no code with scenelog. It runs no rules of the game.
The exit status is 0 if every check passed, 1 if one failed, and 2 if it could not check.
"""

import hashlib
import hmac
import json
import sys
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any

Json = dict[str, Any]
ALGORITHM = "hmac-sha256-v1"
KEYED = ("witnessed", "committed", "seeded")
ORIGINS = (*KEYED, "typed-in", "imported")
FATE = -3
TABLES = ("event", "command", "standing", "extra", "methods")


class Failed(Exception):
    pass


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Failed(complaint)


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def derive(key: bytes, *fields: object) -> bytes:
    parts = [str(field).encode() for field in fields]
    return hmac.digest(key, b"".join(len(part).to_bytes(4, "big") + part for part in parts), "sha256")


def face(key: bytes, uid: str, nonce: str, index: int, sides: int) -> int:
    if sides == FATE:
        return face(key, uid, nonce, index, 3) - 2
    require(1 <= sides <= 1_000_000, "a die has an impossible number of sides")
    numbers = (int.from_bytes(derive(key, "face", uid, nonce, index, sides, n)[:8], "big") for n in count())
    return next(number for number in numbers if number < 2**64 - 2**64 % sides) % sides + 1


def opened(line: Json) -> Json:
    """The event, with the sealed parts that this copy has. `seals` keeps those that it lacks."""
    event, seals = line["event"], line["event"].pop("seals", [])
    parts: list[Json | None] = line.get("sealed") or [None] * len(seals)
    for seal, part in zip(seals, parts, strict=True):
        if part is None:
            event.setdefault("seals", []).append(seal)
            continue
        require(sha256(compact(part)) == seal["hash"], "a sealed part does not match its commitment")
        for path, value in part["fields"].items():
            home, name = event, path
            for table in TABLES:
                if name.startswith(f"{table}."):
                    home, name = home[table], name.removeprefix(f"{table}.")
            require(name not in home, "a sealed part overwrites a public field")
            home[name] = value
    return event


def is_throw(event: Json) -> bool:
    return "origin" in event and event["type"] not in ("played", "shuffled")


def may_hide_faces(event: Json) -> bool:
    """A secret roll does, and so does damage or a plain roll from a hidden sheet."""
    return bool(event.get("secret") or (event.get("veiled") and event["type"] in ("damaged", "rolled")))


def has_faces_of(new: Json, old: Json) -> bool:
    """For each size of die, it shows the first faces of the old roll. A sealed roll is taken on trust."""
    if (new["type"], new["origin"]) != (old["type"], old["origin"]):
        return False
    if any(may_hide_faces(one) and one.get("seals") and "faces" not in one for one in (new, old)):
        return True
    had = list(zip(old.get("dice", ()), old.get("faces", ()), strict=True))
    left = {sides: iter([face for size, face in had if size == sides]) for sides in new.get("dice", ())}
    return [next(left[sides], None) for sides in new.get("dice", ())] == new.get("faces", [])


def adds_dice_to(new: Json, old: Json) -> bool:
    """True if a roll that needs more dice still shows all its drawn faces. The rest were typed in."""
    same_roll = old["origin"] in KEYED and sort_of(old) == sort_of(new)
    has_more = "faces" not in new or len(new["faces"]) > len(old.get("faces", ()))
    return same_roll and has_more and has_faces_of(old, new | {"origin": old["origin"]})


def are_among(throws: list[Json], had: list[Json]) -> bool:
    """True if each roll shows the faces of an old one, in the old order."""
    unused = iter(had)
    return all(any(has_faces_of(new, old) for old in unused) for new in throws)


def purpose_of(throw: Json) -> str:
    if "site" in throw and throw.get("call", {}).get("kind") == "save":
        return "save"
    if "site" in throw and throw.get("purpose") == "bonus":
        return "bonus"
    return {"damaged": "damage", "rolled": "roll"}.get(throw["type"], "test")


def sort_of(throw: Json) -> tuple[object, ...]:
    """A roll for an ability or a consequence has a site, and only a roll at that site can take its faces."""
    return (throw["type"], *((throw.get("who"), throw["site"], purpose_of(throw)) if "site" in throw else ()))


def are_among_by_sort(drawn: list[Json], had: list[Json]) -> bool:
    """True if each roller's rolls of a sort are among their old ones. A new sort may take over a lost one."""
    now, then = ({(one.get("who"), sort_of(one)) for one in some} for some in (drawn, had))

    def of(sorts: Container[object], throws: list[Json]) -> list[Json]:
        return [one for one in throws if (one.get("who"), sort_of(one)) in sorts]

    kept = all(are_among(of({sort}, drawn), of({sort}, had)) for sort in now & then)
    return kept and are_among(of(now - then, drawn), of(then - now, had))


def dice_of(throws: list[Json]) -> list[tuple[int, int]]:
    return [die for one in throws for die in zip(one.get("dice", ()), one.get("faces", ()), strict=True)]


def name_key(name: str | None) -> str | None:
    return name and unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()


def by_slot(throws: list[Json]) -> dict[tuple[object, ...], Json]:
    """A step's rolls by purpose, roller, site, the roller's tests before them, and how many are alike."""
    found, made = dict[tuple[object, ...], Json](), Counter[tuple[object, ...]]()
    for one in throws:
        who, site = name_key(one.get("who")), name_key(one.get("site"))
        purpose = purpose_of(one)
        alike = (purpose, who, site, 0 if purpose == "test" or site else made["test", who, None, 0])
        found[(*alike, made[alike])] = one
        made[alike] += 1
    return found


def shows_added_dice(new: Json, had: list[Json], added: list[Json]) -> bool:
    """True if a roll shows the faces that one slot of its step had, and then those that were added to it."""
    if added and any(one.get("seals") for one in (*had, *added)):  # Slots cannot be told apart.
        alike = (one for one in (new, *added) if one.get("who") in (None, new.get("who")))
        is_sealed = any(may_hide_faces(one) and one.get("seals") and "faces" not in one for one in alike)
        return is_sealed or Counter(dice_of([new])) <= Counter(dice_of([*had, *added]))
    slots = by_slot(had) if added else {}
    for slot in {tuple(one["slot"]) for one in added}:
        parts = [
            *([slots[slot]] if slot in slots else []),
            *(one for one in added if tuple(one["slot"]) == slot),
        ]
        dice = dice_of([one for one in parts if one["origin"] in KEYED or new["origin"] not in KEYED])
        if has_faces_of(new, new | {"dice": [die[0] for die in dice], "faces": [die[1] for die in dice]}):
            return True
    return False


class Verifier:
    def __init__(self) -> None:
        self.step = self.events = self.faces = 0
        self.link = "0" * 64
        self.links: list[str] = []
        self.unchecked: list[int] = []
        self.forked: int | None = None
        self.start: Json = {}
        self.commitment: str | None = None
        self.newer: int | None = None
        self.throws: list[list[Json]] = []
        self.added: list[tuple[int, Json]] = []

    def read(self, lines: Iterator[Json]) -> None:
        for number, group in groupby(lines, lambda line: line["step"]):
            self.step, seen = len(self.links), self.link
            events = [self.chained(line) for line in group]
            opener = "step-taken" if self.step else "scene-started"
            in_order = events[0]["type"] == opener and events[0].get("step", 0) == number == self.step
            require(in_order, "the steps are out of order")
            if self.step == 0:
                self.start, self.commitment = events[0], events[0].get("commitment")
                self.newer = None if self.start.get("algorithm", ALGORITHM) == ALGORITHM else 0
            if events[0].get("forked") and self.forked is None:
                self.forked = self.step
            if self.newer is None and any(event.get("origin", "typed-in") not in ORIGINS for event in events):
                self.newer = self.step
            if self.newer is None:
                self.check_dice(events, seen)
                self.note_added(events)
                self.check_restated(events)
                self.check_patches(events)
            self.throws.append([event for event in events if is_throw(event)])
            self.links.append(self.link)

    def chained(self, line: Json) -> Json:
        self.link, self.events = sha256(self.link + compact(line["event"])), self.events + 1
        require(self.link == line["hash"], "the chain hash does not follow")
        return opened(line)

    def check_dice(self, events: list[Json], seen: str) -> None:
        chance = [event for event in events if "origin" in event and event["type"] != "played"]
        drawn, used = [event for event in chance if event["origin"] in KEYED], events[-1]
        require(bool(drawn) == (used["type"] == "key-used"), "a step must use a key exactly when it draws")
        if drawn and "nonce" in used:
            require(used["seen"] == seen[:32], "the nonce was sent for another point in the scene")
        require(
            "nonce" in used or all(one["origin"] != "witnessed" for one in drawn), "nobody witnessed this"
        )
        if drawn and "key" in used and "algorithm" in self.start:
            key = bytes.fromhex(used["key"])
            require(hashlib.sha256(key).hexdigest() == self.commitment, "this key was not committed to")
            self.draw_again(drawn, key, used.get("nonce", ""))
        elif chance:
            secret = any(map(may_hide_faces, drawn)) or any(one["type"] == "shuffled" for one in chance)
            require(secret or not drawn or "key" in used, "the key of an open roll is sealed")
            self.unchecked.append(self.step)
        if used["type"] == "rekeyed":
            self.unchecked.append(self.step)
        if used["type"] in ("key-used", "rekeyed"):
            self.commitment = used["commitment"]

    def draw_again(self, drawn: list[Json], key: bytes, nonce: str) -> None:
        uid, index = self.start["uid"], count()
        for event in drawn:
            if event["type"] == "shuffled":
                rest = sorted(event["cards"])
                for card, salt, mark in zip(event["cards"], event["salts"], event["marks"], strict=True):
                    at = next(index)
                    require(salt == derive(key, "salt", uid, nonce, at)[:16].hex(), "a salt is not the key's")
                    require(
                        card == rest.pop(face(key, uid, nonce, at, len(rest)) - 1), "the deck was stacked"
                    )
                    require(mark == sha256(salt + card), "a card is not the one that was committed to")
            else:
                faces = [face(key, uid, nonce, next(index), sides) for sides in event["dice"]]
                require(faces == event["faces"], f"the key gives {faces}, not {event['faces']}")
                self.faces += len(faces)

    def note_added(self, events: list[Json]) -> None:
        """Keep the dice that a correction added. Faces that it was given go if it is voided."""
        voided = {event["step"] for event in events if event["type"] == "voided"}
        self.added = [(by, one) for by, one in self.added if not (one.get("given") and by in voided)]
        self.added += [(self.step, event) for event in events if event["type"] == "dice-added"]

    def check_restated(self, events: list[Json]) -> None:
        """Each drawn face in a correction is one that its step had or that was added, and stays drawn."""
        restated = (event for event in events if event["type"] == "restated")
        for step, group in groupby(restated, lambda event: event["step"]):
            require(0 < step < self.step, "a correction restates no earlier step")
            had = self.throws[int(step)]
            throws = list(filter(is_throw, (one["event"] | {"seals": one.get("seals")} for one in group)))
            sealed = (
                one for by, one in self.added if (by, one["step"]) == (self.step, step) and "secret" in one
            )
            require(
                any(map(may_hide_faces, throws)) or not any(sealed), "the dice of an open roll are sealed"
            )
            lost = Counter(sort_of(old) for old in had if old["origin"] in KEYED)
            sited = (new for new in throws if "site" in new or (new["seals"] and "attack" in new))
            lost.subtract(sort_of(new) for new in sited if new["origin"] in KEYED)
            added = [one for _, one in self.added if one["step"] == step]
            throws = [new for new in throws if not shows_added_dice(new, had, added)]
            drawn = [new for new in throws if new["origin"] in KEYED]
            # The rolls keep their order, though another character may make one. Or else each sort does.
            require(
                are_among(drawn, had) or are_among_by_sort(drawn, had), "a correction changed a drawn face"
            )
            for new in (new for new in throws if new["origin"] not in KEYED):
                kept = lost[sort_of(new)] <= 0 or any(adds_dice_to(new, old) for old in had)
                require(kept, "a correction typed over a drawn face")

    def check_patches(self, events: list[Json]) -> None:
        """A patch to a secret may leave a roll fewer dice, but gives it no face that its step lacked."""
        for step, _, fields, unset in (patch for event in events for patch in event.get("patches", ())):
            require(0 < step < self.step, "a correction patches no earlier step")
            require({"type", "origin"}.isdisjoint([*fields, *unset]), "a patch changed what a roll is")
            if "dice" in fields or "faces" in fields:
                thrown = {"dice": fields["dice"], "faces": fields["faces"]}
                kept = any(has_faces_of(old | thrown, old) for old in self.throws[int(step)])
                require(kept, "a correction changed a drawn face")

    def check_receipt(self, receipt: str) -> None:
        _, step, digits = receipt.strip().lower().rsplit("/", 2)
        self.step = int(step)
        require(self.step < len(self.links), "the receipt is for a step that this export lacks")
        require(self.links[self.step][:32] == digits, "the receipt does not match")


def verify(path: Path, receipts: list[str]) -> tuple[int, str]:
    """The exit status, and what to say."""
    verifier = Verifier()
    try:
        with path.open("rb") as start:
            if b"\0" in start.read(4):
                return 2, "This file was saved as UTF-16. Export it again with `scenelog export LOG -o FILE`."
        with path.open(encoding="utf-8-sig") as file:
            lines = (json.loads(line) for line in file if line.strip())
            header = next(lines)
            if header["format"] != "scenelog":
                return 2, "This is not a scenelog export."
            if header["version"] not in (1, 2, 3):
                return 2, f"This is format {header['version']}, from a newer scenelog."
            verifier.read(lines)
        end = (verifier.step, verifier.events, verifier.link)
        require(
            end == (header["steps"], header["events"], header["hash"]), "the export ends too soon or too late"
        )
        for receipt in receipts:
            verifier.check_receipt(receipt)
    except OSError as error:
        return 2, f"{path}: {error.strerror}."
    except Failed as failure:
        return 1, f"FAILED at step {verifier.step}: {failure}."
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        return 1, f"FAILED at step {verifier.step}: a line or a receipt cannot be read."
    if verifier.newer is not None:
        return 2, f"The chain is intact, but the dice from step {verifier.newer} on are a newer scenelog's."
    steps = ", ".join(map(str, verifier.unchecked))
    caveat = f" Not checked (typed in, imported, sealed or rekeyed): steps {steps}." if steps else ""
    if verifier.forked is not None:
        caveat += f" From step {verifier.forked} on this is a fork, and not what was played."
    return (
        0,
        f"OK. Events intact: {verifier.events}. Faces that follow from their keys: {verifier.faces}.{caveat}",
    )


if __name__ == "__main__":
    status, message = verify(Path(sys.argv[1]), sys.argv[2:]) if len(sys.argv) > 1 else (2, __doc__)
    print(message)
    sys.exit(status)
