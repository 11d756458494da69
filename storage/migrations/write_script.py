"""Rewrite the script for a new SQLite database from the migrations. Run it with `make schema`."""

from sqlalchemy import create_engine

from storage.migrations import NEW_SQLITE_DATABASE, run_alembic

_HEADING = "-- What the migrations make of an empty database. Do not edit: `make schema` writes this file.\n"


def current_script() -> str:
    with create_engine("sqlite://").begin() as connection:
        run_alembic(connection, "head")
        made = connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY rowid")
        statements = [" ".join(sql.split()) for sql in made.scalars()]
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
    return _HEADING + ";\n\n".join([*statements, f"INSERT INTO alembic_version VALUES ('{revision}');\n"])


if __name__ == "__main__":
    NEW_SQLITE_DATABASE.write_text(current_script(), encoding="utf-8")
