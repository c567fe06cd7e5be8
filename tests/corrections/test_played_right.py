"""K14: a corrected scene has the state of the same scene played right from the start."""

import pytest

from chance import play_until, plays
from random_corrections import corrected_steps
from random_play import GAMES, random_setup
from scenelog.events import Corrected, Drew, KeyUsed, RollEvent, Voided
from scenelog.projections import report
from scenelog.scenes import Refused
from support import start

FILLER = "filler"


def script(steps):
    """What should have been played at each step, worked out from the commands alone. None is nothing."""
    wanted, undo = {}, {}
    for step in steps:
        command, last = step.command, step.events[-1]
        if isinstance(last, Corrected):
            undo[step.number] = dict(wanted)
            if command["do"] == "correct":
                old = wanted[command["step"]]
                wanted[command["step"]] = old | {
                    name: old.get(name, {}) | value if isinstance(value, dict) else value
                    for name, value in command["set"].items()
                }
            else:
                wanted[command["step"]] = None
            wanted |= dict.fromkeys(command.get("drop", ()))
            command = None
        elif isinstance(last, Voided):
            wanted |= undo.get(last.step, {})
            command = {"do": "void", "reason": "as it was"}
        wanted[step.number] = command
    return wanted


def rolls(step):
    return [
        (type(event), event.who, len(event.faces), event.site)
        for event in step.events
        if isinstance(event, RollEvent)
    ]


def played_right(setup, steps):
    """The same seed gives the same faces, as long as each step uses the key that it used before.

    So a step that is left out, or voided later and now refused, gives way to one that only keeps the count.
    """
    scene = start(**setup)
    voided = {step.events[-1].step for step in steps if isinstance(step.events[-1], Voided)}
    for step, command in zip(steps, script(steps).values(), strict=True):
        drew = isinstance(step.events[-1], KeyUsed)
        filler = {"do": "roll", "dice": "d2", "label": FILLER} if drew else {"do": "note", "text": FILLER}
        try:
            taken = scene.do(command or filler)
        except Refused:
            if step.number not in voided and command["do"] != "reveal":
                raise
            if command["do"] == "reveal" or any(isinstance(event, Drew) for event in step.events):
                return None  # Nothing else has the lasting effect that it had.
            taken = scene.do(filler)
        if isinstance(taken.events[-1], KeyUsed) != drew:
            return None
        has_many = taken.command["do"] in ("fight", "finish", "attack") or any(
            site for *_, site in rolls(taken) + rolls(step)
        )
        if has_many and rolls(taken) != rolls(step)[: len(rolls(taken))]:
            return None  # A key gives its faces in order, but a correction hands them out by label.
    return scene


def comparable(state):
    """Voided rolls and faces stay on record, which is all that tells the two apart."""
    told = report(state)
    told["rolls"] = [
        roll | {"corrected": None, "superseded": None}
        for roll, listed in zip(told["rolls"], state.rolls, strict=True)
        if not roll["voided"] and listed.label != FILLER
    ]
    return told


@pytest.mark.parametrize("rules", GAMES)
def test_a_corrected_scene_is_the_scene_played_right_for_every_reader(rules):
    compared = changed = 0

    @plays(1)
    def check(chance):
        nonlocal compared, changed
        scene, steps = start(**(setup := random_setup(rules, chance))), []
        for step in corrected_steps(scene, chance, 130, appeals=False):
            steps.append(step)
            if not isinstance(made := step.events[-1], Corrected):
                continue
            if (right := played_right(setup, steps)) is None:
                break
            assert comparable(scene.state) == comparable(right.state)
            assert comparable(scene.seen_by("bruno").state) == comparable(right.seen_by("bruno").state)
            compared += 1
            changed += any(roll.corrected and roll.step > made.step for roll in scene.state.rolls)
            if any(isinstance(one, Drew) for number in made.dropped for one in steps[number - 1].events):
                break  # The pile is shuffled before the next draw, as after any void of one.

    enough = play_until(lambda: compared >= 20 and changed >= 2, check)
    assert enough, "too few corrections were made, or changed a later roll, to show anything"
