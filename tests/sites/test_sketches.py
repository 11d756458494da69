"""How a few hundred sketched operators sell, after one night on them all."""

from crawler.monitor.doubts import Check
from storage.crawl.offers import ONLINE
from tests.changes.nights import Nights, box, offer, page
from tests.sites.sketches import read_sketches, survey

MISJUDGED = "!"


def test_each_sketch_is_judged_rightly_unless_it_is_marked(sqlite):
    right, web = read_sketches()
    rows = survey(sqlite, right, web)
    wrong = {seed: rows[seed].sells for seed, sells in right.items() if not {MISJUDGED, rows[seed].sells} & set(sells)}
    assert wrong == {}
    assert all(row.channels[0]["quote"] for row in rows.values() if row.sells in ONLINE)


def test_a_likely_sale_asks_for_a_check_and_is_never_told_as_a_change(sqlite):
    home = "http://valley.test/"
    nights = Nights(sqlite, {home: page(offer("http://till.test/", "Tickets"))}, [home])
    nights.elsewhere = 403
    nights.night()
    row = nights.rows()[home]
    assert (row.sells, row.channels[0]["vendor"], bool(row.check)) == ("vendor", "till.test", True)
    nights.web[home] = page()
    assert [nights.night() for _ in range(3)] == [[], [], []]
    assert nights.rows()[home].sells == "none"


def test_a_sentence_about_what_another_firm_sells_is_no_proof(sqlite):
    home = "http://valley.test/"
    other = '<a href="http://www.farcoaches.test/">Far Coaches</a> sells coach tickets to the capital online.'
    nights = Nights(sqlite, {home: page(f"<p>Tickets are sold on the bus.</p><p>{other}</p>")}, [home])
    nights.elsewhere = 403
    nights.night()
    row = nights.rows()[home]
    assert row.check and "counter" in [one["channel"] for one in row.channels]


def test_a_shop_s_login_and_a_season_pass_sell_no_tickets(sqlite):
    shop, line = "http://rods.test/", "http://valley.test/"
    wares = "".join(f"<p>Carbon rod number {number}, in stock.</p>" for number in range(40))
    application = box().replace("Bus tickets", "Apply for a season pass").replace("Search buses", "Continue")
    web = {shop: page(f"<p>Please log in to place your order.</p>{wares}", "Rods"), line: page(application)}
    nights = Nights(sqlite, web, web)
    nights.night()
    assert [(row.sells, row.check) for _, row in sorted(nights.rows().items())] == [
        ("none", Check.OFF_TOPIC),
        ("none", None),
    ]
    assert nights.results() == []
