"""The later steps that bear on a step, for settling a dispute about it.

They are its void, corrections, appeals, amendments, rulings, the reveals that opened it, the damage of a hit,
the roll that help went to, the answers that it waited for, and the void of any of these. Each step waits on a
few topics, so a whole scene takes one pass.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...events import (
    ActionBroken,
    ActionSpent,
    Amendment,
    Appealed,
    Corrected,
    Damaged,
    Dismissed,
    Event,
    Helped,
    HelpLapsed,
    KeyUsed,
    Opened,
    Patched,
    Played,
    Postponed,
    Reacted,
    Restated,
    Resumed,
    Revealed,
    RollEvent,
    Ruled,
    Settled,
    Tested,
    Used,
    Voided,
    Waiting,
    is_save,
)
from ...projections.revisions.step_index import StepEvents, as_seen, restated_in
from ..steps import Step

_Topic = tuple[object, ...]

_ANSWER, _WAIT = ("answer",), ("wait",)


def later_related_steps(step: Step, later: Iterable[Step]) -> Iterator[Step]:
    watches = _Watches()
    watches.add(step)
    return (other for other in later if watches.related_to(other))


def all_related_steps(steps: Iterable[Step]) -> dict[int, list[int]]:
    """Map each step's number to those of the later steps that bear on it, if there are any."""
    watches, touches = _Watches(), defaultdict[int, list[int]](list)
    for step in steps:
        for touched in watches.related_to(step):
            touches[touched].append(step.number)
        watches.add(step)
    return dict(touches)


def _topics_in(step: Step) -> set[_Topic]:
    """The damage of an attack follows that attack's own test, and no earlier one."""
    is_damage = step.command["do"] == "damage"
    events = (one for one in step.events if is_damage or not _is_of_a_consequence(one))
    topics = {topic for event in events for topic in _topics_of(event)}
    return topics - {("follow-up", topic[1]) for topic in topics if topic[0] == "attempt"}


def _is_of_a_consequence(event: Event) -> bool:
    """True for a save, or for damage that no earlier test called for. A hidden sheet's site is sealed."""
    return is_save(event) or (isinstance(event, Damaged) and (event.site is not None or event.veiled))


def _topics_of(event: Event) -> Iterator[_Topic]:
    match event:
        case Voided():
            yield "void", event.step
        case Corrected():
            yield from (("dispute", step) for step in (event.step, *event.dropped))
            yield from (("dropped", step) for step in event.dropped)
        case Appealed() | Dismissed() | Postponed():
            yield "dispute", event.step
        case Restated():
            yield "restated", event.step
        case Patched():
            yield from (("dispute", patch.step) for patch in event.patches)
        case Ruled():
            yield "ruling", event.challenge
        case Revealed():
            yield "reveal", event.who, event.challenge
        case Amendment() | Damaged():
            yield "follow-up", event.who
        case HelpLapsed():
            yield "lapse", event.who, event.challenge
        case Tested() | Played():
            yield "attempt", event.who
            yield "attempt", event.who, event.challenge
        case Resumed():
            yield _ANSWER
        case Waiting():
            yield _WAIT
        case _:
            pass


