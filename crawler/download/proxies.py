"""Which proxy, if any, the environment names for a request."""

from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from yarl import URL

from recognition.errors import InputError


class Proxies:
    def __init__(self) -> None:
        self._settings = getproxies()
        self._by_scheme = {
            scheme: _parse(scheme, address) for scheme, address in self._settings.items() if scheme in ("http", "https")
        }

    def choose(self, scheme: str, host: str, port: int) -> URL | None:
        if "no" in self._settings and proxy_bypass_environment(f"{host}:{port}", self._settings):
            return None
        return self._by_scheme.get(scheme)


def _parse(scheme: str, address: str) -> URL:
    mistake = InputError(f"{scheme}_proxy must be an http or https address such as http://proxy.example:3128")
    try:
        url = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        raise mistake from None
    if url.scheme not in ("http", "https") or not url.host:
        raise mistake
    return url
