"""What a correction is said to change among consequences, and whom an intervention is said to favour."""

from spells import BLAST, END_TURN, HIT, ROUNDS, SHIELD, party, tidy, told, use

from scenelog.app.narration.story.corrections import findings

FAILED_SAVE = BLAST | {"faces": [13, 14]}


def correct(step, **fields):
    return {"do": "correct", "step": step, "set": fields, "reason": "misread"}


def interventions(scene):
    return [(one.step, one.who, one.leaning) for one in scene.audit().interventions]


def test_a_corrected_save_shows_only_what_changed_for_that_target():
    assert told(party(FAILED_SAVE, correct(1, faces=[15, 14])))[2:] == [
        "Step 1: Ogre's save against Blast: 13, failure → 15, success",
        "Step 1: Damage to Ogre: 15 → 7",
        "Step 1: Ogre does not get the condition Singed after all.",
    ]


def test_a_corrected_shared_roll_shows_each_targets_damage():
    assert [one[8:] for one in told(party(FAILED_SAVE, correct(1, damage_faces=[1, 1, 1])))[2:]] == [
        "Damage from Blast: 15 → 3",
        "Damage to Ogre: 15 → 3",
        "Damage to Imp: 2 → 0",
    ]


def test_a_corrected_heal_shows_its_roll_and_its_change():
    lines = told(party(use("Mend", "Ogre", damage_faces=[4]), correct(1, damage_faces=[1])))
    assert [one[8:] for one in lines[2:]] == ["The roll for Mend: 7 → 4", "Ogre, change to PV: +7 → +4"]


def test_a_corrected_hit_shows_its_second_judgement():
    scene = party(
        *ROUNDS, END_TURN, HIT[-1] | {"faces": [15]}, SHIELD | {"damage_faces": [3]}, correct(5, faces=[11])
    )
    assert [one[8:] for one in told(scene)[3:]] == [
        "Ogre's hit, after the reaction: success → failure",
        "Ogre's damage: 3 → none",
    ]


def test_a_preview_shows_temporary_points_in_the_step_and_at_the_table():
    answer = party(use("Ward", damage_faces=[5])).preview(correct(1, damage_faces=[2]))
    lines = [tidy(one) for _, some in findings(answer) for one in some]
    assert sum(one.endswith("Wren, temporary points: 5 → 2") for one in lines) == 2


def test_a_save_that_comes_out_otherwise_counts_as_turned():
    [turned] = party(FAILED_SAVE).preview(correct(1, faces=[15, 14])).turned
    assert (turned.kind, turned.subject, turned.name) == ("save", "Ogre", "Blast")


def test_a_change_by_a_formula_is_an_intervention_for_all_whom_it_names():
    scene = party({"do": "change", "who": ["Ogre", "Imp"], "by": "-1d4", "faces": [3]})
    assert interventions(scene) == [(1, ("Ogre", "Imp"), "against")]


def test_damage_from_nobody_is_an_intervention_and_its_void_the_opposite():
    scene = party({"do": "damage", "target": "Ogre", "dice": "1d6"}, {"do": "void", "reason": "no"})
    assert interventions(scene) == [(1, ("Ogre",), "against"), (2, ("Ogre",), "for")]


def test_an_abilitys_heal_is_no_intervention_and_a_greater_one_favours_its_target():
    scene = party(use("Mend", "Ogre", damage_faces=[4]), correct(1, damage_faces=[8]))
    assert interventions(scene) == [(2, ("Ogre",), "for")]


def test_voiding_a_shield_goes_against_its_maker():
    assert interventions(party(*HIT, SHIELD, {"do": "void", "reason": "no"})) == [(7, ("Wren",), "against")]
