import sys

import pytest

from crawler.render.browser import find_browser
from recognition.extras import has_extra
from tests.needs import need


@pytest.mark.parametrize(
    ("platform", "program"),
    [
        ("darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("darwin", "Library/Caches/ms-playwright/chromium-12/chrome-mac-arm64/Chromium.app/Contents/MacOS/Chromium"),
        ("win32", "local/Google/Chrome/Application/chrome.exe"),
        ("win32", "local/ms-playwright/chromium-12/chrome-win64/chrome.exe"),
        ("linux", ".cache/ms-playwright/chromium-12/chrome-linux64/chrome"),
        ("linux", ".cache/ms-playwright/chromium_headless_shell-12/linux64/chrome-headless-shell"),
    ],
)
def test_the_browser_is_found_where_it_is_installed(platform, program, tmp_path, monkeypatch):
    need(has_extra("render") and sys.platform == "linux", "the render extra on Linux")
    for name in ("FORMSCOUT_CHROMIUM", "PLAYWRIGHT_BROWSERS_PATH", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in {"HOME": tmp_path, "PATH": tmp_path, "LOCALAPPDATA": tmp_path / "local"}.items():
        monkeypatch.setenv(name, str(folder))
    assert find_browser(platform) is None
    (tmp_path / program).parent.mkdir(parents=True)
    (tmp_path / program).touch(0o755)
    assert find_browser(platform) == str(tmp_path / program)
