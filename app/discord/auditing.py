"""Checking the log against the receipts that a channel holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...scenes import Malformed, Receipt
from ..narration import Line
from ..narration.audit import verdicts
from ..narration.lines import line, strong
from .errors import say
from .host import Host, seen_by

_MOST_FAULTS = 10


class ReadPost(NamedTuple):
    """One of the bot's posts, which tells the steps from `first` to that of the receipt."""

    first: int
    receipt: Receipt
    is_edited: bool


def audit_lines(host: Host, bound: str, viewer: str | None, posts: Sequence[ReadPost]) -> list[Line]:
    """The audit of the bound scene, and of each that the channel showed before, as a viewer can make it."""
    by_scene = defaultdict[str, list[ReadPost]](list, {bound: []})
    for post in posts:
        by_scene[post.receipt.scene].append(post)
    return [told for scene, own in by_scene.items() for told in _of_scene(host, scene, viewer, own)]


def _of_scene(host: Host, name: str, viewer: str | None, posts: Sequence[ReadPost]) -> Iterator[Line]:
    yield line(strong(name))
    try:
        scene = host.campaign().scene(name)
    except Malformed:
        scene = None
    if scene is None or scene.prepared:
        yield say("scene-gone")
        return
    found = seen_by(scene, viewer).audit(receipts=[str(post.receipt) for post in posts])
    yield from verdicts.verdicts(found, len(posts))
    yield from verdicts.unchecked(found)
    faults = list(_faults(posts))
    yield from faults[:_MOST_FAULTS]
    if len(faults) > _MOST_FAULTS:
        yield say("more-faults", count=len(faults) - _MOST_FAULTS)
    vouched = max((post.receipt.step for post in posts), default=None)
    if vouched is None or vouched < found.steps:
        yield say("no-receipts") if vouched is None else say("no-receipt-after", step=vouched)


def _faults(posts: Sequence[ReadPost]) -> Iterator[Line]:
    """Whoever has the bot's token could edit or delete the posts that would give a rewritten log away."""
    yield from (say("post-edited", step=post.receipt.step) for post in posts if post.is_edited)
    if posts and posts[0].first:
        yield say("posts-begin", step=posts[0].first)
    for earlier, later in pairwise(posts):
        if later.first > earlier.receipt.step + 1:
            yield say("posts-missing", first=earlier.receipt.step + 1, last=later.first - 1)
