import json

import pytest

from formscout.cli import load_command


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in this process, and give what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(command, *words):
        load_command(command).main(list(map(str, words)), standalone_mode=False)
        return capsys.readouterr()

    return run


@pytest.fixture
def rows(run):
    def rows(*words, command="sites"):
        return [json.loads(line) for line in run(command, *words, "--format", "jsonl").out.splitlines()]

    return rows


@pytest.fixture
def give(run, tmp_path):
    """Save a sheet of `name,address` lines, and add it to the seeds."""

    def give(file, *lines, header="车站,网址"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text("\n".join([header, *lines]), "utf-8")
        return run("seeds", "add", file).err

    return give
