"""A correction that adds dice and passes turns, made with `/do`."""

from rat_fight import CAST, KILL, ROUNDS, TWO_ROUNDS


def test_the_game_master_is_told_the_way_on_and_the_channel_what_came_of_it(table):
    miss = "attack who=Bo name=Sword target=Ana faces=10"
    table.open(*ROUNDS, "change who=Rat by=-1", KILL, *TWO_ROUNDS, miss, title="Rats", rules="d20", cast=CAST)
    for line, field, told in (
        ("correct step=6 set.damage_faces=2 reason=misread", "pass_turns", "2 turns of **Rat** are passed"),
        ("correct step=12 set.faces=15 reason=misread", "roll_missing", "Rolled now for step 12"),
    ):
        assert field in table.do(table.gm, line).text.replace("\\", "")
        table.do(table.gm, f"{line} {field}")
        table.caught_up()
        assert any(told in post.text for post in table.posts)
