"""One run as a scene: the same steps, taken again with the faces that the run had."""

from typing import cast

from ...projections import State
from ..campaign import Campaign
from ..dice.sources import ScriptedDice
from ..fields.types import MAX_NAME
from ..scene import Recording, Scene
from .playing import RunSimulator
from .refusals import NoForecast


def scene_of(player: RunSimulator, run: int, source: tuple[Recording, int] | Campaign) -> Scene:
    """`source` is the stored scene with the step that it stood at, or the campaign that a file follows."""
    start = player.script.start
    if player.script.viewer is not None:
        raise NoForecast("no-log-for-player")
    player.play(run)
    drawn = [one for _, part in player.taken for one in player.dice.drawn[part]]
    faces = [face for one in drawn for face in one if isinstance(face, int)]
    dice = ScriptedDice(
        faces, [cast("tuple[str, ...]", one) for one in drawn if one and isinstance(one[0], str)]
    )
    if isinstance(source, Campaign):
        assert not isinstance(start, State)
        title = f"{start.title[: MAX_NAME - 24]} #{run}"
        scene = source.draft(dice=dice).start(**dict(start.model_copy(update={"title": title})))
    else:
        scene = source[0].fork(source[1], dice=dice)
    for command, _ in player.taken:
        if command is not None:
            scene.do(command)
    return scene
