from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formscout.schedule.timer import Nights, Timer, parse_time
from recognition.errors import InputError

BERLIN = ZoneInfo("Europe/Berlin")


class Machine:
    """A clock to set, and a record of the runs that a timer starts by it."""

    def __init__(self, folder, start, at=time(2, 30), zone=BERLIN):
        self.now = datetime.fromisoformat(start).replace(tzinfo=zone).astimezone(UTC)
        self.nights, self.state, self.runs, self.status = Nights(at, zone), folder / "next", [], 0
        self.restart()

    def restart(self):
        self.timer = Timer(self.nights, self.state, self.run, lambda: self.now)

    def run(self):
        self.runs.append(f"{self.now.astimezone(self.nights.zone):%d %H:%M}")
        return self.status

    def stay_on(self, hours):
        for _ in range(hours * 6):
            self.timer.tick()
            self.now += timedelta(minutes=10)


@pytest.mark.parametrize(
    ("start", "runs"),
    [
        ("2027-03-26 12:00", ["27 02:30", "28 03:30", "29 02:30"]),
        ("2027-10-29 12:00", ["30 02:30", "31 02:30", "01 02:30"]),
    ],
)
def test_one_run_a_night_when_the_clocks_change(tmp_path, start, runs):
    machine = Machine(tmp_path, start)
    machine.stay_on(72)
    assert machine.runs == runs


@given(
    st.sampled_from(["Europe/Berlin", "America/Santiago", "America/Nuuk", "America/Havana", "Australia/Lord_Howe"]),
    st.builds(time, st.sampled_from([23, 0, 1, 2, 3]), st.sampled_from([0, 30])),
)
@settings(max_examples=20)
def test_a_year_has_a_run_for_every_day(zone, at):
    nights, moment = Nights(at, ZoneInfo(zone)), datetime(2027, 1, 1, tzinfo=UTC)
    for _ in range(3):
        moment = nights.after(moment)
    for _ in range(365):
        following = nights.after(moment)
        assert timedelta(hours=23) <= following - moment <= timedelta(hours=25)
        moment = following


@pytest.mark.parametrize("how", ["switched off", "suspended"])
def test_missed_nights_are_made_up_once(tmp_path, how):
    machine = Machine(tmp_path, "2027-01-01 12:00")
    machine.now += timedelta(days=3)
    if how == "switched off":
        machine.restart()
    machine.stay_on(1)
    machine.restart()
    machine.stay_on(24)
    assert machine.runs == ["04 12:00", "05 02:30"]


def test_a_run_that_is_cut_short_is_made_up(tmp_path):
    machine = Machine(tmp_path, "2027-01-01 02:00")

    def power_cut():
        raise KeyboardInterrupt

    machine.timer = Timer(machine.nights, machine.state, power_cut, lambda: machine.now)
    with pytest.raises(KeyboardInterrupt):
        machine.stay_on(1)
    machine.restart()
    machine.stay_on(1)
    assert machine.runs == ["01 02:30"]


def test_a_failed_run_waits_for_the_next_night(tmp_path, capsys):
    machine = Machine(tmp_path, "2027-01-01 12:00")
    machine.status = 1
    machine.stay_on(48)
    assert machine.runs == ["02 02:30", "03 02:30"]
    assert "failed with status 1" in capsys.readouterr().err


def test_a_wrong_clock_and_a_spoilt_file_are_survived(tmp_path):
    (tmp_path / "next").write_bytes(b"\xff\x00")
    machine = Machine(tmp_path, "2037-01-01 12:00")
    machine.now = machine.now.replace(year=2027)
    machine.stay_on(24)
    assert machine.runs == ["02 02:30"]


def test_times_as_people_type_them():
    assert {parse_time(text) for text in ["02:30", "2:30", "0230", "2.30", "2：30", "2:30 AM", "02:30:00"]} == {
        time(2, 30)
    }
    assert [parse_time(text) for text in ["2", "12am", "11pm"]] == [time(2), time(0), time(23)]


@pytest.mark.parametrize("text", ["", "24:00", "2:60", "13pm", "-1:00", "2:3", "night"])
def test_other_times_are_refused(text):
    with pytest.raises(InputError, match="such as 02:00"):
        parse_time(text)
