"""Running the application on a socket."""

import socket

import uvicorn
from starlette.applications import Starlette

from .live.hub import Hub


class Server(uvicorn.Server):
    def __init__(self, app: Starlette, hub: Hub) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                access_log=False,  # A link's address is a secret.
                log_level="error",
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=3,
            )
        )
        self._hub = hub

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._hub.streams.close_all()
        await super().shutdown(sockets)
