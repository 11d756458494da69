"""Messages to mail, chat and push services, through Apprise. One that a service does not take is kept for later."""

import hashlib
import json
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from crawler.home import home
from formscout.output.table import cell_text
from formscout.output.terminal import printable, tell
from recognition.errors import InputError
from recognition.extras import require_extra
from storage.schema import now

MAX_SECONDS = 60
KEPT_FOR = timedelta(days=30)
_THE_REST = "… `formscout changes` has the rest."
# Chat services ring everyone's bell for @everyone, and Apprise makes a mention of <@123>.
_MENTION = re.compile(r"@(?=everyone|here)|(?<![/\w])@(?=[\w&!])")


@dataclass
class _Letter:
    """A message in the data folder, until every target has it. An address is a key, so only its hash is kept."""

    title: str
    body: str
    written_at: str
    taken_by: list[str] = field(default_factory=list)


def check_targets(urls: Sequence[str]) -> None:
    """Refuse a mistyped target before a run, rather than lose the message after it."""
    for number, url in enumerate(urls, 1):
        _services(url, number)


def notify(urls: Sequence[str], topic: str, message: tuple[str, str] | None) -> None:
    """Send what the topic's earlier runs could not, and then this title and body. Say what is late or left."""
    folder = home() / "unsent" / hashlib.sha256(topic.encode(errors="replace")).hexdigest()[:16]
    late = _kept_letters(folder)
    letters = dict(late)
    if message:
        path = folder / f"{now():%Y%m%dT%H%M%S%f}.json"
        letters[path] = _Letter(*message, now().isoformat())
        _keep(path, letters[path])  # first, in case we are killed while a service keeps us waiting
    failing: set[int] = set()
    for path, letter in letters.items():
        written = cell_text(datetime.fromisoformat(letter.written_at))
        title = f"{letter.title} (delayed since {written})" if path in late else letter.title
        waiting = {number: url for number, url in enumerate(urls, 1) if _hash(url) not in letter.taken_by}
        for number, url in waiting.items():
            if number not in failing and all(_send(one, title, letter.body) for one in _services(url, number)):
                letter.taken_by.append(_hash(url))
            else:
                failing.add(number)
        if failing & waiting.keys():
            fate = "It will be sent with the next run." if _keep(path, letter) else "It could not be kept either."
            numbers = " and ".join(map(str, sorted(failing & waiting.keys())))
            tell(f"The notification of {written} could not be sent to --notify address {numbers}. {fate}")
        elif waiting:  # else it waits for a target that this run was not given
            with suppress(OSError):
                path.unlink()
            if path in late:
                tell(f"Sent the notification of {written}, which had failed then.")


def _kept_letters(folder: Path) -> dict[Path, _Letter]:
    letters = {}
    for path in sorted(folder.glob("*.json")):
        with suppress(OSError, ValueError, TypeError):  # a damaged one must not hold up the others
            letter = _Letter(**json.loads(path.read_bytes()))
            if now() - datetime.fromisoformat(letter.written_at) < KEPT_FOR:
                letters[path] = letter
            else:
                path.unlink()
                tell(f"Gave up a notification that could not be sent for {KEPT_FOR.days} days.")
    return letters


def _keep(path: Path, letter: _Letter) -> bool:
    """Return whether it was stored. The message may be that the disk is full."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps(asdict(letter)))
        draft.replace(path)
    except OSError:
        return False
    return True


def _hash(url: str) -> str:
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()


def _send(service: Any, title: str, body: str) -> bool:
    """Return whether the service took the message, which is plain text whatever markup it reads."""
    from apprise import Apprise, OverflowMode

    title, body = _inert(title), _inert(body or title)
    if service.overflow_mode == OverflowMode.UPSTREAM:  # else the address says what to do with a long one
        body = _fitted(service, title, body)
        service.overflow_mode = OverflowMode.TRUNCATE  # for what markup adds
    return bool(Apprise(service).notify(body, title, body_format="text", timeout=MAX_SECONDS))


def _fitted(service: Any, title: str, body: str) -> str:
    """Return as many of the body's lines as the service takes, so that no address is cut in two."""
    shares_room = service.title_maxlen <= 0 or service.overflow_amalgamate_title

    def fits(lines: list[str]) -> bool:
        text = "\r\n".join([f"# {title}"] * shares_room + lines)
        size = len(text.encode() if service.maxlen_in_bytes else text)
        return size <= service.body_maxlen and not 0 < service.body_max_line_count <= text.count("\n")

    lines = body.splitlines()
    shorter = ([*lines[:count], _THE_REST] for count in range(len(lines) - 1, -1, -1))
    return body if fits(lines) else "\n".join(next((start for start in shorter if fits(start)), lines[:1]))


def _inert(text: str) -> str:
    return _MENTION.sub("@\u200b", "\n".join(map(printable, text.splitlines())))


def _services(url: str, number: int) -> list[Any]:
    require_extra("notify", "--notify")
    from apprise import Apprise

    # A target's address is its key, and Apprise and its HTTP client log addresses.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    services = Apprise()
    if not services.add(url):
        scheme = re.match(r"[a-zA-Z0-9]{1,20}://", url)
        target = f"--notify address {number}" + (f" ({scheme[0]}…)" if scheme else "")
        raise InputError(f"{target} is not one that Apprise knows, such as ntfys://ntfy.sh/TOPIC")
    return list(services)
