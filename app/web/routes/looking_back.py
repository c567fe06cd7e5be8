"""The JSON routes that search and sum up: the scene that is named, or else all that the link may open."""

import re
from datetime import UTC, timedelta, timezone
from typing import cast

from msgspec import Struct

from ....scenes import Malformed, Recording
from ....scenes.looking_back import Night, list_nights
from ....scenes.looking_back.finding import find as find_steps
from ....scenes.looking_back.luck import stats as luck_stats
from ...narration import Line, posts
from ...narration import recap as summing_up
from ...narration.looking_back import excerpt_lines, left_out, story_of
from ...narration.looking_back.luck import luck_notes
from ...narration.markup import Format
from ..errors import WebError
from ..limits import MAX_FOUND, WORK
from ..live.reader import SectionView
from .endpoint import Endpoint


class Post(Struct):
    text: str
    receipt: str
    next: int
    waiting: list[str]


class Match(Struct):
    scene: str
    title: str
    step: int
    lines: list[Line]
    voided: bool
    revised_at: int | None
    """The step that voided this one, or else the latest correction that changed it."""


class Matches(Struct, omit_defaults=True):
    steps: list[Match]
    total: int
    more: bool
    notes: list[Line] = []
    """A note for each scene that is left out because it cannot be read."""


class NightSteps(Struct):
    scene: str
    title: str
    first: int
    last: int


class ListedNight(Struct):
    number: int
    began: int
    ended: int
    scenes: list[NightSteps]
    date_only: bool


class NightList(Struct):
    nights: list[ListedNight]
    unreadable: list[dict[str, str | int]]


class Recap(Struct):
    title: str
    summary: Line
    sections: list[SectionView]
    scenes: list[str]
    warning: str | None
    markdown: str
    night: ListedNight | None


class Luck(Struct):
    characters: dict[str, dict[str, float | str]]
    threshold: float
    unknown: int
    imported: int
    damage: dict[str, dict[str, int]]
    unknown_harms: int
    unreadable: list[dict[str, str | int]]
    lines: list[Line]


def find(
    scenes: list[Recording],
    *,
    words: str = "",
    who: str | None = None,
    kind: str | None = None,
    limit: int = 40,
    offset: int = 0,
) -> Matches:
    """The steps that have all of the `words`, by this character and of this kind. The latest come first."""
    if not 1 <= limit <= MAX_FOUND:
        raise Malformed("out-of-range", field="limit", low=1, high=MAX_FOUND)
    found = find_steps(
        scenes, words, who=who or None, kind=kind or None, limit=limit, offset=offset, story=story_of
    )
    matches = [
        Match(
            one.scene,
            one.started.title,
            one.step.number,
            excerpt_lines(one, words),
            one.voided_at is not None,
            one.voided_at or one.corrected_at,
        )
        for one in reversed(found.excerpts)
    ]
    return Matches(matches, len(found.steps), offset + limit < len(found.steps), left_out(found.unreadable))


def nights(scenes: list[Recording]) -> NightList:
    """The nights of play, oldest first, each with the steps of its scenes."""
    found, unreadable = list_nights(scenes)
    return NightList(list(map(_listed, found)), [one._asdict() for one in unreadable])


def _listed(night: Night) -> ListedNight:
    scenes = [NightSteps(*one) for one in night.scenes]
    return ListedNight(night.number, night.began, night.ended, scenes, night.date_only)


def recap(
    scenes: list[Recording], *, night: str | None = None, secrets: int = 0, utc_offset: str | None = None
) -> Recap:
    """A `night` on one page, or the last, with only what every player knows, unless `secrets` is 1.

    Dates are in UTC, or at a `utc_offset` such as `-03:00`.
    """
    page = summing_up.recap(scenes, night=night or None, secrets=secrets == 1, zone=zone_at(utc_offset))
    sections = [SectionView(one.heading, one.lines) for one in page.sections]
    told = page.night and _listed(page.night)
    return Recap(page.title, page.summary, sections, page.scenes, page.warning, page.markdown, told)


def zone_at(utc_offset: str | None) -> timezone:
    """The zone that a request asks for. A plus that was not escaped in the address arrives as a space."""
    if not utc_offset:
        return UTC
    if (found := re.fullmatch(r"([-+ ]?)([01][0-9]|2[0-3]):([0-5][0-9])", utc_offset)) is None:
        raise WebError("bad-offset", value=utc_offset[:40])
    offset = timedelta(hours=int(found[2]), minutes=int(found[3]))
    return timezone(-offset if found[1] == "-" else offset)


def post(seen: Recording, *, from_: int = 0, format: str = "markdown") -> Post:
    """The story from a step on, to paste into a forum. It is the public view, whoever asks."""
    return Post(**posts.post(seen, from_, format=cast("Format", format)).data())


def stats(scenes: list[Recording]) -> Luck:
    """Each character's successes against the chances that they had, as `stats --json` gives them."""
    report = luck_stats(scenes)
    return Luck(**report.data(), lines=list(luck_notes(report)))


ENDPOINTS = (
    Endpoint("GET", "api/find", WORK, find),
    Endpoint("GET", "api/nights", WORK, nights),
    Endpoint("GET", "api/recap", WORK, recap),
    Endpoint("GET", "api/post", WORK, post),
    Endpoint("GET", "api/stats", WORK, stats),
)
