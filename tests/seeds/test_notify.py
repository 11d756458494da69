import logging

import pytest

from formscout.notifying.notify import check_targets, notify
from recognition.errors import InputError


def test_a_message_arrives(service):
    assert notify([f"json://{service.host}/hook"], "1 new", "清江客运\nhttp://a.test/@b")
    assert (service.requests[0].json["title"], service.requests[0].json["message"]) == (
        "1 new",
        "清江客运\nhttp://a.test/@b",
    )


def test_page_text_stays_text(service):
    notify([f"json://{service.host}/hook?format=html"], "t", "<img src=x> \x1b[2J @everyone")
    message = service.requests[0].json["message"]
    assert "&lt;img" in message
    assert "\x1b" not in message
    assert "@everyone" not in message


def test_a_refusal_is_told_and_the_address_not_logged(service, caplog):
    caplog.set_level(logging.DEBUG)
    service.answer = lambda _: (500, b"")
    assert notify([f"json://{service.host}/sesame"], "t", "b") is False
    assert "sesame" not in caplog.text


@pytest.mark.parametrize("url", ["", "sesame", "nosuch://sesame", "tgram://sesame"])
def test_a_mistyped_target_is_named_by_its_place(service, url):
    with pytest.raises(InputError, match="address 2") as caught:
        check_targets([f"json://{service.host}/", url])
    assert "sesame" not in str(caught.value)
    assert not service.requests
