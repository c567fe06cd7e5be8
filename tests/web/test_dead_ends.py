"""A form does not set a challenge that could never end."""

import pytest

from scenelog.scenes.lines.line import parse_line
from scenelog.scenes.moves.trials import dead_end
from scenelog.scenes.rules.engine.reading import read_command
from support import start

FREE = "kind=extended form=free who=Ben nd=9"


@pytest.mark.parametrize(
    ("rules", "fields", "stuck"),
    [
        ("d10", "kind=initiative attribute=Might", ("Dot", "unknown-attribute")),
        ("d10", "kind=initiative", None),
        ("d20", "kind=opposed who=Ada,Cid skill=Lore technical", ("Cid", "untrained")),
        ("d20", "kind=opposed who=Ada,Ben skill=Lore technical", None),
        ("attribute-dice", "kind=single who=Dot nd=5", ("Dot", "attribute-needed")),
        ("attribute-dice", "kind=collective nd=5", None),  # Dot can stay out.
        ("attribute-dice", f"{FREE} successes=4 failures=4", ("Ben", "approach-spent")),
        ("attribute-dice", f"{FREE} successes=3 failures=4", None),
        ("attribute-dice", f"{FREE} successes=4 failures=4 reuse", None),
        ("luck-cards", "kind=joint nd=5", None),
        ("luck-cards", "kind=single who=Cid nd=5 skill=Lore technical", ("Cid", "untrained")),
    ],
)
def test_whoever_would_have_no_roll_to_make_is_named(rules, fields, stuck):
    scene = start(rules, "join who=Dot")
    opening = read_command(scene.rule_set, parse_line(f"open id=wall {fields}", scene.rule_set))
    found = dead_end(scene.replay, scene.rule_set, opening)
    assert (found and (found.who, found.why.code)) == stuck
    assert scene.state.challenges == scene.replay().challenges == {}
