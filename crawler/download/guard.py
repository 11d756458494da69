"""Keeps links and redirects away from the user's own network."""

from collections.abc import Iterable
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

_NAT64 = ip_network("64:ff9b::/96")
# Reserved for benchmarks, but Clash, Surge and sing-box resolve every public name into it.
_STAND_INS_FOR_PUBLIC_NAMES = ip_network("198.18.0.0/15")


class AddressGuard:
    """Refuses loopback, private and link-local addresses, unless one of the user's seeds names that host and port."""

    def __init__(self, own_seeds: Iterable[str]) -> None:
        self._named = set(map(host_and_port, own_seeds))

    def names(self, host: str, port: int) -> bool:
        return (host, port) in self._named

    def allows(self, host: str, port: int, address: str | None = None) -> bool:
        """Whether `host` may be reached at this IP address. Without one, as behind a proxy, only its name is judged."""
        return self.names(host, port) or not _is_private(address or host)


def host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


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
    if address in _STAND_INS_FOR_PUBLIC_NAMES:
        return False
    return not address.is_global or address.is_multicast
