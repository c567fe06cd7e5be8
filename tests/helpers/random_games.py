"""Random game files, and the commands and sheet fields that came with games as files (G1-G13).

Each choice is drawn through a `Chance`, so Hypothesis shrinks a game towards a bare d20.
"""

BUILT_IN = ("5e", "pbta", "fitd", "fate", "d10")

_POOL = [{"when": "bonus > 0", "roll": "{min(bonus, 6)}d6kh1"}, {"roll": "2d6kl1"}]
_THROWS = (
    {"dice": "d20"},
    {"dice": "3d6"},
    {"dice": "4dF", "total": "dice + bonus + 7"},
    {"dice": "d8!"},
    {"dice": "3d6ro1kh2"},
    {"dice": "d20+{bonus}", "total": "dice"},
    {"dice": "d12", "total": "(dice + bonus) * 2 if high else dice + max(attribute, skill)"},
    {"dice": "d20", "better": "lower", "total": "dice - bonus"},
    {"dice": "2d6", "better": "lower", "total": "14 + bonus - dice"},
    {"dice": _POOL, "total": "dice * 2"},
    {"dice": "{max(1, min(6, bonus + 2))}d10!10>=7f1", "total": "dice * 4 + 3"},
    {"dice": "4d6>={5 - skill}", "total": "dice * 4 + bonus"},
)
_THROWS_BY_THE_ND = (
    {"dice": "{max(1, min(6, bonus + 2))}d12>={nd}", "total": "dice * 6"},
    {"dice": "d20-{nd // 2}", "total": "dice + bonus + 4"},
    {"dice": [{"when": "nd > 7", "roll": "2d12kl1"}, {"roll": "2d12kh1"}]},
    {"dice": "d20", "total": "dice + bonus - nd // 3"},
)
_CRITICALS = ("face(1) == sides(1)", "count(1) >= 1", "attack and dice >= 6", "bonus >= 3", "total >= 12")
_ROUNDS = ({"bonus_actions": 1}, {"reactions": 1}, {"ties": "bonus"}, {"actions": 2}, {"attribute": "Wits"})

_CONDITIONS = {
    "Fallen": {"helpless": True, "critical_hits": True, "fails_saves": "Might"},
    "Low": {"attackers": "advantage", "ranged_attackers": "disadvantage", "hinders_saves": "Wits"},
    "Ready": {"modifier": 1, "until": "roll"},
    "Lit": {"attackers": "advantage", "until": "attacked"},
    "Dozing": {"modifier": -1, "until": "hurt"},
}
_ABILITIES = {
    "Focus": {
        "bonus_action": True,
        "targets": 0,
        "test": {"attribute": "Wits", "nd": 6},
        "then": [{"temporary": "rolled"}, {"condition": "Ready"}, {"when": "failure", "release": True}],
    },
    "Shoot": {
        "uses": {"PM": 1},
        "test": {"attribute": "Wits", "ranged": True},
        "then": [
            {"save": {"attribute": "Wits", "nd": 9}, "then": [{"condition": "Low"}]},
            {"damage": "1d4+rolled", "type": "steel"},
            {"save": {"attribute": "Might", "nd": 9}, "then": [{"damage": "1d2", "type": "fire"}]},
            {"when": "always", "condition": "Lit"},
            {"when": "failure", "condition": "Dozing"},
        ],
    },
}
_FURTHER_FIELDS = (
    {"saves": {"Might": 2, "Wits": "Might"}},
    {"unaffected": ["Burning", "Low"]},
    {"recharge": {"PM": "1d6>=5"}},
    {"short_rest": ["PM", "PV"]},
    {"death_saves": True},
    {"notes": {"Looks": "Tall and stooped."}},
)
_SUSTAINING = {"save": {"attribute": "Might", "nd": "max(6, damage * 2)"}, "ends_if_helpless": True}
_DYING = {
    "save": {"nd": 8},
    "successes": 2,
    "revives": "face(1) == sides(1)",
    "harm": "3 if overflow >= most else down",
    "down": "Fallen",
}
_BOOSTS = {"Invoke": {"uses": {"PM": 1}, "amount": 2}, "Reroll": {"uses": {"PV": 1}, "reroll": True}}


def _some_of(chance, tables, probability=0.5):
    """Each of the tables by chance, all in one."""
    return {key: one[key] for one in tables if chance.random() < probability for key in one}


