"""What well-known hosts are for: booking platforms by name, and maps, trackers, messengers and the like by kind."""

from functools import cache, lru_cache
from typing import NamedTuple

from recognition.hosts import host_of
from recognition.text.vocabulary import TEMPLATES, read_toml

BOOKING, MESSENGERS, APP_STORES, FORMS, PAYMENTS = "booking", "messengers", "app_stores", "forms", "payments"
FONTS = "fonts"
SELL_NOTHING = frozenset(
    {"social", "share", "maps", "video", "chat", "trackers", "libraries", FONTS, "reference", "parking"}
)
_SHORTEST_NAME = 6  # letters. A shorter one may be a part of another by chance


class Platform(NamedTuple):
    """An entry of templates/platforms.toml."""

    kind: str = ""  # empty for a host that is not listed
    name: str | None = None


def platform_at(url: str) -> Platform:
    return platform_of_host(host_of(url))


def name_of_site(site: str) -> str:
    """Return the domain without its ending and hyphens, or nothing if that is too short to know a firm by."""
    name = site.partition(".")[0].replace("-", "")
    return name if len(name) >= _SHORTEST_NAME else ""


@lru_cache(maxsize=5000)
def platform_of_host(host: str) -> Platform:
    """Return the entry of the host, or else of the nearest domain above it."""
    platforms = _platforms()
    while host and host not in platforms:
        host = host.partition(".")[2]
    return platforms.get(host, Platform())


@cache
def _platforms() -> dict[str, Platform]:
    listed = read_toml(TEMPLATES / "platforms.toml")
    others = {host: Platform(kind) for kind, hosts in listed["others"].items() for host in hosts}
    return others | {host: Platform(BOOKING, name) for host, name in listed[BOOKING].items()}
