from types import SimpleNamespace

from crawler.frontier.held_sites import Host, Site
from crawler.items import Visit
from crawler.reading.examining import Examiner
from recognition.page import parse_page
from recognition.topics.folder import load_topic

MENU = "".join(f'<a href="/{number}">Shelf {number}</a>' for number in range(40))
WARES = MENU + "<p>Carbon rods, in stock.</p>" * 40
SLIGHT = WARES + "<p>Our shop is near the bus stop.</p>"
PLAIN = WARES + "<p>Buses leave every hour.</p>" * 10


def is_contact_page_examined(*bodies):
    """The first of the pages that were read before it is the seed's."""
    examiner = Examiner(load_topic("ticketing"), {"a.test": 1}, [])
    host = Host(1, "a.test", Site(1, "a.test"))

    def visit(depth):
        link = {"anchor": "Contact", "priority": 0.01, "strays": 0, "is_offer": False}
        return Visit(host, SimpleNamespace(url=f"http://a.test/{depth or ''}", depth=depth, **link))

    for depth, body in enumerate(bodies):
        examiner.note_subject(visit(depth), parse_page(body), has_form=False)
    return examiner.is_worth_it(visit(9), parse_page(WARES))


def test_a_site_is_no_longer_examined_once_it_seems_to_be_about_something_else():
    assert not is_contact_page_examined(WARES)
    assert is_contact_page_examined(SLIGHT, WARES)
    assert not is_contact_page_examined(SLIGHT, WARES, SLIGHT)


def test_one_early_page_on_the_subject_is_enough_and_short_pages_decide_nothing():
    assert is_contact_page_examined(SLIGHT, PLAIN, WARES, WARES, WARES)
    assert is_contact_page_examined(*["<p>Welcome</p>"] * 5)
