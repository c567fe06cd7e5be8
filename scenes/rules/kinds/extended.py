"""An `extended` test: a race between successes and failures, in one of three forms (A6-A8)."""

from collections.abc import Iterator
from typing import Annotated

from ....events import Opened, Standing
from ....projections import UNSEEN, Challenge, approach_key
from ....text.messages import Message
from ...fields.types import Flag, Name, Positive, Written, one_of
from ...refusals import Refused
from ..engine.kind import WORDS, Clock, Contribution, Kind, Progress, Shape, Track
from ..engine.method import Binding, Method
from ..engine.stage import Stage


class ExtendedSettings(Written):
    form: Annotated[str, one_of("fixed-skill", "main-skill", "free")] = "fixed-skill"
    successes: Positive = 3
    failures: Positive = 3
    reuse: Flag = False
    interval: Positive | None = None
    unit: Name | None = None


class Extended(Kind[ExtendedSettings, Standing]):
    name = "extended"
    rule = "A6"

    def check(self, stage: Stage, terms: Opened, settings: ExtendedSettings) -> ExtendedSettings:
        kind = f"{settings.form} extended"
        if settings.form == "free":
            if terms.skill or terms.attribute:
                raise Refused("field-not-used", kind=kind, field="skill" if terms.skill else "attribute")
        elif terms.skill is None:
            raise Refused("field-needed", kind=kind, field="skill")
        if settings.form == "fixed-skill" and len(terms.who) > 1:
            raise Refused("too-many-participants", kind=kind, limit=1, count=1, given=len(terms.who))
        if settings.unit is not None and settings.interval is None:
            raise Refused(WORDS("unit-needs-interval"))
        return settings

    def start(self, terms: Opened, settings: ExtendedSettings) -> Standing:
        return Standing(terms.who, elapsed=None if settings.interval is None else 0)

    def binding(self, challenge: Challenge, who: str) -> Binding:
        form = self.settings_of(challenge.terms).form
        if form == "fixed-skill":
            return super().binding(challenge, who)
        if form == "free":
            return Binding(approach="needed", rule="A8")
        return Binding(approach="optional", rule="A7")

    def method(self, challenge: Challenge, who: str, asked: Method) -> Method:
        terms, settings = challenge.terms, self.settings_of(challenge.terms)
        if settings.form == "fixed-skill":
            return super().method(challenge, who, asked)
        method = asked._replace(attribute=asked.attribute or terms.attribute)
        main = approach_key(None, terms.skill)
        if terms.skill and (
            approach_key(None, asked.skill) == main if asked.skill else asked.approach is None
        ):
            return method._replace(skill=terms.skill)
        self._check_alternative(challenge, method, self.binding(challenge, who).rule)
        return method

    def _check_alternative(self, challenge: Challenge, method: Method, rule: str) -> None:
        settings, tried = self.settings_of(challenge.terms), challenge.tried
        if method.approach is None:
            raise Refused("approach-needed", rule=rule)
        if not settings.reuse and approach_key(method.attribute, method.skill) in tried:
            name = method.skill or method.attribute
            raise Refused(WORDS("approach-spent", name=name, challenge=challenge.id, rule=rule))
        if (main := challenge.terms.skill) is not None and challenge.successes + 1 == settings.successes:
            # In a player's copy, a roll that they cannot see may have been the main skill's success.
            paid = UNSEEN in tried or any(map(self.is_success, tried.get(approach_key(None, main), ())))
            if not paid:
                raise Refused(WORDS("main-skill-owed", skill=main))

    def advance(self, standing: Standing, made: Contribution[ExtendedSettings]) -> Progress[Standing]:
        settings, success = made.settings, made.succeeded
        successes, failures = standing.successes + success, standing.failures + (not success)
        elapsed = settings.interval and (standing.elapsed or 0) + settings.interval
        standing = Standing(standing.waiting, successes, failures, elapsed=elapsed)
        if successes >= settings.successes:
            return Progress(standing, "success")
        return Progress(standing, "failure" if failures >= settings.failures else None)

    def given_up(self, challenge: Challenge) -> str:
        return "failure" if challenge.latest else "abandoned"

    def describe(self, settings: ExtendedSettings) -> Iterator[Message]:
        yield WORDS(f"word.{settings.form}")

    def show(self, standing: Standing, settings: ExtendedSettings) -> Iterator[Shape]:
        yield Track("successes", standing.successes, settings.successes)
        yield Track("failures", standing.failures, settings.failures, good=False)
        if settings.interval is not None:
            yield Clock(standing.elapsed or 0, settings.interval, unit=settings.unit)
