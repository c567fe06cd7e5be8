"""Where the server listens, and where browsers find it."""

import re
import socket
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import replace

from .errors import WebError
from .networks import network_address

_EVERYWHERE = ("", "0.0.0.0", "::")


class Address(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8420
    origin: str | None = None
    """What browsers use instead, if a proxy stands in between."""

    @property
    def is_everywhere(self) -> bool:
        """Whether the server listens on all of this computer's networks."""
        return self.host in _EVERYWHERE

    @property
    def base(self) -> str:
        """What a link starts with."""
        host = network_address(ipv6=":" in self.host) if self.is_everywhere else self.host
        return self.origin or (
            f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
        )


def is_local(base: str) -> bool:
    """Whether links that start like this open only on the computer that serves them."""
    host = urlsplit(base).hostname or ""
    return host in ("localhost", "::1", *_EVERYWHERE) or host.startswith("127.")


def read_origin(text: str) -> str:
    """As a browser writes it, which is in lower case and without the usual port."""
    if (
        found := re.fullmatch(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?", text.strip().lower())
    ) is None:
        raise WebError("bad-origin", origin=text[:200])
    return found[0].removesuffix("/").removesuffix(":443" if found[1] == "https" else ":80")


def listen(wanted: Address, last: Address) -> tuple[socket.socket, Address]:
    """Bound before the server runs, so that a link works as soon as it is printed.

    Where any port will do, the last one is tried first, since phones hold it.
    """
    if wanted.port == 0 and last.port not in (0, Address().port):
        with suppress(WebError):
            return listen(replace(wanted, port=last.port), last)
    host, port = wanted.host, wanted.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Phones mostly come by IPv4, so `::` takes that too.
        bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, TypeError, ValueError) as error:  # Also a name that cannot be encoded, or no IPv6.
        cause = getattr(error, "strerror", None) or str(error)
        raise WebError("cannot-listen", host=host, port=port, cause=cause.partition(" (")[0]) from None
    # Accepted connections inherit this. Without it, a small write can wait 40 ms for the one before.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound, replace(wanted, port=bound.getsockname()[1])
