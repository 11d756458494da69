from crawler.render.browser import find_browser
from tests.crawling import odd_sites
from tests.needs import need
from tests.webs import Reply, form, link, page


def hosts_of(results):
    return {url.split("/")[2] for url in results}


def serve(web, sites):
    web.sites |= {f"{name}.test": pages for name, pages in sites.items()}
    return list(web.sites)


def test_odd_sites_give_their_form_without_a_browser(web, crawl, found, sql):
    hosts = serve(web, odd_sites.PLAIN | odd_sites.UNLINKED)
    crawl()
    assert hosts_of(found()) == set(hosts)
    assert not sql("SELECT url FROM pages WHERE url LIKE '%abc123%' OR url LIKE '%sess%id%'")


def test_odd_sites_give_their_form_in_the_browser(web, crawl, found):
    need(find_browser(), "Chromium and the render extra")
    hosts = serve(web, odd_sites.DRAWN)
    web.sites["cdn.vendor.test"] = odd_sites.VENDOR
    crawl("--render", "auto", seeds=[f"http://{host}/" for host in hosts])
    assert hosts_of(found()) == set(hosts)
    assert all(hit.method == "GET" and not hit.path.startswith("/trips") for hit in web.hits)


def test_a_page_with_an_error_status_is_no_evidence_of_what_it_lacks(web, crawl, found, outcomes, sql):
    hosts = serve(web, {name: {"/": page(form())} for name in ("menus", "moving", "reloading")})
    working = {f"working{number}.test": {"/": page(form(f"from{number}"), f"Line {number}")} for number in range(4)}
    web.sites |= working  # or the night would be our own outage
    crawl(command="nightly")
    web.sites["menus.test"] = {"/": Reply(page(odd_sites.PROSE + link("/about", "History")), 403)}
    web.sites["moving.test"] = {"/": Reply('<meta http-equiv=refresh content="0; /a">', 403), "/a": page()}
    web.sites["reloading.test"] = {"/": Reply(odd_sites.RELOAD, 403, {"Set-Cookie": "seen=1"})}
    crawl(command="nightly")
    assert found() == {f"http://{host}/": "unreachable" for host in hosts} | {
        f"http://{host}/": "live" for host in working
    }
    assert sql("SELECT DISTINCT cause FROM results WHERE status != 'live'") == [("http_403",)]
    assert "http://menus.test/about" not in outcomes()
