"""Pages that do nothing but send their reader on."""

from crawler.links.extract import resolve
from crawler.links.refresh import is_refresh, refresh_address
from crawler.links.scripts import all_moves
from recognition.page import Page

_STUB_CHARACTERS = 3000


def onward_address(page: Page) -> str | None:
    """Return where a mere stub of a page sends its reader, by a refresh or by a script."""
    if len(page.html) >= _STUB_CHARACTERS:
        return None
    if refresh := next(filter(None, map(refresh_address, page.root.iter("meta"))), None):
        return refresh
    on_load = [body.get("onload", "") for body in page.root.iter("body")]
    scripts = [script.text or "" for script in page.root.iter("script")]
    targets = set(all_moves("\n".join(on_load + scripts).replace("\\'", "'")))
    # Of several, as for phones and for desktops, none is sure. They are followed as links.
    return targets.pop() if len(targets) == 1 else None


def reloads_itself(page: Page, url: str) -> bool:
    """Return whether a mere stub of a page has a refresh that leads nowhere else."""
    if len(page.html) >= _STUB_CHARACTERS or page.root.find(".//a") is not None:
        return False
    refreshes = filter(is_refresh, page.root.iter("meta"))
    return any(resolve(url, refresh_address(meta) or url, page.encoding) == url for meta in refreshes)
