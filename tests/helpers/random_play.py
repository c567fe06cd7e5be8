"""Random play for the property tests: commands that are often legal, and often enough not."""

from hypothesis import note
from random_abilities import PRICE, ability, answer, with_abilities
from random_games import any_file, fitted, later_command, with_later_vocabulary

from scenelog.scenes import Refused
from scenelog.scenes.games import find_game
from scenelog.scenes.rules.games.luck_cards.cards import DECK
from scenelog.scenes.rules.installed import require_rules
from support import fighters, start

RULE_SETS = ("attribute-dice", "luck-cards", "d20", "d10")
ANY_FILE = "any-file"
"""Stands for a game that is nothing but a file. It is drawn anew for each setup."""
GAMES = ("attribute-dice", "luck-cards", "d20", ANY_FILE)
NAMES = ("Ada", "Ben", "Cid", "Dot")


def random_setup(rules, chance, *, able=False):
    """The arguments of `start` for a scene. Scenes with one setup roll the same dice."""
    options, rules = {}, any_file(chance) if rules == ANY_FILE else rules
    if rules == "luck-cards":
        options = {"deck": chance.choice(["shared", "shared", "own"]), "physical_deck": chance.random() < 0.3}
    cast, seed = fighters(rules), chance.randrange(256)
    cast["Cid"]["hidden"] = hidden = chance.random() < 0.33
    setup = {"rules": rules, "cast": cast, "options": options, "seed": seed}
    if able := chance.random() < 0.5 or able:
        setup = with_abilities(setup, chance)
    if (game := find_game(rules, None)).source:
        setup = fitted(with_later_vocabulary(setup, chance), game)
    note(f"{rules} with {setup['options']}, seed {seed}{', Cid hidden' * hidden}{', abilities' * able}")
    return setup


def random_scene(rules, chance, campaign=None):
    return start(campaign=campaign, **random_setup(rules, chance))


def random_commands(scene, chance, count):
    """Up to `count` commands, each drawn for the scene as it then stands."""
    return chance.steps(count, lambda chance: Player(scene.state, chance).command())


def random_steps(scene, chance, count, without=()):
    """Try up to `count` commands, and yield each with its step, or with None if it was refused."""
    for command in random_commands(scene, chance, count):
        if command["do"] in without:
            continue
        try:
            yield command, scene.do(command)
        except Refused:
            yield command, None


def played_at_random(rules, chance, count=120, campaign=None, without=()):
    scene = random_scene(rules, chance, campaign)
    for _ in random_steps(scene, chance, count, without):
        pass
    return scene


