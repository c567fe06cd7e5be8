"""Serving the page's scripts, styles and icon."""

from os import PathLike, stat_result
from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


class TypedFiles(StaticFiles):
    """Static files with fixed media types.

    Starlette asks the system, and the Windows registry often calls `.js` plain text, which no browser runs.
    """

    def file_response(
        self, full_path: str | PathLike[str], stat_result: stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        suffix = Path(full_path).suffix.lower()
        response.headers["content-type"] = _MEDIA_TYPES.get(suffix, "application/octet-stream")
        return response
