"""`attribute-dice` is `attribute-dice.toml`. This adds its first version, and its explanations."""

from ... import Catalogue, built_in_game


class AttributeDice(built_in_game("attribute-dice")):
    versions = (1, 2)
    lends_skills_since = 2
    words = Catalogue.beside(__file__)
    reasons = {
        "die": "A1",
        **dict.fromkeys(("critical.high", "critical.low"), "A2"),
        **dict.fromkeys(("damage.high", "damage.low"), "A3"),
    }
