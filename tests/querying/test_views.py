import re
from pathlib import Path

from sqlalchemy import inspect, text

from storage.outcomes import SUCCESSES
from tests.querying.rows import add_run, add_sample, day

MANUAL = Path(__file__).parents[2].joinpath("docs/querying.md").read_text("utf-8")


def test_the_manual_names_every_view_and_column(database):
    with database.read() as connection:
        catalogue = inspect(connection)
        for view in catalogue.get_view_names():
            columns = ", ".join(f"`{column['name']}`" for column in catalogue.get_columns(view))
            assert re.search(rf"^\| `{view}` \|.*\| {columns} \|$", MANUAL, re.MULTILINE)


def test_the_manuals_queries(database):
    add_sample(database)
    add_run(database, day(4), outcomes=dict.fromkeys(SUCCESSES, 1))
    with database.read() as connection:
        labels, vendors = (
            connection.execute(text(query)).all() for query in re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
        )
        failures = connection.execute(text("SELECT cause, pages FROM run_failures ORDER BY cause")).all()
    assert labels[3:] == [("https://www.keyun.test/", "destination", "目的地")]
    assert vendors == []
    assert failures == [("dns", 1), ("http_503", 4), ("timeout", 1)]
