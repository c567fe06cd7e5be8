"""rollem's replies, with a roll on each line: `'label', ` 14 ` ⟵ [**6**, 5, 3, ~~2~~] 4d6dl1`."""

import re

from ..common import BadEntry, RollBuilder
from .posts import Post, listed, plain

_ARROW = "⟵"
_GROUP = re.compile(r"\[([^\[\]]*)\] ?[0-9]*d([1-9][0-9]{0,14}|F)", re.IGNORECASE)
_LIST = re.compile(r"\[[^\[\]]*\] ?")
_MENTION = re.compile(r"(?:@(.{1,100}?)|<@!?[0-9]+>),(?: |$)")
_VERDICTS = ("Success!", "Failure!")


def read_rollem(content: str) -> Post:
    post = Post()
    for at, line in enumerate(post.readable(content.splitlines())):
        if at == 0 and (mention := _MENTION.match(line)):
            post.user, line = mention[1], line[mention.end() :]
        # The label is the person's own text, so dice in it were never rolled.
        label, _, roll = line.rpartition("', ")
        total, _, workings = roll.partition(_ARROW)
        if _GROUP.search(workings):
            post.lines.append(label.removeprefix("'"))
            _add_roll(plain(total), workings, post)
        else:
            post.lines.append(plain(line))
            if _LIST.search(workings):
                post.faults.append(BadEntry("not-a-roll"))
    return post


def _add_roll(total: str, workings: str, post: Post) -> None:
    """Read the lists that a formula follows. Any other list repeats them, with a bonus added to each."""
    results = RollBuilder(post.faults)
    for faces, sides in _GROUP.findall(workings):
        for value, struck in listed(faces) if faces.strip() else ():
            if sides.isdigit():
                results.face(int(sides), value, kept=not struck)
            else:
                results.other("dF", value or "0", kept=not struck)
    if total in _VERDICTS:
        post.lines.append(total)
    post.rolls.append(results.roll(plain(_LIST.sub("", workings.rpartition(_ARROW)[2])), total))
