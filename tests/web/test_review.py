import subprocess
from dataclasses import replace

import pytest

from formscout import recognise
from formscout.web.outline import outline
from recognition.judge import judge
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from storage.reviews import kept_forms
from tests.querying.rows import add_result
from tests.web.documents import document, main_text, texts, titles
from tests.web.made_pages import TICKETS, add_doubt
from tests.webs import Reply, form, page, serving


def answer(site, number, word):
    return site.post(f"/review/{number}", data={"answer": word}, follow_redirects=True)


def marked_pages(database, topic):
    return [(form.html, form.mark) for form in kept_forms(database, topic) if form.html and form.mark is not None]


def found(site):
    return [row["url"] for row in site.get("/api/results").json()["items"]]


def test_the_nearest_on_either_side_comes_first_and_skipping_goes_round(database, serve):
    for score in (0.7, 0.45, 0.52, 0.3):
        add_doubt(database, f"https://s{score}.test/", score, f"Scored {score}")
    site, path, shown = serve(database), "/review", []
    for _ in range(5):
        reply = site.get(path)
        shown += texts(reply, "//*[@id='doubt']")
        (path,) = document(reply).xpath("//form[@class='marks']/a/@href")
    assert shown == [f"Scored {score}" for score in (0.52, 0.45, 0.7, 0.3, 0.52)]


def test_the_form_is_drawn_as_a_visitor_reads_it(empty_site, database):
    add_doubt(database, "https://a.test/", 0.4)
    reply = empty_site.get("/review")
    pieces = ["班次查询", "出发地 Origin", "目的地 Destination 请选择", "乘车日期 Date 年-月-日", "查询车票"]
    assert texts(reply, "//*[@class='outline']/div") == pieces


def test_wrong_hides_a_result_until_it_is_undone(database, serve):
    add_doubt(database, "https://a.test/", 0.6, result_id=add_result(database, "https://a.test/", fingerprint="f"))
    add_result(database, "https://b.test/", fingerprint="f")
    site = serve(database)
    assert "topic learn ticketing --from-reviews" in main_text(answer(site, 1, "wrong"))
    assert (found(site), marked_pages(database, "ticketing")) == (["https://b.test/"], [(TICKETS, False)])
    answer(site, 1, "right")
    answer(site, 1, "undo")
    assert (len(found(site)), marked_pages(database, "ticketing")) == (2, [])


def test_right_makes_a_result_of_a_miss_until_it_is_undone(database, serve):
    add_doubt(database, "https://a.test/", 0.4)
    site = serve(database)
    answer(site, 1, "right")
    answer(site, 1, "right")
    assert titles(site.get("/results?q=青河")) == ["青河汽车客运网上售票"]
    assert titles(site.get("/changes")) == []  # a mark is no change in the world
    answer(site, 1, "undo")
    assert found(site) == titles(site.get("/changes")) == []
    for word in ("right", "wrong", "undo"):
        answer(site, 1, word)
    assert found(site) == []


def test_any_result_can_be_marked_wrong(database, serve):
    add_result(database, "https://a.test/", fingerprint="f")
    site = serve(database)
    assert titles(site.post("/results/1/reject", follow_redirects=True)) == ["Tickets"]
    assert (found(site), marked_pages(database, "ticketing")) == ([], [])
    assert "cannot be drawn" in main_text(site.get("/review/1"))
    assert "No marks yet" in main_text(answer(site, 1, "undo"))
    assert found(site) == ["https://a.test/"]
    assert "Nothing to review" in main_text(site.get("/review"))


def test_mistakes_mark_nothing(empty_site, database):
    add_doubt(database, "https://a.test/", 0.4)
    assert (answer(empty_site, 1, "maybe").status_code, answer(empty_site, 10**30, "right").status_code) == (400, 404)
    assert marked_pages(database, "ticketing") == []


@pytest.mark.parametrize(("word", "statuses"), [("right", ["live"]), ("wrong", [])])
def test_a_mark_overrules_the_score_in_later_crawls_and_teaches_the_topic_until_it_is_undone(
    empty_site, formscout, monkeypatch, word, statuses
):
    score = recognise(page(form())).score
    threshold = score + (1 - score) / 2 * (1 if word == "right" else -1)  # which judges it the other way
    with serving() as web:
        fresh = Reply(page(form()), headers={"ETag": '"1"'})
        web.sites["a.test"] = {"/": lambda hit: Reply("", 304) if hit.headers["If-None-Match"] else fresh}
        options = ("--seeds", "http://a.test/", "--delay", 0, "--render", "never", "--threshold", threshold)
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://{web.address}")
        formscout("crawl", *options)
        assert len(found(empty_site)) == 1 - len(statuses)
        answer(empty_site, 1, word)
        formscout("nightly", *options)
        assert [row["status"] for row in empty_site.get("/api/results?status=all").json()["items"]] == statuses
        assert "0 waiting" in main_text(empty_site.get("/review"))
        (shown,) = texts(empty_site.get("/review"), "//code")
        pasted = subprocess.run(shown, shell=True, env={}, cwd="/", capture_output=True, text=True, check=True)
        before, after, *_ = pasted.stdout.splitlines()
        assert (before.split()[0], after.split()[0]) == ("Before:", "After:")

        answer(empty_site, 1, "undo")
        assert recognise(page(form())).score == score
        formscout("nightly", *options)
    assert len(found(empty_site)) == 1 - len(statuses)
    assert titles(empty_site.get("/changes?kind=gone")) == []


def test_a_form_is_drawn_without_roles_and_among_much_else():
    def drawn(html, **changes):
        parsed = parse_page(html)
        best = replace(judge(parsed, load_topic("ticketing")).best, **changes)
        return [piece.role or piece.text for run in outline(parsed, best, load_topic("ticketing")) for piece in run]

    assert drawn(TICKETS, fields={}) == [
        "班次查询",
        "出发地",
        "",
        "目的地",
        "请选择",
        "乘车日期",
        "年-月-日",
        "查询车票",
    ]
    crowded = drawn(TICKETS.replace("<h2>班次", "<b>须知</b>" * 100 + "<h2>班次"))
    assert crowded == ["班次查询", "出发地", "origin", "目的地", "destination", "乘车日期", "date", "查询车票"]


def test_a_mark_on_an_old_page_leaves_the_newer_result_as_it_is(empty_site, sqlite):
    add_doubt(sqlite, "https://a.test/", 0.4)
    add_result(sqlite, "https://a.test/", title="Redesigned", fingerprint="newer")
    answer(empty_site, 1, "right")
    assert titles(empty_site.get("/results")) == ["Redesigned"]


def test_review_shows_the_score_that_the_page_has_now(empty_site, sqlite):
    add_doubt(sqlite, "https://a.test/", 0.41)
    now = f"{recognise(TICKETS).score:.2f}"
    for reply in (empty_site.get("/review/1"), answer(empty_site, 1, "right") and empty_site.get("/review/marked")):
        assert now in main_text(reply)
        assert "0.41" not in main_text(reply)
