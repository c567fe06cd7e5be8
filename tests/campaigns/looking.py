"""Every way of looking at a campaign: the command line, Python and each HTTP route."""

import json
import re

from campaigns.twins import WORDS

from replay_files import unpacked
from scenelog.app.narration.recap import recap
from scenelog.app.web.app import ENDPOINTS
from scenelog.projections import report
from scenelog.scenes import Campaign, Recording, SceneLogError
from support import cli, story

_BY_CHANCE = re.compile(r"[0-9a-f]{16,}|127\.0\.0\.1:\d+|/t/[\w-]+|/at/[\w/-]+")
"""Hashes, salts, ports and links, which differ between any two campaigns."""

_COMMANDS = (
    "replay",
    "replay --json",
    "export",
    "export --csv --all",
    "audit",
    "fairness --json",
    "find",
    "nights",
    "recap",
    "stats --json",
    "whatif --json",
    "odds roll 1d6",
    "simulate --runs 2 --seed 1 --cores 1 --json",
)
_THE_SAME_FOR_ALL = ("api/openapi.json",)
_CHANGE_THE_CAMPAIGN = ("api/steps", "api/join", "api/scenes", "api/live", "api/share", "api/withdraw")


def everything_seen(table, player):
    """What each way of looking shows a viewer. A crash in any of them fails the test."""
    seen = {**_in_the_terminal(table.log, player), **_in_python(table.log, player), **_by_http(table, player)}
    return {way: _BY_CHANCE.sub("…", text.replace(str(table.log.parent), "")) for way, text in seen.items()}


def _in_the_terminal(log, player):
    viewer, page, seen = () if player is None else ("--as", player), log.with_name("page.html"), {}
    for command in _COMMANDS:
        name, *rest = command.split()
        seen[f"scenelog {command}"] = cli(name, log, *viewer, *rest).output
    page.write_text("")
    cli("replay", log, *viewer, "--html", page)
    return seen | {"scenelog replay --html": unpacked(page.read_text(encoding="utf-8"))}


def _in_python(log, player):
    with Campaign(log) as campaign:
        views = [view for scene in campaign.scenes() if (view := _view(scene, player))]
        told = [(story(view), report(view.state)) for view in views[-2:]]
        default = _view(Recording.load(log), player)
        return {
            "Scene.seen_by": json.dumps(told),
            "Recording.load": default.name if default else "",
            "recap": recap(views, secrets=True).markdown,
        }


def _view(scene, player):
    try:
        return scene if player is None else scene.seen_by(player)
    except SceneLogError:
        return None


def _by_http(table, player):
    last, seen = table.get(None, "api/table").json()["table"]["last"], {}
    for endpoint in ENDPOINTS:
        writes = endpoint.method == "POST" and endpoint.path in _CHANGE_THE_CAMPAIGN
        if not writes and endpoint.path not in _THE_SAME_FOR_ALL:
            query = "?runs=2" if endpoint.path == "api/forecast" else ""
            status, text = table.call(table.link(player), endpoint, last, query)
            assert status < 500, (player, endpoint.path, text)
            # Its seed is the receipt, so chance decides its counts, and whether a run meets a sealed tick.
            if endpoint.path == "api/forecast":
                status, text = "", " ".join(word for word in WORDS if word in text)
            seen[f"{endpoint.method} {endpoint.path}"] = f"{status} {text}"
    return seen
