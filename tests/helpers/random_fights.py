"""Seeded scene files for the simulator: one fight, or a day of challenges, traps, rests and fights.

Between them, the seeds reach every field of an ability, a condition, a sheet and a plan, in every game of
dice, or with `cards` under every option of `luck-cards`. Numbers are kept near each game's own scale, so that
most fights are short and either side can win.
"""

from random import Random

from random_games import random_game

from scenelog.scenes import Campaign
from scenelog.scenes.commands.record import Setup
from scenelog.scenes.files.scene_file import SceneFile

_FAIR_ND = {"d20": 10, "d10": 6, "attribute-dice": 5, "5e": 10, "pbta": 0, "fitd": 0, "fate": 1}
"""For each built-in game, an ND that a little more than half of all rolls reach."""
_CARD_FILE = {"name": "house-cards", "cards": "luck-cards", "sustaining": {"save": {"nd": "5 + damage"}}}
_CARD_OPTIONS = {
    "meet_nd": (False, True),
    "cards_combine": ("sum", "best"),
    "worst_suit": ("clubs", "spades", "diamonds"),
    "deck": ("shared", "own"),
    "joint_bonus": ("sum", "best"),
}
_HEALTH = {"5e": "HP", "fitd": "Harm", "fate": "Stress"}
_ATTRIBUTES = {"5e": ("STR", "DEX", "CON"), "fitd": ("Prowess", "Insight")}
_SKILLS = ("Lore", "Heavy Arms")
_TYPES = ("fire", "cold", "steel")

_PLAIN_DAMAGE = (3, "1d4+1", "1d6", "1d6+1", "1d8", "2d4", "1d10")
_FANCY_DAMAGE = (
    *("2d4ro1", "1d6rr<3", "1d6ro>=5", "1d6!", "2d4!>=4", "1d4!!", "2d4!!4k1", "2d4min2", "1d8mi3"),
    *("2d6max3", "1d10ma6", "3d4k2", "2d8kh", "3d6kl2", "3d4d1", "3d4dl", "3d6dh2", "6d6>=3", "5d10>4f1+2"),
    *("4d6>=4!+1", "4dF+4", "d%/20+1", "2*1d4", "(1d6+1d4)/2+1", "1d8-1d4+2", "1d4*1d2", "1d6+0d8"),
    "3d4ro1!min2kh2",
)
_ENDINGS = ("rounds", "rounds", "ends_on", "ends_on", "turn", "settled", "roll", "attacked", "hurt")
_FOE_AIMS = ("weakest-foe", "strongest-foe", "random-foe")
_WHENS = (
    *("health * 2 <= most", "health > 3", "target_health < target_most", "target_health * 2 > target_most"),
    *("target_health <= 6", "round == 1", "round >= 2", "round // 2 * 2 == round", "foes >= 2"),
    *("allies < foes or round > 2", "not (allies == 1 and health < target_health)"),
)


def random_fight(seed, *, plans=True, cards=False):
    """A scene that rolls initiative and fights. Without `plans` it is the same scene, less its plans."""
    writer = _Writer(f"fight {seed}", plans, cards)
    return writer.file(f"Fight {seed}", writer.fight("order"))


def random_day(seed, *, plans=True, cards=False):
    """A scene of two or three fights, with other steps around them. Some of those may be refused."""
    writer, steps = _Writer(f"day {seed}", plans, cards, most_characters=4), []
    for number in range(1, writer.pick(2, 2, 3) + 1):
        if number > 1:
            steps += writer.next_foes(number)
        steps += writer.interlude()
        steps += writer.fight(f"order {number}")
    return writer.file(f"Day {seed}", steps + writer.interlude())


