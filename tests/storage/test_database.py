import pkgutil
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, insert, select, text

import storage
from storage.database import Database
from storage.errors import BadDatabaseUrl, StorageError
from storage.schema import blocked_sites, metadata, now


def block(connection, site):
    connection.execute(insert(blocked_sites), {"site": site, "added_at": now()})


def blocked(database):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(blocked_sites))


def test_the_migrations_build_the_declared_schema(database):
    for module in pkgutil.walk_packages(storage.__path__, "storage."):
        if "migrations" not in module.name:
            import_module(module.name)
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
