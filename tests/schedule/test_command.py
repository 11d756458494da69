import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
import typer

from formscout.cli import load_command
from formscout.demo.proxy import serving
from formscout.demo.sample_web import documents
from recognition.errors import InputError

OPTIONS = ["--seeds", "http://larkair.example/", "--delay", "0", "--render", "never", "--export", "my forms.jsonl"]


@pytest.fixture(autouse=True)
def sample_web(monkeypatch):
    with serving(documents(1)) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("https_proxy", proxy)
        yield


@contextmanager
def timer(folder):
    """Yields the process, and what it said before it settled down to wait."""
    command = [sys.executable, "-m", "formscout", "schedule", "--at", "03:15", *OPTIONS]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", cwd=folder) as process:
        try:
            said = ""
            while "Next run" not in said and (line := process.stderr.readline()):
                said += line
            yield process, said
        finally:
            process.kill()


def exported(folder):
    return json.loads((folder / "my forms.jsonl").read_text("utf-8"))["site"]


def test_a_missed_night_is_crawled_and_a_killed_timer_leaves_no_lock(home, tmp_path, formscout):
    (home / "schedule").mkdir(parents=True)
    (home / "schedule" / "ticketing.next").write_text("2020-01-01T03:15:00+00:00")
    with timer(tmp_path) as (_, said):
        assert "to make up for" in said
        assert exported(tmp_path) == "larkair.example"
        assert "another `formscout schedule`" in formscout("schedule", status=2, timeout=30).stderr
    with timer(tmp_path) as (process, said):
        assert said.startswith("Next run")
        process.terminate()
        assert process.wait(30) == 0


def test_the_printed_cron_entry_crawls(formscout, tmp_path, home):
    entry = formscout("schedule", *OPTIONS, "--print", "cron").stdout.splitlines()[-1]
    assert entry.startswith("0 2 * * * ")
    subprocess.run(["/bin/sh", "-c", entry.split(" ", 5)[5]], env={}, cwd="/", check=True, timeout=60)
    assert exported(tmp_path) == "larkair.example"
    assert (home / "nightly.log").read_text()


@pytest.mark.parametrize(
    "words",
    [
        "--at=25:00",
        "--dealy=1",
        "--delay=-1",
        "--max-time=soon",
        "--topic=nosuch",
        "--seeds=missing.txt",
        "--export=a.doc",
        "--notify=x",
        "stray",
    ],
)
def test_a_mistake_is_found_before_the_night(words):
    with pytest.raises((InputError, typer.TyperException)):
        load_command("schedule").main([words, "--print=cron"], standalone_mode=False)
