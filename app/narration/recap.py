"""A night on one page of Markdown, for a group's chat, in which users' text must stay text."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ...scenes import Recording
from ...scenes.looking_back import UnreadableScene, distinct_scenes, played, skipping_damaged, words
from ...scenes.looking_back.highlights import Highlights, highlights, last_night, public_view
from ...text import name_key
from .lines import Line, Span, joined, line, plain, strong, utc
from .looking_back import left_out, say
from .looking_back.recap_lines import at_stake, downed, still_open, turning_point, unlikely
from .markup import marked_up
from .story.context import names

_markdown = partial(marked_up, format="markdown")

_MOST_LINES = 6
_MOST_SURPRISES = 4
_FACES_COUNT_LESS = 8
_MOST_TITLES = 4
_LONGEST_TEXT = 160


class RecapSection(NamedTuple):
    key: str
    """One of `stakes`, `turns`, `rolls`, `fallen` and `open`."""
    heading: str
    lines: list[Line]


class Recap(NamedTuple):
    title: str
    summary: Line
    sections: list[RecapSection]
    """The sections that have something to tell."""
    scenes: list[str]
    warning: str | None = None
    """A warning, if the page says anything that is kept from some player."""
    unreadable: tuple[UnreadableScene, ...] = ()

    @property
    def markdown(self) -> str:
        blocks = [f"# {_markdown(line(self.title))}"]
        blocks += [f"> {_markdown(line(strong(self.warning)))}"] if self.warning else []
        blocks.append(_markdown(self.summary))
        for _, heading, lines in self.sections:
            blocks.append("\n".join([f"## {heading}", *(f"- {_markdown(one)}" for one in lines)]))
        return "\n\n".join(blocks) + "\n"

    def data(self) -> dict[str, Any]:
        """The recap for JSON, with each line as plain text."""
        sections = [one._asdict() | {"lines": list(map(plain, one.lines))} for one in self.sections]
        return self._asdict() | {
            "summary": plain(self.summary),
            "sections": sections,
            "markdown": self.markdown,
            "unreadable": [one._asdict() for one in self.unreadable],
        }


def recap(recordings: Iterable[Recording], *, secrets: bool = False) -> Recap:
    """The last night among these scenes, in the reader's language.

    It holds only what every player knows, unless `secrets` lets it hold all that the recordings do.
    """
    page, unreadable = skipping_damaged(played(recordings), partial(_recap, secrets=secrets))
    return page._replace(summary=joined([page.summary, *left_out(unreadable)], " "), unreadable=unreadable)


def _recap(recordings: list[Recording], *, secrets: bool) -> Recap:
    if not secrets:
        return _page(last_night(map(public_view, recordings)))
    page = _page(night := last_night(recordings))
    if page == _page(distinct_scenes(map(public_view, night))):
        return page
    player = night[0].viewer if all(one.viewer for one in night) else None
    warning = words("holds-secrets") if player is None else words("holds-secrets-of", player=player)
    return page._replace(warning=str(warning))


def _page(scenes: Sequence[Recording]) -> Recap:
    night = [highlights(one) for one in scenes]
    if not night:
        return Recap(str(words("recap")), say("nothing-played"), [], [])
    lines = {
        "stakes": _capped([one for scene in night for one in at_stake(scene.state)]),
        "turns": _capped([turning_point(one, scene.state) for scene in night for one in scene.turns]),
        "rolls": _unlikeliest(night),
        "fallen": _capped(list(downed(night))),
        "open": _capped(list(still_open(night))),
    }
    sections = [
        RecapSection(key, str(words(f"heading.{key}")), list(map(_clipped, some)))
        for key, some in lines.items()
        if some
    ]
    titles = [scene.state.title for scene in night]
    title = " · ".join(titles if len(titles) <= _MOST_TITLES else [*titles[:2], "…", titles[-1]])
    played_scenes = [one.name for one in scenes]
    return Recap(plain(_clipped(line(title))), _summary(night, scenes[-1]), sections, played_scenes)


def _unlikeliest(night: Sequence[Highlights]) -> list[Line]:
    """The unlikeliest rolls, one at most for each character. A long shot outranks a high or low die."""
    surprises = [(one, scene.state) for scene in night for one in scene.surprises]
    surprises.sort(key=lambda pair: pair[0].chance * (1 if pair[0].high is None else _FACES_COUNT_LESS))
    best = {pair[0].roll.who: pair for pair in reversed(surprises)}
    picked = [pair for pair in surprises if best[pair[0].roll.who] is pair][:_MOST_SURPRISES]
    return [unlikely(*pair) for pair in sorted(picked, key=lambda pair: pair[0].chance)]


def _capped(ranked: Sequence[tuple[int, Line]]) -> list[Line]:
    """The weightiest lines, and among equals the latest, in the order of play."""
    kept = sorted(sorted(range(len(ranked)), key=lambda at: ranked[at][0])[-_MOST_LINES:])
    more = len(ranked) - len(kept)
    return [ranked[at][1] for at in kept] + [say("and-more", "faint", count=more)] * (more > 0)


def _clipped(spans: Line) -> Line:
    return [
        one if len(one.text) <= _LONGEST_TEXT else Span(one.text[:_LONGEST_TEXT] + "…", one.tone)
        for one in spans
    ]


def _summary(night: Sequence[Highlights], last: Recording) -> Line:
    rolls = [roll for scene in night for roll in scene.state.rolls if not roll.voided]
    cast = [one.name for scene in night for one in scene.state.cast.values() if one.sheet.player]
    who = list({name_key(one): one for one in cast}.values())
    at = utc(next(last.steps(start=last.last_step)).at)
    date = words("date", year=f"{at:%Y}", month=f"{at:%m}", day=f"{at:%d}")
    return _clipped(say("summary-with" if who else "summary", date=date, count=len(rolls), who=names(who)))
