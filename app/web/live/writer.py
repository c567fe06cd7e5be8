"""Changing the campaign. One thread does it all, apart from the reader's, since it may wait for a lock."""

from typing import Any, Literal, NamedTuple

from ....scenes import Refused, Scene
from ....scenes.commands import Command
from ....scenes.files.runner import run_file
from ....scenes.files.scene_file import SceneFile
from ....scenes.moves.permissions import Role
from ..errors import WebError
from .served_file import Access, ServedFile, Viewer

When = Literal["now", "if-free", "later"]
"""When a new scene goes on the table."""


class Attempt(NamedTuple):
    """What became of a command. A refusal is as the rules gave it, and may hold secrets."""

    command: Command
    receipt: str
    """Of the step that it made, or else of the latest."""
    refusal: Refused | None = None


class Writer:
    def __init__(self, file: ServedFile) -> None:
        self._file = file
        self._kept: tuple[object, Scene] | None = None

    def take(self, viewer: Viewer, command: Command, **envelope: Any) -> Attempt:
        access, role = self._access(), Role(viewer.player, self._file.typed_dice)
        with access.campaign.batch():  # Nobody else can change who plays whom between the check and the step.
            scene = self._with_state(access, access.find(viewer))
            state = scene.current
            command = role.permitted(state, command)
            sender = viewer.player and state.cast[role.characters(state)[0]].sheet.player
            try:
                return Attempt(command, scene.do(command, sender=sender, **envelope).receipt)
            except Refused as refusal:
                return Attempt(command, scene.receipt, refusal)

    def start(self, file: SceneFile, when: When, request: str | None) -> str:
        self._check_writable()
        draft = run_file(file, keep_going=True).scene  # First, so that a bad setup makes no file.
        campaign = self._access(create=True).campaign
        with campaign.batch():
            prepared = when == "later" or (when == "if-free" and campaign.stage.live is not None)
            return campaign.adopt(draft, request=request, prepared=prepared).name

    def go_live(self, name: str) -> str:
        access = self._access()
        return access.campaign.go_live(access.find(Viewer(None, name)).name).name

    def _with_state(self, access: Access, found: Scene) -> Scene:
        """The same scene as it was last played here, since that has its state at hand."""
        key = access.campaign, found.name
        if self._kept is None or self._kept[0] != key or self._kept[1].receipt != found.receipt:
            self._kept = key, found
        return self._kept[1]

    def _access(self, *, create: bool = False) -> Access:
        self._check_writable()
        return self._file.access(create=create)

    def _check_writable(self) -> None:
        if self._file.read_only:
            raise WebError("read-only-table")
