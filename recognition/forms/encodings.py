"""Text as a browser encodes it, by the Encoding Standard. Encodings go by their names in Python.

Python's own codecs differ in thousands of characters, such as the 髙 and 﨑 of Japanese names. So each legacy
encoder is made as the standard makes it: by turning its decoder around.
"""

import re
from functools import cache

from w3lib.encoding import resolve_encoding, to_unicode

_UPPER_BYTES = range(0x80, 0x100)
_LEAD_BYTES = {
    **dict.fromkeys(("gbk", "gb18030", "cp949", "euc_jp"), range(0x81, 0xFF)),
    "big5hkscs": range(0xA1, 0xFF),  # Hong Kong's additions below these are read, but never written
    "cp932": [*range(0x81, 0xED), *range(0xFA, 0xFD)],  # those between are copies, or for private use
}
_LAST_IN_BIG5 = "═╞╡╪十卅"  # of two codes for one character, the first is written otherwise
_NAMES = {"gbk": "GBK", "gb18030": "gb18030", "big5hkscs": "Big5", "cp932": "Shift_JIS", "cp949": "EUC-KR"}
_NAMES |= {"cp866": "IBM866", "mac-roman": "macintosh", "mac-cyrillic": "x-mac-cyrillic"}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def form_encoding(accepted: str, page_encoding: str) -> str:
    """Return the encoding in which a browser sends a form with this `accept-charset`."""
    encoding = next(filter(None, map(resolve_encoding, accepted[:100].replace(",", " ").split())), page_encoding)
    return "utf-8" if encoding.startswith(("utf", "replacement", "x-user")) else encoding


def standard_name(encoding: str) -> str:
    spelled = encoding.upper().replace("_", "-").replace("ISO", "ISO-").replace("CP", "windows-")
    return _NAMES.get(encoding, spelled)


def encode(text: str, encoding: str) -> bytes:
    """Return the text's bytes, with a reference such as &#8364; for each character that the encoding lacks."""
    if text.isascii():
        return text.encode()
    text = _HALF_CHARACTER.sub("\ufffd", text)
    if encoding in ("utf-8", "iso2022_jp"):  # the latter has states, so no table can write it
        return text.encode(encoding, "xmlcharrefreplace")
    codes, otherwise = _codes(encoding), encoding if encoding == "gb18030" else "ascii"
    return b"".join(codes.get(letter) or letter.encode(otherwise, "xmlcharrefreplace") for letter in text)


@cache
def _codes(encoding: str) -> dict[str, bytes]:
    sequences = [] if encoding == "gb18030" else [bytes([byte]) for byte in _UPPER_BYTES]
    sequences += [bytes([lead, trail]) for lead in _LEAD_BYTES.get(encoding, ()) for trail in range(0x40, 0xFF)]
    letters = to_unicode(b"\n".join(sequences), encoding).split("\n")
    codes: dict[str, bytes] = {}
    for letter, sequence in zip(letters, sequences, strict=True):
        if letter not in codes or (encoding == "big5hkscs" and letter in _LAST_IN_BIG5):
            codes[letter] = sequence
    codes.pop("\ufffd", None)
    if encoding in ("cp932", "euc_jp"):
        codes |= {"¥": b"\\", "‾": b"~", "−": codes["－"]}
    return codes
