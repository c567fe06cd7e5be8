"""The JSON route behind the start page: a game's settings, and what changing some of them comes to."""

import asyncio
from typing import Annotated, Any, cast

from msgspec import Struct

from ....scenes.commands import NameOrGame
from ....scenes.fields import Named, Written
from ....scenes.games import find_game
from ....scenes.house_rules import HouseRules, Setting
from ....scenes.rules import Number, RuleSet, game_text, game_warnings, one_of
from ...narration.games import game_title
from ...narration.house_rules import choice_words, house_rule_sentences, setting_label, threshold_words
from ..limits import WORK
from ..outcome_chart import Edge, Kind, OutcomeChart, Played, outcome_chart
from .call import Call
from .endpoint import Endpoint


class HouseRulesBody(Written):
    rules: NameOrGame
    changes: Named[Any] = {}
    options: Named[Any] = {}
    nd: Number | None = None
    kind: Annotated[str, one_of("test", "attack", "save")] | None = None
    edge: Annotated[str, one_of("advantage", "disadvantage")] | None = None


class Control(Struct):
    """A setting of the unchanged game. In `changes`, its `name` takes something like its `value`."""

    name: str
    shape: str
    label: str
    value: Any
    choices: dict[str, str]
    subject: str | None
    """For a threshold, the words before its sign. Those between that and its number are the `anchor`."""
    anchor: str | None


class HouseRuled(Struct):
    title: str
    controls: list[Control]
    faults: dict[str, str]
    """Why each wrong change was left out of all the rest."""
    sentences: list[str]
    warnings: list[str]
    rules: str | dict[str, Any]
    """The changed game, as `setup.rules` takes it."""
    file: str | None
    """The changed game as the text of a game file, or null if it is written in Python."""
    chart: OutcomeChart


async def house_rules(_: Call, asked: HouseRulesBody) -> HouseRuled:
    """A game with `changes` to its settings, and the chart of one `kind` of roll against an `nd`."""
    return await asyncio.to_thread(_house_ruled, asked)


def _house_ruled(asked: HouseRulesBody) -> HouseRuled:
    house = HouseRules(base := find_game(asked.rules, None), asked.changes)
    rules, usual = house.rules, base.all_options.read({}, "options")
    options = {} if base.all_options.read(asked.options, "options") == usual else asked.options
    kind, edge = cast("Kind | None", asked.kind), cast("Edge | None", asked.edge)
    return HouseRuled(
        game_title(base),
        [_control(one, base) for one in house.settings.values()],
        {name: refusal.localised() for name, refusal in house.faults.items()},
        list(house_rule_sentences(house)),
        list(map(str, game_warnings(rules))),
        house.table if house.changes and house.table else asked.rules,
        game_text(rules),
        outcome_chart(Played(rules, options), Played(base, {}), asked.nd, kind, edge),
    )


def _control(setting: Setting, rules: RuleSet) -> Control:
    choices = {one: choice_words(setting, one) for one in setting.choices}
    around = threshold_words(setting.threshold) if setting.threshold else (None, None)
    return Control(
        setting.name, setting.shape, setting_label(setting, rules), setting.value, choices, *around
    )


ENDPOINTS = (Endpoint("POST", "api/house-rules", WORK, house_rules, game_master_only=True),)
