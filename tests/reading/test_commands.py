import pytest
from sqlalchemy import delete

from formscout.digest import ranked_list
from storage.reader_tables import items
from storage.seeds import Origin, add_seeds
from tests.reading.pages import LISTS, portal
from tests.web.made_pages import add_notices
from tests.webs import BOOK, Reply, form, page, serving


@pytest.fixture(autouse=True)
def saved_page(tmp_path):
    (tmp_path / "home.html").write_bytes(portal("tables").replace("utf-8", "gbk").encode("gbk"))


def test_blocks_draws_the_tree_and_lists_it(command, rows):
    assert "── · 学生凭学生证购票可享八折优惠  2026-12-20" in command("blocks", "home.html").stdout
    [fares] = [row for row in rows("blocks", "home.html") if row["topic"] == "票价信息"]
    assert (fares["source"], fares["xpath"]) == ("home.html", "/html/body[1]/div[2]/table[2]")
    assert [item["title"] for item in fares["items"]] == LISTS["票价信息"]
    assert {row["level"] for row in rows("blocks", "home.html", "--level", 1)} == {1}


def test_an_unreadable_page_does_not_stop_the_others(command, tmp_path):
    (tmp_path / "empty.html").touch()
    done = command("blocks", "empty.html", "home.html", status=2)
    assert (done.stderr, "票价信息" in done.stdout) == ("formscout: empty.html: the page is empty\n", True)


@pytest.mark.parametrize("method", ["tree", "paper"])
def test_retrieve_gives_the_wanted_items_with_their_interest(command, rows, method):
    assert "no interests yet" in command("retrieve", "home.html", "--method", method).stderr
    command("interests", "add", "班次调整公告")
    found = rows("retrieve", "home.html", "--method", method)
    assert [(row["title"], row["interest"]) for row in found] == [(t, ["班次调整公告"]) for t in LISTS["班次调整"]]


def test_a_reader_turns_items_down_and_mutes_sites(command, rows, sqlite):
    add_notices(sqlite)
    command("interests", "less", "#1")
    command("interests", "mute", "https://WWW.keyun.test/news")
    assert command("interests").stdout == "Less like: Student fares cut  https://keyun.test/1\nMuted: keyun.test\n"
    assert ranked_list.digest(sqlite) == []
    assert [row["id"] for row in rows("digest", "--site", "www.keyun.test")] == [2, 3]
    command("interests", "unmute", "keyun.test")
    command("interests", "less", "1", "--undo")
    assert len(ranked_list.digest(sqlite)) == 3


def test_a_reader_edits_their_tree(formscout, home):
    formscout("interests", "add", "Notices/Fares", "Notices > Fares", "Notices/Secret plans", "--profile", "ann")
    drawn = "ann (3)\n└── Notices (3)\n    ├── Fares (2)\n    └── Secret plans (1)\n"
    assert formscout("interests", "--profile", "ann").stdout == drawn
    formscout("interests", "--profile", "ann", "forget", "secret plans")
    assert formscout("interests", "show", "--profile", "ann").stdout == "ann (2)\n└── Notices (2)\n    └── Fares (2)\n"
    assert "Erased 2 visits" in formscout("interests", "erase", "--profile", "ann", "--yes").stderr
    assert not any(b"Secret" in file.read_bytes() or b"Fares" in file.read_bytes() for file in home.glob("*.db*"))


@pytest.mark.parametrize(
    "words",
    [
        "blocks missing.html",
        "retrieve home.html --theta 0.5",
        "retrieve home.html --method paper --theta nan",
        "interests add 99999999999999999999999",
        "interests add http://bus.test/unknown",
        "interests forget Fares",
        "interests import missing.txt",
        "interests unmute bus.test",
        "digest --limit 0",
        "digest --since soon",
        "digest --profile=",
    ],
)
def test_a_mistake_gets_one_line(command, words):
    done = command(*words.split(), status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_the_nights_bring_the_notices_of_every_seed_and_of_matched_sites(formscout, sqlite, monkeypatch):
    def home_page(top="", lists=LISTS):
        return portal(lists=lists).replace("<body>", f"<body>{top}")

    def found(**wanted):
        return {(entry.site, entry.title) for entry in ranked_list.digest(sqlite, limit=100, **wanted) if entry.is_new}

    snow, options = "因大雪，今日所有班车停运。", ["--delay=0", "--render=never"]
    with sqlite.write() as connection:
        add_seeds(connection, "ticketing", Origin.SEARCH, [{"url": "http://hit.test/", "bare": False, "query": "bus"}])
    with serving() as web:
        monkeypatch.setenv("http_proxy", f"http://{web.address}")
        links = '<a href="http://bus.test/">Bus tickets</a> <a href="http://other.test/">Coach tickets</a>'
        web.sites["list.test"] = {"/": page(links)}
        web.sites["bus.test"] = {"/": home_page(BOOK), "/book": page(form())}
        web.sites |= {site: {"/": home_page()} for site in ("formless.test", "other.test", "hit.test")}
        formscout("crawl", "--seeds=http://list.test/", "--seeds=http://formless.test/", *options)
        counts = [len(found(site=site)) for site in ("bus.test", "formless.test", "other.test", "hit.test")]
        assert counts == [9, 9, 0, 0]
        web.sites["bus.test"]["/"] = home_page(
            BOOK, LISTS | {"票价信息": ["往返票上线返程立减十元", *LISTS["票价信息"]]}
        )
        web.sites["formless.test"]["/"] = home_page(f"<p>{snow}</p>")  # its links are the same
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        web.sites[web.address] = {"/hook": Reply("", headers={"Connection": "close"})}
        formscout("nightly", *options, f"--notify=json://{web.address}/hook")
        assert web.paths(web.address) == ["/hook"]  # though no form has changed
        assert found() == {("bus.test", "往返票上线返程立减十元"), ("formless.test", snow)}
        with sqlite.write() as connection:
            connection.execute(delete(items))
        formscout("nightly", *options)
    assert found() == set()  # no page has changed, so none was read again
