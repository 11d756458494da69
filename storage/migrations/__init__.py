"""Schema versions. A file in `versions` is named after its revision: 0001_crawls.py is revision 0001."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage.errors import StorageError

_FOLDER = Path(__file__).parent
NEW_SQLITE_DATABASE = _FOLDER / "new_sqlite_database.sql"


def is_current(connection: Connection) -> bool:
    """Answered without importing Alembic, which would slow every command. Refuses a database from a newer version."""
    known = sorted(file.name.partition("_")[0] for file in _FOLDER.glob("versions/[0-9]*.py"))
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *known):
        raise StorageError(f"the database has format {revision}, from a newer Formscout: upgrade to open it")
    return bool(revision == known[-1])


def migrate(connection: Connection, revision: str = "head") -> None:
    """A new SQLite database is made from a script, since Alembic would cost a first crawl 0.3 s and 20 MB."""
    if revision == "head" and connection.dialect.name == "sqlite" and not inspect(connection).get_table_names():
        for statement in NEW_SQLITE_DATABASE.read_text(encoding="utf-8").split(";\n\n"):
            connection.exec_driver_sql(statement)
    else:
        run_alembic(connection, revision)


def run_alembic(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
