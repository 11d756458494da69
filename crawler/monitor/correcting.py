"""A person's word on how one row sells. Only that row is answered anew, however long the list is."""

from typing import Any

from crawler.monitor.answering import basis_of, corrected, corrections_by_row
from crawler.monitor.settle import refresh_stale
from recognition.errors import InputError
from storage.crawl.offers import SELLS
from storage.database import Connection, Database
from storage.schema import now
from storage.sites import answers
from storage.sites.answers import Answer, AnsweredRow, Correction
from storage.sites.rows import names_and_seeds
from storage.text.storable import storable

MAX_NOTE_LENGTH = 2000


def correct(database: Database, row_id: int, sells: str, note: str = "") -> None:
    """Overrule the answer of a row that exists, in the place of any earlier correction."""
    if sells not in SELLS:
        raise InputError(f"'{sells}' is not a way to sell: choose from {', '.join(SELLS)}")
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError(f"a note may have {MAX_NOTE_LENGTH} characters at most")
    refresh_stale(database)
    with database.write() as connection:
        topic = answers.topic_of_row(connection, row_id)
        rows = list(names_and_seeds(connection, topic))
        [row] = answers.answered_rows(connection, topic, [row_id])
        answer = _answer_of_crawl(row)
        if answer.sells is None:
            raise InputError(f"the topic {topic} sells nothing, so there is nothing to correct")
        if not (row.seeds or row.name):
            raise InputError("this row has neither an address nor a name: give it one in your sheet")
        seed, name = answer.seed or "", row.name or ""
        is_seed_unique = sum(seed in other.seeds for other in rows) == 1
        is_name_unique = sum(name == other.name for other in rows) == 1
        said = sells, storable(note.strip()), now(), basis_of(answer)
        _replace(connection, topic, rows, row_id, Correction(seed, name, *said, is_seed_unique, is_name_unique))


def undo_correction(database: Database, row_id: int) -> bool:
    """Give a row that exists the crawl's own answer again. Return whether it had a correction."""
    refresh_stale(database)
    with database.write() as connection:
        topic = answers.topic_of_row(connection, row_id)
        return _replace(connection, topic, list(names_and_seeds(connection, topic)), row_id, None)


def _replace(connection: Connection, topic: str, rows: list[Any], row_id: int, new: Correction | None) -> bool:
    """Put `new` in the place of a row's correction, and return whether it had one."""

    def by_row() -> dict[int, Correction]:
        return corrections_by_row(answers.load_corrections(connection, topic), rows)

    before = after = by_row()
    while row_id in after:  # rows that were merged bring one each
        answers.delete_correction(connection, topic, after[row_id])
        after = by_row()
    if new:
        answers.add_correction(connection, topic, new)
        after = by_row()
    changed = [number for number in before | after if before.get(number) != after.get(number)]
    stored = list(answers.answered_rows(connection, topic, changed))
    answers.save_answers(connection, [(row.id, corrected(_answer_of_crawl(row), after.get(row.id))) for row in stored])
    return row_id in before


def _answer_of_crawl(row: AnsweredRow) -> Answer:
    if row.answer is None:
        raise InputError("this row has no answer yet, since its topic is not on this machine")
    overruled = (row.answer.correction or {}).get("overrules", {})
    return row.answer._replace(correction=None, **overruled)
