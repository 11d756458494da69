"""How the crawler names itself."""

import os
from importlib.metadata import version
from urllib.parse import quote

NAME = "Formscout"


def user_agent() -> str:
    contact = quote(os.environ.get("FORMSCOUT_CONTACT", "").strip(), safe=" :/?&=@#%+,<>")
    return f"{NAME}/{version('formscout')} (crawler for query forms{f'; +{contact}' if contact else ''})"


def request_headers() -> dict[str, str]:
    """What every request for a page carries beside the user agent. Some sites fail without a real language."""
    return {"Accept": "text/html,application/xhtml+xml,*/*;q=0.5", "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
