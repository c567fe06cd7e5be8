"""A6-A8: `extended` tests, a race between successes and failures, in three forms."""

from collections.abc import Mapping
from typing import ClassVar

from ....events import Opened, Standing
from ....events.names import name_key
from ....projections import Challenge
from ....projections.challenges import UNSEEN, approach_key
from ...refusals import Refused
from ..kind import Kind, Method, Progress, Rolls, succeeded, tallied
from ..table import Table, known


class Extended(Kind):
    name = "extended"
    settings: ClassVar[Mapping[str, object]] = {
        "form": "fixed-skill",
        "successes": 3,
        "failures": 3,
        "reuse": False,
    }

    def start(self, table: Table, terms: Opened) -> Standing:
        kind = f"{terms.form} extended"
        if terms.form == "free":
            if terms.skill or terms.attribute:
                raise Refused("field-not-used", kind=kind, field="skill" if terms.skill else "attribute")
        elif terms.skill is None:
            raise Refused("field-needed", kind=kind, field="skill")
        if terms.form == "fixed-skill" and len(terms.who) > 1:
            raise Refused("too-many-participants", kind=kind, limit=1, given=len(terms.who))
        return super().start(table, terms)

    def method(self, challenge: Challenge, who: str, asked: Method) -> Method:
        terms = challenge.terms
        if terms.form == "fixed-skill":
            return super().method(challenge, who, asked)
        method = asked._replace(attribute=asked.attribute or terms.attribute)
        if terms.skill is not None and _is_main(terms.skill, asked):
            return method._replace(skill=terms.skill)
        _check_alternative(challenge, method)
        return method

    def advance(
        self, table: Table, challenge: Challenge, standing: Standing, who: str, rolls: Rolls
    ) -> Progress:
        standing, terms = tallied(standing, success=succeeded(rolls[who])), challenge.terms
        if standing.successes >= known(terms.successes):
            return Progress(standing, "success")
        return Progress(standing, "failure" if standing.failures >= known(terms.failures) else None)

    def given_up(self, challenge: Challenge) -> str:
        return "failure" if challenge.latest else "abandoned"


def _is_main(main: str, asked: Method) -> bool:
    return asked.approach is None if asked.skill is None else name_key(asked.skill) == name_key(main)


def _check_alternative(challenge: Challenge, method: Method) -> None:
    terms = challenge.terms
    rule = "A8" if terms.form == "free" else "A7"
    if method.approach is None:
        raise Refused("approach-needed", rule=rule)
    if not terms.reuse and approach_key(method.attribute, method.skill) in challenge.tried:
        raise Refused(
            "approach-spent", name=method.skill or method.attribute, challenge=challenge.id, rule=rule
        )
    if terms.skill is not None and challenge.successes + 1 == terms.successes:
        # In a player's copy, a roll that they cannot see may have been the main skill's success.
        paid = challenge.tried.get(approach_key(None, terms.skill)) or UNSEEN in challenge.tried
        if not paid:
            raise Refused("main-skill-owed", skill=terms.skill)