def random_game(chance):
    """What a game file holds. Its totals lie around 8, as the NDs of random play do."""
    has_nd = chance.random() < 0.75
    game = {"name": "homebrew", **chance.choice(_THROWS + _THROWS_BY_THE_ND * has_nd)}
    criticals = [*_CRITICALS, *["dice >= nd + 3", "total <= nd - 3"] * has_nd]
    if "high" in game.get("total", ""):  # That would be a circle.
        criticals = [one for one in criticals if "total" not in one]
    damage = chance.choice([{}, {"damage_dice": 2}, {"damage": "damage * 2 if high else 1"}])
    game["criticals"] = (
        _some_of(chance, [{name: chance.choice(criticals)} for name in ("high", "low")]) | damage
    )
    passes = f"total {'<=' if game.get('total') == 'dice - bonus' else '>='} {'nd' if has_nd else 8}"
    game["outcomes"] = [
        {"name": "triumph", "worth": 2, "when": "high"},
        {"name": "success", "worth": 1, "when": f"{passes} and not low"},
        {"name": "tie", "worth": 0, "when": "total == 6"},
        {"name": "failure", "worth": -1},
    ]
    game["kinds"] = ["clock", "opposed", "collective", "extended", "competitive"]
    parts = [{"sustaining": _SUSTAINING}, {"dying": _DYING}, {"boosts": _BOOSTS}, {"health": "PV"}]
    parts += [{"initiative": _some_of(chance, _ROUNDS)}, {"conditions": _CONDITIONS}]
    parts += [{"sheet": {"attributes": {"Grit": 1}, "resources": {"Coin": 2, "PV": 5}, "defence": 6}}]
    parts += [
        {"abilities": {"Pray": {"then": [{"heal": "1d2"}]}}, "reactions": {"Flinch": {"on": "Rockfall"}}}
    ]
    parts += [{"help": "bonus"}] if has_nd else []
    game |= _some_of(chance, parts, 0.7)
    return game if has_nd else _without_nds(game, "failure") | {"nd": False}


def any_file(chance):
    """The name of a game that is built in as a file, or more often a game that nobody has seen."""
    return random_game(chance) if chance.random() < 0.6 else chance.choice(BUILT_IN)


def with_later_vocabulary(setup, chance):
    """The arguments of `start`, with the conditions, abilities and sheet fields of G9 and G10."""
    cast = {
        who: sheet | {"abilities": _ABILITIES} | _some_of(chance, _FURTHER_FIELDS)
        for who, sheet in setup["cast"].items()
    }
    return setup | {"cast": cast, "conditions": setup.get("conditions", {}) | _CONDITIONS}


def fitted(written, rules):
    """A setup or a command that was written for NDs and failures, as a game can take it."""
    if rules.bonus_sets_dice and "Blessed" in written.get("conditions", ()):
        written = written | {"conditions": written["conditions"] | {"Blessed": {"modifier": 1}}}
    if rules.takes_nd:
        return written
    game = {"rules": written["rules"]} if "rules" in written else {}
    return _without_nds(written, [*rules.outcomes][-1]) | game


def _without_nds(written, failure):
    if isinstance(written, list):
        return [_without_nds(one, failure) for one in written]
    if not isinstance(written, dict):
        return written
    gone = ("nd", "against", *["hidden"] * ("nd" in written))
    kept = {key: _without_nds(value, failure) for key, value in written.items() if key not in gone}
    return kept | {"when": failure} if kept.get("when") == "failure" else kept


def later_command(player, names):
    """A command or a field of G7-G13, which is often legal."""
    state, rules, pick = player.state, player.rules, player.pick
    who = state.turns.current if state.turns else player.who
    other = pick([name for name in names[:3] if name != who])
    holder = pick([one.name for one in state.present if one.held] or [who])
    fallen = pick([one.name for one in state.present if one.down] or [who])
    known = [one.name for one in state.cast[who].sheet.abilities if one.known] if who in state.cast else []
    boost = {"do": "boost", "who": holder, "reason": pick(["grudge", "vow", "omen"])}
    save = {"do": "test", "who": player.who, "save": True, "attribute": "Might", "nd": 8}
    return pick(
        [
            {"do": "tick", "challenge": player.challenge, "by": pick([1, 3, -1])},
            *(boost | {"name": one.name} for one in rules.boosts),
            {"do": "death-save", "who": fallen},
            {"do": "damage", "dice": pick([1, "1d4", 9]), "target": pick([fallen, other])},
            {"do": "clear", "who": fallen, "name": pick(["Dying", "Dead", "Fallen"])},
            {"do": "rest", "short": True} | player.maybe(0.7, who=player.who),
            save | player.maybe(0.4, hidden=True) | player.maybe(secret=True),
            {"do": "act", "who": who, "name": "Dash", "bonus_action": True},
            {"do": "use", "who": who, "name": pick(["Focus", *known])},
            {"do": "use", "who": who, "name": "Shoot", "target": other},
            {"do": "condition", "who": pick([other, "Shade"]), "name": pick(list(_CONDITIONS))},
            {"do": "change", "who": "Shade", "by": -20},
            {"do": "rest", "who": "Shade"} | player.maybe(0.5, short=True),
            {"do": "edit", "who": player.who} | pick(_FURTHER_FIELDS),
        ]
    )
