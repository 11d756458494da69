"""Find a Chromium to render with."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from recognition.errors import InputError
from recognition.extras import has_extra

INSTALL_HINT = (
    'install the render extra (pip install ".[render]" in the checkout) '
    "and install Chromium or Chrome (playwright install chromium)"
)
_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_IN_PLAYWRIGHT_BUILD = (
    "*/chrome",
    "*/chrome.exe",
    "*/*.app/Contents/MacOS/*",
    "*/*headless?shell",
    "*/*headless?shell.exe",
)


def find_browser(platform: str = sys.platform) -> str | None:
    """Return the browser's program, or None if there is none or the render extra is missing."""
    if chosen := os.environ.get("FORMSCOUT_CHROMIUM"):
        found = shutil.which(chosen)
        if not found:
            raise InputError(f"FORMSCOUT_CHROMIUM names {chosen}, which is not a program")
    else:
        found = next(filter(None, map(shutil.which, _usual_places(platform))), None)
    return found if has_extra("render") else None


def _usual_places(platform: str) -> Iterator[str]:
    yield from _ON_PATH
    if platform == "darwin":
        for folder in ("/Applications", Path.home() / "Applications"):
            yield from (f"{folder}/{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)
    elif platform == "win32":
        roots = [os.environ[name] for name in _WINDOWS_ROOTS if name in os.environ]
        yield from (str(Path(root, program)) for program in _WINDOWS_PROGRAMS for root in roots)
    for build in sorted(_playwright_folder(platform).glob("chromium*-*"), key=_build_number, reverse=True):
        yield from (str(program) for pattern in _IN_PLAYWRIGHT_BUILD for program in build.glob(pattern))


def _playwright_folder(platform: str) -> Path:
    """Return where `playwright install` puts its browsers."""
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0" and has_extra("render"):
        import playwright

        return Path(playwright.__file__).parent / "driver/package/.local-browsers"
    if chosen:
        return Path(chosen)
    if platform == "darwin":
        cache = "~/Library/Caches"
    elif platform == "win32":
        cache = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    else:
        cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(cache, "ms-playwright").expanduser()


def _build_number(build: Path) -> int:
    return int(re.sub(r"\D", "", build.name) or 0)
