"""The pages that a seed stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from recognition.hosts import plain_host, site_of_host
from recognition.platforms import name_of_site, platform_at, platform_of_host
from recognition.urls import lasting_url

_INDEX_FILE = re.compile(r"(?:index|default|home|main|portal|welcome)(?:[_-][a-z]{2})?\.\w+", re.IGNORECASE)
_GENERIC_STEP = re.compile(r"[a-z]{2}(?:[_-][a-z]{2})?|web|site|portal|home|main|index|html|pages?|[a-z_-]+\.\w+", re.I)
_DEEPEST_PATH = 12


class Scope(NamedTuple):
    """A host with its subdomains, the pages under a path, or one page with a query, over http or https."""

    host: str
    path: str = ""  # without the first and last slash; a query is part of it

    @classmethod
    def of(cls, url: str, is_alone: bool = False) -> Self:
        """Return what `url` stands for. As the only seed of its host, any plain page at the root stands for all."""
        path, query = _path_and_query(url)
        folder, _, file = path.rpartition("/")
        names_the_site = is_alone and not folder and ("." in file or not file) and not re.search(r"\d", file + query)
        if names_the_site:
            return cls(plain_host(url))
        if query:
            return cls(plain_host(url), f"{path}?{query}")
        return cls(plain_host(url), folder if _INDEX_FILE.fullmatch(file) else path)

    def holds(self, url: str) -> bool:
        return self in scopes_around(url)


def scopes_around(url: str) -> Iterator[Scope]:
    """Yield every scope that holds the page."""
    host, (path, query) = plain_host(url), _path_and_query(url)
    if query:
        yield Scope(host, f"{path}?{query}")
    if path:
        steps = path.split("/", _DEEPEST_PATH)
        for depth in range(len(steps), 0, -1):
            yield Scope(host, "/".join(steps[:depth]))
    yield Scope(host)
    site = site_of_host(host)
    while host.partition(":")[0] != site and host != site and "." in host:
        host = host.partition(".")[2]
        yield Scope(host)


@lru_cache(maxsize=20_000)
def _path_and_query(url: str) -> tuple[str, str]:
    path, _, query = lasting_url(url).partition("#")[0].split("/", 3)[3].partition("?")
    return path.rstrip("/"), query


@dataclass
class OwnSites:
    """The registrable domains of one firm: those known, and any whose name has one of theirs in it."""

    known: set[str]

    def __contains__(self, site: object) -> bool:
        if site in self.known:
            return True
        name = name_of_site(str(site))
        is_namesake = any(own and own in name for own in map(name_of_site, self.known))
        return is_namesake and not platform_of_host(str(site)).kind


class SeedScopes:
    """Finds the seeds that own a page. A seed owns what its address stands for, and what it redirects to."""

    def __init__(self, landings: Mapping[str, str]) -> None:
        """`landings` gives for each seed where its redirects end, which is mostly the seed itself."""
        seeds_on_host = Counter(host for pair in landings.items() for host in set(map(plain_host, pair)))
        self.landings = {*landings, *landings.values()}
        self.scopes: dict[str, list[Scope]] = {}
        self._landing_of = landings
        self._owners: dict[str, set[str]] = {}
        self._seeds: dict[Scope, list[str]] = defaultdict(list)
        for seed, landing in landings.items():
            scopes = [Scope.of(seed, seeds_on_host[plain_host(seed)] == 1)]
            if landing != seed and not scopes[0].holds(landing):
                is_alone = seeds_on_host[plain_host(landing)] == 1
                has_moved = is_alone and not scopes[0].path and _is_a_start_page(landing)
                landed = Scope(plain_host(landing)) if has_moved else Scope.of(landing, is_alone)
                # A closed branch that redirects to its group's home page does not come to own the other branches.
                if is_alone or not landed.holds(seed):
                    scopes.append(landed)
            self.scopes[seed] = scopes
            for scope in scopes:
                self._seeds[scope].append(seed)

    def owners(self, url: str) -> set[str]:
        if url not in self._owners:
            self._owners[url] = {seed for scope in scopes_around(url) for seed in self._seeds.get(scope, ())}
        return self._owners[url]

    def sites(self, seed: str) -> OwnSites:
        # A site that has become a page on a booking platform sells through that platform.
        own = self.scopes[seed][:1] if platform_at(self._landing_of[seed]).kind else self.scopes[seed]
        return OwnSites({site_of_host(scope.host) for scope in own})


def _is_a_start_page(url: str) -> bool:
    """Return whether the address names nobody, as /en/start.html does, unlike one firm's page among many."""
    path, query = _path_and_query(url)
    return not (query or platform_at(url).kind) and all(map(_GENERIC_STEP.fullmatch, filter(None, path.split("/"))))
