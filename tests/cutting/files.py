"""Playing the text of a scene file as a user would."""

import tomllib

from scenelog.projections import report
from scenelog.scenes.files import check_file


def checked(text, folder):
    """The scene that a file gives. All its steps must be taken, and all its expectations met."""
    (path := folder / "written.scene.toml").write_text(text, encoding="utf-8")
    result = check_file(path)
    assert result.ok, (result.skipped, result.unmet, text)
    return result.scene


def steps_in(text):
    return tomllib.loads(text)["step"]


def state_of(recording, to=None):
    """The JSON state, less where its faces came from."""
    state = report(recording.replay(to))
    return state | {"rolls": [roll | {"origin": None} for roll in state["rolls"]]}
