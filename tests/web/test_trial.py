from tests.web.documents import document, main_text, texts
from tests.web.made_pages import TICKETS

VERDICT = "//*[@id='verdict']/h2"


def paste(site, html, **more):
    return site.post("/try", files={name: (None, value) for name, value in {"html": html, **more}.items()})


def test_an_upload_is_read_in_its_own_encoding(empty_site):
    reply = empty_site.post("/try", files={"file": ("page.htm", TICKETS.encode("gbk"))})
    assert texts(reply, VERDICT) == ["Match 青河汽车客运网上售票"]
    assert "关于春运期间增开班次的通知" in texts(reply, "//*[@id='blocks']")[0]
    assert len(texts(reply, "//*[@class='matrix']")) == 2
    assert empty_site.get("/api/results").json()["total"] == 0


def test_a_long_paste_and_another_topic(empty_site):
    assert texts(paste(empty_site, TICKETS + " " * 2**21), VERDICT) == ["Match 青河汽车客运网上售票"]
    assert texts(paste(empty_site, TICKETS, topic="hotels"), VERDICT) == ["No match 青河汽车客运网上售票"]


def test_pasted_markup_stays_text(empty_site):
    html = "</textarea><p id=planted>&lt;p id=planted&gt;</p>" + TICKETS.replace("班次查询", "&lt;p id=planted&gt;")
    page = document(paste(empty_site, html))
    assert not page.xpath("//*[@id='planted']")
    assert page.findtext(".//textarea") == html


def test_mistakes_are_named(empty_site):
    for html, words in {"": "Paste some HTML", " https://a.test/ ": "is an address", "<b>" * 5000: "nested"}.items():
        assert words in texts(paste(empty_site, html), "//*[@role='alert']", 400)[0]
    assert "no topic 'trams'" in main_text(paste(empty_site, TICKETS, topic="trams"), 400)


def test_only_the_outer_blocks_of_a_long_page_are_shown(empty_site):
    html = "".join(f"<div><h2>Stop {n}</h2><p>{f'Buses call at stop {n} all day. ' * 9}</p></div>" for n in range(400))
    reply = paste(empty_site, html)
    assert len(texts(reply, "//*[@id='blocks']//strong")) == 300
    assert "first blocks only" in main_text(reply)
