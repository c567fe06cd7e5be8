"""A night on one page of Markdown, for a group's chat, in which users' text must stay text."""

from collections.abc import Iterable, Sequence
from datetime import date, tzinfo
from functools import partial
from typing import Any, NamedTuple

from ...scenes import Recording
from ...scenes.looking_back import (
    Night,
    UnreadableScene,
    distinct_scenes,
    nights_of,
    played,
    skipping_damaged,
    words,
)
from ...scenes.looking_back.highlights import Highlights, highlights, public_view
from ...text import name_key
from .dates import local, written_date
from .lines import Line, Span, joined, line, plain, strong
from .looking_back import left_out, say
from .looking_back.nights import Choice, chosen_night, start_of
from .looking_back.recap_lines import at_stake, downed, still_open, turning_point, unlikely
from .markup import marked_up
from .story.context import names

_markdown = partial(marked_up, format="markdown")

_MOST_LINES = 6
_MOST_SURPRISES = 4
_FACES_COUNT_LESS = 8
_MOST_TITLES = 4
_LONGEST_TEXT = 160

_Part = tuple[Recording, range]
"""A scene, and those of its steps that a recap tells."""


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
    night: Night | None = None
    """The night that it tells, which is None until something has been played."""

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
            "night": self.night and self.night.data(),
            "unreadable": [one._asdict() for one in self.unreadable],
        }


def recap(
    recordings: Iterable[Recording],
    *,
    night: Choice | None = None,
    secrets: bool = False,
    zone: tzinfo | None = None,
) -> Recap:
    """One night among these scenes, in the reader's language: the last, or the one of this number or date.

    It holds only what every player knows, unless `secrets` lets it hold all that the recordings do.
    Dates are in `zone`, or else in this computer's.
    """
    page, unreadable = skipping_damaged(played(recordings), partial(_recap, night, secrets, zone))
    return page._replace(summary=joined([page.summary, *left_out(unreadable)], " "), unreadable=unreadable)


def _recap(choice: Choice | None, secrets: bool, zone: tzinfo | None, recordings: list[Recording]) -> Recap:
    nights = nights_of(scenes := distinct_scenes(recordings))
    if choice is None and not nights:
        return _before_any_night(scenes, secrets, zone)
    night = nights[-1] if choice is None else chosen_night(nights, choice, zone)
    by_name = {one.name: one for one in scenes}
    parts = [(by_name[one.scene], range(one.first, one.last + 1)) for one in night.scenes]
    return _with_warning(parts, start_of(night, zone), secrets)._replace(night=night)


def _before_any_night(scenes: Sequence[Recording], secrets: bool, zone: tzinfo | None) -> Recap:
    """How the latest scene has been set up."""
    if not scenes:
        return Recap(str(words("recap")), say("nothing-played"), [], [])
    scene = next((one for one in reversed(scenes) if one.last_step), scenes[-1])
    day = local(next(scene.steps(start=scene.last_step)).at, zone)
    return _with_warning([(scene, range(scene.last_step + 1))], day, secrets)


def _with_warning(parts: Sequence[_Part], day: date, secrets: bool) -> Recap:
    """The public page or, if `secrets` are allowed and would add to it, a fuller one that says so."""
    public = _page([(public_view(scene), steps) for scene, steps in parts], day)
    if not secrets or (page := _page(parts, day)) == public:
        return public
    player = parts[0][0].viewer if all(scene.viewer for scene, _ in parts) else None
    warning = words("holds-secrets") if player is None else words("holds-secrets-of", player=player)
    return page._replace(warning=str(warning))


def _page(parts: Sequence[_Part], day: date) -> Recap:
    night = [highlights(scene, steps) for scene, steps in parts]
    lines = {
        "stakes": _capped([one for scene in night for one in at_stake(scene)]),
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
    played_scenes = [scene.name for scene, _ in parts]
    return Recap(plain(_clipped(line(title))), _summary(night, day), sections, played_scenes)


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


def _summary(night: Sequence[Highlights], day: date) -> Line:
    rolls, when = sum(len(scene.rolls) for scene in night), Span(written_date(day), "date")
    cast = [one.name for scene in night for one in scene.state.cast.values() if one.sheet.player]
    who = list({name_key(one): one for one in cast}.values())
    return _clipped(say("summary-with" if who else "summary", date=when, count=rolls, who=names(who)))
