"""Keeps links and redirects away from the user's own network."""

import socket
from collections.abc import Iterable
from ipaddress import IPv6Address, ip_address, ip_network

from aiohttp import ThreadedResolver
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddress(Exception):
    """A loopback, private or link-local address that no seed of the user's named."""


class AddressGuard(AbstractResolver):
    """As a resolver it hands out only addresses that it has checked, so DNS cannot answer differently later."""

    def __init__(self, own_seeds: Iterable[str], resolver: AbstractResolver | None = None) -> None:
        self._allowed = {(url.raw_host, url.port) for url in (URL(seed, encoded=True) for seed in own_seeds)}
        self._resolver = resolver

    def check(self, host: str, port: int) -> None:
        """Refuse what is plainly private. Behind a proxy, which resolves names itself, no more can be known."""
        if (host, port) not in self._allowed and _is_private(host):
            raise PrivateAddress(f"{host}:{port}")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        self._resolver = self._resolver or ThreadedResolver()
        addresses = await self._resolver.resolve(host, port, family)
        if (host, port) not in self._allowed and any(_is_private(address["host"]) for address in addresses):
            raise PrivateAddress(f"{host}:{port}")
        return addresses

    async def close(self) -> None:
        """A threaded resolver holds nothing."""


def _is_private(host: str) -> bool:
    if ":" not in host and not host[-1:].isdigit():
        return f".{host}".rstrip(".").endswith(".localhost")
    try:
        address = ip_address(host)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        translated = ip_address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast
