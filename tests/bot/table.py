"""A group on the stand-in for Discord, with the real bot running in a thread."""

import asyncio
import threading
from contextlib import closing

from scenelog.app.discord.running import bot_for
from scenelog.app.discord.splitting import Footer
from scenelog.scenes import Campaign

DUEL = {
    "title": "The duel",
    "rules": "luck-cards",
    "cast": {
        "Lia": {
            "player": "ana",
            "skills": {"Fencing": 3, "Speed": 90},
            "resources": {"HP": 20},
            "defence": 2,
            "attacks": {"Rapier": {"skill": "Fencing", "damage": "2"}},
            "abilities": {"Parry": {"moment": "hit", "cost": 0, "then": [{"cancel": True}]}},
        },
        "Rui": {"player": "bruno", "resources": {"HP": 20}, "defence": 2},
        "Count": {
            "skills": {"Fencing": 4, "Speed": 60},
            "resources": {"HP": 20},
            "defence": 2,
            "attacks": {"Sabre": {"skill": "Fencing", "damage": "3"}},
        },
    },
}


class Table:
    def __init__(self, discord, log, *, joined=True):
        self.discord, self.log = discord, log
        self.server = discord.server("Friday game", joined=joined)
        self.channel = self.server.channel("table")
        self.gm, self.ana, self.bruno, self.eve = map(self.server.member, ("gm", "ana", "bruno", "eve"))
        self._running = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, **options):
        started = threading.Event()

        async def run():
            async with bot_for(self.log, self.server.id, self.gm.id, **options) as self.bot:
                self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
                connection = asyncio.create_task(self.bot.start(self.discord.token))
                started.set()
                await self._stopping.wait()
                connection.cancel()

        self._running = threading.Thread(target=asyncio.run, args=[run()], daemon=True)
        self._running.start()
        assert started.wait(30)
        self.wait_until(lambda: self.bot.has_commands)

    def stop(self):
        if self._running is not None:
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._running.join(30)
            self._running = None

    def wait_until(self, condition):
        return self.discord.wait_until(condition, timeout=30)

    def campaign(self):
        """The campaign as another program on the host opens it."""
        return closing(Campaign(self.log))

    def elsewhere(self, *lines):
        """Take steps as the terminal or the browser does."""
        with self.campaign() as campaign:
            return [campaign.scene().do(line) for line in lines]

    def open(self, *lines, **setup):
        """Start a scene, bind the channel to it, and seat ana and bruno."""
        with self.campaign() as campaign:
            campaign.start(**setup or DUEL)
        self.elsewhere(*lines)
        self.gm.command(self.channel, "bind")
        for member in (self.ana, self.bruno):
            self.gm.command(self.channel, "seat", member=member, player=member.name)
        return self

    def do(self, member, line):
        return member.command(self.channel, "do", line=line)

    def state(self):
        with self.campaign() as campaign:
            return campaign.scene().state

    def caught_up(self):
        """Wait until the channel has the latest step, and a single board under it."""
        heading = f"at step {self.state().step}"
        self.wait_until(lambda: len(self.boards) == 1 and self.board.text.split("\n")[0].endswith(heading))
        return self.board

    @property
    def boards(self):
        return [one for one in self.channel.messages if ", at step " in one.text.split("\n")[0]]

    @property
    def board(self):
        return self.boards[-1]

    @property
    def posts(self):
        """The bot's messages that carry a receipt."""
        return [one for one in self.channel.messages if one.author.bot and Footer.of(one.text)]

    @property
    def story(self):
        return "\n".join(one.text for one in self.channel.messages if one not in self.boards)

    def told_steps(self):
        """Each step, as often as a post says that it tells it."""
        footers = (Footer.of(one.text) for one in self.posts)
        return [step for first, receipt in footers for step in range(first, receipt.step + 1)]

    def play_first_card(self, member, answer):
        menu = answer.messages[0]
        return member.press(menu, menu.buttons[0])

    def to_the_counts_turn(self):
        self.elsewhere("open id=order kind=initiative who=Lia,Count skill=Speed", "finish challenge=order")
        self.elsewhere("end-turn")  # Nobody reacts before their first turn.
        return self.caught_up()

    def to_a_reaction(self):
        self.to_the_counts_turn()
        self.elsewhere(f"attack Count Sabre Lia cards={self.state().hands['Count'][0]}")
        return self.caught_up()
