import json
import subprocess
import sys
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from formscout.demo.nights import fresh_folder
from formscout.demo.sample_web import documents
from recognition.errors import InputError


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_demo_tells_its_two_nights(formscout, home, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_DB", f"sqlite:///{home}/mine.db")
    monkeypatch.setenv("no_proxy", "*")
    shown = formscout("demo").stdout
    assert "6 ticket forms" in shown
    assert "始发站 → 到达站, 乘车日期" in shown  # from the GBK site
    assert "a hotel search, a parcel quote, car hire" in shown
    assert "Student fares cut" in shown
    assert "Ten-trip passes" not in shown  # the first night's news
    assert f"FORMSCOUT_HOME={home / 'demo'}" in shown
    assert [path.name for path in home.iterdir()] == ["demo"]

    monkeypatch.delenv("FORMSCOUT_DB")
    monkeypatch.setenv("FORMSCOUT_HOME", str(home / "demo"))
    assert sorted((row["kind"], row["site"]) for row in rows(formscout("changes", "--format=jsonl"))) == [
        ("changed", "yunling-bus.example"),
        ("gone", "haizhou-ferry.example"),
        ("new", "songxi.example"),
    ]
    assert len(rows(formscout("results", "汽车", "--format=jsonl"))) >= 2


def test_serve_opens_the_demos_data():
    command = [sys.executable, "-m", "formscout", "demo", "--serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[2]
            with urlopen(url, timeout=30) as page:
                assert "northline.example" in page.read().decode()
            with urlopen(urljoin(url, "/review"), timeout=30) as page:
                assert "getaround.example/plan" in page.read().decode()
        finally:
            process.terminate()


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
