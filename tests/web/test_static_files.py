"""The page's own files are served with the types that a browser insists on."""

import mimetypes

from scenelog.app.web.rendering import STATIC

TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def test_a_files_type_does_not_come_from_the_systems_registry(serve, monkeypatch):
    mimetypes.init()
    for suffix in TYPES:  # On Windows, Python fills this table from the registry.
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("table.js")[0] == "text/plain"
    table, files = serve(), [file for file in STATIC.rglob("*") if file.is_file()]
    for file in files:
        answer = table.http.get(f"{table.origin}/static/{file.relative_to(STATIC).as_posix()}")
        assert answer.headers["content-type"].partition(";")[0] == TYPES[file.suffix]
        assert answer.content == file.read_bytes()
    assert {file.suffix for file in files} == TYPES.keys()
