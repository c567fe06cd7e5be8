"""`d10`: a ten-sided die plus bonuses, with no criticals."""

from ... import COMMON_KINDS, Catalogue, HighestWins, RuleSet


class HighestTotalWins(HighestWins):
    rule = "D5"


class D10(RuleSet):
    name = "d10"
    versions = (1, 2)
    lends_skills_since = 2
    sides = 10
    kinds = (*COMMON_KINDS, HighestTotalWins())
    words = Catalogue.beside(__file__)
