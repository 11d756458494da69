import json
import re
import subprocess
import sys
from dataclasses import replace
from datetime import time
from zoneinfo import ZoneInfo

import pytest

from formscout.schedule.system_entries import NightlyJob, cron_entry, systemd_units
from formscout.schedule.timer import Nights
from recognition.errors import InputError

AWKWARD = '100% "it\'s" $HOME; `x` \\% \\\\ 票'
NIGHTS = Nights(time(2, 5), ZoneInfo("Europe/Berlin"))
REPORT = "import json, os, sys; print(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]))"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "my 100% data"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("FORMSCOUT_HOME", "new home")
    monkeypatch.setenv("https_proxy", "http://proxy.test:3128")
    return folder


@pytest.mark.parametrize("escaped", ["%", "%\\"], ids=["cronie", "Debian"])
def test_the_shell_gets_from_cron_just_what_was_typed(folder, escaped):
    job = replace(NightlyJob.here([]), command=[sys.executable, "-c", REPORT, AWKWARD])
    job.home.mkdir()
    job.keys_file.write_text("FORMSCOUT_QIANFAN_KEY='a b'\n")
    *when, command = cron_entry(job, NIGHTS.at).splitlines()[-1].split(" ", 5)
    assert when == ["5", "2", "*", "*", "*"]
    assert "%" not in re.sub(r"\\.", "", command)
    command = re.sub(r"\\(.)", lambda found: found[1] if found[1] in escaped else found[0], command)
    subprocess.run(["/bin/sh", "-c", command], env={}, cwd=folder.parent, check=True)
    words, cwd, variables = json.loads((job.home / "nightly.log").read_text())
    assert (words, cwd) == ([AWKWARD], str(folder))
    assert variables["FORMSCOUT_HOME"] == str(folder / "new home")
    assert (variables["https_proxy"], variables["FORMSCOUT_QIANFAN_KEY"]) == ("http://proxy.test:3128", "a b")


def test_systemd_units_escape_its_special_characters(folder):
    lines = systemd_units(NightlyJob.here(["--search", '5% "$x" \\']), NIGHTS, "formscout").splitlines()
    written = str(folder).replace("%", "%%")
    assert f"WorkingDirectory={written}" in lines
    assert f'Environment="FORMSCOUT_HOME={written}/new home"' in lines
    assert any(line.endswith(r'-m formscout nightly --search "5%% \"$$x\" \\"') for line in lines)
    assert "Persistent=true" in lines


def test_systemd_runs_on_the_night_that_lacks_the_hour(folder, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berlin")
    assert re.findall("OnCalendar=(.*)", systemd_units(NightlyJob.here([]), NIGHTS, "formscout")) == [
        "*-*-* 02:05:00 Europe/Berlin",
        "Sun *-03-25..31 03:05:00 Europe/Berlin",
    ]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FORMSCOUT_QIANFAN_KEY", "sesame"),
        ("FORMSCOUT_NOTIFY", "ntfys://sesame"),
        ("FORMSCOUT_DB", "postgresql://ann:a@/sesame@db.test/forms"),
        ("FORMSCOUT_DB", "postgresql://ann@db.test/forms?password=sesame"),
        ("FORMSCOUT_BROKER", "redis://:sesame@queue.test"),
        ("HTTP_PROXY", "ann:sesame@proxy.test:3128"),
    ],
)
def test_a_secret_is_named_and_not_printed(folder, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    for entry in (cron_entry(NightlyJob.here([]), NIGHTS.at), systemd_units(NightlyJob.here([]), NIGHTS, "formscout")):
        assert "sesame" not in entry
        assert f"left out below: {name}" in entry


@pytest.mark.parametrize(("word", "message"), [("a\n* * * * * b", "line break"), ("x" * 1000, "cron's limit")])
def test_what_cron_cannot_carry_is_refused(folder, word, message):
    with pytest.raises(InputError, match=message):
        cron_entry(NightlyJob.here(["--search", word]), NIGHTS.at)
