"""Find the addresses that a page's own scripts go to, without running them."""

import re
from html import unescape

from recognition.scripts import Scripts

_LONGEST_HANDLER = 4000
_START_OF_FUNCTION = 600  # characters
_STRING = r"""(?P<quote>['"`])(?P<address>[^'"`\n<>]{1,2000}+)(?P=quote)(?!\s*+\+)"""
_MOVE = re.compile(
    r"(?:location(?:\.href|\.pathname)?+\s*+=|location\.(?:replace|assign)\s*+\("
    rf"|window\.(?:open|navigate|showModalDialog)\s*+\()\s*+{_STRING}"
)
_NEW_ROUTE = re.compile(rf"location\.hash\s*+=\s*+{_STRING}")
_ARGUMENT = re.compile(rf"[(,]\s*+{_STRING}")
_LOOKS_LIKE_A_PAGE = re.compile(
    r"(?:https?:/|\.{0,2})/[\w%-]\S*|[\w./%-]+\.(?:s?html?|php|aspx?|jsp|cfm|cgi|do|action)(?:[?#]\S*)?", re.IGNORECASE
)
# These calls name an address that the visitor is not taken to.
_STAYS = re.compile(
    r"track|_gaq|\bga\(|gtag|_hmt|_czc|dataLayer|analytics|omniture|ajax|\$\.(?:get|post)|fetch\(|favorite|bookmark"
    r"|homepage|sethome|share|delete|remove|\.action\s*=|submit\(",
    re.IGNORECASE,
)
_JOINED_STRINGS = re.compile(r"""(['"])\s*+\+\s*+\1""")
_CALL = re.compile(r"(?<![\w$.])([\w$]++)\s*+\(")
_NEXT_FUNCTION = re.compile(r"function [\w$]")
_WRITTEN_FRAME = re.compile(
    r"""<i?frame\s[^<>]{0,300}?src=\\?['"]?([^\s'"<>+{]{1,2000}+)(?!['"]\s*+\+|\{)""", re.IGNORECASE
)


def address_in_call(code: str, scripts: Scripts) -> str | None:
    """Return where a call leads: the address in the page's function of that name, or one among its arguments."""
    code = code[:_LONGEST_HANDLER]
    for name in _CALL.findall(code):
        if address := moves_to(_NEXT_FUNCTION.split(scripts.function(name)[:_START_OF_FUNCTION], 1)[0]):
            return address
    for string in _ARGUMENT.finditer(code):
        if _LOOKS_LIKE_A_PAGE.fullmatch(string["address"]):
            return None if _STAYS.search(code) else string["address"]
    return None


def written_frames(code: str) -> list[str]:
    """Return the addresses of the frames that `code` writes into the page."""
    if "frame " not in code and "FRAME " not in code:
        return []
    return [unescape(_unescaped(address)) for address in _WRITTEN_FRAME.findall(code)]


def all_moves(code: str) -> list[str]:
    """Return each address that `code` may open."""
    return [_unescaped(move["address"]) for move in _MOVE.finditer(_JOINED_STRINGS.sub("", code))]


def moves_to(code: str) -> str | None:
    """Return the first address that `code` opens, if it is spelled out in full."""
    if "location" not in code and "window." not in code:
        return None
    code = _JOINED_STRINGS.sub("", code)
    if move := _MOVE.search(code):
        return _unescaped(move["address"])
    if route := _NEW_ROUTE.search(code):
        return "#" + route["address"].removeprefix("#")
    return None


def _unescaped(string: str) -> str:
    return string.replace("\\/", "/").removesuffix("\\")
