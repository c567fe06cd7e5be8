"""The JSON routes that question a scene. Each reads the viewer's view of it."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from ....projections import report
from ....scenes import LogError, Malformed, Receipt, Recording
from ....scenes.audit import Intervention, Problem, Unchecked
from ....scenes.fields import Many, Text, Written
from ....scenes.session import Viewer
from ...narration import explain
from ...narration.audit import verdicts
from ..errors import words
from ..limits import LOOK, WORK
from ..live.reader import Entry, RequestView, SectionView
from ..live.served_file import WebAccess
from .call import Call
from .endpoint import Endpoint


class Receipts(Written):
    receipts: Many[Text] | None = None


class SceneState(Struct):
    scene: str
    state: dict[str, Any]


class Explanation(Struct):
    step: Entry
    sections: list[SectionView]


class Audited(Struct):
    ok: bool
    problems: list[Problem]
    unchecked: list[Unchecked]
    interventions: list[Intervention]
    sections: list[SectionView]


class Compared(Struct):
    receipt: str
    holds: bool
    elsewhere: bool
    """True if the receipt holds in the other scene of this campaign that it names."""


class Comparison(Struct):
    receipts: list[Compared]


def state(seen: Recording, *, to: int | None = None) -> SceneState:
    """All that the events add up to, at step `to` or now: sheets, rolls with their terms, and challenges."""
    return SceneState(seen.name, report(seen.replay(to)))


async def explanation(call: Call, *, step: int) -> Explanation:
    """One step, with how each total came about and what followed."""
    name, sections = await call.hub.study(call.viewer, lambda seen: (seen.name, explain(seen, step)))
    entry = await call.hub.read(lambda view: view.entry(call.viewer._replace(scene=name), step))
    return Explanation(entry, [SectionView(*section) for section in sections])


def audit(seen: Recording, asked: Receipts) -> Audited:
    """Check the scene's bytes, dice and rules, and any receipts."""
    receipts = asked.receipts or []
    found = seen.audit(receipts=receipts)
    parts = {
        "verdicts": list(verdicts.verdicts(found, len(receipts))),
        "unchecked": list(verdicts.unchecked(found)),
        "interventions": list(verdicts.interventions(found)),
    }
    sections = [SectionView(str(words(f"audit.{key}")), lines) for key, lines in parts.items() if lines]
    return Audited(found.ok, found.problems, found.unchecked, found.interventions, sections)


def check_receipts(view: RequestView, viewer: Viewer, asked: Receipts) -> Comparison:
    """Say whether the log holds each receipt. This is quick, and runs no audit."""
    parsed = [Receipt.parse(text) for text in asked.receipts or []]
    history = view.access.seen_by(viewer).history
    compared = (
        Compared(str(one), history.holds(one), one.scene != history.name and _holds(view.access, one))
        for one in parsed
    )
    return Comparison(list(compared))


def _holds(access: WebAccess, receipt: Receipt) -> bool:
    """True if the scene that a receipt names has it, be that scene open to the asker or not.

    Nobody can guess a receipt, so this tells only of a scene that they have seen.
    """
    with suppress(Malformed, LogError):
        steps = access.campaign.scene(receipt.scene).steps(receipt.step, start=receipt.step)
        return any(step.receipt == str(receipt) for step in steps)
    return False


ENDPOINTS = (
    Endpoint("GET", "api/state", WORK, state),
    Endpoint("GET", "api/steps/{step}", WORK, explanation),
    Endpoint("POST", "api/audit", WORK, audit),
    Endpoint("POST", "api/receipts", LOOK, check_receipts),
)
