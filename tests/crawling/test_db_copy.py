import shutil
from contextlib import closing

import pytest
from sqlalchemy import select

from storage import reader_tables as schema  # noqa: F401
from storage.database import Database
from storage.schema import metadata
from tests.webs import BOOK, form, link, page


def everything(url):
    with closing(Database(url)) as database, database.read() as connection:
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in metadata.sorted_tables}


def test_a_copy_is_whole_and_can_be_crawled_on(web, crawl, formscout, home, postgres_url, monkeypatch, sql):
    notices = "<h2>通知公告</h2><ul>" + "".join(
        f"<li>{link(f'/n/{n}', f'关于第{n}号线班次调整的公告')}</li>" for n in range(4)
    )
    web.sites["bus.test"] = {"/": page(BOOK + notices), "/book": page(form(), "北京汽车票")}
    crawl()
    source = f"sqlite:///{home}/formscout.db"
    formscout("db", "copy", postgres_url)
    copied = everything(postgres_url)
    assert copied == everything(source) and copied["results"] and copied["items"]
    assert "not empty" in formscout("db", "copy", source, postgres_url, status=2).stderr
    monkeypatch.setenv("FORMSCOUT_DB", postgres_url)
    web.sites["new.test"] = {"/": page(form())}
    crawl(command="nightly")
    assert sql("SELECT id, site FROM results ORDER BY id") == [(1, "bus.test"), (2, "new.test")]


def test_a_missing_source_is_not_created(formscout, tmp_path):
    assert "there is no database" in formscout("db", "copy", "absent.db", "copy.db", status=2).stderr
    assert not list(tmp_path.glob("*.db"))


@pytest.mark.parametrize("workers", [1, 2])
def test_after_a_crawl_the_file_alone_holds_everything(web, crawl, home, tmp_path, workers):
    web.sites["bus.test"] = {"/": page(form())}
    crawl("--workers", workers)
    shutil.copy(home / "formscout.db", tmp_path / "backup.db")
    backup = everything(f"sqlite:///{tmp_path}/backup.db")
    assert backup["results"] and backup == everything(f"sqlite:///{home}/formscout.db")
