"""This computer's address on the phones' network, read from its own adapters. Nothing is sent anywhere."""

import socket
from ipaddress import IPv4Address, IPv4Network, IPv6Address, ip_address, ip_network

import psutil

_HOME_RANGES = tuple(map(IPv4Network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")))
"""The likeliest first."""


def network_address(*, ipv6: bool) -> str:
    """The address that a phone is likeliest to reach, or the loopback on a computer with no network."""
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
    """On a router's network, the router has the first address and there is room for others.

    So a first address is likely a bridge to containers or virtual machines, and a lone one a VPN.
    """
    if address.version == 6:
        return True, False, 0
    network = ip_network(f"{address}/{netmask or 24}", strict=False)
    virtual = network.num_addresses <= 4 or address == network[1]
    place = next((at for at, home in enumerate(_HOME_RANGES) if address in home), len(_HOME_RANGES))
    return False, virtual, place
