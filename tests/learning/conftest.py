import pytest

from formscout.cli.topic import app
from tests.learning.lessons import LETTER, LOGIN, SITE_SEARCH, TRADES, job_search, save
from tests.recognition.pages import page


@pytest.fixture
def topic(tmp_path, monkeypatch, capsys):
    """Run `formscout topic` in this process, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capsys.readouterr()
        app(list(words), standalone_mode=False)
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def examples(tmp_path):
    others = [SITE_SEARCH + [LOGIN, LETTER, ""][number % 3] for number in range(10)]
    save(tmp_path / "yes", [page(other + job_search(n), f"{TRADES[n]} careers") for n, other in enumerate(others)])
    save(tmp_path / "no", [page(other, f"{TRADES[n]} stories") for n, other in enumerate(others)])
