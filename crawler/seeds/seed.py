"""An address to start from, and how it is found in what people type: among labels, remarks and full-width signs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tldextract import TLDExtract

from recognition.hosts import MAX_URL_LENGTH, host_of, normalise
from recognition.text.words import UNSPACED

_SCHEME = re.compile(r"(https?)[:：][/／\\]{1,2}", re.IGNORECASE)
_HOST = re.compile(r"(?P<name>[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[[0-9a-f:]+\])(?P<port>:\d+)?")
_IP_ADDRESS = re.compile(r"\d+\.\d+\.\d+\.\d+|\[")
_PRIVATE_ENDINGS = ("test", "example", "invalid", "localhost", "local", "internal", "intranet", "lan", "corp", "home")
_split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=_PRIVATE_ENDINGS)
COMMENT = re.compile(r"(?:^|\s)(?:#(?!\d+(?:\s|$))|//\s).*")  # but "#1 Coaches" is a name
_ACCESS_LINK = re.compile(r"[^#]*#([^#\s]+)#[^#]*+(?:#[^#]*+)?#?")  # text#address#anchor#tip, as Access exports one
_MIGHT_HOLD_ONE = re.compile(r"[.。．｡:：]|localhost")  # spares most words the URL parser
_LONGEST_TEXT = 20_000
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SEPARATORS = dict.fromkeys(map(ord, '，；、！（）【】《》「」『』〈〉〔〕“”‘’«»„<>"|｜…→—،؛'), " ")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"))
_PLAIN = _FULL_WIDTH | _SEPARATORS | _INVISIBLE | {ord("｡"): "。"}
_STRAY_SPACE = re.compile(r"(?:(?<=://)|(?<=\bwww\.)|(?<=http:)|(?<=https:)) (?=[a-z0-9/])", re.IGNORECASE)
_MAIL_OR_OTHER_SCHEME = re.compile(r"(?<![a-z])(?:s?ftps?|file|wss?|ssh|smb)://|mailto:", re.IGNORECASE)

# In scripts without spaces a label or remark touches the address, so each part of a host keeps to one kind of script.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0df3\u0e81-\u0fbc\u102b-\u103e\u17b6-\u17d3"
_LETTER = rf"(?:[^\W{UNSPACED}]|[{_MARKS}])"  # Python's \w leaves out the vowel signs of Hindi, Tamil and others
_PART = rf"(?:(?:{_LETTER}|-)++|[{UNSPACED}]++)"
_ADDRESS = re.compile(
    rf"""
    (?: (?P<scheme>(?i:https?))(?::[/\\]{{0,3}}|;?//)(?i:https?://)?(?:[^\s/]{{1,200}}@)?
      | (?<!{_LETTER})(?<![@\\])(?={_LETTER}) | (?<![{UNSPACED}])(?=[{UNSPACED}]) )
    (?P<host> (?: (?(scheme)(?:www\.)?|www\.) [\w{UNSPACED}-]++\.(?={_PART}) )?  # here a name may mix scripts
              {_PART}(?:[.。]{_PART})*+ | (?(scheme)\[[0-9a-fA-F:]++\]|(?!)) )
    (?P<port> :\d++ )?
    """,
    re.VERBOSE,
)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_MAIL_DOMAIN = re.compile(r"@[\w.-]*", re.ASCII)
_DOT = re.compile("[.。]")
_PATH_END = re.compile(
    rf"""
      。 | \](?=\() | (?<!_)\([^()]*+\)[.,;]?$  # a sentence's end, a Markdown link, or a remark in brackets
    | [,;{UNSPACED}][{UNSPACED}:]{{0,20}}+(?=(?i:https?://|www\.)) | ^/(?=(?i:https?://|www\.))  # the next address
    | (?i: (?<=\.htm) | (?<=\.html) | (?<=\.shtml) | (?<=\.[aj]sp) | (?<=\.aspx) | (?<=\.php) | (?<=\.do) )[{UNSPACED}]
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Seed:
    """An address that crawls start from."""

    url: str
    bare: bool = False  # typed without a scheme: https is a guess, with http to fall back on
    query: str | None = None  # the search that found it


def parse_seed(text: str) -> Seed | None:
    """Return the seed if `text` is an http(s) URL or a bare domain, with or without a port and a path."""
    if len(text) > MAX_URL_LENGTH or not _MIGHT_HOLD_ONE.search(text):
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
    """Tell a host from the words, numbers and file names that a URL parser would also take for one."""
    found = _HOST.fullmatch(host)
    if not found or typed.endswith(":"):
        return False
    if _IP_ADDRESS.match(host):
        return bool(_IP_ADDRESS.match(typed))
    parts = _split_domain(found["name"])
    return bool(parts.domain and parts.suffix) or found["name"] == "localhost" or host.startswith("www.")


def shown(text: str) -> str:
    """Return enough of an unusable address to know it by, less whatever might be a password."""
    if "@" in text:
        scheme = re.match(r"\w+://", text)
        text = f"{scheme[0] if scheme else ''}…@{text.rpartition('@')[2]}"
    return text if len(text) <= 80 else f"{text[:79]}…"


def seeds_in(text: str) -> list[Seed]:
    """Return the addresses in a cell or a line, in order."""
    if not _MIGHT_HOLD_ONE.search(text):
        return []
    if "#" in text and (link := _ACCESS_LINK.fullmatch(text[:_LONGEST_TEXT])) and (seeds := seeds_in(link[1])):
        return seeds
    plain = _STRAY_SPACE.sub("", COMMENT.sub("", text[:_LONGEST_TEXT]).translate(_PLAIN))
    words = [word for word in plain.split() if not _MAIL_OR_OTHER_SCHEME.search(word)]
    return [seed for word in words for seed in _seeds_in_word(word)]


def _seeds_in_word(word: str) -> Iterator[Seed]:
    if word.startswith("[") and (whole := parse_seed(word)):  # an IPv6 address
        yield whole
        return
    position = 0
    while found := _ADDRESS.search(word, position):
        position = found.end()
        if mail := _MAIL_DOMAIN.match(word, position):
            position = mail.end()
            continue
        scheme = f"{found['scheme']}://" if found["scheme"] else ""
        host = _without_prose(found["host"])
        start = scheme + host + (found["port"] or "")
        seed = parse_seed(start)
        if seed and (path := _path(word[position:])):
            position += len(path)
            seed = parse_seed(start + path)
        if seed:
            yield seed


def _without_prose(host: str) -> str:
    """Return the host without a list's number before it, or the sentence that follows its full stop."""
    parts = _DOT.split(host)
    if "www" in parts[1:-2] and (parts[0].isdigit() or _IS_UNSPACED(parts[0])):
        parts = parts[parts.index("www") :]
    named = [part for part in parts[:-1] if part != "www"]
    if len(named) > 1 and _IS_UNSPACED(parts[-1]) and named[-1].isascii() and parse_seed(".".join(named)):
        parts.pop()
    return ".".join(parts).strip("-")


def _path(rest: str) -> str:
    """Return what belongs to an address, of the rest of its word."""
    if not rest.startswith(("/", "?", "#", "\\")):
        return ""
    if end := _PATH_END.search(rest):
        rest = rest[: end.start()]
    rest = rest.rstrip(".,;:!'")
    for opening, closing in ("()", "[]"):
        if rest.endswith(closing) and rest.count(closing) > rest.count(opening):
            rest = rest[:-1]
    return rest
