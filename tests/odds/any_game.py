"""Random game files with small dice, which use all that G3-G6 allow."""

FORMULAS = [
    *("d4", "2d3", "d3+1", "2dF", "dF", "3d2kh1", "3d3dl1", "3d2kl2", "2d3>=2f1", "d3ro1", "2d2ro1kh1"),
    *("d3-d2", "(d2+1)*d2", "2d3min2"),
    *("{max(1, min(3, bonus))}d3kh1", "d2+{bonus}", "d{3 + abs(bonus) // 3}"),
]  # fmt: skip
SMALL_FORMULAS = ["d3", "d4", "2d2", "2d2kh1", "dF", "2d2>=2", "{1 + (bonus > 1)}d2kh1"]
KINDS = ["opposed", "competitive", "collective", "extended", "series", "timed", "clock"]

_OF_DICE = ["dice", "dice", "count(1)", "count(2)", "count(dice)", "face(1)", "sides(1)", "count(face(1))"]


def any_number(chance, names, depth=2):
    if not depth or chance.random() < 0.35:
        return chance.choice([*names, "1", "2", "3"])
    left, right = (any_number(chance, names, depth - 1) for _ in range(2))
    forms = [f"({left} + {right})", f"({left} - {right})", f"({left} * {right})", f"({left} // 2)"]
    forms += [f"max({left}, {right})", f"min({left}, {right})", f"abs({left} - 2)"]
    return chance.choice([*forms, f"({left} if {any_condition(chance, names, depth - 1)} else {right})"])


def any_condition(chance, names, depth=1):
    left, right = chance.choice(names), any_number(chance, names, depth)
    test = f"{left} {chance.choice(['>=', '>', '==', '<', '<=', '!='])} {right}"
    if not depth or chance.random() < 0.6:
        return test
    other = any_condition(chance, names, depth - 1)
    return chance.choice([f"{test} and {other}", f"{test} or {other}", f"not {test}", f"1 < {test}"])


def any_game(chance, formulas=FORMULAS, *, nd=None):
    nd = chance.random() < 0.7 if nd is None else nd
    terms = ["bonus", "attribute", "attack", *["nd"] * nd]
    names, game = [*_OF_DICE, *terms], {"name": "any", "nd": nd, "kinds": KINDS}
    game["dice"], game["better"] = chance.choice(formulas), chance.choice(["higher", "higher", "lower"])
    total_first = chance.random() < 0.5
    read = chance.choice([_OF_DICE, [*names, *["total"] * 4 * total_first]])
    game["criticals"] = {"high": any_condition(chance, read), "low": any_condition(chance, read)}
    if chance.random() < 0.5:
        scaled = any_number(chance, [*names, *["high", "low"] * (not total_first)])
        game["total"] = chance.choice(["dice", "bonus - dice", "count(2) + bonus", f"dice + {scaled}"])
    usual = f"total {'>=' if game['better'] == 'higher' else '<='} {'nd' if nd else 3}"
    game["outcomes"] = [
        {"name": "great", "worth": 2, "when": f"{usual} and ({any_condition(chance, [*names, 'high'])})"},
        {"name": "success", "worth": 1, "when": chance.choice([usual, f"high or {usual} and not low"])},
        {"name": "mixed", "worth": 0, "when": any_condition(chance, [*names, "total", "low"])},
        {"name": "failure", "worth": -1},
    ]
    return game
