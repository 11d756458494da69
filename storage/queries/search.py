"""Text search: every word must occur somewhere in a result's title, field labels or address, or in a sheet's row
that offers it.

Text and words are folded alike in Python, and the database only looks for substrings. So both databases agree, and
scripts that put no space between words need no tokeniser.
"""

from typing import Any

from sqlalchemy import ColumnElement, Integer, exists, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import GenericFunction

from storage.schema import offers, results
from storage.site_tables import LAST_PLACE, ROW_OFFERS, row_seeds, site_rows
from storage.text.folding import search_words

_OFFERED = results.alias("offered")


def search_conditions(query: str) -> list[ColumnElement[bool]]:
    return [holds_word(results.c.search_text, word) | _is_offered_by(word) for word in search_words(query)]


def holds_word(text: ColumnElement[str], word: str) -> ColumnElement[bool]:
    # LIKE is the quicker for a word that starts in ASCII, and takes twice as long for any other.
    return text.contains(word, autoescape=True) if word[0].isascii() else strpos(text, word) > 0


def _is_offered_by(word: str) -> ColumnElement[bool]:
    """A vendor's form says nothing of the stations that use it, but their rows in the user's sheet do."""
    offered = select(offers.c.result_id).select_from(site_rows.join(ROW_OFFERS, row_seeds.c.row_id == site_rows.c.id))
    has_word = site_rows.c.place != LAST_PLACE, holds_word(site_rows.c.search_text, word)
    # A form that is gone is still known by the station that had it.
    form_is_gone = exists().where(_OFFERED.c.id == offers.c.result_id, _OFFERED.c.status == "gone")
    return results.c.id.in_(offered.where(*has_word, (offers.c.status != "gone") | form_is_gone))


class strpos(GenericFunction[int]):
    type = Integer()
    inherit_cache = True


@compiles(strpos, "sqlite")
def _instr(call: strpos, compiler: SQLCompiler, **options: Any) -> str:
    return f"instr({compiler.process(call.clauses, **options)})"
