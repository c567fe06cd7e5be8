"""What can go wrong with a request, and the status that each error is answered with."""

from collections.abc import Mapping
from typing import ClassVar

from ...events.errors import LogError, SceneLogError
from ...scenes import Malformed
from ...scenes.permissions import Forbidden

_ERRORS: Mapping[str, tuple[int, str]] = {
    "bad-json": (400, "the body must be one JSON object."),
    "command-or-line": (400, "send either “command” or “line”."),
    "example-or-setup": (400, "send either “example” or “setup”."),
    "no-access": (401, "this table needs a secret link. Ask the game master for yours."),
    "cross-site": (403, "another site's page cannot make a move here."),
    "read-only-table": (403, "this table shows an export, which cannot be played on."),
    "no-route": (404, "there is nothing at this address."),
    "no-scene-yet": (404, "no scene has been started yet."),
    "scene-not-found": (404, "there is no scene “{name}” that you can open."),
    "wrong-method": (405, "this address does not take {method}."),
    "too-large": (413, "a request has at most {limit:,} bytes."),
    "json-only": (415, "send the body as Content-Type: application/json."),
    "too-fast": (429, "too many requests from this link. Wait a second and try again."),
    "too-many-streams": (429, "this link already has {limit} pages open."),
    "log-trouble": (503, "the host cannot use the campaign file just now. Ask the game master."),
    "cannot-listen": (503, "cannot listen on {host}, port {port} ({cause}). Try another --host or --port."),
    "bad-links-file": (503, "{place} is damaged. Delete it, and every link is made anew."),
}


class WebError(SceneLogError):
    wording: ClassVar[Mapping[str, str]] = {code: words for code, (_, words) in _ERRORS.items()}


def status_of(error: SceneLogError) -> int:
    match error:
        case WebError():
            return _ERRORS[error.code][0]
        case Forbidden():
            return 403
        case Malformed():
            return 400
        case LogError():
            return 503
        case _:
            return 409
