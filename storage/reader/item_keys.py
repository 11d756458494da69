"""When two titles, or two URLs, stand for the same thing."""

import re
import unicodedata
from hashlib import blake2b
from urllib.parse import unquote

_NOT_WORDS = re.compile(r"[\W_]+")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_TELLING_BYTES = 24  # about four English words, or eight Chinese characters


def plain_title(title: str) -> str:
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", title).casefold())


def is_telling(title: str) -> bool:
    """Whether two notices are unlikely to share this title by chance, as they do "Service update"."""
    return len(plain_title(title).encode()) >= _TELLING_BYTES


def title_key(title: str) -> int:
    return _hash(plain_title(title))


def url_key(url: str) -> int:
    """Return the same key whatever the scheme, `www.` or escaping. A fragment counts if it is a route.

    `url` comes from `recognition.urls.lasting_url`. Keys are stored, so this function must not change.
    """
    address, _, fragment = _SCHEME.sub("", url.strip()).partition("#")
    place, _, query = address.partition("?")
    host, _, path = place.partition("/")
    parameters = sorted(unquote(part, "latin-1") for part in _bytewise(query).split("&"))
    route = fragment if fragment.startswith(("/", "!")) else ""
    return _hash(
        " ".join([host.lower(), unquote(_bytewise(path), "latin-1").rstrip("/"), route, *filter(None, parameters)])
    )


def _bytewise(text: str) -> str:
    """One character a byte, so that escapes in any encoding survive unquoting."""
    return text.encode(errors="replace").decode("latin-1")


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
