import time
from email.utils import formatdate

from tests.webs import BOOK, Reply, form, link, page, redirect


def refusing_once(status, retry_after):
    replies = iter([lambda: Reply("Later", status, {"Retry-After": retry_after()})])
    return lambda hit: next(replies, lambda: page(form()))()


def test_by_default_a_host_is_asked_once_a_second_by_an_honest_agent(web, formscout, monkeypatch):
    monkeypatch.setenv("FORMSCOUT_CONTACT", "ops@example.org\r\nX-Evil: 1")
    web.sites["bus.test"] = {"/": redirect("/home"), "/home": page(BOOK), "/book": page(form())}
    formscout("crawl", "--seeds", "http://bus.test/")
    assert [hit.path for hit in web.hits] == ["/robots.txt", "/", "/home", "/book"]
    assert min(web.gaps("bus.test")) >= 1
    agent = web.hits[0].headers["User-Agent"]
    assert (
        "; Formscout/" in agent
        and "Chrome/" in agent
        and "ops@example.org" in agent
        and "X-Evil" not in web.hits[0].headers
    )


def test_a_host_is_asked_one_thing_at_a_time(web, crawl):
    web.latency = 0.05
    web.sites["big.test"] = {"*": page("".join(link(f"/{number}") for number in range(12)))}
    crawl()
    assert len(web.hits) > 12 and min(web.gaps("big.test")) >= web.latency


def test_robots_txt_follows_the_standard(web, crawl, found, outcomes):
    rules = {
        "absent": Reply("", 404),
        "forbidden": Reply("", 403),
        "others-only": "User-agent: Otherbot\nDisallow: /",
        "allowed-deeper": "User-agent: *\nDisallow: /b\nAllow: /book",
        "refuses": "\ufeffUser-agent: *\r\nDisallow: /book",
        "refuses-us": "User-agent: *\nAllow: /\n\nUser-agent: formscout\nDisallow: /*ook$",
        "refuses-elsewhere": redirect("http://refuses.test/robots.txt"),
        "failing": Reply("", 503),
    }
    web.sites = {f"{n}.test": {"/robots.txt": r, "/": page(BOOK), "/book": page(form())} for n, r in rules.items()}
    web.sites["sends-on.test"] = {"/": redirect("http://refuses.test/book?again")}
    crawl()
    allowed = {f"{name}.test" for name in list(rules)[:4]}
    assert {hit.host for hit in web.hits if "/book" in hit.path} == allowed and len(found()) == 4
    assert web.paths("failing.test") == []
    assert outcomes()["http://failing.test/"] == "robots_unavailable"
    assert outcomes()["http://refuses.test/book?again"] == "robots"


def test_crawl_delay_and_retry_after_pause_their_own_host_alone(web, crawl, found):
    web.sites["slow.test"] = {"/robots.txt": "User-agent: *\nCrawl-delay: 1.5", "/": page(BOOK), "/book": page(form())}
    web.sites["seconds.test"] = {"/": refusing_once(429, lambda: "4")}
    web.sites["date.test"] = {"/": refusing_once(503, lambda: formatdate(time.time() + 5, usegmt=True))}
    web.sites["quick.test"] = {"/": page(BOOK), "/book": page(form())}
    crawl()
    assert len(found()) == 4
    assert min(web.gaps("slow.test")) >= 1.5 and web.gaps("seconds.test")[-1] >= 4 and web.gaps("date.test")[-1] >= 3.9
    order = [hit.host for hit in web.pages()]
    assert "quick.test" not in order[-2:]


def test_a_long_retry_after_does_not_hold_the_run_and_outlasts_it(web, crawl):
    web.sites["busy.test"] = {"/": page(link("/a") + link("/b")), "*": Reply("", 429, {"Retry-After": "3600"})}
    crawl()
    crawl()
    crawl(command="nightly")
    assert len(web.paths("busy.test")) == 2


def test_the_delay_holds_from_one_run_to_the_next(web, crawl):
    web.sites["big.test"] = {"*": lambda hit: page(link(hit.path + "a"))}
    crawl("--max-pages", 1, "--delay", 4)
    crawl("--max-pages", 1, "--delay", 4)
    assert len(web.hits) == 4 and min(web.gaps("big.test")) >= 4


def test_endless_subdomains_are_one_site_with_one_limit(web, crawl, sql):
    class Endless(dict):
        def get(self, host, _):
            towns = (link(f"http://t{number}-{len(web.hits)}.trap.test/", "Bus tickets") for number in range(400))
            return {"/": page("".join(towns))}

    web.sites = Endless()
    crawl("--site-pages", 8, "--delay", 0.2, seeds=["http://trap.test/"])
    assert len(web.pages()) == 8 and sql("SELECT count(*) FROM hosts")[0][0] < 520
    assert web.hits[-1].at - web.hits[0].at > (len(web.hits) - 2) * 0.2 / 4


def test_a_request_has_a_language_and_a_referer_only_within_its_site(web, crawl):
    web.sites["www.bus.test"] = {"/": page(link("http://book.bus.test/") + link("http://other.test/", "Bus tickets"))}
    crawl(seeds=["http://www.bus.test/"])
    referers = {hit.host: hit.headers["Referer"] for hit in web.pages()}
    assert referers == {"www.bus.test": None, "book.bus.test": "http://www.bus.test/", "other.test": None}
    assert web.hits[0].headers["Accept-Language"].startswith("zh-CN,")
