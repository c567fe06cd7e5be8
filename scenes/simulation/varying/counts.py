"""The path to how many copies of a character there are."""

from collections.abc import Sequence
from typing import cast

from ...commands import Command, Join, Leave, Sheet
from ...fields.specs import specs_of
from ...refusals import Refused
from ...rules.common.cast import MAX_CAST
from ...rules.common.sheets import Fields
from ..headcount import Recount, enrolled, first_free, numbered, stem_and_number, step_followed
from ..script import NoForecast, Script
from .original import Arrival, Original, Variation

_COUNT = specs_of(Sheet)["count"]


def of_count(original: Original, arrivals: Sequence[Arrival]) -> Variation:
    written = [one for one in arrivals if one.entry is not None]
    places = sorted({one.place for one in written or arrivals})
    if written and places[0] and places[1:]:
        raise NoForecast("joins-twice", name=written[0].entry, first=places[0], second=places[1])
    copies = [one for one in written or arrivals if one.place == places[0]]
    recounted = _with_written_count if written else _with_copies

    def changed(value: object) -> Script:
        count = cast("int", Sheet.read({"count": value}, "count").count)
        if count > MAX_CAST:
            raise Refused("cast-full", limit=MAX_CAST)
        return original.checked_for(recounted(original, copies, count), copies)

    return Variation(len(copies), _COUNT, changed, is_count=True)


def _with_written_count(original: Original, copies: Sequence[Arrival], count: int) -> Script:
    (name, place, entry), before = copies[0], [one.name for one in copies]
    stem = str(entry).strip()
    # Someone who had no number gets one that no earlier copy has.
    earlier = (one.name for one in original.arrivals if one.place < place)
    first = first_free(stem, earlier) if name == stem else stem_and_number(name)[1]
    recount = Recount(before, numbered(stem, count, first))
    steps = [step_followed(step, recount, original.rules) for step in original.steps]
    sheets = {
        who: recount.followed(sheet, original.sheet_fields())
        for who, sheet in cast("Fields", original.setup.get("cast", {})).items()
    }
    (steps[place - 1] if place else sheets[str(entry)]).update(count=count, numbered_from=first)
    return original.changed(setup=original.setup | {"cast": sheets}, steps=steps)


def _with_copies(original: Original, copies: Sequence[Arrival], count: int) -> Script:
    """Stored or carried copies. The last ones leave, or fresh ones join that are like the last."""
    place, before = copies[0].place, sorted((one.name for one in copies), key=stem_and_number)
    state, stem = original.state_after(place), stem_and_number(before[-1])[0]
    first = first_free(stem, state.cast)
    recount = Recount(before, [*before, *numbered(stem, max(0, count - len(before)), first)][:count])
    commands: list[Command] = [Leave(who=who) for who in recount.gone]
    if recount.new:
        model = state.cast[before[-1]].sheet
        fields = {"like": model.who, "player": model.player, "numbered_from": first}
        commands.append(Join.read({"who": stem, "count": len(recount.new), **fields}, Join.do))
    return original.changed(
        state=original.stored and enrolled(original.stored, recount),
        steps=[step_followed(step, recount, original.rules) for step in original.steps],
        added=[(place, command) for command in commands],
    )
