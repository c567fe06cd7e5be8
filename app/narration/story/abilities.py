"""Abilities as they are declared and used, and the waits in the middle of them."""

from .... import events
from ..abilities import either
from ..lines import Line, joined, line, name, strong
from .challenges import difficulty
from .context import method, say


def waiting_line(waiting: events.Waiting) -> Line:
    """Whom the table waits for, and what they can answer with, as far as the reader may know."""
    who, answers = name(waiting.who), line(strong(waiting.name)) if waiting.name else []
    if waiting.awaits == "reaction":
        choices = either([line(strong(one)) for one in waiting.choices or ()])
        key = "waiting.reaction" if choices else "waiting.reaction-unseen"
        return say(key, who=who, name=answers or say("the-hit"), choices=choices)
    target = say("against-target", target=name(waiting.target)) if waiting.target else []
    facts = joined([answers, line(method(waiting)), target, difficulty(waiting.nd, hidden=waiting.hidden)])
    return say(f"waiting.{waiting.awaits}", who=who, facts=facts and line(" (", facts, ")"))
