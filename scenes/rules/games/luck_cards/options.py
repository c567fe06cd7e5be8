"""The readings of the card game that a table may choose between. The first of each is the default."""

from typing import Annotated

from ... import Flag, Table, Written, one_of


class CardOptions(Written):
    meet_nd: Flag = False
    cards_combine: Annotated[str, one_of("sum", "best")] = "sum"
    worst_suit: Annotated[str, one_of("clubs", "spades", "diamonds")] = "clubs"
    deck: Annotated[str, one_of("shared", "own")] = "shared"
    joint_bonus: Annotated[str, one_of("sum", "best")] = "sum"
    physical_deck: Flag = False


def options_of(table: Table) -> CardOptions:
    return table.options
