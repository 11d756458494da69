from contextlib import closing

from sqlalchemy import create_engine, text

from formscout.inputs.filters import select_results
from storage.database import Database
from storage.migrations import migrate
from storage.queries.results import stream_results

# As release 0.1.0 stored it: the search text keeps the title's traditional characters.
OLD_RESULT = """
    INSERT INTO results (topic, site, host, url, fingerprint, title, score, status, first_seen, last_seen,
                         fields, traits, evidence, tree, path, search_text)
    VALUES ('ticketing', 'a.test', 'a.test', 'https://a.test/', 'f', '臺灣客運', 0.9, 'live', '2026-03-01 12:00:00',
            '2026-03-01 12:00:00', '{"origin": {"name": "a", "id": null, "label": "出發地", "xpath": "//input"}}',
            '{}', '[]', '[]', '[]', '臺灣客運\n出發地\nhttps://a.test/')"""


def test_results_of_the_first_release_are_found_in_either_script(database_url, home):
    home.mkdir(exist_ok=True)
    engine = create_engine(database_url)
    with engine.begin() as connection:
        migrate(connection, "0004")
        connection.execute(text(OLD_RESULT))
    engine.dispose()
    with closing(Database(database_url)) as database:
        for query in ("台湾客运 出发地", "臺灣客運 出發地"):
            assert [row["title"] for row in stream_results(database, select_results(search=query))] == ["臺灣客運"]
