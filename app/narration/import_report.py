"""What came of an import."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ...scenes.importing import Added, Mistakes
from ...text import Message
from .lines import Line, faint, line, name
from .story.imports import say, words

_MOST_LISTED = 20
_MOST_NAMED = 4


def added_to(log: str, added: Added) -> Iterator[Line]:
    if not added.scenes:
        yield say("nothing-new", log=log)
        return
    rolls, steps = words("count-rolls", count=added.rolls), words("count-steps", count=added.steps)
    key = "added-with-secrets" if added.secret_rolls else "added"
    yield say(key, rolls=rolls, steps=steps, log=log, count=added.secret_rolls)
    if added.known:
        yield say("had-already", count=added.known)
    yield say("scenes", count=len(added.scenes), names=_first_few(added.scenes))


def repaired(mistakes: Mistakes) -> Iterator[Line]:
    if not mistakes.retired:
        yield say("nothing-to-repair")
        return
    count = len(mistakes.scenes)
    yield say("repaired", count=count, names=_first_few(mistakes.scenes), faults=_faults(mistakes))
    yield say("retired", count=count, names=_first_few(mistakes.retired))
    if mistakes.exposed:
        yield say("already-seen")


def unrepaired(log: str, mistakes: Mistakes) -> Iterator[str]:
    if mistakes.scenes and not mistakes.retired:
        names = _first_few(mistakes.scenes)
        yield str(words("holds-mistakes", log=log, faults=_faults(mistakes), names=names))


def _faults(mistakes: Mistakes) -> Message:
    doubled, exposed = words("doubled", count=mistakes.doubled), words("exposed", count=mistakes.exposed)
    if mistakes.doubled and mistakes.exposed:
        return words("doubled-and-exposed", doubled=doubled, exposed=exposed)
    return doubled if mistakes.doubled else exposed


def players_of(players: Mapping[str, Sequence[str]]) -> list[Line]:
    lines: list[Line] = []
    for player, names in islice(players.items(), _MOST_LISTED):
        others = [who for who in names if who != player]
        lines.append(line(name(player), faint(f"  {_first_few(others)}") if others else ""))
    more = len(players) - _MOST_LISTED
    return lines + [say("more-players", "faint", count=more)] * (more > 0)


def unused(columns: Sequence[str]) -> Iterator[str]:
    if columns:
        quoted = [words("quoted", text=heading) for heading in columns]
        yield str(words("unused-columns", count=len(columns), columns=quoted))


def unread(skipped: Sequence[tuple[str, str]], count: int) -> Iterator[str]:
    yield from (str(words("skipped", place=place, cause=cause)) for place, cause in skipped[:_MOST_LISTED])
    if count:
        key = "unread-many" if count > _MOST_LISTED else "unread"
        yield str(words(key, count=count, listed=len(skipped)))


def _first_few(names: Sequence[str]) -> str | Message:
    listed, more = ", ".join(names[:_MOST_NAMED]), len(names) - _MOST_NAMED
    return words("and-more", names=listed, count=more) if more > 0 else listed
