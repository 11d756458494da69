"""Keep marks in force when a new topic or version gives their forms other fingerprints."""

from recognition.errors import UnreadablePage
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.topic import Topic
from storage.crawl import results
from storage.database import Connection


def refresh_marks(connection: Connection, topic: Topic) -> None:
    """The mark of a result follows it by itself. Any other is matched anew with a form of the page that was kept."""
    for mark in results.marks_without_result(connection, topic.name):
        try:
            verdict = judge(parse_page(mark.html, url=mark.url), topic, threshold=0)
        except UnreadablePage:
            continue
        if verdict.best and all(form.fingerprint != mark.fingerprint for form in verdict.forms):
            results.move_mark(
                connection, topic.name, (mark.host, mark.fingerprint), (mark.host, verdict.best.fingerprint)
            )