def _playable(game):
    """A random game, less what would leave a fight with no order, no hits or no health to speak of."""
    if game["criticals"].get("low") in ("attack and dice >= 6", "dice >= nd + 3"):
        game["criticals"]["low"] = "attack and face(1) == 1"
    if ">={nd}" in game["dice"]:  # Initiative has no ND, so equal pools would tie for ever.
        game["initiative"] = game.get("initiative", {}) | {"ties": "bonus"}
    return game | ({"health": "PV"} if "sheet" in game else {})


class _Dealer:
    """Makes the random choices, and knows what the scene's game allows."""

    def __init__(self, seed, cards):
        self.chance = Random(seed)
        name = self.pick(*_FAIR_ND, "d20", "5e", "5e", *["homebrew"] * 7)
        self.game = _playable(random_game(self.chance)) if name == "homebrew" else name
        self.has_cards = cards
        if cards:
            name, self.game = "cards", self.pick("luck-cards", "luck-cards", _CARD_FILE)
        with Campaign() as campaign:
            scene = campaign.start(title="Game", rules=self.game)
            self.rules, self.game_conditions = scene.rule_set, list(scene.state.conditions.values())
        self.fair_nd, self.health = _FAIR_ND.get(name, 7), _HEALTH.get(name, "PV")
        self.attributes = _ATTRIBUTES.get(name, ("Might", "Wits"))
        self.richness = self.pick(0.3, 0.7, 1, 1, 1.3)
        """Scales each chance of a further field, so that some scenes are bare and easy to read."""

    def pick(self, *options):
        return self.chance.choice(options)

    def some(self, options, most=2):
        return self.chance.sample(list(options), self.chance.randint(1, min(most, len(options))))

    def happens(self, probability):
        return self.chance.random() < probability * self.richness

    def maybe(self, probability, **fields):
        return fields if self.happens(probability) else {}

    def nd(self):
        return self.fair_nd + self.pick(-1, 0, 0, 1)

    def against_nd(self, *, named=False, harder=0):
        """The field `nd`, in a game that has it. If `named`, it may go by an attribute."""
        nd = self.nd() + harder
        if named and self.happens(0.3):
            nd = f"{self.pick(*self.attributes)}+{max(0, nd - 1)}"
        return {"nd": nd} if self.rules.takes_nd else {}

    def traits(self):
        with_attribute = self.rules.needs_attribute or self.chance.random() < 0.9
        attribute = {"attribute": self.pick(*self.attributes)} if with_attribute else {}
        return attribute | self.maybe(0.2, skill=self.pick(*_SKILLS))

    def check(self):
        return self.traits() | self.maybe(0.2, bonus=self.pick(-1, 1, 2))

    def save(self, *, named=False):
        return self.check() | self.against_nd(named=named, harder=1)

    def manner(self):
        """The fields that change how a test is rolled."""
        fields = self.maybe(0.3, modifiers={"ground": self.pick(-1, 1, 2)})
        if self.has_cards:
            return fields
        fields |= self.maybe(0.25, advantage=True) | self.maybe(0.15, disadvantage=True)
        return fields | (self.maybe(0.3, situation=self.pick(-2, 2)) if self.game == "d20" else {})

    def damage(self, *, named=False):
        if named and self.happens(0.25):
            return self.pick(f"1d6+{self.pick(*self.attributes)}", "1d4+{Heavy Arms}+1", "Lore+2")
        return self.pick(*(_FANCY_DAMAGE if self.happens(0.35) else _PLAIN_DAMAGE))

    def small_amount(self, *, named=False, rolled=False):
        names = [f"1d2+{self.attributes[0]}"] * named + ["rolled/4+1", "1d2+rolled/5"] * rolled
        return self.pick(1, 2, "1d2", "1d4", "1d4-2", *names)


