import json
import subprocess
import sys
from urllib.parse import urljoin

import httpx
import pytest

from formscout.demo.nights import fresh_folder
from formscout.demo.sample_web import documents
from recognition.errors import InputError


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def served_demo(*paths):
    """Return what the demo prints, and these of its web pages."""
    command = [sys.executable, "-m", "formscout", "demo", "--serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = process.stderr.readline().split()[2]
            pages = [httpx.get(urljoin(url, path), timeout=30, trust_env=False).text for path in paths]
        finally:
            process.terminate()
        return process.stdout.read(), *pages


def test_the_demo_tells_who_sells_how_and_who_starts_stops_or_switches(formscout, home, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_DB", f"sqlite:///{home}/mine.db")
    monkeypatch.setenv("no_proxy", "*")
    shown, sites, review = served_demo("/sites", "/review")
    assert "northline.example" in sites and "getaround.example/plan" in review
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    first, second, third, *_ = ("\n".join(lines).split("\n\n"))[1:]
    assert "10 of 18 sites (7 web, 3 vendor, 1 messenger, 1 phone, 1 counter, 2 none, 3 unknown)" in first
    assert "Fen Shuttle phone “To book a seat, call 01632 960 412.”" in first
    assert "清江客运总站 web “始发站 · 到达站 · 乘车日期”" in first, "its form proves more than its login box"
    assert "松溪汽车站 new sells: counter → web" in second
    assert "Northline Coaches waits" in second
    assert "Northline" not in third
    assert "白沙汽车站 gone sells: vendor (piaotong.example) → counter" in second + third
    assert "Lark Air changed sells: web → vendor (skyseat.example)" in third
    assert [path.name for path in home.iterdir()] == ["demo"]

    monkeypatch.delenv("FORMSCOUT_DB")
    monkeypatch.setenv("FORMSCOUT_HOME", str(home / "demo"))
    assert [row["site"] for row in rows(formscout("results", "兰溪", "--format=jsonl"))] == ["piaotong.example"]


def test_each_demo_starts_afresh_and_alone(tmp_path):
    with fresh_folder(tmp_path / "demo"):
        (tmp_path / "demo" / "formscout.db").touch()
        (tmp_path / "demo" / "topics").mkdir()
        with pytest.raises(InputError, match="another"), fresh_folder(tmp_path / "demo"):
            pass
    with fresh_folder(tmp_path / "demo"):
        assert [path for path in (tmp_path / "demo").iterdir() if not path.name.startswith(".")] == []


def test_a_folder_of_the_users_is_not_emptied(tmp_path):
    (tmp_path / "talk.txt").touch()
    with pytest.raises(InputError, match="not the demo's"), fresh_folder(tmp_path):
        pass
    assert (tmp_path / "talk.txt").exists()


def test_one_site_is_in_gbk():
    assert "清江公路客运网".encode("gbk") in documents(1)["http://www.qingjiang.example/"].body
