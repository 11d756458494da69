import logging
from datetime import timedelta

import pytest
import time_machine
from apprise import Apprise

from crawler.home import home
from formscout.notifying.notify import KEPT_FOR, check_targets, notify
from recognition.errors import InputError


def test_a_message_arrives(service):
    notify([f"json://{service.host}/hook"], "bus", ("1 new", "清江客运\nhttp://a.test/@b"))
    assert (service.requests[0].json["title"], service.requests[0].json["message"]) == (
        "1 new",
        "清江客运\nhttp://a.test/@b",
    )


def test_page_text_stays_text(service):
    notify([f"json://{service.host}/hook?format=html"], "bus", ("t", "<img src=x> \x1b[2J @everyone"))
    message = service.requests[0].json["message"]
    assert "&lt;img" in message
    assert "\x1b" not in message
    assert "@everyone" not in message


def test_a_refused_message_is_sent_once_with_the_next_run_and_no_address_is_kept(service, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    urls = [f"json://{service.host}/open", f"json://{service.host}/sesame"]
    service.answer = lambda request: (500 if "sesame" in request.target else 200, b"")
    notify(urls, "bus", ("t", "first"))
    notify(urls, "bus", ("t", "second"))
    said = capsys.readouterr().err
    assert "address 2. It will be sent with the next run." in said
    kept = "".join(f"{path} {path.read_text()}" for path in home().rglob("*.json"))
    assert "first" in kept
    assert "sesame" not in kept + caplog.text + said

    service.requests.clear()
    service.answer = lambda _: (200, b"")
    notify(urls, "hotels", None)
    notify(urls[:1], "bus", None)
    assert not service.requests
    for _ in range(2):
        notify(urls, "bus", None)
    assert [(one.target, one.json["message"]) for one in service.requests] == [
        ("/sesame", "first"),
        ("/sesame", "second"),
    ]
    assert "delayed" in service.requests[0].json["title"]
    assert capsys.readouterr().err.count("Sent the notification") == 2


def test_a_kept_message_goes_to_a_mended_address_unless_it_is_too_old(service):
    service.answer = lambda request: (200 if "right" in request.target else 401, b"")
    with time_machine.travel(-KEPT_FOR - timedelta(days=1)):
        notify([f"json://{service.host}/wrong"], "bus", ("t", "old"))
    notify([f"json://{service.host}/wrong"], "bus", ("t", "new"))
    notify([f"json://{service.host}/right"], "bus", None)
    assert [one.json["message"] for one in service.requests if one.target == "/right"] == ["new"]
    assert not list(home().rglob("*.json"))


def test_a_long_message_ends_after_a_whole_line_and_says_so(service):
    url = f"rocket://aaaa/bbbb@{service.host}/?mode=webhook"
    lines = [f"gone: 清江 http://station{number}.test/tickets" for number in range(200)]
    service.answer = lambda _: (200, b"{}")
    notify([url], "bus", ("Formscout", "\n".join(lines)))
    [text] = [one.json["text"] for one in service.requests]
    assert len(text) <= Apprise.instantiate(url).body_maxlen
    *_, last_told, rest = text.splitlines()
    assert last_told.strip().endswith(".test/tickets")
    assert "formscout changes" in rest


@pytest.mark.parametrize("url", ["", "sesame", "nosuch://sesame", "tgram://sesame"])
def test_a_mistyped_target_is_named_by_its_place(service, url):
    with pytest.raises(InputError, match="address 2") as caught:
        check_targets([f"json://{service.host}/", url])
    assert "sesame" not in str(caught.value)
    assert not service.requests
