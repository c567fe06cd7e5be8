"""Random abilities, conditions and reactions, and the commands that use them."""

PLAIN_ROLL = {"attribute": "Might"}
CONDITIONS = {
    "Blessed": {"modifier": "1d4", "rolls": ["attack", "save"]},
    "Burning": {"each_turn": [{"damage": "1d4", "type": "fire"}], "ends_on": PLAIN_ROLL | {"nd": 7}},
    "Held": {"helpless": True, "attackers": "advantage", "rounds": 1},
    "Numb": {"each_turn": [{"save": PLAIN_ROLL | {"nd": 9}, "then": [{"condition": "Slow", "actions": -1}]}]},
    "Stony": {"halves": True, "resists": ["fire"], "disadvantage": True, "defence": 1},
}
SHIELDED = {"condition": "Shielded", "to": "self", "defence": 4}
ABILITIES = {
    "Blast": {
        "uses": {"PM": 1},
        "targets": 3,
        "save": {"attribute": "Wits", "nd": "6+Might"},
        "then": [{"damage": "2d4", "type": "fire", "half": True}, {"condition": "Burning"}],
    },
    "Bite": {
        "test": PLAIN_ROLL | {"bonus": 1},
        "then": [
            {"damage": "1d4+Wits"},
            {"save": PLAIN_ROLL | {"nd": 8}, "then": [{"condition": "Held"}, {"damage": "1d2"}]},
            {"when": "failure", "say": "Jaws snap on air."},
        ],
    },
    "Maul": {"cost": 2, "parts": ["Bite", "Strike"]},
    "Mend": {"targets": 2, "then": [{"heal": "1d4+1"}, {"clear": "Burning"}, {"temporary": 2, "to": "self"}]},
    "Bless": {"targets": 2, "sustained": True, "then": [{"condition": "Blessed"}]},
    "Hex": {"then": [{"change": "-1d2", "resource": "PM"}, {"condition": "Numb", "until": "turn"}]},
    "Shield": {"moment": "hit", "cost": 0, "uses": {"PM": 1}, "then": [SHIELDED | {"until": "settled"}]},
    "Dodge": {"moment": "hit", "test": PLAIN_ROLL | {"against": "roll"}, "then": [{"cancel": True}]},
    "Rebuke": {"moment": "hurt", "cost": 0, "save": PLAIN_ROLL | {"nd": 9}, "then": [{"damage": "1d4"}]},
}
PRICE = [
    {"when": "failure", "change": -1, "resource": "PM"},
    {"when": "always", "save": PLAIN_ROLL | {"nd": 6}, "then": [{"damage": "1d2"}]},
]
TRAP = {"targets": 3, "save": PLAIN_ROLL | {"nd": 9}, "then": [{"damage": "1d4", "half": True}]}


def with_abilities(setup, chance):
    """The arguments of `start`, with every ability on every sheet, and the conditions that they name."""
    hardy = {"knows": list(ABILITIES), "resources": {"PV": 14, "PM": 6}, "extra_actions": 1}
    poke = {"Poke": PLAIN_ROLL | {"damage": 1}}
    cast = {who: sheet | hardy | {"attacks": sheet["attacks"] | poke} for who, sheet in setup["cast"].items()}
    options = setup["options"] | ({"own_saves": True} if chance.random() < 0.4 else {})
    abilities = ABILITIES | {"Darts": TRAP}
    return setup | {"cast": cast, "abilities": abilities, "conditions": CONDITIONS, "options": options}


def answer(player):
    """A command that answers the wait which the scene is in."""
    waiting = player.state.waiting
    if waiting.awaits == "reaction":
        choices = [{"do": "react", "name": name} for name in waiting.choices]
        return {"who": waiting.who} | player.pick([{"do": "pass"}, *choices])
    made = player.attempt_by(waiting.who)
    if made["do"] == "deal":
        return player.void()
    return {key: value for key, value in made.items() if key in ("do", "who", "cards", "draws", "advantage")}


def offstage(player, model, targets):
    """A command that brings in a wholly hidden character, changes them unseen, or shows them."""
    if "Shade" not in player.state.cast:
        return {"do": "join", "who": "Shade", "like": model, "hidden": "wholly"}
    unseen = [
        {"do": "change", "by": -1},
        {"do": "condition", "name": "Stony"},
        {"do": "auto", "name": "Dodge"},
    ]
    return {"who": "Shade"} | player.pick([*unseen, {"do": "use", "name": "Mend", "target": targets}])


def ability(player, names):
    """A command of the rules for abilities, which is often legal."""
    state, chance = player.state, player.chance
    who = state.turns.current if state.turns else player.who
    others = [name for name in names[:3] if name != who]
    some = chance.sample(names[:3], chance.randint(1, 2))
    use = {"do": "use", "who": who}
    hurt = next(iter(state.turns.hurt), who) if state.turns else who
    return player.pick(
        [
            use | {"name": "Blast", "target": some},
            use | {"name": player.pick(["Mend", "Bless"]), "target": some},
            use | {"name": player.pick(["Bite", "Hex", "Strike"]), "target": player.pick(others)},
            use | {"name": "Maul", "target": others[:2]} | player.maybe(0.3, spend=1),
            {"do": "end-turn"},
            {"do": "attack", "who": who, "name": "Poke", "target": player.pick(others)},
            *[use | {"name": "Bite", "target": player.pick(others)}] * 2,
            {"do": "use", "name": "Darts", "target": some},
            {"do": "react", "who": hurt, "name": "Rebuke"},
            {"do": "auto", "who": player.who}
            | player.pick([{"name": "Shield", "auto": "to-miss"}, {"name": "Rebuke"}, {"name": "Dodge"}]),
            {"do": "condition", "who": some, "name": player.pick(list(CONDITIONS))},
            {"do": "damage", "dice": player.pick(["1d4", 2]), "target": some},
            offstage(player, names[2], some),
            {"do": "change", "who": some, "by": player.pick(["1d6", 4])},
            {"do": "help", "who": player.pick(others), "helps": who, "attribute": "Might"}
            | ({"effects": ["situation"]} if state.rules == "d20" else {}),
        ]
    )
