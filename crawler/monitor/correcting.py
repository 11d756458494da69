"""A person's word on how one row sells. Only that row is answered anew, however long the list is."""

from crawler.home import learned_topics
from crawler.monitor.answers import Corrections, basis_of, corrected
from crawler.monitor.settle import refresh, refresh_stale
from recognition.errors import InputError
from recognition.topics.folder import load_topic
from storage.crawl.offers import SELLS
from storage.database import Connection, Database
from storage.schema import now
from storage.sites import answers
from storage.sites.answers import Answer, AnsweredRow, Correction
from storage.sites.rows import rows_alike
from storage.text.storable import storable

MAX_NOTE_LENGTH = 2000


def correct(database: Database, row_id: int, sells: str, note: str = "") -> None:
    """Overrule the answer of a row that exists, in the place of any earlier correction."""
    if sells not in SELLS:
        raise InputError("'{value}' is not a way to sell: choose from {known}", value=sells, known=", ".join(SELLS))
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError("a note may have {length} characters at most", length=MAX_NOTE_LENGTH)
    refresh_stale(database)
    with database.write() as connection:
        _undo(connection, row_id)
        topic, rows = rows_alike(connection, row_id)
        row, answer = rows[0], _answer_of_crawl(rows[0])
        if answer.sells is None:
            raise InputError("the topic {topic} sells nothing, so there is nothing to correct", topic=topic)
        if not (row.seeds or row.name):
            raise InputError("this row has neither an address nor a name: give it one in your sheet")
        seed = answer.seed or ""
        correction = Correction(seed, row.name or "", sells, storable(note.strip()), now(), basis_of(answer))
        answers.add_correction(connection, topic, correction)
        _answer_anew(connection, topic, rows)


def undo_correction(database: Database, row_id: int) -> bool:
    """Give a row that exists the crawl's own answer again. Return whether it had a correction."""
    with database.write() as connection:
        return _undo(connection, row_id)


def _undo(connection: Connection, row_id: int) -> bool:
    topic, rows = rows_alike(connection, row_id)
    had_one = False
    while correction := Corrections(answers.load_corrections(connection, topic), rows).of(rows[0]):
        answers.delete_correction(connection, topic, correction)
        had_one = True
    if had_one:
        _answer_anew(connection, topic, rows)
    return had_one


def _answer_anew(connection: Connection, topic: str, rows: list[AnsweredRow]) -> None:
    """Answer the first of the rows, and any that its correction cannot tell from it."""
    corrections = Corrections(answers.load_corrections(connection, topic), rows)
    twins = [row for row in rows if row.name == rows[0].name]
    if any(row.answer and row.answer.correction and "overrules" not in row.answer.correction for row in twins):
        refresh(connection, load_topic(topic, learned_topics()))
        return
    anew = [(row.id, corrected(_answer_of_crawl(row), corrections.of(row))) for row in twins]
    answers.save_answers(connection, anew)


def _answer_of_crawl(row: AnsweredRow) -> Answer:
    assert row.answer
    overruled = (row.answer.correction or {}).get("overrules", {})
    return row.answer._replace(correction=None, **overruled)
