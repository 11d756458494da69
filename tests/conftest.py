import os
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a data folder of its own, and none of the user's settings."""
    for name in list(os.environ):
        if name.startswith("FORMSCOUT_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FORMSCOUT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def formscout(tmp_path):
    """Run the real command, and check its exit status."""

    def run(*words, status=0, timeout=120, **options):
        command = [sys.executable, "-m", "formscout", *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=timeout, **options)
        assert done.returncode == status, done.stderr
        return done

    return run
