"""`d10` is `d10.toml`. This adds its first version, and the rule number that its explanations cite."""

from ... import Catalogue, built_in_game


class D10(built_in_game("d10")):
    versions = (1, 2)
    lends_skills_since = 2
    words = Catalogue.beside(__file__)
    reasons = {"kind.opposed": "D5"}
