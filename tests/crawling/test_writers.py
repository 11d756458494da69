"""Workers that commit side by side on PostgreSQL, and link to each other's sites as they do."""

from sqlalchemy import text

from benchmarks.writers import run_writers
from storage.database import Database


def test_the_budget_is_exact_and_no_page_is_fetched_twice(postgres_url):
    works = run_writers(postgres_url, writers=4, sites=24, pages=400)
    counts = """SELECT (SELECT fetches FROM runs), (SELECT count(*) FROM pages WHERE outcome IS NOT NULL),
        (SELECT count(*) FROM hosts) - (SELECT count(*) FROM sites), (SELECT count(*) FROM workers)"""
    with Database(postgres_url).read() as connection:
        assert (sum(work.pages for work in works), *connection.execute(text(counts)).one()) == (400, 400, 400, 0, 0)
