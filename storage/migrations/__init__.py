"""Schema versions. A file in `versions` is named after its revision: 0001_crawls.py is revision 0001."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage.errors import StorageError
from storage.tables import metadata
from storage.views import create_views

_FOLDER = Path(__file__).parent
_REVISIONS = sorted(file.name.partition("_")[0] for file in _FOLDER.glob("versions/[0-9]*.py"))


def is_current(connection: Connection) -> bool:
    """Return whether the tables are up to date, without the slow import of Alembic. Refuse a newer version's."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in (None, *_REVISIONS):
        raise StorageError(f"the database has format {revision}, from a newer Formscout: upgrade to open it")
    return bool(revision == _REVISIONS[-1])


def migrate(connection: Connection, revision: str = "head") -> None:
    """Bring the tables to `revision`. A new SQLite file is made from the schema, which saves 0.3 s and 20 MB."""
    if revision == "head" and connection.dialect.name == "sqlite" and not inspect(connection).get_table_names():
        metadata.create_all(connection, checkfirst=False)
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
        connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (_REVISIONS[-1],))
    else:
        run_alembic(connection, revision)
    if revision == "head":
        create_views(connection)


def run_alembic(connection: Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
