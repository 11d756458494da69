"""Finding addresses in what people type: a label before, a remark after, full-width signs, several in one cell."""

import re
from collections.abc import Iterator

from crawler.seeds.seed import Seed, parse_seed
from recognition.text.words import UNSPACED

COMMENT = re.compile(r"(?:^|\s)(?:#(?!\d+(?:\s|$))|//\s).*")  # but "#1 Coaches" is a name
_ACCESS_LINK = re.compile(r"[^#]*#([^#\s]+)#[^#]*+(?:#[^#]*+)?#?")  # text#address#anchor#tip, as Access exports one
_MIGHT_HOLD_ONE = re.compile(r"[.。．｡:：]|localhost")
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


def seeds_in(text: str) -> list[Seed]:
    """The addresses in a cell or a line, in order."""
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
    """A full stop also ends a sentence and follows a list's number, so what looks like a host may be more than one."""
    parts = _DOT.split(host)
    if "www" in parts[1:-2] and (parts[0].isdigit() or _IS_UNSPACED(parts[0])):
        parts = parts[parts.index("www") :]
    named = [part for part in parts[:-1] if part != "www"]
    if len(named) > 1 and _IS_UNSPACED(parts[-1]) and named[-1].isascii() and parse_seed(".".join(named)):
        parts.pop()
    return ".".join(parts).strip("-")


def _path(rest: str) -> str:
    """What belongs to an address, of the rest of its word."""
    if not rest.startswith(("/", "?", "#", "\\")):
        return ""
    if end := _PATH_END.search(rest):
        rest = rest[: end.start()]
    rest = rest.rstrip(".,;:!'")
    for opening, closing in ("()", "[]"):
        if rest.endswith(closing) and rest.count(closing) > rest.count(opening):
            rest = rest[:-1]
    return rest
