from pathlib import Path

import pytest

from crawler.links.model import LinkModel
from crawler.links.zones import Places
from recognition.links.extract import link_elements
from recognition.links.promises import LinkWords
from recognition.page import parse_page
from recognition.topics.folder import load_topic
from tests.webs import BOOK, Reply, form, link, page

FLIGHTS = form("fromAirport", "/flights").replace("Bus", "Flight").replace("buses", "flights")


def dull_links(count):
    return "".join(link(f"/story/{number}", f"Story {number}") for number in range(count))


def test_the_promising_link_is_taken_first_and_the_site_is_then_left(web, crawl):
    web.sites["bus.test"] = {"/": page(dull_links(20) + BOOK + dull_links(40)), "/book": page(form()), "*": page()}
    crawl()
    assert web.paths("bus.test") == ["/", "/book"]


def test_breadth_order_takes_every_link_level_by_level(web, crawl):
    web.sites["bus.test"] = {"/": page(dull_links(3)), "/story/1": page(BOOK), "/book": page(form()), "*": page()}
    crawl("--order", "breadth")
    assert len(web.paths("bus.test")) == 5 and web.paths("bus.test")[-1] == "/book"


def test_a_flight_form_hides_neither_the_bus_form_nor_sister_hosts_nor_partners(web, crawl, found):
    links = BOOK + link("http://ferry.trip.test/") + link("http://partner.test/", "Our friends")
    web.sites["www.trip.test"] = {"/": page(FLIGHTS + links), "/book": page(form())}
    web.sites["ferry.trip.test"] = web.sites["partner.test"] = {"/": page(form())}
    crawl(seeds=["http://www.trip.test/"])
    assert len(found()) == 4


def test_words_that_paid_are_remembered_for_the_next_run(web, crawl, sql):
    def site(number):
        return {"/": page(dull_links(15) + link(f"/{number}", "Zork") + dull_links(30)), f"/{number}": page(form())}

    web.sites = {f"old{number}.test": site(number) | {"*": page()} for number in range(4)}
    crawl()
    web.sites = {"new.test": site(9) | {"*": page()}}
    crawl()
    assert web.paths("new.test") == ["/", "/9"]


def test_the_step_before_gets_credit(web, crawl, sql):
    web.sites["bus.test"] = {"/": page(link("/1", "Zork")), "/1": page(BOOK), "/book": page(form())}
    crawl()
    assert sql("SELECT weight FROM link_weights WHERE word = 'zork'")[0][0] > 0


def test_a_trap_is_held_to_its_budget(web, crawl, found):
    web.sites["trap.test"] = {"*": lambda hit: page("".join(link(f"{hit.path}{n}", "Bus tickets") for n in range(9)))}
    web.sites["bus.test"] = {"/": page(dull_links(4)), "/story/2": page(form()), "*": page()}
    assert "--site-pages" in crawl("--site-pages", 12).stderr
    assert len(web.paths("trap.test")) == 12 and found() == {"http://bus.test/story/2": "live"}


def test_every_kind_of_route_is_followed(web, crawl, found):
    sitemap = '<{0} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><{1}><loc>{2}</loc></{1}></{0}>'.format
    homes = {
        "iframe": page('<iframe src="/x"></iframe>'),
        "frameset": '<frameset><frame src="x"></frameset>',
        "map": page('<map><area href="/x" alt=""></map>'),
        "refresh": page("", head="<meta http-equiv=Refresh content=\"1; URL='/x'\">"),
        "script": "<script>window.location.href = '/x';</script>",
        "header": Reply("", headers={"Refresh": "0; url=/x"}),
        "click": page("""<a href="#" onclick="window.open('/x', 'buy')">More</a>"""),
        "scripted": page("""<a href="javascript:location.href='/x'">More</a>"""),
        "menu": page('<select><option>Partners<option value="http://menu.test/x">Valley Lines</select>'),
        "base": page(link("../x"), head='<base href="/deep/">'),
        "broken": page(link("http://[bad") + link("http://a.test:99999/") + link("javascript:go()") + link(" /x\n")),
        "sitemap": page(),
    }
    web.sites = {f"{name}.test": {"/": home, "/x": page(form())} for name, home in homes.items()}
    web.sites["sitemap.test"] |= {
        "/robots.txt": "Sitemap: http://sitemap.test/index.xml",
        "/index.xml": Reply(sitemap("sitemapindex", "sitemap", "http://sitemap.test/all.xml")),
        "/all.xml": Reply(sitemap("urlset", "url", "http://sitemap.test/x")),
    }
    crawl()
    assert set(found()) == {f"http://{host}/x" for host in web.sites}


