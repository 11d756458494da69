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
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert "Night 1: 17 sites: 9 found, 6 none, 1 unreachable, 1 no_address" in lines
    assert "兰溪汽车站 found frame: piaotong.example lanxi.example/goupiao" in lines
    assert [line.split()[-2] for line in lines if " none " in line] == [
        *("timetable", "qr_code", "login", "nothing", "parked", "nothing")
    ]
    assert [line.split()[:2] for line in lines[lines.index("Night 2: 4 changes") + 1 :][:4]] == [
        *(["松溪汽车站", "new"], ["云岭汽车站", "changed"], ["海洲轮渡", "gone"], ["白沙汽车站", "gone"])
    ]
    assert f"FORMSCOUT_HOME={home / 'demo'}" in shown
    assert [path.name for path in home.iterdir()] == ["demo"]

    monkeypatch.delenv("FORMSCOUT_DB")
    monkeypatch.setenv("FORMSCOUT_HOME", str(home / "demo"))
    assert [row["site"] for row in rows(formscout("results", "兰溪", "--format=jsonl"))] == ["piaotong.example"]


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