class _AbilityWriter(_Dealer):
    """Writes conditions, consequences, abilities and reactions.

    With `named`, a formula may name its owner's attributes. With `rolled`, it may name the roll above it.
    """

    def __init__(self, seed, cards):
        super().__init__(seed, cards)
        self.conditions = {}
        for name in self.some(("Marked", "Burning", "Dazed", "Warded", "Hexed"), 4):
            self.conditions[name] = self.condition_terms(depth=1)

    def condition_name(self):
        lasting = [one.name for one in self.game_conditions if one.name not in ("Dying", "Dead")]
        return self.pick(*lasting) if lasting and self.happens(0.3) else self.pick(*self.conditions, "Shaken")

    def ending(self):
        ending = self.pick(*_ENDINGS)
        if ending == "rounds":
            return {"rounds": self.pick(1, 1, 2, 3)}
        return {"ends_on": self.save()} if ending == "ends_on" else {"until": ending}

    def condition_terms(self, depth, *, named=False):
        dice = [] if self.rules.bonus_sets_dice else ["1d4", "-1d2"]
        modifier = {"modifier": self.pick(-1, 1, 2, *dice, *[self.attributes[0]] * named)}
        rolls = self.maybe(0.5, rolls=self.some(("attack", "save", "test")))
        edges = "advantage", "disadvantage"
        effects = [
            modifier | rolls,
            modifier | {"attribute": self.pick(*self.attributes)},
            {self.pick(*edges): True} | rolls,
            {"attackers": self.pick(*edges)} | self.maybe(0.5, ranged_attackers=self.pick(*edges)),
            {"defence": self.pick(-2, -1, 1)},
            {"resists": self.some(_TYPES)},
            {"halves": True},
            {"helpless": True},
            {"actions": self.pick(-1, 1)},
            {"critical_hits": True},
            {self.pick("fails_saves", "hinders_saves"): self.some(self.attributes)},
        ]
        terms = {field: value for effect in self.some(effects, 3) for field, value in effect.items()}
        if depth < 2 and self.happens(0.35):
            tick = {"damage": self.small_amount(named=named)} | self.maybe(0.5, type=self.pick(*_TYPES))
            terms["each_turn"] = [tick] if self.pick(0, 1) else self.consequences((), depth + 1, named=named)
        if terms.get("helpless") or terms.get("actions", 0) < 0:  # Without an end, nobody might ever act.
            return terms | {"rounds": self.pick(1, 2)} | self.maybe(0.5, **self.ending())
        return terms | (self.ending() if self.chance.random() < 0.85 else {})

    def giving(self, depth, *, named=False):
        """A consequence that gives a condition, as it was declared or with terms of its own."""
        name = self.condition_name()
        if name == "Shaken" or self.happens(0.25):
            return {"condition": name} | self.condition_terms(depth, named=named)
        return {"condition": name} | ({} if name in self.conditions else {"rounds": self.pick(1, 2)})

    def consequence(self, depth, *, named, rolled):
        amount = self.small_amount(named=named, rolled=rolled)
        kinds = ["damage"] * 5 + ["condition"] * 5 + ["save"] * 3 * (depth < 2)
        match self.pick(*kinds, "heal", "temporary", "change", "change", "clear", "say", "release"):
            case "damage":
                damage = amount if depth or self.happens(0.3) else self.damage(named=named)
                return {"damage": damage} | self.maybe(0.6, type=self.pick(*_TYPES))
            case "condition":
                return self.giving(depth, named=named)
            case "save":
                then = self.consequences(self.rules.outcomes, depth + 1, named=named)
                return {"save": self.save(named=named), "then": then}
            case "change":
                resource = self.pick({}, {"resource": "PM"}, {"resource": "PM"}, {"resource": "luck"})
                return {"change": self.pick(-1, -2, "-1d2", amount)} | resource
            case "clear":
                return {"clear": self.pick(self.condition_name(), "Shaken", *["Dying"] * self.happens(0.3))}
            case "say":
                return {"say": "Sparks fly."}
            case "release":
                return {"release": True}
            case kind:
                return {kind: amount}

    def consequences(self, outcomes, depth=0, *, named=False, needs_when=False):
        """A list that follows a roll with these `outcomes`, or no roll."""
        listed = []
        for _ in range(self.pick(1, 1, 2, 2, 3) if depth == 0 else self.pick(1, 1, 2)):
            one = self.consequence(depth, named=named, rolled=bool(outcomes) and not needs_when)
            if needs_when or (outcomes and self.happens(0.25)):
                one["when"] = self.some(outcomes) if outcomes and self.pick(0, 1, 1) else "always"
            if "damage" in one and outcomes and self.happens(0.35):
                one["half"] = True
            if named and self.happens(0.5 if "heal" in one or "temporary" in one else 0.12):
                one["to"] = self.pick("self", "self", "self", "target")
            listed.append(one)
        return listed

    def price(self):
        """What an ability costs. One that takes no action spends what no consequence gives back."""
        uses = self.pick(
            {"PM": 1}, {"PM": 1}, {"PM": 2}, {"Charge": 1}, {self.health: 2}, {"luck": 1, "PM": 1}
        )
        if self.happens(0.12):
            return {"cost": 0} | self.maybe(0.5, uses={"Charge": 1})
        actions = self.pick({}, {}, {}, {}, {"cost": 2}, {"bonus_action": True})
        return actions | ({"uses": uses} if self.chance.random() < 0.7 else {})

    def sustained(self, ability):
        if not self.happens(0.25):
            return ability
        return ability | {"sustained": True, "then": [*ability["then"], self.giving(0, named=True)]}

    def harmful(self):
        """An ability to aim at foes."""
        test, save = self.check() | self.maybe(0.3, ranged=True), self.save(named=True)
        roll = self.pick({"test": test}, {"test": test}, {"save": save}, {"save": save}, {})
        then = self.consequences(self.rules.outcomes if roll else (), named=True)
        price = self.price()
        if self.chance.random() < 0.25:  # It may do no damage, so it must run out.
            price["uses"] = {"Charge": 1}
        else:
            blow = {"damage": self.damage(named=True)} | self.maybe(0.6, type=self.pick(*_TYPES))
            then.insert(self.pick(0, 0, 1), blow | self.maybe(0.6 * ("save" in roll), half=True))
        return self.sustained(price | roll | {"targets": self.pick(1, 1, 2, 3), "then": then})

    def helpful(self):
        """An ability to aim at allies. Each use costs something, so that healing comes to an end."""
        gifts = [{"heal": self.pick("1d4+1", "2d4", 3)}, {"temporary": self.small_amount(named=True)}]
        gifts += [{"heal": f"1d4+{self.attributes[1]}"}, self.giving(0), {"clear": self.condition_name()}]
        fields = {"uses": {"PM": 1}, "targets": self.pick(1, 1, 2, 3), "then": self.some(gifts)}
        roll = self.maybe(0.1, test=self.check())
        return self.sustained(self.maybe(0.3, bonus_action=True) | roll | fields)

    def personal(self):
        """An ability with no targets, whose consequences fall on its user."""
        roll = self.pick({}, {"test": self.check() | self.against_nd(named=True)}, {"save": self.save()})
        then = self.consequences(self.rules.outcomes if roll else (), 1, named=True)
        return self.sustained(self.price() | roll | {"targets": 0, "then": then})

    def reaction(self, prompts):
        """A reaction to a hit, to damage, or to the actions and reactions named in `prompts`."""
        price = self.pick({"cost": 0, "uses": {"PM": 1}}, {"cost": 0, "uses": {"Charge": 1}}, {}, {})
        auto = self.maybe(0.3, auto=self.pick("always", "always", "never"))
        roll = self.pick({}, {"test": self.check()}, {"save": self.save(named=True)})
        riposte = roll | {"then": self.consequences(self.rules.outcomes if roll else (), 1, named=True)}
        until = self.pick("turn", "settled", "attacked")
        shield = {"condition": "Shielded", "to": "self", "defence": self.pick(2, 3, 5), "until": until}
        parry = self.check() | ({"against": "roll"} if self.rules.takes_nd else {})
        brace = {"condition": "Braced", "to": "self", "halves": True, "until": self.pick("settled", "hurt")}
        on_hit = {"moment": "hit"} | self.maybe(0.25, melee=True)
        on = {"on": self.some(prompts, 3)} | self.maybe(0.5, targeted=True)
        return price | self.pick(
            on_hit | {"then": [shield]} | self.pick(auto, {"auto": "to-miss"}),
            on_hit | {"test": parry, "then": [{"cancel": True}]} | auto,
            on_hit | self.pick({"then": [brace]}, {"then": [{"cancel": True}], "uses": {"PM": 2}}) | auto,
            on_hit | riposte | auto,
            *[{"moment": "hurt"} | riposte | auto] * 2,
            *[on | riposte | auto] * 2,
            on | auto,
        )