def test_a_query_is_encoded_as_its_page_is(web, crawl, found):
    home = f'<meta charset="gb2312">{link("/查?c=北京", "车票查询")}'.encode("gbk")
    web.sites["bus.test"] = {"/": Reply(home), "/%E6%9F%A5?c=%B1%B1%BE%A9": page(form())}
    crawl()
    assert found() == {"http://bus.test/%E6%9F%A5?c=%B1%B1%BE%A9": "live"}


def test_a_word_of_every_address_does_not_drown_one_that_paid():
    model = LinkModel(load_topic("ticketing", Path()), {})
    for number in range(500):
        model.learn(0, f" /pages {number} ", 0)
    for _ in range(3):
        model.learn(-3, " /pages reisende ", 1)
    assert model.chance(-3, " /pages reisende ") > 3 * model.chance(-3, " /pages other ")


def test_a_kind_of_link_that_never_pays_loses_favour():
    model = LinkModel(load_topic("ticketing", Path()), {})
    for number in range(40):
        model.learn(-3, f" site{number} +outward ", 0)
    assert model.chance(-3, " new +outward ") < 0.5 * model.chance(-3, " new ")


def test_a_tab_for_another_mode_is_followed_but_not_each_route(web, crawl, found):
    routes = "".join(link(f"/r{number}", f"Bus from Leeds to town {number}") for number in range(5))
    for number, anchor in enumerate(["Buses", "Bus tickets", "汽车票", "Fernbus"]):
        home = page(form() + routes + link("/2", anchor))
        web.sites[f"go{number}.test"] = {"/": home, "/2": page(form("start", "/other"))}
    crawl()
    assert all(web.paths(host) == ["/", "/2"] for host in web.sites) and len(found()) == 8


def test_every_seeds_frame_or_offer_is_followed_to_the_vendor(web, crawl):
    ways = ['<iframe src="{}"></iframe>', '<a href="{}">网上购票</a>'] * 4
    web.sites = {f"s{n}.test": {"/": page(way.format(f"http://vendor.test/?s={n}"))} for n, way in enumerate(ways)}
    seeds = [f"http://{host}/" for host in web.sites]
    web.sites["vendor.test"] = {"*": page(form() + BOOK)}
    crawl("--site-pages", 2, seeds=seeds)
    assert set(web.paths("vendor.test")) >= {f"/?s={number}" for number in range(8)}


@pytest.mark.parametrize(
    "way",
    [
        '<div class="booking-bar"><ul><li><a href="/x">Zork</a></li></ul></div>',
        '<a href="/x"><i class="icon-ticket"></i></a>',
        '<a href="/travel">Travel</a> <a href="/x">Zork</a>',
    ],
)
def test_a_link_in_unknown_words_gains_from_its_place(way):
    home = parse_page(page(dull_links(30) + way))
    elements = link_elements(home)
    places = Places(elements, LinkWords(load_topic("ticketing")))
    early, late, wanted = (places.of(elements[number][1], "") for number in (0, 20, -1))
    assert early.bonus > late.bonus == late.markup == 0 < wanted.bonus + wanted.markup


def test_other_sites_get_few_pages_unless_they_turn_out_to_sell(web, crawl, found):
    friends = "".join(link(f"http://friend{number}.test/", f"Friend {number}") for number in range(60))
    chat = link("https://www.facebook.com/valley", "Follow us")
    web.sites = {"valley.test": {"/": page(friends + chat)}}
    web.sites |= {f"friend{number}.test": {"/": page()} for number in range(60)}
    crawl(seeds=["http://valley.test/"])
    spent = [hit for hit in web.hits if hit.path != "/robots.txt"]
    assert {hit.host for hit in spent if hit.path == "/sitemap.xml"} == {"valley.test"}
    assert 20 <= len(spent) < 30 and not any("facebook" in hit.host for hit in web.hits)
    web.sites |= {f"friend{number}.test": {"/": page(form())} for number in range(0, 60, 5)}
    crawl(seeds=["http://valley.test/"])
    assert len({hit.host for hit in web.pages()}) == 61 and found()
