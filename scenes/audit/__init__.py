"""Checking a scene: its bytes, its dice and its rules. Snapshots play no part."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from ...events import Corrected, Patched, Postponed, Restated, SceneStarted, Voided
from ...events.errors import Broken, Newer
from ...events.store.source import Source
from ...events.store.view import Reveals, reveals_in
from ...projections import fold
from ...projections.revisions.step_index import restated_in, without_key
from ..rules.engine.rule_set import RuleSet
from ..rules.installed import for_scene, is_newer, newest_rules, rules_of
from ..steps import Receipt, read_steps
from ..storage.carry_sources import CarrySources
from .added_dice import check_postponed
from .cards import CardCheck
from .carrying import CarryCheck
from .corrections import check_correction
from .dice import check_dice
from .findings import Audit, Check, Findings, Intervention, Problem, Unchecked
from .interventions import Interventions
from .related_steps import all_related_steps, later_related_steps
from .rules import check_parts_present, check_rules, check_sealing

__all__ = [
    "Audit", "Check", "Findings", "Intervention", "Problem", "Unchecked", "all_related_steps", "audit",
    "later_related_steps",
]  # fmt: skip


def audit(
    source: Source,
    receipts: Sequence[Receipt] = (),
    *,
    todays_rules: bool = False,
    sources: CarrySources | None = None,
) -> Audit:
    found = Findings(Audit(source.name))
    try:
        try:
            _check_steps(found, source, receipts, todays_rules, sources)
        except Newer as newer:
            _check_bytes_from(newer, found, source, receipts)
    except Broken as broken:
        found.step = broken.step
        found.problem("bytes", "broken", cause=broken.message)
    for receipt in receipts:
        if receipt.step > found.audit.steps and found.audit.passed("bytes"):
            found.step = receipt.step
            _refute(found, receipt, "receipt-beyond")
    found.audit.problems.sort(key=lambda problem: problem.step)
    return found.audit


def _check_steps(
    found: Findings,
    source: Source,
    receipts: Sequence[Receipt],
    todays_rules: bool,
    sources: CarrySources | None,
) -> None:
    reveals = Reveals() if source.viewer is None else reveals_in(source)
    cards, interventions = CardCheck(found), Interventions(found.audit)
    carries = CarryCheck(found, sources, source.viewer)
    state, rules, previous = None, None, ""
    by_step = defaultdict[int, list[Receipt]](list)
    for receipt in receipts:
        by_step[receipt.step].append(receipt)
    for step, records in read_steps(source.checked_records(), source.name, source.place):
        found.step = step.number
        if state is None:
            state = fold(step.events[:1], place=source.place)
            rules = _rules_for(found, state.started, todays_rules)
        check_parts_present(found, step, source.viewer, reveals)
        for receipt in by_step.get(step.number, ()):
            if not records[-1][2].startswith(receipt.hash):
                _refute(found, receipt, "receipt-differs")
        check_dice(found, step, state, previous)
        cards.check(step)
        carries.check(step.number, step.events, state)
        last = without_key(step.events)[-1]
        if isinstance(last, Postponed):
            check_postponed(found, step, state)
            interventions.note_postponed(step, last)
        elif not {Corrected, Restated, Patched}.isdisjoint(map(type, step.events)):
            check_correction(found, step, records, state, rules, as_played=not todays_rules)
            interventions.note_correction(step, state)
            for number, version in restated_in(step.events).items():
                carries.check(number, version, state)
        else:
            interventions.note(step, state)
            check_rules(found, step, state, rules, as_played=not todays_rules)
            if rules is not None:
                check_sealing(found, step, records, state)
        if state.decks and isinstance(last, Voided | Corrected):
            cards.revise(state.undo.index.indexed().revisions(step.number))
        found.audit.steps, found.audit.receipt, previous = step.number, step.receipt, records[-1][2]
    if state is not None:
        carries.check_still_true(state)


def _check_bytes_from(newer: Newer, found: Findings, source: Source, receipts: Sequence[Receipt]) -> None:
    """The chain and the receipts need no knowledge of the events, so an unknown one hides no rewriting."""
    found.step = first = cast("int", newer.params["step"])
    ends = {step: link for step, _, link, _ in source.checked_records()}
    found.unchecked("newer", cause=newer.message.params["cause"])
    found.audit.steps = max(ends)
    for receipt in receipts:
        link = ends.get(receipt.step)
        if receipt.step >= first and link is not None and not link.startswith(receipt.hash):
            found.step = receipt.step
            _refute(found, receipt, "receipt-differs")


def _refute(found: Findings, receipt: Receipt, code: str) -> None:
    """One under another name is tried too, as an import may rename a scene. Its failure accuses nobody."""
    found.problem(
        "bytes", code if receipt.scene == found.audit.scene else "receipt-elsewhere", receipt=receipt
    )


def _begins_as(started: SceneStarted, stored: RuleSet) -> bool:
    """True if a scene names the game that it stores. None was stored before common version 3."""
    return (started.rules, started.rules_version) == (
        stored.name,
        stored.version,
    ) and started.common_version > 2


def _rules_for(found: Findings, started: SceneStarted, todays: bool) -> RuleSet | None:
    if started.algorithm is None:  # No dice were drawn here and no rule was run: the scene was imported.
        found.unchecked("imported")
        return None
    has_versions = started.game is None and not is_newer(started)
    rules = newest_rules(started.rules) if todays and has_versions else rules_of(started)
    if rules is None:
        why = "unknown-rules" if started.game is None else "unreadable-game"
        found.unchecked(why, name=started.rules, version=started.rules_version)
    elif started.game is not None and not _begins_as(started, rules):
        found.problem("rules", "other-game", name=started.rules, stored=rules.name)
    return rules and for_scene(rules, started)
