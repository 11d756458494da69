from storage.migrations import NEW_SQLITE_DATABASE
from storage.migrations.write_script import current_script


def test_the_script_for_a_new_database_is_what_the_migrations_make():
    assert NEW_SQLITE_DATABASE.read_text(encoding="utf-8") == current_script(), "run `make schema`"
