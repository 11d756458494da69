import pytest

from crawler.home import database_url
from storage.database import Database
from tests.querying.rows import add_sample


@pytest.fixture
def sqlite(home):
    """The default database, for tests whose subject is not the SQL."""
    database = Database(database_url())
    yield database
    database.close()


@pytest.fixture
def sample(sqlite):
    add_sample(sqlite)
    return sqlite
