"""Why a question has no answer, and what to ask instead."""

from collections.abc import Mapping
from typing import ClassVar

from ..refusals import Malformed


class NoOdds(Malformed):
    """The question cannot be answered as it was put, though the rules would take its steps."""

    wording: ClassVar[Mapping[str, str]] = {
        "no-question": "there is no step to give the chances of. End with a test, play, help or finish.",
        "no-odds": "“{do}” neither succeeds nor fails, so it has no odds. "
        "End with a test, play, help or finish.",
        "no-own-outcome": "this roll has no ND, so it neither succeeds nor fails by itself. "
        "Ask about the whole challenge: finish challenge={challenge}.",
        "not-supposable": "“{do}” cannot be supposed, since it draws dice or cards or changes the record. "
        "Take that step first, or type its faces in.",
        "no-tie-break": "{who} could not roll again after a tie: {why} Leave that out of their “tests”.",
        "no-model": "the odds of a whole {kind} challenge cannot be worked out. Ask about one of its rolls.",
        "too-large": "this is too large to work out exactly. Estimate it with `scenelog simulate`.",
        "beyond-reach": "this is too large even to simulate. Ask about smaller dice or a shorter challenge.",
        "card-ties": "a tie here is broken with cards not yet drawn, which is too large to work out exactly. "
        "Estimate it with `scenelog simulate`.",
        "sealed": "these odds depend on a hidden ND or a secret roll that {viewer} may not see. "
        "Ask the game master, or ask again after a reveal.",
    }

    @property
    def can_be_simulated(self) -> bool:
        return self.code in ("too-large", "card-ties")
