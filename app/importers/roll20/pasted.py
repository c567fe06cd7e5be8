"""Roll20's chat as it is copied from the browser: `Name: rolling 2d6`, a face on each line, and `= 7`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path

from ....events import RolledElsewhere
from ....scenes.importing import ChatMessage
from ..buffer import MessageBuffer
from ..common import UNKNOWN, BadEntry, FileHead, RollBuilder, words
from ..ids import MessageIds
from ..markup import squeezed
from .page import add_shown, terms_in

_STAMP = re.compile(r"([A-Z][a-z]{2,8} [0-9]{1,2}, [0-9]{4} )?([0-9]{1,2}:[0-9]{2}) ?([AP]M) ?")
_MARK = r"(\((?:To GM|Secret|Super ?secret)\) ?)"
_ROLL = re.compile(rf"(?:(.{{0,200}}?) ?: ?)??{_MARK}?rolling (.+)", re.IGNORECASE)
_MARK_ALONE = re.compile(_MARK, re.IGNORECASE)
_NAME = re.compile(r"([^:]{0,60}):(?!//|(?<=[0-9]:)[0-9]{2}|[-()DP]$)(.*)")
_WHISPER = re.compile(r"\((To|From) ([^:]{1,200}?)\) ?: ?(.*)")
_MOST_WORDS_IN_A_NAME = 8

_WORKING = re.compile(r"[-+*/ ]*(?:[({]|(?:floor|ceil|round|abs)\()|[-+0-9. */]+[({]")
_TOTAL = re.compile(r"= ?(-?[0-9]{1,30}(?:\.[0-9]{1,30})?)(?: ?[A-Za-z]{1,12})?$")
_ON_ONE_LINE = re.compile(r"([^()]{1,200}?) ?(\{?\(.*)")
_FACES_ON_LINES = re.compile(r"\(\n([^()]*)\n\)")
_FACES_IN_A_LINE = re.compile(r"\(([^()]*)\)")
_KEEP = re.compile(r"(kh|kl|k|dh|dl|d)([0-9]{1,9})")
_REROLL = re.compile(r"r(o?)([<>=]?)([0-9]{0,9})")
_BARE_NUMBERS = re.compile(r"-?[0-9.]+(?: [-+|]? ?[0-9.]+)*")


@dataclass
class _Entry:
    """One message, while its lines are being gathered."""

    line: int
    at: int | None
    who: str
    readers: tuple[str, ...] | None
    formula: str | None = None
    lines: list[str] = field(default_factory=list[str])
    total: str | None = None


def is_roll20_paste(head: FileHead) -> bool:
    entries = _Splitter().entries(enumerate(map(squeezed, head.lines), 1))
    return any(entry.total is not None for entry in entries)


def read_roll20_paste(path: Path, buffer: MessageBuffer) -> None:
    ids, above, buffer.public_names = MessageIds("roll20:pasted-"), None, set()
    with path.open(encoding="utf-8-sig") as file:
        for entry in _with_dated_heading(_Splitter().entries(_numbered(file))):
            buffer.report_progress(file)
            faults: list[BadEntry] = []
            message = _message(entry, faults)
            # With no time, only the rolls above can tell this message from its like in another paste.
            message.id = ids.of(message, context=(above if entry.at is None else None, bool(message.rolls)))
            above = message.id if message.rolls else above
            buffer.put(message, words("line", number=entry.line), faults)


def _numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    return ((number, text) for number, line in enumerate(lines, 1) if (text := squeezed(line)))


def _with_dated_heading(entries: Iterator[_Entry]) -> Iterator[_Entry]:
    """Give the page's heading the first message's time, or it would be a scene by itself."""
    opening = list(islice(entries, 2))
    if opening and opening[0].at is None and opening[0].formula is None:
        opening[0].at = opening[-1].at
    return chain(opening, entries)


class _Splitter:
    """Gathers lines into messages. A name and a time hold until the next, since Roll20 omits repeats."""

    def __init__(self) -> None:
        self._at: int | None = None
        self._who = UNKNOWN
        self._readers: tuple[str, ...] | None = None
        self._known: set[str] = set()
        self._names_are_tight = False
        """True once a name has had no space after its colon, so that `Range: 30 ft` is not a name."""
        self._marked = self._stamped = False

    def entries(self, lines: Iterable[tuple[int, str]]) -> Iterator[_Entry]:
        entry: _Entry | None = None
        for number, line in lines:
            if entry is not None and _goes_on_rolling(entry, line):
                _add_working(entry, line)
                continue
            if stamp := _STAMP.match(line):
                line = self._after_stamp(stamp, line)
            if _MARK_ALONE.fullmatch(line):
                self._marked = True
            elif line:
                begun, text = self._begin(number, line)
                if begun or entry is None or entry.formula is not None or self._marked or self._stamped:
                    yield from [entry] if entry and (entry.formula or entry.lines) else ()
                    entry = begun or self._entry(number)
                entry.lines += [text] if text else []
                self._marked = self._stamped = False
        yield from [entry] if entry and (entry.formula or entry.lines) else ()

    def _after_stamp(self, stamp: re.Match[str], line: str) -> str:
        """Take the time from the start of a line, unless it is part of what somebody said."""
        rest = line[stamp.end() :]
        if rest and not _NAME.match(rest):
            return line
        self._stamped = True
        with suppress(ValueError):  # Today's messages have no date, and keep the time of those above.
            local = datetime.strptime(f"{stamp[1]}{stamp[2]}{stamp[3]}", "%B %d, %Y %I:%M%p")
            self._at = max(self._at or 0, int(local.replace(tzinfo=UTC).timestamp() * 1000))
        return rest

    def _begin(self, number: int, line: str) -> tuple[_Entry | None, str]:
        """The message that a line begins, if it does, and the text that is left of the line."""
        if whisper := _WHISPER.match(line):
            self._who = whisper[2] if whisper[1] == "From" else UNKNOWN
            self._readers = () if whisper[2] == "GM" else (whisper[2],)
            line = whisper[3]
        if roll := _roll_in(line):
            if roll[1] and not whisper:
                self._speaks(roll[1])
                self._names_are_tight = f"{roll[1]}: " not in line
            self._marked |= bool(roll[2])
            return _with_formula(self._entry(number), roll[3]), ""
        if not whisper and (named := _NAME.match(line)) and self._is_a_name(named[1].strip(), named[2]):
            self._speaks(named[1].strip() or UNKNOWN)
            line = named[2].strip()
            if _MARK_ALONE.fullmatch(line):
                self._readers, line = (), ""
            return self._entry(number), line
        return self._entry(number) if whisper else None, line

    def _is_a_name(self, name: str, rest: str) -> bool:
        if name in self._known or name.endswith("(GM)") or self._stamped:
            return True
        if self._readers is not None:  # A heading inside a whisper must not make the rest of it public.
            return False
        spaced = self._names_are_tight and rest.startswith(" ")
        return not spaced and len(name.split()) <= _MOST_WORDS_IN_A_NAME

    def _speaks(self, name: str) -> None:
        self._who, self._readers = name, None
        self._known.add(name)

    def _entry(self, number: int) -> _Entry:
        return _Entry(number, self._at, self._who, () if self._marked else self._readers)


def _roll_in(line: str) -> re.Match[str] | None:
    found = _ROLL.fullmatch(line)
    return found if found and terms_in(found[3]) else None


def _with_formula(entry: _Entry, written: str) -> _Entry:
    entry.formula = written
    if _TOTAL.search(written) and (joined := _ON_ONE_LINE.fullmatch(written)):
        entry.formula = joined[1]
        _add_working(entry, joined[2])
    return entry


def _goes_on_rolling(entry: _Entry, line: str) -> bool:
    if entry.formula is None or entry.total is not None:
        return False
    if not entry.lines:
        return _WORKING.match(line) is not None
    return line[0] in ")}" or not (_NAME.match(line) or _STAMP.match(line) or _roll_in(line))


def _add_working(entry: _Entry, line: str) -> None:
    if entry.lines[-1:] == ["="]:
        line = entry.lines.pop() + line
    if total := _TOTAL.search(line):
        entry.total, line = total[1], line[: total.start()].strip()
    entry.lines.append(line)


def _message(entry: _Entry, faults: list[BadEntry]) -> ChatMessage:
    message = ChatMessage("", entry.at, entry.who, entry.who, " ".join(entry.lines), readers=entry.readers)
    if entry.formula is not None and entry.total is not None:
        message.text, message.rolls = "", (_roll(entry.formula, entry, faults),)
    elif entry.formula is not None:
        message.text = f"rolling {entry.formula} {message.text}".strip()
        faults.append(BadEntry("unfinished-roll", formula=entry.formula[:60]))
    elif any(map(_BARE_NUMBERS.fullmatch, entry.lines)):
        faults.append(BadEntry("bare-numbers"))
    return message


def _roll(formula: str, entry: _Entry, faults: list[BadEntry]) -> RolledElsewhere:
    working, results, terms = "\n".join(entry.lines), RollBuilder(faults), terms_in(formula)
    groups: list[str] = _FACES_ON_LINES.findall(working) or _FACES_IN_A_LINE.findall(working)
    if not groups:
        faults.append(BadEntry("no-faces-drawn", formula=formula[:60]))
    for at, group in enumerate(groups):
        # A formula may name more dice than it rolls, in a remark after it.
        dice, modifiers = terms[at] if len(groups) <= len(terms) else (None, "")
        is_fate = dice is not None and dice.sides == "f"
        values = [value for one in re.split(r"\s" if is_fate else r"[\n+]", group) if (value := one.strip())]
        shown = list(zip(values, _kept(values, modifiers.lower()), strict=True))
        add_shown(results, {dice} if dice else set(), [*shown], formula)
    return results.roll(formula, entry.total)


def _kept(values: list[str], modifiers: str) -> list[bool]:
    """Work out which of one group's dice count, since the text does not mark those that were dropped."""
    if not all(value.isdecimal() and len(value) < 16 for value in values):
        return [True] * len(values)
    faces, live, rerolled = list(map(int, values)), list[int](), False
    rules = _REROLL.findall(modifiers)[:20]
    for at, face in enumerate(faces):
        again = any(
            _meets(face, sign, int(limit or 1)) and not (once and rerolled) for once, sign, limit in rules
        )
        rerolled = again and at + 1 < len(faces)
        live += [] if rerolled else [at]
    if keep := _KEEP.search(modifiers):
        live.sort(key=faces.__getitem__, reverse=keep[1] in ("k", "kh", "dh"))
        live = live[: int(keep[2])] if keep[1].startswith("k") else live[int(keep[2]) :]
    counted = set(live)
    return [at in counted for at in range(len(faces))]


def _meets(face: int, sign: str, limit: int) -> bool:
    """Compare as Roll20 does, where `<2` includes 2."""
    return face <= limit if sign == "<" else face >= limit if sign == ">" else face == limit
