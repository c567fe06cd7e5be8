"""The pages that a browser opens."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from starlette.responses import HTMLResponse, Response

from ....events import Broken, LogError
from ....scenes import Recording
from ....scenes.fairness import fairness
from ....scenes.fields import specs_of
from ....scenes.files import bundled_scenes, read_scene_file
from ....scenes.games import find_game
from ....scenes.looking_back import Night, list_nights
from ....scenes.looking_back.luck import stats
from ....scenes.rules import installed_rules, narration_rules
from ...narration.dates import utc, written_date
from ...narration.looking_back import fairness as fairness_words
from ...narration.looking_back import luck as luck_chart
from ...narration.looking_back.nights import start_of
from ...narration.recap import recap
from ..errors import WebError
from ..last_game import LastGame, last_game
from ..limits import LOOK, WORK
from ..live.reader import RequestView
from ..live.served_file import WebAccess
from ..rendering import render
from .call import Call
from .endpoint import Endpoint
from .looking_back import zone_at


def page(call: Call, template: str, **values: Any) -> Response:
    query = "" if call.viewer.scene is None else f"?{urlencode({'scene': call.viewer.scene})}"
    return HTMLResponse(render(template, game_master=call.viewer.player is None, query=query, **values))


async def table(call: Call) -> Response:
    def heading(view: RequestView) -> dict[str, Any]:
        scene = view.access.scene(call.viewer)
        title, rules = scene.name, None
        with suppress(Broken):  # The page says so itself, and offers the audit.
            started = scene.replay(0).started
            title, rules = started.title, narration_rules(started)
        has_past = call.viewer.player is None and view.access.campaign.scenes()[0].name != scene.name
        return {
            "scene": scene.name,
            "identity": view.access.lasting_id(call.viewer),
            "title": title,
            "rules": rules,
            "has_past": has_past,
        }

    try:
        return page(call, "table.html", **await call.hub.read(heading))
    except WebError as error:
        if error.code == "no-campaign-file":
            return page(call, "waiting.html", trouble=error.localised())
        if error.code != "no-scene-yet":
            raise
    return await start(call) if call.viewer.player is None else page(call, "waiting.html", trouble=None)


async def start(call: Call) -> Response:
    call.check_game_master("start")
    games = {one.name: one.rules for one in installed_rules() if one.rules}
    examples = {name: read_scene_file(path).setup for name, path in bundled_scenes().items()}
    latest, has_table, unseen = None, False, {}
    with suppress(WebError):  # There is no file yet.
        latest, has_table, unseen = await call.hub.read(lambda view: _campaign_summary(view.access))
    return page(
        call,
        "start.html",
        games=games,
        options={name: specs_of(rules.all_options) for name, rules in games.items()},
        examples={name: (one.title, find_game(one.rules, None)) for name, one in examples.items()},
        last=latest or LastGame(next(iter(games)), {}),
        has_table=has_table,
        unseen=unseen,
    )


def _campaign_summary(access: WebAccess) -> tuple[LastGame | None, bool, dict[str, str]]:
    """The latest scene's game, whether one is on the table, and the titles of those that wait unseen."""
    scenes, game = access.campaign.scenes(), None
    unseen = {scene.name: scene.name for scene in scenes if scene.prepared}
    with suppress(LogError):  # A damaged scene does not keep the next from starting.
        unseen |= {scene.name: scene.replay(0).title for scene in scenes if scene.name in unseen}
        game = next(filter(None, (last_game(one.replay(0).started) for one in reversed(scenes))), None)
    return game, access.live is not None, unseen


async def dice(call: Call) -> Response:
    report = await call.hub.look_back(call.viewer, fairness)
    return page(call, "fairness.html", report=report, words=fairness_words)


async def recap_page(call: Call, *, night: str | None = None, utc_offset: str | None = None) -> Response:
    zone = zone_at(utc_offset)

    def look(scenes: list[Recording]) -> dict[str, Any]:
        return {"recap": recap(scenes, night=night or None, zone=zone), "nights": list_nights(scenes).nights}

    def address(one: Night) -> str:
        """Numbers differ between viewers and dates between zones, so a night is named by a time."""
        scene = {} if call.viewer.scene is None else {"scene": call.viewer.scene}
        return f"?{urlencode(scene | {'night': f'{utc(one.began):%Y-%m-%dT%H:%M:%SZ}'}, safe=':')}"

    def day(one: Night) -> str:
        return written_date(start_of(one, zone))

    return page(call, "recap.html", address=address, day=day, **await call.hub.look_back(call.viewer, look))


async def luck(call: Call) -> Response:
    return page(call, "luck.html", report=await call.hub.look_back(call.viewer, stats), chart=luck_chart)


ENDPOINTS = (
    Endpoint("GET", "", LOOK, table),
    Endpoint("GET", "start", WORK, start),
    Endpoint("GET", "fairness", WORK, dice),
    Endpoint("GET", "recap", WORK, recap_page),
    Endpoint("GET", "luck", WORK, luck),
)
