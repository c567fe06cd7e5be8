"""What was said and rolled in another program."""

from collections.abc import Iterator

from ....events import Posted, RolledElsewhere
from ....text import Catalogue, is_account_id, written
from ..lines import Line, LineMaker, Span, faint, figure, joined, line, name, strong
from .context import StepContext
from .faces import faces

words = Catalogue("import")
say = LineMaker(words)


def _speaker(event: Posted | RolledElsewhere) -> Span:
    """The speaker's name. One that is sealed gives way to the player's, as it does in Foundry."""
    if event.who is None and event.seals:
        is_named = event.player and not is_account_id(event.player)
        return name(event.player if is_named else str(words("someone")))
    return name(event.who)


def _posted(event: Posted, _: StepContext) -> Iterator[Line]:
    text, verb = event.full_text or event.text, "whispers" if event.secret else "says"
    key = "whispers-unseen" if text is None else verb if text else f"{verb}-nothing"
    yield say(key, who=_speaker(event), text=text)
    if event.full_text and event.text:
        yield line("  ", say("others-see", "faint", text=event.text))
    elif event.full_text:
        yield line("  ", say("others-see-nothing", "faint"))


def _rolled(roll: RolledElsewhere, _: StepContext) -> Iterator[Line]:
    key = "rolls-unseen" if roll.withheld else "rolls-in-secret" if roll.secret else "rolls"
    veil = line("  ", say("veiled", "faint")) if roll.veiled and not roll.withheld else []
    yield line(say(key, who=_speaker(roll), roll=_sum(roll)), veil, faint(f"  {words('imported')}"))


def _sum(roll: RolledElsewhere) -> Line:
    others = [Span(one.shows, "die") if one.kept else faint(f"({one.shows})") for one in roll.uncounted]
    parts = (
        line(roll.formula or ""),
        faces(roll) if roll.faces else [],
        line("[", joined(others, " "), "]") if others else [],
    )
    workings = joined(parts, " ")
    if roll.decimal is None and roll.total is None:
        return workings
    total = figure(roll.total) if roll.decimal is None else written(float(roll.decimal)).replace("-", "−")
    return line(workings, " = " if workings else "", strong(total))


TELLERS = {Posted: _posted, RolledElsewhere: _rolled}
