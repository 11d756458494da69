import sqlite3
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import create_engine, event, func, insert, select, text

import storage
from storage.connections import parse_address
from storage.database import Database, upsert
from storage.errors import BadDatabaseUrl, StorageError
from storage.migrations import run_alembic
from storage.schema import blocked_sites, now
from storage.tables import metadata
from tests.servers import free_port


def block(connection, site):
    connection.execute(insert(blocked_sites), {"site": site, "added_at": now()})


def blocked(database):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(blocked_sites))


def test_the_migrations_build_the_declared_schema(database):
    with database.read() as connection:
        declared = {"include_name": lambda name, kind, _: kind != "table" or name in metadata.tables}
        here = connection.dialect.name
        declared["include_object"] = lambda part, *_: part.info.get("only_on", here) == here
        assert compare_metadata(MigrationContext.configure(connection, opts=declared), metadata) == []


def test_a_database_from_a_newer_version_is_refused_untouched(database, database_url):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer Formscout"):
        Database(database_url)
    with database.read() as connection:
        assert connection.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(StorageError), database.write() as connection:
        block(connection, "a.test")
        block(connection, "a.test")
    assert blocked(database) == 0


def test_a_writer_does_not_block_a_reader(database, database_url):
    with database.write() as connection:
        block(connection, "a.test")
        assert blocked(Database(database_url)) == 0


def test_writers_take_turns(database):
    def add_next(_):
        with database.write() as connection:
            block(connection, str(connection.scalar(select(func.count()).select_from(blocked_sites))))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_next, range(40)))
    assert blocked(database) == 40


@pytest.mark.parametrize("url", ["forms.db", "mysql://host/forms", "sqlite://"])
def test_an_unusable_url_is_the_users_mistake(url):
    with pytest.raises(BadDatabaseUrl):
        Database(url)


def test_a_file_that_is_no_database_is_named_and_kept(tmp_path):
    file = tmp_path / "notes.db"
    file.write_text("Some notes of mine. " * 20)
    with pytest.raises(StorageError, match=r"notes\.db: file is not a database"):
        Database(f"sqlite:///{file}")
    assert file.read_text() == "Some notes of mine. " * 20


def test_a_lock_ends_in_a_clear_error_when_the_program_should_be_ending(database, database_url, monkeypatch):
    monkeypatch.setattr(storage.database, "_HURRIED_SECONDS", 0)
    with Database(database_url).read() as other:
        other.exec_driver_sql("BEGIN IMMEDIATE" if other.dialect.name == "sqlite" else "LOCK TABLE pages")
        database.hurry()
        with pytest.raises(StorageError, match="locked by another program"), database.write() as connection:
            block(connection, "a.test")
    with database.write() as connection:
        block(connection, "b.test")
    assert blocked(database) == 1


def test_a_writer_outlasts_a_short_lock(database, database_url):
    attempts = Semaphore(0)
    event.listen(database.engine, "handle_error", lambda _: attempts.release())

    def write():
        with database.write() as connection:
            block(connection, "a.test")

    with ThreadPoolExecutor() as pool:
        with Database(database_url).write():
            writing = pool.submit(write)
            assert attempts.acquire(timeout=30)
        writing.result()
    assert blocked(database) == 1


@given(st.lists(st.sampled_from([*"@/?#:&=[]+ 密", "secret"]), min_size=1, max_size=8).map("".join))
def test_any_password_is_read_whole(password):
    address = parse_address(f"postgresql://me:{password}@db.test:5433/forms?application_name=a@b")
    assert (address.password, address.host, address.port, address.database) == (password, "db.test", 5433, "forms")


@pytest.mark.parametrize("url", ["me:secret@secret/secret@{}/forms", "me@{}/forms?password=secret@secret&secret=1"])
def test_no_part_of_a_password_is_printed(url):
    pytest.importorskip("psycopg")
    with pytest.raises(StorageError) as refusal:
        Database("postgresql://" + url.format(f"127.0.0.1:{free_port()}"))
    assert "secret" not in str(refusal.value)


def test_an_old_sqlite_is_refused_in_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.35 or newer, and this Python has 3\.34\.1"):
        Database(f"sqlite:///{tmp_path}/forms.db")


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_postgresql_database_that_is_not_utf8_is_refused_in_one_line(postgres_server, encoding):
    name = encoding.lower()
    with pytest.importorskip("psycopg").connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
    with pytest.raises(BadDatabaseUrl, match=f"is in {encoding}, and Formscout needs UTF-8"):
        Database(f"{postgres_server}/{name}")


def test_work_beside_the_writers_gives_way_and_is_done_in_its_turn(postgres_url):
    database, began = Database(postgres_url), Semaphore(0)

    def block_both(connection):
        began.release()
        for site in ("a.test", "b.test"):
            connection.execute(
                upsert(connection, blocked_sites).on_conflict_do_nothing(), {"site": site, "added_at": now()}
            )

    event.listen(database.engine, "handle_error", lambda _: began.release())
    with ThreadPoolExecutor() as pool:
        with Database(postgres_url).write() as connection:
            database.write_beside(lambda beside: block(beside, "c.test"))  # it needs no turn
            block(connection, "b.test")
            beside = pool.submit(database.write_beside, block_both)
            assert began.acquire(timeout=30) and began.acquire(timeout=30)
            block(connection, "a.test")  # in the opposite order, which would be a deadlock
        beside.result()
    assert blocked(database) == 3


def test_a_new_sqlite_database_is_what_the_migrations_make(tmp_path):
    with create_engine(f"sqlite:///{tmp_path}/migrated.db").begin() as connection:
        run_alembic(connection, "head")
        declared = {"include_object": lambda part, *_: part.info.get("only_on", "sqlite") == "sqlite"}
        assert compare_metadata(MigrationContext.configure(connection, opts=declared), metadata) == []
