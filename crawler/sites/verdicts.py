"""Keeping each row's verdict up to date. It is stored, so that lists and the SQL views need not work it out."""

from collections import Counter

from crawler.home import learned_topics
from crawler.sites.survey import Survey
from recognition.errors import InputError
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from storage.database import Connection, Database
from storage.site_tables import SiteVerdict
from storage.sites import verdicts

_BEST_FIRST = list(SiteVerdict)


def judge_sites(connection: Connection, topic: Topic) -> None:
    """Work out the verdict of each of the topic's rows. Call it after any change to its seeds, offers or marks."""
    survey = Survey(connection, topic)
    changed = []
    for row_id, seeds, stored in verdicts.judged_rows(connection, topic.name):
        best = min(map(survey.judge, seeds), key=lambda judgement: _BEST_FIRST.index(judgement.verdict))
        if best != stored:
            changed.append((row_id, best))
    verdicts.save_judgements(connection, changed)


def judge_stale(connection: Connection, topic: Topic) -> None:
    """The same, but only if a row is new. Before the topic's first run, all are unfinished as they stand."""
    if topic.name in verdicts.stale_topics(connection) and verdicts.last_run(connection, topic.name):
        judge_sites(connection, topic)


def catch_up(database: Database) -> None:
    """Judge the rows that have no verdict yet, as after an upgrade."""
    with database.read() as connection:
        names = verdicts.stale_topics(connection)
    for name in names:
        try:
            topic = load_topic(name, learned_topics())
        except InputError:  # a learned topic that was removed, or lives on another machine
            continue
        with database.write() as connection:
            judge_sites(connection, topic)


def tally_in_words(counts: Counter[tuple[str, str | None]]) -> str:
    """Return a line such as "22 sites: 13 found, 9 none"."""
    by_verdict = Counter[str]()
    for (verdict, _), count in counts.items():
        by_verdict[verdict] += count
    parts = ", ".join(f"{by_verdict[verdict]:,} {verdict}" for verdict in SiteVerdict if by_verdict[verdict])
    return f"{counts.total():,} {'site' if counts.total() == 1 else 'sites'}: {parts}"
