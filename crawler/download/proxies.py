"""Which proxy, if any, the environment names for a request."""

import re
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from recognition.errors import InputError

# As in browsers, a SOCKS5 proxy resolves the names.
_SCHEMES = {"socks": "socks5h", "socks5": "socks5h"}
_SCHEMES |= {scheme: scheme for scheme in ("http", "https", "socks4", "socks4a", "socks5h")}


class Proxies:
    """Reads http_proxy, https_proxy, all_proxy and no_proxy. Raises InputError if one of them is no proxy's address."""

    def __init__(self) -> None:
        variables = getproxies()
        self._by_scheme = {}
        for scheme in ("http", "https"):
            name = scheme if scheme in variables else "all"
            if name in variables:
                self._by_scheme[scheme] = _proxy_url(f"{name}_proxy", variables[name])
        exceptions = re.findall(r"[^,;\s]+", variables.get("no", ""))
        self._direct_names = ",".join(entry.removeprefix("*.") for entry in exceptions)
        self._direct_ranges = _ranges_in(exceptions)
        if "*" in exceptions:
            self._by_scheme.clear()

    def choose(self, scheme: str, host: str, port: int) -> str | None:
        """The proxy's URL, or None to go direct."""
        proxy = self._by_scheme.get(scheme)
        if proxy and self._direct_names and self._is_direct(host, port):
            return None
        return proxy

    def _is_direct(self, host: str, port: int) -> bool:
        if proxy_bypass_environment(f"{host}:{port}", {"no": self._direct_names}):
            return True
        try:
            address = ip_address(host)
        except ValueError:
            return False
        return any(address in addresses for addresses in self._direct_ranges)


def _ranges_in(entries: list[str]) -> list[IPv4Network | IPv6Network]:
    ranges = []
    for entry in entries:
        with suppress(ValueError):  # a name
            ranges.append(ip_network(entry.replace("[", "").replace("]", ""), strict=False))
    return ranges


def _proxy_url(variable: str, value: str) -> str:
    # The message must not quote the value, which may hold a password.
    mistake = InputError(f"{variable} must be an http, https or SOCKS address such as http://proxy.example:3128")
    try:
        url = urlsplit(value.strip() if "://" in value else f"http://{value.strip()}")
        port = url.port or {"http": 80, "https": 443}.get(url.scheme, 1080)
    except ValueError:
        raise mistake from None
    if url.scheme not in _SCHEMES or not url.hostname:
        raise mistake
    place = url.netloc if url.port else f"{url.netloc.removesuffix(':')}:{port}"
    return f"{_SCHEMES[url.scheme]}://{place}"
