"""`audit --step` shows a chain of consequences term by term, and can follow it across a wait."""

from spells import BLAST, CLUB, END_TURN, HIT, ROUNDS, SHIELD, explained, party, use

from scenelog.scenes.audit import all_related_steps

OWN_SAVES = {"options": {"own_saves": True}}
SPLIT_BLAST = (
    BLAST | {"damage_faces": None},
    {"do": "test", "who": "Ogre", "faces": [3], "damage_faces": [6, 5, 4]},
    {"do": "note", "text": "Tea?"},
    {"do": "test", "who": "Imp", "faces": [18]},
)


def amounts(rows):
    return [" ".join(row.split()[: 2 if row[0] in "=÷→" else 1]) for row in rows]


def test_each_point_is_followed_from_the_dice_to_the_health():
    stone = {"do": "condition", "who": "Imp", "name": "Stone", "halves": True}
    blast = BLAST | {"target": "Imp", "faces": [15], "damage_faces": [6, 6, 6]}
    scene = party(
        {"do": "edit", "who": "Imp", "reduction": 0}, stone, use("Ward", "Imp", damage_faces=[1]), blast
    )
    sections = explained(scene)
    assert amounts(sections["Imp's save against Blast, term by term"]) == ["15", "0", "= 15", "14", "+1"]
    rows = sections["Damage from Blast, term by term"]
    assert amounts(rows) == ["+18", "= 18", "÷ 2", "÷ 2", "÷ 2", "= 2", "−1", "= 1", "→ 29"]
    assert [row.split()[2] for row in rows[2:5]] == ["half", "Imp", "Stone"]


def test_shared_damage_comes_after_the_saves_and_starts_afresh_for_each_target():
    sections = explained(party(BLAST | {"faces": [13, 14]}))
    assert [heading.split()[0] for heading in sections][1:4] == ["Ogre's", "Imp's", "Damage"]
    rows = amounts(sections["Damage from Blast, term by term"])
    assert rows[2:] == ["15", "= 15", "→ 15", "15", "÷ 2", "÷ 2", "−1", "= 2", "→ 28"]


def test_a_conditions_dice_are_a_term_of_their_test():
    sections = explained(party(use("Bless", "Ogre"), CLUB | {"faces": [2, 3]}))
    assert sections["Ogre's total, term by term"][2].startswith("+3 Blessed 1d4 [3] E7")


def test_a_heal_goes_from_its_dice_to_the_maximum():
    sections = explained(
        party({"do": "change", "who": "Ogre", "by": -2}, use("Mend", "Ogre", damage_faces=[4]))
    )
    assert amounts(sections["Healing from Mend, term by term"]) == ["+4", "+3", "= 7"]
    assert amounts(sections["What changes for Ogre"]) == ["+7", "→ 30"]


def test_a_reaction_shows_the_hit_as_it_first_was_and_as_it_became():
    sections = explained(party(*HIT, SHIELD))
    assert sections["What it goes on from"][0] == "Step 5: Ogre attacks Wren with Club."
    assert amounts(sections["Ogre's hit at step 5, term by term"])[-2:] == ["10", "+1"]
    assert amounts(sections["Ogre's hit, judged again"]) == ["11", "(+3)", "13", "−2"]


def test_a_held_hit_is_shown_as_it_was_settled():
    scene = party(*ROUNDS, END_TURN, CLUB | {"hold": True}, {"do": "settle", "who": "Ogre"}, SHIELD)
    assert amounts(explained(scene)["Ogre's hit at step 5, term by term"])[-2:] == ["10", "+1"]


def test_a_player_is_not_shown_a_hidden_defence_after_the_reaction():
    view = party(*HIT, SHIELD, hidden=["Wren"]).seen_by("olga")
    assert amounts(explained(view)["Ogre's hit, judged again"]) == ["11", "?", "failure"]


def test_the_last_answer_leads_back_to_the_dice_that_it_shares():
    sections = explained(party(*SPLIT_BLAST, **OWN_SAVES))
    assert [row[:6] for row in sections["What it goes on from"] if row.startswith("Step")] == [
        "Step 1",
        "Step 2",
    ]
    assert sections["The roll for Blast at step 2, term by term"][0].startswith("+15 3d6 [6 5 4]")
    assert amounts(sections["Damage to Imp from Blast, term by term"]) == [
        "15",
        "÷ 2",
        "÷ 2",
        "−1",
        "= 2",
        "→ 28",
    ]


def test_a_step_that_waited_leads_to_its_answers_and_to_no_others():
    scene = party(*SPLIT_BLAST, *SPLIT_BLAST, **OWN_SAVES)
    assert all_related_steps(scene.steps()) == {1: [2, 4], 2: [4], 5: [6, 8], 6: [8]}


def test_an_answer_that_is_voided_gives_way_to_the_next():
    scene = party(*HIT, SHIELD, {"do": "void", "reason": "no"}, {"do": "pass", "who": "Wren"})
    assert all_related_steps(scene.steps())[5] == [6, 7, 8]


def test_damage_from_an_ability_does_not_follow_an_earlier_test():
    scene = party({"do": "test", "who": "Wren", "nd": 5, "faces": [9]}, BLAST | {"faces": [13, 14]})
    assert all_related_steps(scene.steps()) == {}
