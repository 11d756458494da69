import gzip
import shlex

from tests.classifying.archives import LOGIN, TICKET, archive
from tests.classifying.archives import reply as fetched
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
    html = "".join(f"<div><h2>Stop {n}</h2><p>{f'Buses call at stop {n} all day. ' * 9}</p></div>" for n in range(800))
    reply = paste(empty_site, html)
    assert len(texts(reply, "//*[@id='blocks']//strong")) == 300
    assert "first blocks only" in main_text(reply)


def test_it_takes_the_files_that_classify_takes(empty_site):
    zipped = empty_site.post("/try", files={"file": ("page.html.gz", gzip.compress(TICKETS.encode("gbk")))})
    assert texts(zipped, VERDICT) == ["Match 青河汽车客运网上售票"]
    crawled = archive([fetched("https://a.test/in", LOGIN), fetched("https://a.test/buy", TICKET)])
    several = empty_site.post("/try", files=[("file", ("crawl.warc.gz", crawled)), ("file", ("a.pdf", b"%PDF-1.7"))])
    assert texts(several, VERDICT) == ["Match Coach tickets"]
    assert texts(several, "//*[@id='pages']//td[2]") == ["No match", "Match", "this is not an HTML page"]
    assert "cut short" in main_text(empty_site.post("/try", files={"file": ("cut.gz", crawled[:30])}), 400)


def test_only_the_first_pages_of_a_large_archive_are_judged(empty_site):
    crawled = archive(fetched(f"https://a.test/{number}", LOGIN) for number in range(101))
    answer = empty_site.post("/try", files={"file": ("crawl.warc.gz", crawled)})
    assert len(texts(answer, "//*[@id='pages']//tr")) == 100
    assert "first pages only" in main_text(answer)


def test_a_paste_that_comes_with_a_file_is_not_dropped(empty_site):
    both = empty_site.post("/try", data={"html": LOGIN}, files={"file": ("old.html", TICKET)})
    assert texts(both, VERDICT) == ["No match Sign in"]
    assert texts(both, "//*[@id='pages']//td[2]") == ["No match", "Match"]


def test_an_address_gets_a_command_that_quotes_it(empty_site):
    address = "https://a.test/?a=1&b=$(x)'"
    (command,) = texts(paste(empty_site, address), "//*[@role='alert']/code", 400)
    assert shlex.split(command)[-3:] == ["classify", "--topic=ticketing", address]
