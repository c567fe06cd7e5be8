"""Invented creatures in the shapes of the 5e-bits database, and scenes to play them in."""

import json

from scenelog.events import Joined
from scenelog.projections.report import sheet_report
from scenelog.scenes import Campaign
from scenelog.scenes.games import find_game
from scenelog.scenes.sheet_files import SheetFiles

HERO = {"player": "ana", "defence": 12, "resources": {"HP": 100}}
RECHARGE = {"type": "recharge on roll", "dice": "1d6", "min_value": 5}


def named(name):
    return {"index": name.lower(), "name": name, "url": f"/api/{name.lower()}"}


def dice(formula, kind, **more):
    return {"damage_type": named(kind.title()), "damage_dice": formula, **more}


def dc(number, attribute, success="none"):
    return {"dc_type": named(attribute), "dc_value": number, "success_type": success}


def choice(*options, choose=1):
    return {"choose": choose, "from": {"option_set_type": "options_array", "options": list(options)}}


def part(name, count=1, kind="melee"):
    return {"action_name": name, "count": count, "type": kind}


def attack(name, hit, *damage, reach="Melee", bonus=5):
    desc = f"{reach} Weapon Attack: +5 to hit, reach 15 ft., one target. Hit: {hit}"
    return {"name": name, "desc": desc, "attack_bonus": bonus, "damage": list(damage)}


NIP = attack("Nip", "6 (1d6 + 3) piercing damage.", dice("1d6+3", "piercing"))


def creature(*actions, name="Marsh Hob", **more):
    scores = {
        "strength": 16,
        "dexterity": 15,
        "constitution": 10,
        "intelligence": 3,
        "wisdom": 9,
        "charisma": 1,
    }
    core = {"name": name, "armor_class": [{"type": "natural", "value": 13}], "hit_points": 30, **scores}
    return core | ({"actions": list(actions)} if actions else {}) | more


def joining(one, rules="5e"):
    """The `join` that a creature comes to, under the name Hob."""
    files = SheetFiles(uploads={"marsh.json": json.dumps([one])})
    step = {"do": "join", "who": "Hob", "from": "marsh.json", "like": one["name"]}
    return files.whole_step(step, find_game(rules, None))


def meeting(one):
    """A scene with two heroes and a creature."""
    scene = Campaign().start(title="Marsh", rules="5e", cast={"Ana": HERO, "Bo": HERO})
    scene.do(joining(one))
    return scene


def health(scene, who="Ana"):
    return scene.state.cast[who].health.current


def conditions(scene, who="Ana"):
    return [one.name for one in scene.state.cast[who].conditions]


def sheets(scene):
    return {event.who: sheet_report(event) for event in scene.events() if type(event) is Joined}
