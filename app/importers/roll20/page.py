"""A Roll20 archive that was saved without its data, from the messages as the page drew them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TextIO

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ....events import RolledElsewhere
from ....scenes.importing import ChatMessage
from ..buffer import MessageBuffer
from ..common import LABEL, UNKNOWN, BadEntry, RollBuilder, words
from ..ids import DRAWN, MessageIds
from ..markup import Markup, classes_of, squeezed, text_of, words_of
from .rolls import Explosion, add_faces

_DIE_CLASS = re.compile(r"\bd([0-9]{1,15}|F)\b", re.IGNORECASE)
_DIE = re.compile(
    r"(?:(?<![0-9a-z])([0-9]+)|(?<![a-z]))(?:d([0-9]{1,15}|f|%)([!<>=0-9a-z]*)|t(?=\[\]))", re.IGNORECASE
)
_EXPLOSION = re.compile(r"!([!p])([<>=0-9])?", re.IGNORECASE)
_SHOWN = re.compile(r"""<span class=["']?basicdiceroll([^<>]*)>([^<>]*)</span>""")
_SHOWN_TOGETHER = re.compile(r"\(((?:\s*\+?\s*<span [^<>]*>[^<>]*</span>)+)\s*\)")
_TOOLTIPS = ("original-title", "data-original-title", "title")
_FATE_FACES = ("+", "-", "−")

Shown = list[tuple[object, bool]]
"""The values of some dice, each with whether it was kept."""

CHUNK = 1 << 18
_MESSAGE = re.compile(r"""<div\s(?:[^<>]{0,300}\s)?class=["']message[\s"']""")
_LONGEST_START = 400
_NOT_THE_TEXT = ".by, .tstamp, .avatar, .formula, .rolled, .rollresult > strong"

_WHISPER = re.compile(r"\((To|From) (.+)\)")

_ID_DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_ID = re.compile(r"-[-\w]{19}", re.ASCII)
_DAY = 24 * 60 * 60 * 1000


class Dice(NamedTuple):
    sides: str
    """A number, `f` for Fate dice, or nothing for a table."""
    explosion: Explosion | None = None


def read_page(path: Path, buffer: MessageBuffer) -> None:
    page, buffer.public_names = _PageReader(), set()
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, html in enumerate(_pieces(file), 1):
            buffer.report_progress(file)
            node = LexborHTMLParser(html).css_first("div.message")
            if node is None:
                buffer.skip(words("message", id=number), BadEntry("not-a-message"))
            elif "system" not in classes_of(node):  # The page's own tips, which nobody sent.
                faults: list[BadEntry] = []
                buffer.put(page.message(node, faults), words("message", id=number), faults)


def _pieces(file: TextIO) -> Iterator[str]:
    """Cut the page at each message, so that only one is parsed at a time."""
    piece: list[str] | None = None
    text = ""
    while chunk := file.read(CHUNK):
        text, done = text + chunk, 0
        for start in _MESSAGE.finditer(text):
            if piece is not None:
                yield "".join([*piece, text[done : start.start()]])
            piece, done = [start[0]], start.end()
        safe = max(done, len(text) - _LONGEST_START)
        if piece is not None:
            piece.append(text[done:safe])
        text = text[safe:]
    if piece is not None:
        yield "".join([*piece, text])


class _PageReader:
    """Reads a page's messages in order. Only the first of a speaker's run has the name and the time."""

    def __init__(self) -> None:
        self._speaker = UNKNOWN
        self._stamped: int | None = None
        self._at: int | None = None
        self._ids = MessageIds(DRAWN)

    def message(self, node: LexborNode, faults: list[BadEntry]) -> ChatMessage:
        classes, key = classes_of(node), (node.attributes.get("data-messageid") or "")[:200]
        if by := node.css_first(".by"):
            self._speaker = squeezed(by.text()).removesuffix(":") or UNKNOWN
        self._note_time(node, key)
        who, readers = (UNKNOWN if classes & {"emote", "desc"} else self._speaker), ()
        if whisper := _WHISPER.fullmatch(who):  # The other party is whoever saved the page.
            who, readers = (UNKNOWN, (whisper[2],)) if whisper[1] == "To" else (whisper[2], ())
        secret = bool(whisper) or any(re.search("private|whisper|secret|hidden", one) for one in classes)
        blind = any("secret" in one or "hidden" in one for one in classes)
        audience = None if not secret else () if blind else (who, *readers)
        markup = Markup(node)
        rolls = tuple(_drawn_rolls(node, markup, faults))
        for part in node.css(_NOT_THE_TEXT):
            markup.leave_out(part)
        text, full_text = markup.words()
        message = ChatMessage(f"roll20:{key}", self._at, who, who, text, rolls, audience, full_text)
        message.id = message.id if key else self._ids.of(message)
        return message

    def _note_time(self, node: LexborNode, key: str) -> None:
        """Update the time. An id holds it exactly, while a stamp has no zone and may have no date."""
        if stamp := node.css_first(".tstamp"):
            self._stamped = None
            with suppress(ValueError):
                local = datetime.strptime(squeezed(stamp.text()), "%B %d, %Y %I:%M%p")
                self._stamped = max(0, int(local.replace(tzinfo=UTC).timestamp() * 1000))
        at = _time_in(key)
        if self._stamped is not None and (at is None or abs(at - self._stamped) > _DAY):
            at = self._stamped
        if at is not None:
            self._at = max(at, self._at or 0)  # The page's order stands.


