"""What can go wrong with a request, and how each error is answered."""

import logging
from typing import Any

from msgspec import Struct

from ...events import Broken, LogError, SceneLogError
from ...scenes import Malformed
from ...scenes.moves import Forbidden
from ...text import Catalogue, capitalised, page_labels

words = Catalogue("web")

_STATUSES = {
    "bad-json": 400,
    "bad-offset": 400,
    "command-or-line": 400,
    "example-or-setup": 400,
    "unknown-language": 400,
    "no-access": 401,
    "cross-site": 403,
    "read-only-table": 403,
    "no-route": 404,
    "no-scene-yet": 404,
    "scene-not-found": 404,
    "wrong-method": 405,
    "too-large": 413,
    "json-only": 415,
    "too-much-work": 422,
    "no-run-in-time": 422,
    "too-fast": 429,
    "too-many-streams": 429,
    "server-fault": 500,
    "no-campaign-file": 503,
    "log-trouble": 503,
    "links-not-saved": 503,
}


class WebError(SceneLogError):
    words = words


class ErrorData(Struct, frozen=True):
    code: str
    message: str
    params: dict[str, Any]


class Refusal(Struct, frozen=True):
    error: ErrorData


def log_fault(fault: BaseException) -> None:
    """Show the host a bug's traceback. Viewers get only `server-fault`, since its words may hold secrets."""
    logging.getLogger(__name__).error("scenelog could not answer a viewer.", exc_info=fault)


def status_of(error: SceneLogError) -> int:
    match error:
        case WebError():
            return _STATUSES[error.code]
        case Forbidden():
            return 403
        case Malformed():
            return 400
        case LogError():
            return 503
        case _:
            return 409


def error_data(error: SceneLogError, player: str | None) -> ErrorData:
    """An error as its viewer may know it, in their language."""
    code = error.code
    # An edited log must not pass for an outage.
    altered = {"altered": True, "step": error.step} if isinstance(error, Broken) else {}
    if player is not None and isinstance(error, LogError):  # Its words name the host's files.
        code = "log-trouble"
        error = WebError("log-altered" if altered else code, **altered)
    data: dict[str, Any] = error.data()
    more = {name: value for name, value in data.items() if name not in ErrorData.__struct_fields__}
    message: str = data["message"]
    if page_labels() and not data.get("file"):
        message = capitalised(message)
    return ErrorData(code, message, data["params"] | more | altered)
