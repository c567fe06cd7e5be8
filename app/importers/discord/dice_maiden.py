"""Dice Maiden's replies, old and new. They list the faces, but only the request says which dice those are."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..common import BadEntry, RollBuilder
from .posts import Post, plain

_NAME = re.compile(r"🎲 \*\*(.{1,100}?)\*\* |(?:🎲 )?(.{1,100}?) (?=Request:|Rolls?:|Result:)")
_PRIVATE = "Private Roll"
_REQUEST = re.compile(r"Request: (?:`\[?([^`]*?)\]?`|\[([^\[\]]*)\])")
_PRIVATE_REQUEST = re.compile("^(?=`)")
_TALLY = re.compile(r"(?:^|Roll: )((?:[-+*/, `~]*\[[^\[\]]*\])+)")
_LIST = re.compile(r"([^\[\]]*)\[([^\[\]]*)\]")
_TOTAL = re.compile(r"(?:= \*\*|Result: `?)(-?[0-9]+(?:\.[0-9]+)?)")
_SET_LABEL = re.compile("Set [0-9]+")
_SET_COUNT = re.compile("^[0-9]+ +(?=[0-9a-zA-Z])")
_LABEL = re.compile(r"\s*\*\*(.*)\*\*: (?=Roll: |= )")
_SUM_OF_SETS = re.compile(r"\*\*Total: |Results Total:")
_REMARK = re.compile(r" ?\([^()]*\)")

_DICE = re.compile(r"(?<![a-z])[0-9]*d([1-9][0-9]{0,14}|%|f)(.*)")
_KEEP = re.compile(r"(?<![a-z])(k|kl|km|d)([0-9]{1,4})")
_SHORTHANDS = {
    r"^([0-9]+ )?\+d([0-9]+)": r"2d\2 k1",
    r"^([0-9]+ )?-d([0-9]+)": r"2d\2 kl1",
    r"^([0-9]+ )?[-+]d%": "d10",
    r"\bdd([1-9])([1-9])\b": r"d\1 + d\2",
    r"\bdndstats\b": "4d6 k3",
    r"\b(attack|skill|save)\b": "d20",
    r"\b([0-9]+(cod|wod)[0-9r]*|(sp|ex)[0-9]+(t[0-9]+)?)\b": "d10",
    r"\b(age|(sr|snm)[0-9]+|[0-9]+(yz|wh[0-9]+|hs[nkh][0-9]*))\b": "d6",
}
"""The bot's names for the rolls of some games, each with a formula that has the same dice."""


class _Dice(NamedTuple):
    sides: int | None
    """The number of sides, or None for Fate dice."""
    keeps: list[tuple[str, str]]
    """The options that keep or drop some, such as `("k", "3")`."""


def read_dice_maiden(content: str, request_of: Callable[[str], str]) -> tuple[Post, bool]:
    """Read a reply, and say whether it is private.

    The oldest replies leave the request out, so `request_of` gives what a person last asked for.
    """
    post, request = Post(), ""
    lines = list(post.readable(content.splitlines()))
    if not lines or not (named := _NAME.match(lines[0])):
        post.lines = lines
        if any(map(_TALLY.search, lines)):
            post.faults.append(BadEntry("not-a-roll"))
        return post, False
    name, lines[0] = named[1] or named[2], lines[0][named.end() :]
    if is_private := name == _PRIVATE:
        lines[0] = _PRIVATE_REQUEST.sub("Request: ", lines[0])
    else:
        post.user = name
    for line in lines:
        line, _, reason = line.partition(" Reason: ")
        if asked := _REQUEST.search(line):
            request, line = asked[1] or asked[2] or "", _REQUEST.sub("", line, count=1)
        if label := _LABEL.match(line):
            post.lines.append("" if _SET_LABEL.fullmatch(label[1]) else label[1])
            line = line[label.end() :]
        tally, total = _TALLY.search(line), _TOTAL.search(line)
        if (tally or total) and not _SUM_OF_SETS.match(line):
            request = request or request_of(name)
            _add_roll(request, tally[1] if tally else "", total and total[1], post)
        elif line.strip() != "Rolls:":
            post.lines.append(plain(line))
        post.lines.append(plain(reason))
    if request and not post.rolls:
        post.faults.append(BadEntry("not-a-roll"))
    return post, is_private


def _add_roll(request: str, tally: str, total: str | None, post: Post) -> None:
    groups, struck = _groups(tally)
    results, asked = RollBuilder(post.faults), _dice_of(request)
    if len(asked) != len(groups) and len({dice.sides for dice in asked}) == 1:
        asked = [_Dice(asked[0].sides, [])] * len(groups)
    if len(asked) == len(groups):
        for dice, faces in zip(asked, groups, strict=True):
            may_drop = dice.keeps or not any(other.keeps for other in asked)
            dropped = _take(faces, struck) if struck and may_drop else _dropped(faces, dice.keeps)
            for at, face in enumerate(faces):
                if dice.sides is None:
                    results.other("dF", face or "0", kept=at not in dropped)
                else:
                    results.face(dice.sides, face, kept=at not in dropped)
    elif groups:
        post.faults.append(BadEntry("unplaced-faces", formula=request[:60] or plain(tally)[:60]))
        for face in (face for faces in groups for face in faces):
            results.other("?", face, kept=True)
    post.rolls.append(results.roll(_SET_COUNT.sub("", request), total))


def _groups(tally: str) -> tuple[list[list[str]], Counter[str]]:
    """The faces of each group of dice, and the struck faces, which repeat some of them."""
    groups: list[list[str]] = []
    struck = Counter[str]()
    for before, written in _LIST.findall(tally):
        faces = [plain(face) for face in _REMARK.sub("", written).split(",")] if written else []
        if before.endswith("~~"):
            struck |= Counter(faces)
        elif groups and "," in before:  # The older bot lists a group's explosions after a comma.
            groups[-1] += faces
        else:
            groups.append(faces)
    return groups, struck


def _dice_of(request: str) -> list[_Dice]:
    """The dice of each term of a request. In `4d6 d1`, the second `d` drops a die."""
    request = request.lower().partition("!")[0].strip()
    for shorthand, formula in _SHORTHANDS.items():
        request = re.sub(shorthand, formula, request)
    return [
        _Dice(None if found[1] == "f" else int(found[1].replace("%", "100")), _KEEP.findall(found[2]))
        for term in re.split("[-+*/]", request)
        if (found := _DICE.search(term))
    ]


def _take(faces: Sequence[str], struck: Counter[str]) -> set[int]:
    """The places of the faces that are struck. Each is taken out of `struck`, so that it drops one die."""
    dropped: set[int] = set()
    for at, face in reversed(list(enumerate(faces))):
        if struck[face] > 0:
            struck[face] -= 1
            dropped.add(at)
    return dropped


def _dropped(faces: Sequence[str], keeps: Sequence[tuple[str, str]]) -> set[int]:
    """The places of the faces that a request drops, since the older bot does not mark them."""
    kept = sorted(range(len(faces)), key=lambda at: faces[at].zfill(20), reverse=True)
    for option, number in keeps:
        spare = max(0, len(kept) - int(number))
        start = {"kl": spare, "km": spare // 2}.get(option, 0)
        kept = kept[:spare] if option == "d" else kept[start : start + int(number)]
    return set(range(len(faces))) - set(kept)
