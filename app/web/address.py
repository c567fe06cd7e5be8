"""Where the server listens, and where browsers find it."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, ip_address, ip_network
from typing import Annotated
from urllib.parse import urlsplit

import psutil
from msgspec import Meta, Struct
from msgspec.structs import replace

from .errors import WebError

_HOME_RANGES = tuple(map(IPv4Network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
"""The ranges of home networks, likeliest first."""


def network_address(*, ipv6: bool) -> str:
    """The address that a phone is likeliest to reach, or else the loopback. Finding it sends nothing."""
    families = (socket.AF_INET, socket.AF_INET6) if ipv6 else (socket.AF_INET,)
    working = {name for name, adapter in psutil.net_if_stats().items() if adapter.isup}
    found = [
        (ip_address(one.address), one.netmask)
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if name in working and one.family in families
    ]
    usable = [one for one in found if not (one[0].is_loopback or one[0].is_link_local)]
    return str(min(usable, key=lambda one: _unlikeliness(*one))[0]) if usable else "127.0.0.1"


def _unlikeliness(address: IPv4Address | IPv6Address, netmask: str | None) -> tuple[bool, bool, int]:
    """A sort key for addresses. On a router's network, the router has the first and there is room for more.

    So a first address is likely a bridge to containers or virtual machines, and a lone one a VPN.
    """
    if address.version == 6:
        return True, False, 0
    network = ip_network(f"{address}/{netmask or 24}", strict=False)
    virtual = network.num_addresses <= 4 or address == network[1]
    place = next((at for at, home in enumerate(_HOME_RANGES) if address in home), len(_HOME_RANGES))
    return False, virtual, place


_EVERYWHERE = ("", "0.0.0.0", "::")


class Address(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8420
    origin: str | None = None
    """The address that browsers use, if a proxy stands in between."""

    @property
    def is_everywhere(self) -> bool:
        """True if the server listens on all of this computer's networks."""
        return self.host in _EVERYWHERE

    @property
    def base(self) -> str:
        """What a link starts with."""
        host = network_address(ipv6=":" in self.host) if self.is_everywhere else self.host
        return self.origin or (
            f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
        )


def is_local(base: str) -> bool:
    """True if links that start like this open only on the computer that serves them."""
    host = urlsplit(base).hostname or ""
    return host in ("localhost", "::1", *_EVERYWHERE) or host.startswith("127.")


def read_origin(text: str) -> str:
    """An origin as a browser writes it, which is in lower case and without the usual port."""
    if (
        found := re.fullmatch(r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?", text.strip().lower())
    ) is None:
        raise WebError("bad-origin", origin=text[:200])
    return found[0].removesuffix("/").removesuffix(":443" if found[1] == "https" else ":80")


def listen(wanted: Address, last: Address) -> tuple[socket.socket, Address]:
    """Bind a socket before the server runs, so that a link works as soon as it is printed.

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
