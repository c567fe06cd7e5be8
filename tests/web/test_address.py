"""A server that listens on every network gives links that a phone can open."""

import socket
from ipaddress import ip_address
from types import SimpleNamespace

import httpx
import psutil
import pytest

from scenelog.app.web.address import Address, is_local
from support import start

LOOPBACK = {"lo": ["127.0.0.1", "::1"]}
CLUTTER = {
    "docker0": ["172.17.0.1 255.255.0.0"],
    "VirtualBox": ["192.168.56.1 255.255.255.0"],
    "vpn": ["10.8.0.7 255.255.255.255"],
    "tailscale": ["100.101.1.2 255.192.0.0"],
    "unplugged": ["192.168.0.5 255.255.255.0"],
    "no lease": ["169.254.3.4 255.255.0.0", "fe80::1%eth1"],
}


def imitate(monkeypatch, adapters):
    def entry(text):
        address, _, netmask = text.partition(" ")
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return SimpleNamespace(family=family, address=address, netmask=netmask or None)

    mac = SimpleNamespace(family=psutil.AF_LINK, address="02-00-00-00-00-01", netmask=None)
    listed = {name: [mac, *map(entry, texts)] for name, texts in adapters.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "unplugged") for name in adapters}
    )


@pytest.mark.parametrize(
    ("host", "adapters", "expected"),
    [
        ("0.0.0.0", CLUTTER | {"wifi": ["192.168.1.20 255.255.255.0"]}, "192.168.1.20"),
        ("", CLUTTER | {"wifi": ["10.0.0.9 255.255.255.0"]}, "10.0.0.9"),
        (
            "0.0.0.0",
            {"WSL": ["172.29.80.1 255.255.240.0"], "wifi": ["172.20.10.2 255.255.255.240"]},
            "172.20.10.2",
        ),
        ("0.0.0.0", {"office": ["10.9.0.6 255.255.255.0"], "wifi": ["192.168.1.20"]}, "192.168.1.20"),
        (
            "0.0.0.0",
            {"docker0": CLUTTER["docker0"], "hotspot": ["192.168.137.1 255.255.255.0"]},
            "192.168.137.1",
        ),
        ("::", {"wifi": ["fe80::2%wifi", "fd00::9", "192.168.1.20 255.255.255.0"]}, "192.168.1.20"),
        ("::", {"wifi": ["fe80::2%wifi", "fd00::9"]}, "[fd00::9]"),
        ("0.0.0.0", {"wifi": ["fd00::9"]}, "127.0.0.1"),
        ("192.168.0.5", CLUTTER, "192.168.0.5"),
    ],
)
def test_a_link_has_the_address_on_the_phones_network(monkeypatch, host, adapters, expected):
    imitate(monkeypatch, LOOPBACK | adapters)
    assert Address(host).base == f"http://{expected}:8420"


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "localhost", "127.0.0.1", "[::1]"])
def test_an_address_that_means_this_computer_is_local(host):
    assert is_local(f"http://{host}:8420")


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_the_printed_links_open_and_the_page_hands_out_the_same(log, campaign, launch, host):
    if host == "::" and not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    start(campaign=campaign)
    server = launch(log, "--host", host)
    link = server.links["game master"]
    own = {one.address for addresses in psutil.net_if_addrs().values() for one in addresses}
    assert str(ip_address(httpx.URL(link).host)) in own
    for came_by in ("laptop", "0.0.0.0", "localhost"):
        answer = httpx.get(link + "api/links", headers={"host": came_by}, trust_env=False).json()
        assert answer["base"] + answer["links"]["ana"] == server.links["player ana"]
