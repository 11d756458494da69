"""Make text from a page safe to store: PostgreSQL refuses a NUL, and neither database takes half a surrogate pair."""

import re
from typing import Any

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: Any) -> Any:
    """Return `value` with such characters replaced in all of its texts, however deeply they are nested."""
    if isinstance(value, str):
        return value if value.isprintable() else _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(part) for key, part in value.items()}
    if isinstance(value, (list, tuple)):
        return [part if type(part) is int else storable(part) for part in value]
    return value
