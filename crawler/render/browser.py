"""Whether there is a browser to render with."""

import os
import shutil
from importlib.util import find_spec

from recognition.errors import InputError

INSTALL_HINT = 'install Chromium (apt install chromium) and the render extra (pip install ".[render]" in the checkout)'
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def find_browser() -> str | None:
    chosen = os.environ.get("FORMSCOUT_CHROMIUM")
    found = next(filter(None, map(shutil.which, [chosen] if chosen else _NAMES)), None)
    if chosen and not found:
        raise InputError(f"FORMSCOUT_CHROMIUM names {chosen}, which is not a program")
    return found if found and find_spec("scrapy_playwright") else None
