"""The rows of the user's sheets through which a search found its results."""

from collections import defaultdict

from sqlalchemy import or_, select

from storage.database import Database
from storage.queries.search import holds_word
from storage.schema import offers
from storage.site_tables import ROW_OFFERS, row_seeds, site_rows
from storage.text.folding import search_words


def matching_names(database: Database, result_ids: list[int], search: str) -> dict[int, list[str]]:
    """Return, for each result, the names of the rows that offer it and hold a word of the search."""
    has_word = [holds_word(site_rows.c.search_text, word) for word in search_words(search)]
    if not has_word or not result_ids:
        return {}
    query = (
        select(offers.c.result_id, site_rows.c.name)
        .select_from(site_rows.join(ROW_OFFERS, row_seeds.c.row_id == site_rows.c.id))
        .where(offers.c.result_id.in_(result_ids), offers.c.status != "gone")
        .where(site_rows.c.name.is_not(None), or_(*has_word))
    )
    names = defaultdict(list)
    with database.read() as connection:
        for result_id, name in connection.execute(query.order_by(site_rows.c.id)):
            names[result_id].append(name)
    return dict(names)
