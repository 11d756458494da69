"""One spelling for each URL, and the host and site that it belongs to."""

import re
from functools import lru_cache

from ada_url import normalize_url
from tldextract import TLDExtract

MAX_URL_LENGTH = 2000
ROUTE_MARKS = ("#/", "#!")  # a fragment that starts so names a view of an application, which is a page of its own
_PASSWORD = re.compile(r"(?<=//)[^/\s]*@")
_PROVINCES = (
    "ah bj cq fj gd gs gx gz ha hb he hi hl hn jl js jx ln nm nx qh sc sd sh sn sx tj xj xz yn zj "
    "beijing fujian gansu guizhou hainan hebei henan hubei hunan jiangsu jiangxi nmg qinghai shaanxi shandong "
    "shanghai shanxi xinjiang xizang"
)
# The package's own copy of the public suffix list: never downloaded, never cached on disk.
_split_domain = TLDExtract(
    suffix_list_urls=(),
    cache_dir=None,
    include_psl_private_domains=True,
    extra_suffixes=[f"{province}.gov.cn" for province in _PROVINCES.split()],
)


def normalise(text: str) -> str | None:
    """`text` as browsers spell it, without anchor or password; None unless it is an http(s) URL of fair length."""
    try:
        return crawlable(normalize_url(text))
    except ValueError:
        return None


def crawlable(url: str) -> str | None:
    """The same as `normalise`, for a URL that ada-url has spelled already."""
    if not url.startswith(("http://", "https://")) or len(url) > MAX_URL_LENGTH:
        return None
    if "#" in url:
        url = _without_anchor(url)
    return _PASSWORD.sub("", url, count=1) if "@" in host_of(url) else url


def _without_anchor(url: str) -> str:
    page, mark, fragment = url.partition("#")
    is_route = (mark + fragment).startswith(ROUTE_MARKS) and fragment.strip("!/")
    return url if is_route else page


def without_password(text: str) -> str:
    return _PASSWORD.sub("", text)


def over_http(url: str) -> str:
    return url.replace("https:", "http:", 1)


def host_of(url: str) -> str:
    """The host of a normalised URL, with its port unless that is the usual one."""
    return url.split("/", 3)[2]


def plain_host(url: str) -> str:
    """Return the URL's host without `www.`."""
    return host_of(url).removeprefix("www.")


def origin_of(url: str) -> str:
    return url[: url.index("/", len("https://"))]


def site_of(url: str) -> str:
    return site_of_host(host_of(url))


@lru_cache(maxsize=20_000)
def site_of_host(host: str) -> str:
    """The registrable domain. An IP address or localhost, with its port, is a site of its own."""
    parts = _split_domain(host)
    if parts.ipv4 or parts.ipv6 or (not parts.suffix and not parts.subdomain):
        return host
    if parts.suffix:
        return f"{parts.domain}.{parts.suffix}".lstrip(".")
    return f"{parts.subdomain.rpartition('.')[2]}.{parts.domain}"
