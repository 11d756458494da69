"""How the crawler names itself."""

import os
from importlib.metadata import version
from urllib.parse import quote

NAME = "Formscout"


def user_agent() -> str:
    contact = quote(os.environ.get("FORMSCOUT_CONTACT", "").strip(), safe=" :/?&=@#%+,<>")
    return f"{NAME}/{version('formscout')} (crawler for query forms{f'; +{contact}' if contact else ''})"