class Player:
    def __init__(self, state, chance):
        self.state, self.chance, self.pick = state, chance, chance.choice
        self.rules = require_rules(state.started)
        self.who = self.pick(NAMES)
        self.challenge = self.pick([*sorted(state.unfinished) * 6, *sorted(state.challenges)[-2:], "nowhere"])
        if (known := state.challenges.get(self.challenge)) and known.waiting:
            self.who = self.pick(known.waiting)

    def maybe(self, probability=0.2, **fields):
        return fields if self.chance.random() < probability else {}

    def command(self):
        return fitted(self._command(), self.rules)

    def _command(self):
        if self.state.waiting is not None and self.chance.random() < 0.85:
            return answer(self)
        if self.rules.source and self.chance.random() < 0.2:
            return later_command(self, NAMES)
        if self.state.conditions and self.chance.random() < 0.3:
            return ability(self, NAMES)
        moves = [self.attempt] * 6 + [self.open, self.turn] * 3 + [self.held, self.help, self.void] * 2
        return self.pick([*moves, self.master, self.master, self.cast, self.aside, self.harm, self.sheet])()

    def open(self):
        kind = self.pick(self.rules.kinds)
        size = self.chance.randint(kind.fewest, kind.most or 3)
        who = self.chance.sample(NAMES[:3], size)
        command = {"do": "open", "id": f"c{self.chance.randrange(60)}", "kind": kind.name, "who": who}
        command |= {"attribute": "Wits"} | self.maybe(0.4, skill="Lore")
        if self.rules.has_nd(kind):
            command |= {"nd": self.chance.randint(4, 14)} | self.maybe(0.3, hidden=True)
        if self.state.conditions and "failure" in kind.outcomes and kind.name not in ("series", "joint"):
            command |= self.maybe(0.4, each=PRICE) | self.maybe(0.4, then=PRICE) | self.maybe(0.1, cost=1)
        match kind.name:
            case "extended":
                free = {"form": "free", "attribute": None, "skill": None}
                forms = [{"who": who[0], "skill": "Lore"}, {"form": "main-skill", "skill": "Lore"}, free]
                command |= self.pick(forms)
            case "series":
                command |= {"successes": 2, "tolerated": 1}
            case "clock":
                command |= {"segments": 4}
            case "timed":
                command |= {"successes": 3, "interval": 2} | self.maybe(0.5, deadline=7)
            case "initiative":
                command |= self.maybe(0.5, rounds=3) | self.maybe(0.3, groups={"pack": who[:2]})
                command |= self.maybe(0.3, each_round=True) if self.state.conditions else {}
            case "opposed":
                command |= self.maybe(0.5, methods={who[0]: {"attribute": "Might"}})
        return command

    def attempt(self):
        target = self.pick(
            [{"challenge": self.challenge}] * 4 + [{"nd": 8, "attribute": "Might"} | self.maybe(hidden=True)]
        )
        if self.state.turns and self.chance.random() < 0.1:
            self.who, target = self.pick(NAMES), {"challenge": self.state.turns.challenge}
        if self.state.conditions and "nd" in target:
            target = target | self.maybe(0.4, then=PRICE)
        command = {"who": self.who} | target | self.maybe(0.15, hold=True) | self.maybe(secret=True)
        command |= self.maybe(modifiers={"fog": -1}) | self.maybe(approach="sideways", attribute="Wits")
        if self.state.rules != "luck-cards":
            return (
                {"do": "test"}
                | command
                | self.pick([{}, {}, {"advantage": True}, {"faces": self.chance.randint(1, 7)}])
            )
        hand = self.state.hands.get(self.who, [])
        if not hand:
            return {"do": "deal", "who": self.who, "draws": self.draws(4, [])}
        cards = self.chance.sample(hand, min(len(hand), self.pick([0, 1, 1, 1, 3, 4, 4])))
        physical = self.state.options["physical_deck"]
        return (
            {"do": "play", "cards": cards}
            | command
            | ({"draws": self.draws(len(cards), cards)} if physical else {})
        )

    def draws(self, count, played):
        deck = self.state.decks.get("") or self.state.decks.get(self.who)
        pile, discards = (
            ([card.name for card in cards] for cards in (deck.pile, deck.discards)) if deck else ([], [])
        )
        return [*self.chance.sample(pile, min(count, len(pile))), *played, *discards, *DECK][:count]

    def held(self):
        who = self.pick([one.name for one in self.state.present if one.held] or [self.who])
        adjust = {"do": "adjust", "amount": self.chance.randint(-2, 3), "reason": self.pick("abc")}
        return {"who": who} | self.pick(
            [adjust, {"do": "reroll", "reason": "charm"}, *[{"do": "settle"}] * 2]
        )

    def help(self):
        command = {"do": "help", "who": self.pick(NAMES), "helps": self.who, "challenge": self.challenge}
        effects = self.chance.sample(["situation", "luck", "skill", "cancel-situation"], 2)
        return (
            command
            | {"attribute": "Wits"}
            | ({"effects": effects, "skill": "Lore"} if self.state.rules == "d20" else {})
        )

    def turn(self):
        who, other = self.state.turns.current if self.state.turns else self.who, self.pick(NAMES)
        if self.state.turns and self.state.turns.prompts and self.chance.random() < 0.7:
            prompt = self.state.turns.prompts[-1]
            name = {"Strike": "Parry", "Parry": "Riposte"}.get(prompt.name, "Duck")
            return {"do": "react", "who": prompt.target or other, "name": name, "target": who}
        return self.pick(
            [
                {"do": "fight"} if self.chance.random() < 0.5 else {"do": "end-turn"},
                {"do": "act", "who": who, "name": "Strike", "target": other},
                {"do": "act", "who": who, "name": "Chant", "cost": 3, "spend": 1},
                {"do": "continue", "who": who},
                {"do": "react", "who": other, "name": self.pick(["Parry", "Duck", "Riposte"]), "target": who},
                {"do": "trigger", "name": "Rockfall"},
                {"do": "effect", "who": who, "name": "Slow", "target": other, "actions": -1, "rounds": 2},
                *[{"do": "end-turn"}] * 3,
                {"do": "end-turn", "next": other},
                {"do": "delay", "who": who, "after": other},
                {"do": "reorder", "who": self.who, self.pick(["before", "after"]): other},
                {"do": "end-rounds"} if self.chance.random() < 0.2 else {"do": "end-turn", "who": other},
            ]
        )

    def master(self):
        secretly = self.maybe(tests={self.who: {"secret": True}})
        return {"challenge": self.challenge} | self.pick(
            [
                {"do": "raise", "by": 2, "reason": self.pick(["fog", "ice"])} | self.maybe(0.5, hidden=True),
                {"do": "ruling", "reason": "fiat"}
                | self.pick([{"outcome": "success"}, {"outcome": "won", "winner": self.who}]),
                {"do": "abstain", "who": self.who},
                {"do": "abandon"},
                *[{"do": "finish"} | secretly] * 3,
            ]
        )

    def cast(self):
        rating = "d6+1" if self.state.rules == "attribute-dice" else 1
        sheet = {"attributes": {"Wits": rating, "Might": rating}, "player": self.pick(["ana", "bruno"])}
        return self.pick(
            [{"do": "leave", "who": self.pick(NAMES)}, *[{"do": "join", "who": self.pick(NAMES)} | sheet] * 3]
        )

    def harm(self):
        if (down := [one.name for one in self.state.present if one.down]) and self.chance.random() < 0.5:
            return {"do": "change", "who": self.pick(down), "by": 3}
        who = self.state.turns.current if self.state.turns else self.who
        attack = {key: value for key, value in self.attempt_by(who).items() if key in ("cards", "draws")}
        attack |= {"do": "attack", "who": who, "name": "Strike", "target": self.pick(NAMES)}
        return self.pick(
            [
                *[attack | self.maybe(0.15, hold=True) | self.maybe(0.1, secret=True)] * 3,
                {"do": "damage", "who": self.who}
                | self.maybe(0.5, dice="d6", target=self.pick(NAMES), type="fire"),
                {"do": "change", "who": self.who, "by": self.pick([-9, -2, 3, 9])}
                | self.maybe(resource="PM"),
            ]
        )

    def attempt_by(self, who):
        self.who, self.challenge = who, "nowhere"
        return self.attempt()

    def sheet(self):
        dazed = {"do": "condition", "who": self.who, "name": "Dazed", "modifier": -1, "actions": -1}
        cards = self.state.hands.get(self.who, [])[:2]
        return self.pick(
            [
                *[dazed | self.maybe(0.6, rounds=1)] * 2,
                {"do": "clear", "who": self.who, "name": self.pick(["Dazed", "Slow"])},
                {"do": "edit", "who": self.who}
                | self.pick(
                    [{"resources": {"PV": self.pick([3, 9])}}, {"remove": "skills.Lore"}, {"defence": 5}]
                ),
                {"do": "discard", "who": self.who, "cards": cards or ["AH"]},
                {"do": "join", "who": "Dot", "like": self.who},
                {"do": "rest"} | self.maybe(0.7, who=self.who),
            ]
        )

    def aside(self):
        return self.pick(
            [
                {"do": "roll", "dice": "4d6kh3"}
                | self.maybe(0.5, secret=True)
                | self.maybe(0.5, who=self.who),
                {"do": "damage", "who": self.who, "dice": "2d4-1"},
                {"do": "note", "text": "psst", "who": self.who, "secret": True} | self.maybe(to="Ben"),
                {"do": "reveal"} | self.pick([{}, {"who": self.who}, {"challenge": self.challenge}]),
            ]
        )

    def void(self):
        return {"do": "void", "reason": "oops"}
