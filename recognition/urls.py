"""Resolve the addresses in a page as a browser does, and strip from a URL what differs from visit to visit."""

import codecs
import re
from collections.abc import Callable
from urllib.parse import quote

from ada_url import join_url, normalize_url

from recognition.page import Page

_SCHEMES = ("http://", "https://")
_PRINTABLE = "".join(map(chr, range(0x20, 0x7F)))
_BLANKS = "".join(map(chr, range(0x21)))
# An address that is spelled as a browser spells it: a whole URL (group 1 is its origin), or a path from the root.
_PLAIN = re.compile(
    r"(?:(https?://(?:(?!xn--)[a-z0-9-]+\.)+[a-z]+)|(?!//))/(?:[\w~,+-][\w.~,+-]*(?:/|(?![^?])))*(?:\?[\w=&.%+,/:-]+)?",
    re.ASCII,
)

_SESSION_IN_PATH = re.compile(
    r";(?:[jp]sessionid|phpsessid|sessionid)=[^/;]*|;sid=[^/;]{16,}"
    r"|/\((?:(?:[asfx]\([\w-]+\)){1,4}|[a-z0-5]{24})\)(?=/|$)",  # ASP.NET without cookies
    re.IGNORECASE,
)
# Names such as `sid` also number stations and schedules, so there the value must look like a session's.
_SESSION = (
    r"(?:phpsessid|jsessionid|aspsessionid[a-z]*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)=.*"
    r"|[\w.-]{0,30}sess(?:ion)?(?:[_-]?(?:id|key))?=(?=.*\d)(?:(?=.*[a-z])[\w.,!%-]{12,}|\d{12,})"
    r"|(?:force_)?sid=(?=.*\d)(?=.*[a-z])[a-z0-9]{16,}"
)
_TRACKING = r"(?:utm_\w+|spm|fbclid|gclid|msclkid|yclid|_ga|_gl|mc_[ce]id)=.*"
_ONE_TIME = (
    r"(?:[\w.-]{0,40}(?:token|nonce|csrf|xsrf)|rand(?:om)?|rnd|timestamp|nocache)=.*"
    r"|(?:(?:_|_?t|_?ts|_dc|tm|time|r|v)=)(?:1\d{9}|1\d{12})|(?:\w{1,20}=)?0\.\d{8,}"
)
_is_session = re.compile(_SESSION, re.IGNORECASE).fullmatch
_is_noise = re.compile(f"{_SESSION}|{_TRACKING}", re.IGNORECASE).fullmatch
_is_passing = re.compile(f"{_SESSION}|{_TRACKING}|{_ONE_TIME}", re.IGNORECASE).fullmatch


def resolve(base: str | None, address: str, encoding: str = "utf-8") -> str | None:
    """Return the http(s) URL that a browser makes of `address`, fragment included, or None if there is none.

    `base` is spelled as a browser spells it, as `base_url` and this function return it. `encoding` is the page's.
    """
    # Most links are plain, and joining them costs a tenth of parsing them.
    if plain := _PLAIN.fullmatch(address):
        if plain[1]:
            return address
        if base and base.startswith(_SCHEMES) and (path_start := base.find("/", len("https://"))) > 0:
            return base[:path_start] + address
    if not address.isascii() and not encoding.startswith("utf"):
        address = _with_encoded_query(address, encoding)
    try:
        url = join_url(base, address) if base else normalize_url(address)
    except ValueError:
        return None
    return url if url.startswith(_SCHEMES) else None


def base_url(page: Page, url: str | None) -> str | None:
    """Return what the page's addresses are relative to: its first <base>, or else `url`, where it was fetched."""
    return (page.base and resolve(url, page.base, page.encoding)) or url


def without_session(url: str) -> str:
    """Return `url`, absolute or not, without the session ids in its path and query."""
    return _without(url, _is_session)


def without_noise(url: str) -> str:
    """Return `url` without session ids and campaign tags. It still fetches the same page."""
    return _without(url, _is_noise)


def lasting_url(url: str) -> str:
    """Return `url` without its noise, tokens and time stamps. This is for comparing; the server may need them."""
    return _without(url, _is_passing)


def is_passing_parameter(name: str, value: str) -> bool:
    """Return whether `lasting_url` drops this parameter."""
    return bool(_is_passing(f"{name}={value}"))


def _without(url: str, is_unwanted: Callable[[str], object]) -> str:
    if "=" not in url and "(" not in url and "?0." not in url:
        return url
    url, hash_mark, fragment = url.partition("#")
    path, question_mark, query = url.partition("?")
    if ";" in path or "(" in path:
        path = _SESSION_IN_PATH.sub("", path)
    parameters = query.split("&")
    kept = [parameter for parameter in parameters if not is_unwanted(parameter)]
    if len(kept) < len(parameters):
        query = "&".join(filter(None, kept))
        question_mark = "?" if query else ""
    return path + question_mark + query + hash_mark + fragment


def _with_encoded_query(address: str, encoding: str) -> str:
    """A browser sends the query in the page's encoding, and the rest of an address in UTF-8."""
    address, hash_mark, fragment = address.strip(_BLANKS).partition("#")
    path, question_mark, query = address.partition("?")
    return path + question_mark + quote(query, _PRINTABLE + "\t\r\n", encoding, "url-references") + hash_mark + fragment


def _as_escaped_references(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(f"%26%23{ord(character)}%3B" for character in missing), error.end


codecs.register_error("url-references", _as_escaped_references)
