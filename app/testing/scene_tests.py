"""Scene files as tests, and taking in the values that a rule now gives."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...scenes import LogError, Refused, SceneLogError
from ...scenes.files import ABSENT, CheckedFile, Unmet, as_written, check_file, rewritten, shown
from ...scenes.games import Game
from ...text import Catalogue
from ..replacing import replacing
from .regression import OtherGame, as_text, under_house_rule, words

expectation_words = Catalogue("expectations")

SEED = "0"
"""The seed of the dice that a file does not type in, so that a test gives the same result every time."""


class Verdict(NamedTuple):
    failure: str = ""
    """The report of a test that failed."""
    accepted: str = ""
    """What was changed in the file, line by line."""


def judge_scene_file(path: Path, game: Game | None, *, accept: bool) -> Verdict:
    """Play a file under its own rules or those of a `game`. With `accept`, its expectations may be rewritten.

    Raises `OtherGame` if the file is sound, and that game cannot begin it.
    """
    try:
        checked = _played(path, game)
        if game is not None and checked.ok and not checked.met:  # With no `expect`, it is a night like any.
            return Verdict(as_text(under_house_rule(check_file(path, seed=SEED).scene, game)))
        if checked.ok or not accept:
            return Verdict(as_text(_faults(checked)))
        if checked.skipped or not all(map(_can_be_accepted, checked.unmet)):
            return Verdict(as_text([*_faults(checked), "", words("not-accepted")]))
        _accept(path, checked.unmet)
    except SceneLogError as error:
        return Verdict(as_text([error.localised()]))
    return Verdict(accepted=as_text(map(_as_accepted, checked.unmet)))


def _played(path: Path, game: Game | None) -> CheckedFile:
    try:
        return check_file(path, seed=SEED, rules=game, keep_going=True)
    except Refused as refusal:
        if game is None:
            raise
        check_file(path, seed=SEED)  # A fault of the file's own is a failure, whatever the game.
        raise OtherGame(refusal.localised()) from None


def _faults(checked: CheckedFile) -> Iterator[object]:
    faults = [(place, why.localised()) for place, why in checked.skipped]
    faults += ((one.step, one.message) for one in checked.unmet)
    for step, fault in sorted(faults, key=lambda one: one[0]):
        yield expectation_words("at-step", step=step, fault=fault)


def _can_be_accepted(unmet: Unmet) -> bool:
    return unmet.code == "differs" or (unmet.dead_end is not None and not unmet.dead_end.is_slip)


def _new_value(unmet: Unmet) -> object:
    return ABSENT if unmet.code == "nowhere" else as_written(unmet.found)


def _accept(path: Path, unmet: list[Unmet]) -> None:
    values = {(one.step, one.path): _new_value(one) for one in unmet}
    try:
        with replacing(path) as draft:
            draft.write_bytes(rewritten(path.read_bytes().decode(), values).encode())
    except OSError as error:
        raise LogError("not-written", place=path, cause=error.strerror) from None


def _as_accepted(unmet: Unmet) -> object:
    old, new = shown(unmet.expected), shown(_new_value(unmet))
    return words("accepted", step=unmet.step, path=unmet.path, old=old, new=new)
