import pytest

from tests.querying.rows import add_sample


@pytest.fixture
def sample(sqlite):
    add_sample(sqlite)
    return sqlite
