"""One address to start from, and how it is read from what a person typed."""

import re
from dataclasses import dataclass

from tldextract import TLDExtract

from recognition.hosts import MAX_URL_LENGTH, host_of, normalise

_SCHEME = re.compile(r"(https?)[:：][/／\\]{1,2}", re.IGNORECASE)
_MIGHT_BE_ONE = re.compile(r"[.。．:：]|localhost")  # spares most words the URL parser
_HOST = re.compile(r"(?P<name>[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:]+\])(?P<port>:\d+)?")
_IP_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+|\[")
_PRIVATE_ENDINGS = ("test", "example", "invalid", "localhost", "local", "internal", "intranet", "lan", "corp", "home")
_split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=_PRIVATE_ENDINGS)


@dataclass(frozen=True)
class Seed:
    """An address that crawls start from."""

    url: str
    bare: bool = False  # typed without a scheme: https is a guess, with http to fall back on
    query: str | None = None  # the search that found it


def parse_seed(text: str) -> Seed | None:
    """None unless `text` is an http(s) URL or a bare domain, with or without a port and a path."""
    if len(text) > MAX_URL_LENGTH or not _MIGHT_BE_ONE.search(text):
        return None
    if scheme := _SCHEME.match(text):
        url = normalise(f"{scheme[1]}://{text[scheme.end() :]}")
        return Seed(url) if url and _HOST.fullmatch(host_of(url)) else None
    text = text.removeprefix("//")
    typed_host = re.split(r"[/?#]", text)[0]
    url = normalise(f"https://{text}")
    if url is None or not typed_host or "@" in typed_host or not _is_domain(host_of(url), typed_host):
        return None
    if typed_host.endswith(":80"):
        return parse_seed(f"http://{text}")
    return Seed(url, bare=True)


def _is_domain(host: str, typed: str) -> bool:
    """Words, numbers, file names and mail addresses would all pass for hosts with a URL parser."""
    found = _HOST.fullmatch(host)
    if not found or typed.endswith(":"):
        return False
    if _IP_ADDRESS.match(host):
        return bool(_IP_ADDRESS.match(typed))
    parts = _split_domain(found["name"])
    return bool(parts.domain and parts.suffix) or found["name"] == "localhost" or host.startswith("www.")


def shown(text: str) -> str:
    """Enough of an unusable address to know it by, less whatever might be a password."""
    if "@" in text:
        scheme = re.match(r"\w+://", text)
        text = f"{scheme[0] if scheme else ''}…@{text.rpartition('@')[2]}"
    return text if len(text) <= 80 else f"{text[:79]}…"
