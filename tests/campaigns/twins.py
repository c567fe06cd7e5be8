"""Two served campaigns that are played alike at random, and differ only in what no player may know."""

from itertools import count

from campaigns.offers import filled
from hypothesis import note

from random_corrections import a_correction
from random_play import Player
from scenelog.scenes import Campaign
from support import REACTIONS, fighters

PLAYERS = ("ana", "bruno")
WORDS = ("Brimstone", "Nightshade")
"""One for each twin. They are used only in secrets."""
LURKERS = ("Mothman", "Kelpie")
"""One for each twin. They stay offstage."""


class Twins:
    def __init__(self, tables, rules, chance):
        self.tables, self.rules, self.chance = tables, rules, chance
        self.campaigns = [Campaign(table.log) for table in tables]
        self.prepared, self._numbers = [], count(1)

    def close(self):
        for campaign in self.campaigns:
            campaign.close()

    def begin(self):
        cast, seed = fighters(self.rules), self.chance.randrange(256)
        for twin, campaign in enumerate(self.campaigns):
            hidden = {"Ogre": self._ogre(twin) | {"hidden": True}, LURKERS[twin]: {"hidden": "wholly"}}
            setup = {
                "cast": cast | hidden,
                "reactions": REACTIONS,
                "abilities": {WORDS[twin]: {"then": [{"heal": 1}]}},
            }
            campaign.start(title="First night", rules=self.rules, seed=seed, **setup)

    @property
    def secrets(self):
        """Words that no player may be shown now."""
        return [*WORDS, *LURKERS, "Turncoat", *self.prepared]

    @property
    def live(self):
        """The first twin's scene that is on the table."""
        return self.campaigns[0].scene(self.tables[0].get(None, "api/table").json()["table"]["scene"])

    def next_action(self, chance):
        """The name of the method to call next."""
        actions = ["play"] * 3 + ["players_move", "keep_a_secret", "correct"] * 2
        return chance.choice(actions + ["roll_initiative", "go_live" if self.prepared else "prepare"] * 2)

    def send(self, *commands, player=None, scene=None):
        """Send one command to both twins, or one to each. They must be answered alike."""
        path = "api/steps" if scene is None else f"api/steps?scene={scene}"
        pairs = zip(self.tables, (commands * 2)[:2], strict=True)
        first, second = (table.post(player, path, {"command": command}) for table, command in pairs)
        note((player, scene, commands[0], first.status_code))
        assert first.status_code == second.status_code < 500, (first.text, second.text)
        return first.is_success

    def send_each(self, command_for, **where):
        return self.send(*map(command_for, range(2)), **where)

    def play(self):
        for _ in range(6):
            command = Player(self.live.state, self.chance).command()
            if command["do"] != "reveal" or command.keys() & {"who", "challenge"}:
                self.send(command)

    def players_move(self):
        for player in PLAYERS:
            if moves := self.tables[0].get(player, "api/table").json()["table"]["moves"]:
                move = self.chance.choice([move for move in moves if move["due"]] or moves)
                self.send(filled(move, self.live.state, self.chance), player=player)

    def roll_initiative(self):
        """With a group, and half of the time with a tie that is left standing."""
        name = f"order{next(self._numbers)}"
        self.send({"do": "end-rounds"})
        opening = {"do": "open", "id": name, "kind": "initiative", "attribute": "Wits"}
        self.send(opening | {"who": ["Ada", "Ben", "Cid"], "groups": {"pair": ["Ben", "Cid"]}})
        if self.chance.random() < 0.5:
            self.send({"do": "finish", "challenge": name})
            return
        for who in ("Ada", "Ben"):
            wits = {one.name: one.value for one in self._sheet(who).attributes}.get("Wits", 0)
            roll = {"do": "play"} if self.rules == "luck-cards" else {"do": "test", "faces": 3}
            self.send(roll | {"who": who, "challenge": name, "modifiers": {"even": -wits}})

    def _sheet(self, who):
        cast = self.live.state.cast
        return cast.get(who, next(iter(cast.values()))).sheet

    def keep_a_secret(self):
        attempt = {"do": "play" if self.rules == "luck-cards" else "test", "who": "Ogre", "nd": 10}
        secrets = [
            lambda twin: {"do": "note", "text": WORDS[twin], "secret": True},
            lambda twin: {"do": "change", "who": "Ogre", "by": -3 - twin, "reason": WORDS[twin]},
            lambda twin: {"do": "condition", "who": "Ogre", "name": "Weak", "attribute": WORDS[twin]},
            lambda twin: {"do": "roll", "who": "Ogre", "dice": ("1d1+2", "3d1")[twin]},
            lambda twin: attempt | {"attribute": WORDS[twin]},
            lambda twin: attempt | {"attribute": WORDS[twin], "hold": True},
            lambda _: {"do": "reroll", "who": "Ogre", "reason": "again"},
            lambda twin: {"do": "adjust", "who": "Ogre", "amount": twin + 1, "reason": WORDS[twin]},
            lambda _: {"do": "settle", "who": "Ogre"},
            lambda _: {"do": "attack", "who": "Ogre", "name": "Club", "target": "Ben"},
            lambda _: {"do": "attack", "who": "Ada", "name": "Strike", "target": "Ogre"},
            lambda _: {"do": "use", "who": "Ogre", "name": "Roar", "target": ["Ben", "Cid"]},
            lambda _: {"do": "use", "who": "Ogre", "name": "Brace"},
            lambda twin: {"do": "auto", "who": "Ogre", "name": WORDS[twin] + "!", "auto": "to-miss"},
            lambda twin: {"do": "condition", "who": LURKERS[twin], "name": WORDS[twin]},
            lambda _: {"do": "rest", "who": "Ogre", "short": True},
            lambda twin: attempt | {"attribute": WORDS[twin], "save": True, "hidden": True, "nd": 10 + twin},
        ]
        for secret in secrets:
            if self.chance.random() < 0.6:
                self.send_each(secret)

    def correct(self):
        """A step of any scene that has been played. Of a secret, it may change much in one twin only."""
        scene = self.chance.choice(
            [one for one in self.campaigns[0].scenes() if one.name not in self.prepared]
        )
        commands = {step.number: step.command for step in scene.steps() if step.number}
        of_the_ogre = {number: one for number, one in commands.items() if one.get("who") == "Ogre"}
        if wounds := [number for number, command in of_the_ogre.items() if command["do"] == "change"]:
            amend = {"do": "correct", "step": wounds[0], "reason": "misheard"}
            other = ({"by": -next(self._numbers) - 9}, {"reason": f"{WORDS[1]} {next(self._numbers)}"})
            self.send_each(lambda twin: amend | {"set": other[twin]}, scene=scene.name)
        if public := {
            number: one for number, one in commands.items() if one.get("who") not in ("Ogre", *LURKERS)
        }:
            for _ in range(3):
                correction = a_correction(public, self.chance)
                if correction.get("set", {}).get("secret") is not False:
                    self.send(correction, scene=scene.name)

    def prepare(self):
        """The twins reach the same scene by different ways."""
        name = f"night{next(self._numbers)}x"
        self.prepared.append(name)
        for campaign in self.campaigns:
            campaign.start(title=name, rules=self.rules, seed=name)
        self.send({"do": "carry"}, scene=name)
        self.send({"do": "join", "who": "Cid", **fighters(self.rules)["Cid"]}, scene=name)
        if self.chance.random() < 0.5 and self.send({"do": "carry", "who": ["Ogre"]}, scene=name):
            return
        straight = [{"do": "join", "who": "Ogre", "hidden": True, **self._ogre(0)}]
        roundabout = [
            {"do": "join", "who": "Ogre", **self._ogre(1)},
            {"do": "join", "who": "Turncoat"},
            {"do": "note", "text": "Turncoat waits"},
            {"do": "void", "reason": "not yet"},
            {"do": "edit", "who": "Ogre", "hidden": True},
            {"do": "leave", "who": "Turncoat"},
        ]
        for table, commands in zip(self.tables, (straight, roundabout), strict=True):
            for command in commands:
                assert table.post(None, f"api/steps?scene={name}", {"command": command}).is_success

    def go_live(self):
        name = self.prepared.pop()
        answers = [table.post(None, "api/live", {"scene": name}) for table in self.tables]
        assert [one.status_code for one in answers] == [200, 200], answers[0].text

    def _ogre(self, twin):
        """So strong, tough and easy to hit that what sets the twins apart turns no outcome."""
        bonus = (500, 600)[twin]
        rating = f"d8+{bonus}" if self.rules == "attribute-dice" else bonus
        sick = {
            "condition": "Sick",
            "each_turn": [{"damage": "1d1"}],
            "ends_on": {"attribute": "Might", "nd": bonus},
        }
        roar = {
            "save": {"attribute": "Wits", "nd": bonus},
            "targets": 2 + twin,
            "uses": {WORDS[twin]: 1 + twin},
        }
        guard = {
            "moment": "hit",
            "auto": "to-miss",
            "then": [{"condition": "Braced", "to": "self", "defence": 1 + twin}],
        }
        return {
            "abilities": {
                "Roar": roar | {"then": [sick]},
                "Brace": {"then": [{"temporary": f"1d1+{bonus}"}]},
                WORDS[twin] + "!": guard,
            },
            "attributes": {WORDS[twin]: rating},
            "resources": {"PV": (7000, 9000)[twin], WORDS[twin]: bonus},
            "defence": (-50, -60)[twin],
            "reduction": twin,
            "saves": {WORDS[twin]: 1 + twin},
            "short_rest": [WORDS[twin], *["PV"] * twin],
            "notes": {"Weakness": WORDS[twin]},
            "attacks": {"Club": {"attribute": WORDS[twin], "damage": ("1d1+1", "2d1")[twin]}},
        }