class _Watch:
    """One step, and the topics on which a later one would bear on it."""

    def __init__(self, step: Step) -> None:
        before_a_roll = ActionBroken | ActionSpent | Resumed | Reacted | Used
        first = next((event for event in step.events[1:] if not isinstance(event, before_a_roll)), None)
        who = first.who if isinstance(first, RollEvent | Amendment) else None
        challenge = first.challenge if isinstance(first, RollEvent | Amendment | Opened) else None
        self.number = step.number
        self._touching: set[_Topic] = {("void", step.number), ("dispute", step.number), ("ruling", challenge)}
        self._versions: dict[int, StepEvents] = {step.number: step.events}
        """The step as it was first told, and as each correction that stands has restated it."""
        hidden = isinstance(first, RollEvent | Settled | Opened) and first.hidden
        if hidden or (isinstance(first, RollEvent | Amendment) and first.secret):
            self._touching |= {("reveal", None, None), ("reveal", who, None), ("reveal", None, challenge)}
        if hidden and isinstance(first, RollEvent | Settled) and first.target is not None:
            self._touching.add(("reveal", first.target, None))
        if user := next((one.who for one in step.events if isinstance(one, Used) and one.hidden), None):
            self._touching |= {("reveal", None, None), ("reveal", user, None)}
        self._wait_ended: int | None = None
        """The step with which the table stopped waiting for answers to this one."""
        # Until the roller moves on, unless that is voided, more can come of the roll.
        self._until_then: set[_Topic] = set()
        self._moving_on: set[_Topic] = set()
        self._moved_on: _Topic | None = None
        if isinstance(first, Helped):
            self._until_then = self._moving_on = {
                ("attempt", first.helps, challenge),
                ("lapse", who, challenge),
            }
        elif isinstance(first, Tested | Played | Amendment) and not is_save(first):
            self._until_then, self._moving_on = {("follow-up", who)}, {("attempt", who)}

    @property
    def topics(self) -> set[_Topic]:
        waiting = {self._moved_on} if self._moved_on else self._until_then | self._moving_on
        return {*self._touching, *waiting, *self._topics_of_its_wait(), ("restated", self.number)}

    def _topics_of_its_wait(self) -> set[_Topic]:
        if self._wait_ended is not None:
            return {("void", self._wait_ended), ("dropped", self._wait_ended)}
        version = next(reversed(self._versions.values()))
        return {_ANSWER, _WAIT} if any(isinstance(one, Waiting) for one in version[-2:]) else set()

    def _note_wait(self, number: int, topics: set[_Topic]) -> bool:
        """Follow the chain of waits that the step began, and say if a later step is an answer in it."""
        if self._wait_ended is not None:
            if topics & self._topics_of_its_wait():
                self._wait_ended = None
        elif (_ANSWER in topics) != (_WAIT in topics):  # The last answer, or the start of another chain.
            self._wait_ended = number
        return _ANSWER in topics

    def note(self, number: int, topics: set[_Topic], restated: StepEvents | None) -> bool:
        """Take in a later step that raised some of the topics, and say if it bears on the watched one."""
        touched = any(topic in self._touching or topic in self._until_then for topic in topics)
        touched = self._note_wait(number, topics) or touched
        if restated is not None and _as_seen_without_key(restated) != _as_seen_without_key(
            next(reversed(self._versions.values()))
        ):
            # Up to format 2, a secret step was restated even if it was the same.
            touched, self._versions[number] = True, restated
        elif ("void", latest := next(reversed(self._versions))) in topics and latest != self.number:
            del self._versions[latest]
        if touched:
            self._touching.add(("void", number))
        if self._moved_on in topics:
            self._moved_on = None
        elif topics & self._moving_on:
            self._moved_on = "void", number
        spent = {topic for topic in topics if topic[0] in ("void", "reveal")}
        if ("reveal", None, None) in topics:
            spent = {topic for topic in self._touching if topic[0] == "reveal"}
        self._touching -= spent
        return touched


def _as_seen_without_key(version: StepEvents) -> list[Event]:
    return as_seen([event for event in version if not isinstance(event, KeyUsed)])


class _Watches:
    def __init__(self) -> None:
        self._waiting: defaultdict[_Topic, dict[_Watch, None]] = defaultdict(dict)

    def add(self, step: Step) -> None:
        watch = _Watch(step)
        self._move(watch, set(), watch.topics)

    def related_to(self, step: Step) -> list[int]:
        heard: defaultdict[_Watch, set[_Topic]] = defaultdict(set)
        for topic in _topics_in(step):
            for watch in self._waiting.get(topic, ()):
                heard[watch].add(topic)
        touched: list[int] = []
        restated = restated_in(step.events)
        for watch, topics in heard.items():
            before = watch.topics
            if watch.note(step.number, topics, restated.get(watch.number)):
                touched.append(watch.number)
            self._move(watch, before, set() if ("void", watch.number) in topics else watch.topics)
        return touched

    def _move(self, watch: _Watch, before: set[_Topic], after: set[_Topic]) -> None:
        for topic in before - after:
            del self._waiting[topic][watch]
        for topic in after - before:
            self._waiting[topic][watch] = None
