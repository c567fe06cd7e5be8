"""An audit, in words."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from ....scenes import Audit
from ....scenes.audit import Check, Intervention
from ....scenes.rules import RuleSet, built_in_files
from ....text import Catalogue, Keyword
from ..games import house_rule_notice
from ..games import words as game_words
from ..lines import Line, LineMaker, as_line, detail, line, strong
from ..story.context import names
from .differences import difference_rows

words = Catalogue("audit")
_say = LineMaker(words)

_MOST_PROBLEMS = 20
_MOST_STEPS = 12

_CARRY_LIMITS = ("carried", "carry-source-missing", "carry-source-damaged")
_LIMITS: dict[Check, set[str]] = {
    "bytes": set(),
    "dice": {"typed-in", "imported", "sealed-dice", "deck", "unknown-algorithm"},
    "rules": {"sealed-result", "unknown-rules", "unreadable-game", "imported", *_CARRY_LIMITS},
}


def verdicts(audit: Audit, receipts: int) -> Iterator[Line]:
    """The verdict of each check, and the problems. `receipts` is how many the log was checked against."""
    for check in _LIMITS:
        yield _verdict(audit, check)
    if any(entry.code == "carry-outdated" for entry in audit.unchecked):
        yield _say("carry-outdated")
    for problem in audit.problems[:_MOST_PROBLEMS]:
        yield _say("at-step", step=problem.step, problem=problem.message)
        if len(problem.differences) > 1 or problem.cut_short:  # The message tells only the first.
            yield from (detail(line(row)) for row in difference_rows(problem.differences, problem.cut_short))
    if (more := len(audit.problems) - _MOST_PROBLEMS) > 0:
        yield _say("more-problems", count=more)
    if receipts and audit.passed("bytes"):
        yield _say("receipts-match", count=receipts)


def about_the_game(audit: Audit, rules: RuleSet) -> Iterator[Line]:
    """What a reader must know of the rules that a scene was checked against, unless they are built in."""
    if changed := list(house_rule_notice(rules)):
        yield from changed
    elif rules.source is not None and rules.name not in built_in_files():
        yield as_line(game_words("stores-its-game", name=rules.name))
    else:
        return
    yield as_line(game_words("read-it", scene=audit.scene), "faint")


def _verdict(audit: Audit, check: Check) -> Line:
    codes = {problem.code for problem in audit.problems if problem.check == check}
    limits = {entry.code for entry in audit.unchecked} & _LIMITS[check]
    if codes:
        return _say("receipt-elsewhere" if codes == {"receipt-elsewhere"} else f"{check}.failed")
    if any(problem.code in ("broken", "receipt-homeless") for problem in audit.problems):
        return _say(f"{check}.past-break")
    if check != "bytes" and any(entry.code == "newer" for entry in audit.unchecked):
        return _say(f"{check}.newer")
    if limits & {"imported", "unknown-rules", "unreadable-game"} or (
        check == "dice" and limits and not audit.dice
    ):
        return _say(f"{check}.unchecked")
    count = audit.dice if check == "dice" else audit.steps
    return _say(f"{check}.{'partly' if limits else 'passed'}", count=count)


def unchecked(audit: Audit) -> Iterator[Line]:
    subject = attrgetter("what")
    for what, entries in groupby(sorted(audit.unchecked, key=subject), subject):
        steps = [entry.step for entry in entries]
        more = len(steps) - _MOST_STEPS
        key, count = ("in-many-steps", more) if more > 0 else ("in-steps", len(steps))
        yield _say(key, what=what[0].upper() + what[1:], steps=tuple(steps[:_MOST_STEPS]), count=count)


def interventions(audit: Audit) -> Iterator[Line]:
    """The game master's interventions, grouped by whom they favoured."""
    groups: dict[tuple[tuple[str, ...], str], list[Intervention]] = {}
    for entry in audit.interventions:
        groups.setdefault((entry.who, entry.leaning), []).append(entry)
    for (who, leaning), entries in sorted(groups.items(), key=lambda group: (not group[0][0], group[0])):
        yield _say(f"leaning.{leaning if who else 'nobody'}", who=names(who))
        for entry in entries:
            key = "intervention" if entry.reason else "intervention-unexplained"
            kind = strong(Keyword(entry.kind, "do").localised())
            yield detail(_say(key, step=entry.step, kind=kind, reason=entry.reason))
