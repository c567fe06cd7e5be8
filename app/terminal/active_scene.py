"""The scene that `do` and `play` act on, and the lines that start or continue one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from ...projections import State
from ...scenes import Campaign, Malformed, Scene, Step
from ...scenes.commands import Setup
from ...scenes.fields import keyword, tidy_keys
from ...scenes.games import setup_with_game
from ...scenes.lines import parse_typed
from ...scenes.rules import RuleSet
from ...scenes.sheet_files import SheetFiles
from ..logs import check_is_player, open_campaign
from .output import words


class ActiveScene:
    """A campaign file and its scene in play. Only a `start` creates the file, so a typo leaves none."""

    def __init__(self, log: Path, scene: str | None, player: str | None = None) -> None:
        """With a `player`, only a scene that they may open is found."""
        self.log = log
        must_exist = scene is not None or player is not None
        self._campaign = open_campaign(log) if log.exists() or must_exist else None
        self._scene: Scene | None = None
        try:
            if self._campaign is not None and player is not None:
                check_is_player(player, self._campaign)
                scene = self._campaign.view(player, scene).name
            self.switch(scene)
        except Malformed as error:
            if error.code != "no-scenes":
                self.__exit__()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._campaign is not None:
            self._campaign.close()

    @property
    def has_scene(self) -> bool:
        return self._scene is not None

    @property
    def scene(self) -> Scene:
        if self._scene is None:
            raise Malformed("start-first")
        return self._scene

    @property
    def where(self) -> str:
        """The scene and step to put before the refusal of a line."""
        if (scene := self._scene) is None:
            return ""
        return f"{words('at-scene-step', scene=scene.name, step=scene.last_step + 1)} "

    @property
    def rules(self) -> RuleSet | None:
        return None if self._scene is None else self._scene.rule_set

    def read(self, typed: Sequence[str]) -> dict[str, Any]:
        state = None if self._scene is None else self._scene.current
        return parse_typed(typed, self.rules, state, state and (lambda: self.scene.state))

    def scenes(self) -> list[Scene]:
        return [] if self._campaign is None else self._campaign.scenes()

    def switch(self, name: str | None) -> None:
        if self._campaign is None:
            raise Malformed("no-scenes", place=self.log)
        self._scene = self._campaign.scene(name)

    def take(self, line: dict[str, Any]) -> Step:
        fields = tidy_keys(line)
        word = fields.pop("do")
        if keyword(word) != "start":
            return self.scene.do(word, **fields)
        if fields.keys() & {"nonce", "seen"}:
            raise Malformed("start-is-no-step")
        seed, request = fields.pop("seed", None), fields.pop("request", None)
        fields, rules = setup_with_game(fields, Path())
        setup = dict(Setup.read(SheetFiles(Path()).whole_setup(fields, rules), "start"))
        with Campaign() as draft:
            started = draft.start(**setup, seed=seed)
            self._campaign = self._campaign or open_campaign(self.log, create=True)
            self._scene = self._campaign.adopt(started, request=request)
        return next(self._scene.steps())

    def state_after(self, step: Step) -> State:
        """The state that a step left. A repeated request or another writer can make that an older one."""
        state = self.scene.current
        return state if state.step == step.number else self.scene.replay(step.number)