class _Writer(_AbilityWriter):
    """Writes a cast, and the steps that it goes through."""

    def __init__(self, seed, plans, cards, most_characters=6):
        super().__init__(seed, cards)
        self.has_plans = plans
        self.abilities = {"Rite": self.harmful(), "Darts": self.trap(), "Shrine": self.trap(kind=True)}
        self.reactions = self.maybe(0.2, Lash=self.reaction(["Strike", "Hex"]))
        self.options = self.maybe(0.1, own_saves=True)
        if cards:
            self.options = {name: self.pick(*choices) for name, choices in _CARD_OPTIONS.items()}
        self.cast, self.sheets, self.challenges = {}, {}, {}
        """`sheets` has everyone who is present at the step being written, with each copy by its own name."""
        size = self.chance.randint(2, most_characters)
        sides = ["players", "foes", *["beasts"] * (size > 2 and self.happens(0.25))]
        sizes = [len(range(at, size, len(sides))) for at in range(len(sides))]
        self.chance.shuffle(sizes)
        for side, members in zip(sides, sizes, strict=True):
            self.cast |= self.band(side, members, max(sizes), side.title()[:-1])

    def file(self, title, steps):
        setup = {"title": title, "rules": self.game, "cast": self.cast, "options": self.options}
        setup |= {"abilities": self.abilities, "conditions": self.conditions, "reactions": self.reactions}
        return SceneFile(Setup.read(setup, title), steps)

    def trap(self, *, kind=False):
        if kind:
            return {"targets": 3, "then": [{"temporary": "1d4"}, {"heal": 2}, self.giving(1)]}
        blow = {"damage": self.small_amount(), "half": True}
        return {"targets": 3, "save": self.save(), "then": [blow, *self.consequences(self.rules.outcomes, 1)]}

    def band(self, side, members, rivals, stem):
        """The sheets of a side. The fewer its members are beside their rivals, the more health each has."""
        band, health = {}, max(6, self.pick(8, 10, 12) * rivals**2 // members**2)
        for letter in "ABC":
            if members == 0:
                break
            count = self.pick(1, 1, members)
            name, sheet = f"{stem} {letter}", self.sheet(side, min(30, health) + self.pick(-1, 0, 0, 2))
            band[name], members = sheet | ({"count": count} if count > 1 else {}), members - count
            copies = [name] if count == 1 else [f"{name} {number + 1}" for number in range(count)]
            self.sheets |= dict.fromkeys(copies, sheet)
        return band

    def sheet(self, side, health):
        die = f"d{self.pick(6, 8, 10)}+" if self.rules.needs_attribute else ""
        values = {name: self.pick(0, 1, 1, 2, 2, 3) for name in self.attributes}
        sheet = {
            "attributes": {name: f"{die}{value}" if die else value for name, value in values.items()},
            "skills": {name: self.pick(0, 1, 1, 2) for name in _SKILLS},
            "defence": self.nd(),
            "luck": self.pick(1, 2),
            "attacks": {"Strike": self.attack()} | self.maybe(0.4, Jab=self.attack(cost=self.pick(0, 1, 2))),
        }
        if self.has_cards:
            sheet["hand_size"] = self.pick(1, 2, 3, 4, 4, 6, 8, 8) * (self.chance.random() < 0.95)
        if side == "players":
            sheet |= {"player": "pat"} | self.maybe(0.2, side="Players")
        else:
            sheet |= {"side": side} | self.maybe(0.25, hidden=True)
        if side == "beasts" and self.happens(0.15) and not self.reactions:
            return sheet  # With no resources, there is no health to lose.
        sheet["resources"] = {self.health: health, "PM": self.pick(1, 2, 3, 4), "Charge": self.pick(1, 1, 2)}
        sheet |= self.defences() | self.further_fields() | self.maybe(0.3, knows=["Rite"])
        sheet["abilities"] = self.own_abilities(sheet)
        plan = self.plan(sheet)
        return sheet | ({"plan": plan} if self.chance.random() < 0.8 and self.has_plans else {})

    def attack(self, **fields):
        fields |= self.maybe(0.5, type="steel") | self.maybe(0.25, ranged=True)
        return self.traits() | {"damage": self.damage(named=True)} | fields

    def defences(self):
        fields = self.maybe(0.1, reduction=1) | self.maybe(0.1, extra_actions=1)
        fields |= self.maybe(0.15, resists=self.some(_TYPES)) | self.maybe(0.15, vulnerable=self.some(_TYPES))
        return fields | self.maybe(0.15, immune=[self.pick("fire", "cold")])

    def further_fields(self):
        recharge = {"Charge": self.pick("d6>=5", "1d4>=3", 1)} | self.maybe(0.2, PM="1d3-1")
        fields = self.maybe(0.25, saves={self.pick(*self.attributes): self.pick(2, -1, "Lore")})
        fields |= self.maybe(0.15, unaffected=self.some(self.conditions))
        fields |= self.maybe(0.25, recharge=recharge)
        fields |= self.maybe(0.4, short_rest=self.some(("PM", "Charge", self.health)))
        return fields | self.maybe(0.3 * bool(self.rules.dying), death_saves=self.pick(True, True, False))

    def own_abilities(self, sheet):
        abilities = self.maybe(0.8, Hex=self.harmful()) | self.maybe(0.3, Blast=self.harmful())
        abilities |= self.maybe(0.4, Mend=self.helpful()) | self.maybe(0.3, Focus=self.personal())
        parts = [*sheet["attacks"], *(name for name in abilities if name != "Mend")]
        for name, probability in (("Flurry", 0.35), ("Storm", 0.1)):
            if self.happens(probability):
                abilities[name] = self.price() | {"parts": self.chance.choices(parts, k=self.pick(2, 2, 3))}
                abilities[name] |= self.maybe(0.15, sustained=True)
                parts.append(name)
        for name, probability in (("Guard", 0.5), ("Retort", 0.2)):
            if self.happens(probability):
                abilities[name] = self.reaction(["Strike", "Hex", "Mend", "Flurry", "Guard"])
        return abilities

    def plan(self, sheet):
        """Entries for the sheet's abilities in any order, nearly always with an attack to fall back on."""
        abilities = sheet.get("abilities", {})
        names = [name for name in abilities if name not in ("Guard", "Retort")]
        names += [*sheet.get("knows", ()), *[name for name in sheet["attacks"] if name != "Strike"]]
        self.chance.shuffle(names)
        entries = []
        for name in names:
            aims, whens = [*_FOE_AIMS, *["weakest-ally"] * self.happens(0.1)], _WHENS
            if name == "Mend":
                aims = ["weakest-ally", "weakest-ally", *["self"] * ("test" not in abilities[name])]
                whens = ("target_health * 2 <= target_most", "target_health == 0", "health < most")
            elif name == "Focus":
                aims = ["self", "self", "weakest-foe"]
            entry = {"use": name, "target": self.pick(*aims)}
            if name == "Focus" and "uses" not in abilities[name]:  # It would take the place of every attack.
                entry["when"] = self.pick("round == 1", "round == 2")
            elif self.chance.random() < (0.8 if name == "Mend" else 0.45):
                entry["when"] = self.pick(*whens)
            entries.append(entry)
        strike = {"use": "Strike"} | self.maybe(0.6, target=self.pick(*_FOE_AIMS))
        return entries + [strike] * (self.chance.random() < 0.96)

    def fight(self, name):
        """The three steps of a fight, among all who are present."""
        fields = {"attribute": self.pick(*self.attributes), "actions": self.pick(1, 1, 1, 2, 2, 3)}
        fields |= self.maybe(0.1, rounds=self.pick(2, 3, 5)) | self.maybe(0.15, each_round=True)
        fields |= self.maybe(0.3, ties="bonus")
        fields |= self.maybe(0.5, bonus_actions=self.pick(1, 1, 2))
        fields |= self.maybe(0.5, reactions=self.pick(1, 1, 2))
        fields |= self.maybe(0.2, groups={"Pack": self.some(self.sheets, 3)})
        if any("resources" not in sheet for sheet in self.sheets.values()):
            fields["rounds"] = 6
        tests = self.maybe(0.15, tests={who: self.manner() for who in self.some(self.sheets)})
        tactics = self.maybe(0.35, tactics={who: self.tactic(who) for who in self.some(self.sheets, 3)})
        opening = {"do": "open", "id": name, "kind": "initiative"} | fields
        return [opening, {"do": "finish", "challenge": name} | tests, {"do": "fight"} | tactics]

    def tactic(self, who):
        sheet = self.sheets[who]
        foes = [name for name, other in self.sheets.items() if _side(other) != _side(sheet)]
        plan = {"plan": self.plan(sheet)}
        how = self.pick({}, {}, {"attack": self.pick(*sheet["attacks"])}, plan if self.has_plans else {})
        return self.manner() | how | self.maybe(0.6, target=self.pick(*foes))

    def next_foes(self, number):
        """Steps that send away most of the party's foes, rest the party, and bring in others."""
        party = [who for who, sheet in self.sheets.items() if _side(sheet) == "players"]
        gone = [who for who in self.sheets if who not in party and self.chance.random() < 0.85]
        steps = [{"do": "leave", "who": who} for who in gone]
        steps += self.pick(
            [{"do": "rest"}],
            [{"do": "rest", "who": party}],
            [{"do": "rest", "short": True}, {"do": "change", "who": party, "by": "2d4"}],
            [
                {"do": "rest", "short": True, "who": party[0]},
                {"do": "use", "name": "Shrine", "target": party},
            ],
        )
        for who in gone:
            del self.sheets[who]
        band = self.band("foes", self.pick(1, 2), len(party), f"Wave {number}")
        steps += [{"do": "join", "who": who} | sheet for who, sheet in band.items()]
        if self.happens(0.2):
            model, copy = self.pick(*(who for who in self.sheets if who not in party)), f"Copy {number}"
            self.sheets[copy] = self.sheets[model]
            steps.append({"do": "join", "who": copy, "like": model})
        return steps

    def interlude(self):
        """A few steps outside the rounds, some of which depend on how an earlier challenge ended."""
        steps = []
        for _ in range(self.pick(1, 2, 2, 3)):
            when = {}
            if self.challenges and self.happens(0.4):
                earlier = self.some(self.challenges)
                when = {"when": {name: self.some(self.challenges[name]) for name in earlier}}
            made = self.challenge() if self.chance.random() < 0.4 else self.lone_steps()
            steps += [step | when for step in made]
        return steps

    def lone_steps(self):
        who, several = self.pick(*self.sheets), self.some(self.sheets, 3)
        test = {"do": "test", "who": who} | self.traits() | self.against_nd() | self.manner()
        then = self.consequences(self.rules.outcomes, 1, needs_when=True)
        saves = self.maybe(0.3, saves={several[0]: self.manner()})
        own = [name for name in self.sheets[who].get("abilities", ()) if name in ("Mend", "Focus", "Hex")]
        use, other = self.pick(*own or ["Strike"]), self.pick(*(one for one in self.sheets if one != who))
        name = self.pick("Weary", *self.conditions)
        terms = self.condition_terms(1) if name == "Weary" else {}
        condition = {"do": "condition", "who": several, "name": name}
        if "rounds" not in self.conditions.get(name, terms) and self.happens(0.3):  # `rounds` needs an order.
            return [condition | terms, *[{"do": "clear", "who": several[0], "name": name}] * self.pick(0, 1)]
        step = self.pick(
            *[test | {"then": then} | self.maybe(0.3, save=True)] * (0 if self.has_cards else 2),
            {"do": "use", "name": "Darts", "target": several} | saves,
            {"do": "use", "name": "Shrine", "target": several},
            *[{"do": "use", "who": who, "name": use} | ({} if use == "Focus" else {"target": other})] * 2,
            {
                "do": "damage",
                "dice": self.pick(2, "1d4", "2d2"),
                "target": several,
                "type": self.pick(*_TYPES),
            },
            {"do": "change", "who": several, "by": self.pick(-2, 3, "-1d4", "1d6")},
            {"do": "change", "who": who, "by": self.pick(-1, 1, "-1d2"), "resource": self.pick("PM", "luck")},
            {"do": "rest"} | self.maybe(0.6, short=True) | self.maybe(0.5, who=several),
            {"do": "note", "text": "The torches gutter."},
        )
        return [step]

    def challenge(self):
        """The steps that open a challenge of any of the game's kinds, and finish it."""
        kind = self.pick(*(one for one in self.rules.kind_named if one != "initiative"))
        name, outcomes = f"{kind} {len(self.challenges) + 1}", list(self.rules.kind_named[kind].outcomes)
        one, two = [self.pick(*self.sheets)], self.chance.sample(list(self.sheets), 2)
        many, nd = self.pick(two, list(self.sheets)), self.against_nd()
        counts = {"successes": self.pick(1, 2, 3), "failures": self.pick(1, 2, 3), "skill": "Lore"}
        nds = self.maybe(0.3 * bool(nd and counts["successes"] > 1), nd=[self.nd(), self.nd() + 1])
        fields = {
            "single": {"who": one} | nd,
            "opposed": {"who": many if self.game in ("d20", "d10") else two},
            "competitive": {"who": many} | nd | self.maybe(0.3, ranked=True),
            "collective": {"who": many} | nd,
            "joint": {"who": many} | nd,
            "extended": self.pick({"who": one}, {"who": many, "form": "main-skill"}) | counts | nd | nds,
            "series": {"who": many, "successes": self.pick(1, 2), "tolerated": self.pick(0, 1, 2)},
            "timed": {"who": one, "successes": 2, "interval": 2, "deadline": self.pick(4, 7)} | nd,
            "clock": {"who": self.pick(one, many), "segments": self.pick(2, 4)} | nd,
        }[kind]
        of_a_roll = () if kind in ("opposed", "series", "joint") else self.rules.outcomes
        fields |= self.maybe(0.5, each=self.consequences(of_a_roll, 1, needs_when=True))
        fields |= self.maybe(0.6, then=self.consequences(outcomes, 1, needs_when=True))
        fields |= self.maybe(0.15 * ("nd" in fields), hidden=True)
        self.challenges[name] = outcomes
        opening = {"do": "open", "id": name, "kind": kind, "attribute": self.pick(*self.attributes)} | fields
        tests = self.maybe(0.25, tests={fields["who"][0]: self.manner()})
        return [opening, {"do": "finish", "challenge": name} | tests]


def _side(sheet):
    return sheet.get("side", "players").lower()
