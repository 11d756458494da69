"""How the crawler names itself."""

import os
from importlib.metadata import version
from urllib.parse import quote

NAME = "Formscout"
_CHROME = 156  # the version that rendering was last tried with


def user_agent() -> str:
    """Return the usual form, as search engines' crawlers have it: sites turn away a browser that they do not know."""
    contact = quote(os.environ.get("FORMSCOUT_CONTACT", "").strip(), safe=" :/?&=@#%+,<>")
    own = f"{NAME}/{version('formscout')}; crawler for query forms{f'; +{contact}' if contact else ''}"
    return f"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; {own}) Chrome/{_CHROME}.0.0.0 Safari/537.36"


def request_headers() -> dict[str, str]:
    """What every request for a page carries beside the user agent. Some sites fail without a real language."""
    return {"Accept": "text/html,application/xhtml+xml,*/*;q=0.5", "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
