"""The HTTP request that a browser makes of a form's parameters.

form2request does not serve here: it needs the live page, always encodes as UTF-8, and has no multipart bodies.
"""

import re
from hashlib import sha256
from urllib.parse import quote_plus

from recognition.forms.encodings import encode
from recognition.forms.submission import MULTIPART, PLAIN_TEXT
from recognition.hosts import origin_of
from recognition.verdict import Description

_LINE_BREAK = re.compile(r"\r\n?|\n")
_Pairs = list[tuple[bytes, bytes]]


def request_for(
    description: Description, action: str, parameters: list[list[str]], page_url: str
) -> tuple[str, str, dict[str, str], bytes]:
    """Return the method, URL, headers and body that a browser on `page_url` sends for these parameters."""
    encoding = description["encoding"]
    pairs = [(_encoded(name, encoding), _encoded(value, encoding)) for name, value in parameters]
    headers = _whence(page_url, action, description["method"] == "post")
    if description["method"] == "get":
        return ("GET", f"{action.partition('?')[0]}?{_urlencoded(pairs)}", headers, b"")
    content_type = str(description["enctype"])
    if content_type == MULTIPART:
        boundary = f"----formscout{sha256(repr(pairs).encode()).hexdigest()[:24]}"
        files = {control["name"] for control in description["controls"] if control["kind"] == "file"}
        body = _multipart(pairs, boundary.encode(), {_encoded(name or "", encoding) for name in files})
        content_type += f"; boundary={boundary}"
    elif content_type == PLAIN_TEXT:
        body = b"".join(b"%s=%s\r\n" % pair for pair in pairs)
    else:
        body = _urlencoded(pairs).encode()
    return "POST", action, headers | {"Content-Type": content_type}, body


def _whence(page_url: str, action: str, is_post: bool) -> dict[str, str]:
    """Return what a browser tells of the page: all of its address only to its own origin, and nothing insecurely."""
    if not page_url.startswith(("http://", "https://")):
        return {}
    origin = origin_of(page_url)
    if origin.startswith("https:") and action.startswith("http:"):
        return {"Origin": "null"} if is_post else {}
    headers = {"Referer": page_url.partition("#")[0] if origin == origin_of(action) else f"{origin}/"}
    return headers | {"Origin": origin} if is_post else headers


def _encoded(text: str, encoding: str) -> bytes:
    return encode(_LINE_BREAK.sub("\r\n", text), encoding)


def _urlencoded(pairs: _Pairs) -> str:
    query = "&".join(f"{quote_plus(name, '*')}={quote_plus(value, '*')}" for name, value in pairs)
    return query.replace("~", "%7E")


def _multipart(pairs: _Pairs, boundary: bytes, files: set[bytes]) -> bytes:
    parts = []
    for name, value in pairs:
        quoted = name.replace(b'"', b"%22").replace(b"\r\n", b"%0D%0A")
        head = b'Content-Disposition: form-data; name="%s"' % quoted
        if name in files:
            head += b'; filename=""\r\nContent-Type: application/octet-stream'
        parts.append(b"--%s\r\n%s\r\n\r\n%s\r\n" % (boundary, head, value))
    return b"".join(parts) + b"--%s--\r\n" % boundary
