"""The part of the nightly notification that tells of notices."""

from datetime import datetime

from formscout.digest.ranking import MAX_DIGEST
from formscout.digest.reading import UNREAD_STAY, Entry, digest
from recognition.interests.terms import is_disruption
from storage.database import Database

_TOP_NOTICES = 5
_MOST_DISRUPTIONS = 20


def top_notices(database: Database, topic: str, since: datetime) -> list[str]:
    """Return lines on the default reader's best notices that were found since then; none if there is no news.

    Every stop of service comes first, since that cannot wait until the reader next opens the digest.
    """
    entries = digest(database, limit=MAX_DIGEST, since=since, topic=topic)
    wanted = [entry for entry in entries if not entry.opened and entry.score >= 0]
    disruptions = [entry for entry in wanted if is_disruption(entry.title) and _is_recent(entry)]
    others = [entry for entry in wanted if entry not in disruptions]
    told = disruptions[:_MOST_DISRUPTIONS] + others[: max(_TOP_NOTICES - len(disruptions), 0)]
    lines = [f"{entry.site}: {entry.title} {entry.url}" for entry in told]
    if len(wanted) > len(told):
        lines.append(f"`formscout digest` has {len(wanted) - len(told):,} more.")
    return ["New notices:", *lines] if lines else []


def _is_recent(entry: Entry) -> bool:
    return entry.posted is None or entry.first_seen.date() - entry.posted <= UNREAD_STAY