def _time_in(key: str) -> int | None:
    """The milliseconds that the first eight digits of a message's id spell."""
    if not _ID.fullmatch(key):
        return None
    return reduce(lambda at, digit: at * 64 + _ID_DIGITS.index(digit), key[:8], 0)


def _drawn_rolls(message: LexborNode, markup: Markup, faults: list[BadEntry]) -> Iterator[RolledElsewhere]:
    # The formula is drawn twice, and its inline rolls with it.
    repeated = {node.mem_id for node in message.css(".formattedformula .inlinerollresult")}
    for node in message.css(".inlinerollresult"):
        if node.mem_id not in repeated and (roll := _inline_roll(node, faults)):
            yield replace(roll, secret=markup.is_secret(node))
    if first := message.css_first(".formula, .diceroll"):
        yield replace(_roll(message, faults), secret=markup.is_secret(first))


def _roll(message: LexborNode, faults: list[BadEntry]) -> RolledElsewhere:
    """Read a drawn roll. Only its formula says if a die explodes, or is a Fate die drawn as a d6."""
    written = message.css_first(".formula")
    formula = " ".join(written.text().split()).removeprefix("rolling ") if written else ""
    results, named = RollBuilder(faults), _dice_in(formula)
    runs = groupby(message.css(".diceroll"), lambda die: (die.parent and die.parent.mem_id, _size(die)))
    groups = [(size, [_shown(die) for die in dice]) for (_, size), dice in runs]
    for at, (size, shown) in enumerate(groups):
        alike = {dice for dice in named if dice.sides in (size, "f" if size == "6" else size)}
        if len(groups) == len(named) and named[at].sides in (size, "f", ""):
            alike = {named[at]}
        elif any(value in _FATE_FACES for value, _ in shown):
            alike = {Dice("f")}
        add_shown(results, alike or {Dice(size)}, shown, formula)
    if named and not groups:
        faults.append(BadEntry("no-faces-drawn", formula=formula[:60]))
    return results.roll(formula, text_of(message.css_first(".rolled")).partition(" ")[0])


def _size(die: LexborNode) -> str:
    return found[1].lower() if (found := _DIE_CLASS.search(die.attributes.get("class") or "")) else ""


def _shown(die: LexborNode) -> tuple[object, bool]:
    return text_of(die.css_first(".didroll") or die), "dropped" not in classes_of(die)


def _inline_roll(node: LexborNode, faults: list[BadEntry]) -> RolledElsewhere | None:
    """Read an inline roll from its tooltip: `Rolling 2d6+1 = (<span …>2</span>+<span …>3</span>)+1`."""
    tip = next(filter(None, map(node.attributes.get, _TOOLTIPS)), "")
    formula, _, working = tip.partition("Rolling ")[2].rpartition(" = ")
    results, formula = RollBuilder(faults), words_of(formula).full
    named, groups = _dice_in(formula), _SHOWN_TOGETHER.findall(working)
    all_grouped = sum(group.count("<span") for group in groups) == working.count("<span")
    if not _SHOWN.search(tip):
        if tip and not named:  # A sheet works out every bonus as an inline roll.
            return None
        faults.append(BadEntry("no-faces-drawn", formula=formula[:60] or text_of(node)[:60]))
    elif all_grouped and len(groups) == len(named):
        for dice, group in zip(named, groups, strict=True):
            add_shown(results, {dice}, _spans(group), formula)
    else:
        add_shown(results, set(named), _spans(tip), formula)
    return results.roll(formula, text_of(node))


def _spans(html: str) -> Shown:
    return [(value.strip(), "dropped" not in classes) for classes, value in _SHOWN.findall(html)]


def _dice_in(formula: str) -> list[Dice]:
    return [dice for dice, _ in terms_in(formula)]


def terms_in(formula: str) -> list[tuple[Dice, str]]:
    """The groups of dice in a formula, each with its modifiers, such as `kh1`."""
    return [
        (Dice(sides.lower().replace("%", "100"), _explosion(modifiers)), modifiers)
        for number, sides, modifiers in _DIE.findall(LABEL.sub("[]", formula))
        if number != "0"
    ]


def _explosion(modifiers: str) -> Explosion | None:
    if (found := _EXPLOSION.search(modifiers)) is None:
        return None
    return "opaque" if found[2] else "compounding" if found[1] == "!" else "penetrating"


def add_shown(results: RollBuilder, candidates: set[Dice], shown: Shown, formula: str) -> None:
    """Add shown values to a roll. `candidates` are the dice of the formula that they could belong to."""
    if len(candidates) != 1:
        for value, kept in shown:
            results.unread("d?", value, BadEntry("unplaced-faces", formula=formula[:60]), kept=kept)
    elif (dice := next(iter(candidates))).sides.isdecimal():
        add_faces(results, int(dice.sides), shown, dice.explosion)
    else:
        for value, kept in shown:
            results.other(f"d{dice.sides.upper() or '?'}", value, kept=kept)
