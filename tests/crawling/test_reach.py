from crawler.render.browser import find_browser
from tests.crawling import odd_sites
from tests.needs import need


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
