"""Messages to mail, chat and push services, through Apprise."""

import logging
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from formscout.output.terminal import printable
from recognition.errors import InputError
from recognition.extras import require_extra

if TYPE_CHECKING:
    from apprise import Apprise

MAX_SECONDS = 60
# Chat services ring everyone's bell for @everyone, and Apprise makes a mention of <@123>.
_MENTION = re.compile(r"@(?=everyone|here)|(?<![/\w])@(?=[\w&!])")


def check_targets(urls: Sequence[str]) -> None:
    """Refuse a mistyped target before a run, rather than lose the message after it."""
    if urls:
        _sender(urls)


def notify(urls: Sequence[str], title: str, body: str) -> bool:
    """Whether every target took the message, which is plain text whatever markup a service reads."""
    if not urls:
        return True
    sender = _sender(urls)
    return bool(sender.notify(_inert(body or title), _inert(title), body_format="text", timeout=MAX_SECONDS))


def _inert(text: str) -> str:
    return _MENTION.sub("@\u200b", "\n".join(map(printable, text.splitlines())))


def _sender(urls: Sequence[str]) -> "Apprise":
    require_extra("notify", "--notify")
    from apprise import Apprise

    # A target's address is its key, and Apprise and its HTTP client log addresses.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    sender = Apprise()
    for number, url in enumerate(urls, 1):
        if not sender.add(url):
            scheme = re.match(r"[a-zA-Z0-9]{1,20}://", url)
            target = f"--notify address {number}" + (f" ({scheme[0]}…)" if scheme else "")
            raise InputError(f"{target} is not one that Apprise knows, such as ntfys://ntfy.sh/TOPIC")
    return sender
