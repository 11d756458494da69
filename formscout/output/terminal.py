"""Text from pages and users, made safe for a terminal."""

import re
import sys

# Control characters, and the marks that reverse the direction of what follows.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    """One line that cannot steer the terminal."""
    return _UNPRINTABLE.sub(" ", text)


def tell(message: str) -> None:
    """Say something to the user that is not data."""
    print(printable(message), file=sys.stderr)
