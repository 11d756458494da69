"""What is told, and what is not, night after night."""

import pytest

from crawler.download.failures import FetchFailed
from crawler.monitor.settle import refresh_stale
from formscout.web.marking import mark
from storage.reviews import get_review, reject_result, waiting_reviews
from tests.changes.nights import Moved, Nights, box, frame, hidden, offer, page

HOME, BOOK = "http://valley.test/", "http://valley.test/book"
EMBED, OTHER_VENDOR = "http://tickets.vendor.test/embed?station=4", "http://s4.cloud.test/h5/"
RETURN_DATE = '<label>Return date <input name="back"></label>'


@pytest.fixture
def begin(sqlite):
    def first_night(web, *seeds):
        nights = Nights(sqlite, {HOME: page(offer(BOOK))} | web, seeds or [HOME])
        nights.night()
        return nights

    return first_night


def vendors():
    return {EMBED: page(box("/q", hidden("station", 4)), "Vendor"), OTHER_VENDOR: page(box("/list"), "Cloud")}


def test_what_would_break_a_program_is_told_with_what_differs(begin):
    changes = {
        "action host: old.test → new.test; sells: vendor (old.test) → vendor (new.test)": (
            box("http://old.test/search"),
            box("http://new.test/search"),
        ),
        "action query: a=find → a=order": (box("/i.php?a=find"), box("/i.php?a=order")),
        "action query: st=330100 → st=330200": (box("/i.php?st=330100"), box("/i.php?st=330200")),
        "action: /search → /find": (box(), box("/find")),
        "method: get → post": (box(), box(method="post")),
        "hidden parameter added: sign": (box(), box(hidden=hidden("sign", "x"))),
        "hidden parameter removed: sign": (box(hidden=hidden("sign", "x")), box()),
        "date format: YYYY-MM-DD → DD/MM/YYYY": (box(), box(hint="DD/MM/YYYY")),
        "origin: from (text) → start (text)": (box(), box(origin="start")),
        "origin: from (text) → FROM (text)": (box(), box(origin="FROM")),
        "origin: j_idt12:from (text) → j_idt19:from (text)": (box(origin="j_idt12:from"), box(origin="j_idt19:from")),
        "return_date added: back (text)": (box(), box(more=RETURN_DATE)),
    }
    quiet = [
        (box(hidden=hidden("csrf", "9f3a77c1")), box(hidden=hidden("csrf", "02bd54e8"))),
        (box("/search?t=1798761600"), box("/search?t=1798848000")),
        (box("/(S(abc123def456ghi789jkl012))/search"), box("/(S(zyx987wvu654tsr321qpo098))/search")),
        (box("/search?r=0.82726"), box("/search?r=0.1120")),
        (box("/search?_=83726154"), box("/search?_=1120987")),
        (box("/search?execution=e1s1"), box("/search?execution=e2s1")),
        (box("/search?3-1.IFormSubmitListener"), box("/search?7-1.IFormSubmitListener")),
        (box("/search?p_auth=Xk7bQ2mZ"), box("/search?p_auth=rTwPLkdQ")),
        (box("search"), box("/search")),
        (box(), box(hint="")),
        tuple(box(more=f'<input name="{name}" style="display:none" tabindex="-1">') for name in ("hp_kqz", "hp_wbd")),
    ]
    pairs = {f"http://s{number}.test/": pair for number, pair in enumerate([*changes.values(), *quiet])}
    nights = begin({url: page(pair[0]) for url, pair in pairs.items()}, *pairs)
    nights.web |= {url: page(pair[1]) for url, pair in pairs.items()}
    nights.night()
    told = {event.url: event.detail for event in nights.events() if event.kind != "new"}
    assert told == dict(zip(pairs, changes, strict=False))


def test_a_station_that_drops_or_switches_its_vendor_is_told_while_the_form_lives_on(begin):
    nights = begin({BOOK: page(frame(EMBED))} | vendors())
    assert nights.offers() == [(HOME, "frame", "vendor.test", EMBED)]
    nights.web[BOOK] = page(offer(OTHER_VENDOR))
    assert [nights.night(), nights.night()] == [[], [("offer_switched", BOOK, HOME)]]
    assert nights.offers() == [(HOME, "link", "cloud.test", OTHER_VENDOR)]
    nights.web[BOOK] = page(f'<div>Partners: <a href="{OTHER_VENDOR}">Buy tickets</a></div>')
    assert [nights.night(), nights.night()] == [[], [("offer_removed", BOOK, HOME)]]
    assert nights.events()[-1].detail.endswith("sells: vendor (cloud.test) → none")
    assert nights.offers() == [] and set(nights.statuses().values()) == {"live"}


def test_an_offer_outlasts_new_words_a_new_token_a_new_page_and_outages(begin):
    signed = [f"{EMBED}&sign={token}" for token in ("kq83hd72nx91ma04", "zp27fj38cw65ub19")]
    nights = begin({BOOK: page(offer(signed[0])), signed[0]: vendors()[EMBED]})
    buy = "http://valley.test/buy"
    for change in (
        {BOOK: page(offer(signed[0], "Click me"))},
        {BOOK: page(offer(signed[1])), signed[0]: 403, signed[1]: 503},
        {signed[1]: vendors()[EMBED]},
        {HOME: "<p>Zzz</p>", BOOK: "<p>Zzz</p>"},
        {HOME: page(offer(buy)), BOOK: 404, buy: page(frame(signed[1]))},
    ):
        nights.web |= change
        assert nights.night() == [] and len(nights.offers()) == 1
    assert nights.statuses() == {signed[1]: "live"}


def test_a_vendors_change_concerns_every_station_that_links_to_it(begin):
    seeds, portal, query = ["http://a.test/", "http://b.test/"], "http://portal.test/", "http://portal.test/query"
    web = dict.fromkeys(seeds, page(offer(portal))) | {
        portal: page(offer(query), "Portal"),
        query: page(box(), "Portal"),
    }
    nights = begin(web | {"http://c.test/": page()}, *seeds, "http://c.test/")
    nights.web[query] = page(box(method="post"), "Portal")
    assert nights.night() == [("form_changed", query, *seeds)]
    nights.web["http://c.test/"] = page(offer(portal))
    assert nights.night() == [("offer_added", "http://c.test/", "http://c.test/")]
    nights.web["http://d.test/"] = page(offer(portal))
    nights.add_seed("http://d.test/")
    assert nights.night() == [] and len(nights.offers()) == 4


@pytest.mark.parametrize("closure", [page("<p>This branch has closed.</p>"), 404, Moved("http://group.test/")])
@pytest.mark.parametrize("are_alike", [False, True])
def test_a_branch_that_closes_has_not_moved_to_another(begin, closure, are_alike):
    branches = [f"http://group.test/st{number}/" for number in range(3)]
    web = {url: page(box(hidden=hidden("st", 0 if are_alike else number))) for number, url in enumerate(branches)}
    nights = begin(web | {"http://group.test/": page("".join(map(offer, branches)))}, *branches)
    nights.web[branches[0]] = closure
    assert [told[1:] for told in nights.night() + nights.night()] == [(branches[0], branches[0])]
    assert [one.kind for one in nights.events() if one.kind not in ("new", "unreachable")] == ["gone"]
    assert [seed for seed, *_ in nights.offers()] == branches[1:]


def test_one_of_several_branches_with_the_same_form_may_change_it(begin):
    branches = [f"http://group.test/st{number}/" for number in range(3)]
    nights = begin(dict.fromkeys(branches, page(box())), *branches)
    nights.web[branches[0]] = page(box(method="post"))
    assert nights.night() + nights.night() == [("offer_switched", branches[0], branches[0])]
    assert nights.events()[-1].detail.endswith("method: get → post")


def test_one_box_is_one_result_and_keeps_its_id_wherever_it_goes(begin):
    towns = [f"http://www.valley.test/tickets/{town}" for town in ("york", "hull")]
    web = {url: page(box(url, hidden("back_to", url[22:]))) for url in towns}
    nights = begin(web | {HOME: page(box("/", hidden("back_to", "/")) + "".join(map(offer, towns)))})
    assert len(nights.results()) == 1
    secure, renamed = "https://www.valley.test/", "https://dale.test/"
    nights.web = {HOME: Moved(secure), secure: page(box("/", hidden("back_to", "/")))}
    assert nights.night() == []
    buy = f"{renamed}buy"
    nights.web = {HOME: Moved(renamed), secure: Moved(renamed), renamed: page(offer(buy), "Dale")}
    nights.web[buy] = page(box("/buy", hidden("back_to", "/")), "Dale")
    assert nights.night() == []
    assert [(one.id, one.url) for one in nights.results()] == [(1, buy)]
    assert nights.offers() == [(HOME, "own", None, buy)]


def test_a_form_that_comes_back_different_says_how(begin):
    nights = begin({BOOK: page(box())})
    nights.web[BOOK] = page("<h1>Page not found</h1>")
    assert [nights.night(), nights.night()] == [[], [("page_removed", BOOK, HOME)]]
    nights.web[BOOK] = page(box(more=RETURN_DATE))
    assert nights.night() == [("back", BOOK, HOME)]
    assert nights.events()[-1].detail == "return_date added: back (text); sells: none → web"


def test_a_flipping_page_is_told_once_and_again_when_a_version_has_held_for_three_nights(begin):
    old, new = page(box()), page(box(more=RETURN_DATE))
    nights, told = begin({BOOK: old}), []
    for version, days in [(new, 1), (old, 1), (new, 1), (old, 1), (old, 0), (old, 0), (old, 1), (old, 1), (old, 1)]:
        nights.web[BOOK] = version
        told.append(len(nights.night(days)))
    assert told == [1, 0, 0, 0, 0, 0, 0, 1, 0]


def test_outages_count_in_days_and_end_as_gone(begin):
    nights = begin({BOOK: page(box()), "http://b.test/": page(frame(EMBED))} | vendors(), HOME, "http://b.test/")
    nights.web |= {BOOK: 403, "http://b.test/": 503}
    told = [nights.night(days) for days in [1, 0, 0, 0, *[1] * 14]]
    assert told[16] == [
        ("unreachable_too_long", "http://b.test/", "http://b.test/"),
        ("unreachable_too_long", BOOK, HOME),
    ]
    assert not any(told[:16] + told[17:])
    assert [one.facts["nights"] for one in nights.events() if one.code == "still_unreachable"] == [3]
    nights.web |= {BOOK: page(box()), "http://b.test/": page(frame(EMBED))}
    assert [code for code, *_ in nights.night()] == ["back", "offer_back"]


def test_our_own_judgement_is_no_change(sqlite):
    nights = Nights(sqlite, {HOME: page(box())}, [HOME])
    assert nights.night(threshold=0.99999) == [] and nights.results() == []
    assert nights.night() == [] and nights.statuses() == {HOME: "live"}
    for _ in range(3):
        assert nights.night(threshold=0.99999) == [] and nights.statuses() == {HOME: "live"}
    nights.web[HOME] = page(box(method="post"))
    assert nights.night(threshold=0.99999) == [("form_changed", HOME, HOME)]
    nights.web |= {HOME: Moved(BOOK), BOOK: page(box(method="post"))}
    assert nights.night(threshold=0.99999) == []
    nights.web[BOOK] = page()
    assert [nights.night(threshold=0.99999) for _ in range(2)] == [[], [("no_form", BOOK, HOME)]]


def test_a_form_whose_fields_now_serve_another_purpose_is_gone(begin):
    nights = begin({BOOK: page(box())})
    labels = {"from": "Name", "to": "E-mail", "day": "Message"}
    fields = "".join(f'<label>{label} <input name="{name}"></label>' for name, label in labels.items())
    nights.web[BOOK] = page(f'<h2>Write to us</h2><form action="/search">{fields}<button>Send</button></form>')
    assert [nights.night(), nights.night()] == [[], [("no_form", BOOK, HOME)]]


def test_no_text_of_a_page_fails_a_night(database):
    nights = Nights(database, {HOME: page(box())}, [HOME])
    nights.night()
    nights.web[HOME] = page(box("/se%00arch?a=%00", hidden("a&#0;\x00", "%00&#xd800;")), "A\x00B&#xd800;")
    assert nights.night() == [("form_changed", HOME, HOME)]


@pytest.mark.parametrize("last_written", ["</nav>", '<input name="day" placeholder="YYYY-MM-DD">'])
def test_a_page_whose_program_died_halfway_is_no_evidence(begin, last_written):
    whole = page(box(more=RETURN_DATE))
    nights = begin({BOOK: whole})
    nights.web[BOOK] = whole[: whole.index(last_written) + len(last_written)]
    assert nights.night() == []
    nights.web[BOOK] = page(box()).removesuffix("</body></html>")
    assert nights.night() == [("form_changed", BOOK, HOME)]


@pytest.mark.parametrize(
    "in_its_place",
    [
        page("<p>Huduma imefungwa kwa sasa.</p>"),
        page('<div id="booking"></div>'),
        page("<p>Season tickets for pupils are no longer sold online.</p>"),
        page().removesuffix("</body></html>"),
        Moved("http://hosting.test/unpaid"),
    ],
)
def test_a_loss_is_seen_at_once_and_told_on_its_second_night(begin, in_its_place):
    stranger = page("<p>Dear customer, please write to us.</p>" * 9, "Hosting Ltd")
    nights = begin({BOOK: page(box()), "http://hosting.test/unpaid": stranger})
    nights.web[BOOK] = in_its_place
    assert nights.night() == [] and nights.night(days=0) == []
    assert [(one.status, one.cause) for one in nights.results()] == [("unreachable", "form_missing")]
    assert (nights.rows()[HOME].verdict, nights.rows()[HOME].sells) == ("unreachable", "web")
    assert nights.night() == [("no_form", BOOK, HOME)]


@pytest.mark.parametrize(
    ("in_its_place", "code"),
    [(404, "page_removed"), (page("<p>We no longer sell tickets online. Thank you.</p>"), "no_form")],
)
def test_a_loss_that_is_proved_is_told_at_once(begin, in_its_place, code):
    nights = begin({BOOK: page(box())})
    nights.web[BOOK] = in_its_place
    assert nights.night() == [(code, BOOK, HOME)]
    assert ("no longer sell" in nights.events()[-1].detail) is (code == "no_form")


def test_a_host_that_answers_404_throughout_proves_nothing_in_one_night(begin):
    nights = begin({BOOK: page(box())})
    nights.web.clear()
    assert [nights.night(), nights.night()] == [[], [("page_removed", BOOK, HOME)]]


@pytest.mark.parametrize(
    ("in_its_place", "said"),
    [
        (page("<p>Online booking is closed for maintenance until Monday.</p>"), "until Monday"),
        ("<title>Hosting</title><p>Zzz.</p>", "neither the site's title"),
    ],
)
def test_a_pause_or_a_stand_in_waits_as_long_as_any_outage(begin, in_its_place, said):
    nights = begin({BOOK: page(box())})
    nights.web[BOOK] = in_its_place
    assert not any(nights.night() for _ in range(13))
    assert said in nights.results()[0].said
    assert nights.night() == [("unreachable_too_long", BOOK, HOME)]


def test_a_page_that_its_site_no_longer_links_to_is_no_offer(begin):
    nights = begin({BOOK: page(box())})
    nights.web[HOME] = page(offer(BOOK, "Off we go"))
    assert nights.night() + nights.night() == []
    nights.web[HOME] = page()
    assert [nights.night() for _ in range(3)] == [[], [("offer_removed", BOOK, HOME)], []]
    assert nights.events()[-1].detail.startswith("the site no longer links to the page")
    nights.web[HOME] = page(offer(BOOK))
    assert nights.night() == [("offer_back", BOOK, HOME)]


def test_an_offer_behind_a_link_that_promises_nothing_is_not_taken_for_unlinked(begin):
    nights = begin({HOME: page(offer(BOOK, "Lighthouse")), BOOK: page(box())})
    assert (nights.rows()[HOME].verdict, nights.rows()[HOME].sells) == ("found", "web")
    assert nights.night() == nights.night() == []
    assert nights.rows()[HOME].verdict == "found"


@pytest.mark.parametrize(("in_its_place", "shown_on"), [(page(frame(EMBED)), BOOK), (Moved(EMBED), HOME)])
def test_a_switch_from_an_own_form_to_a_vendors_is_one_event(begin, in_its_place, shown_on):
    nights = begin({BOOK: page(box())} | vendors())
    nights.web[BOOK] = in_its_place
    assert [nights.night() for _ in range(3)] == [[], [("offer_switched", shown_on, HOME)], []]
    facts = next(one.facts for one in nights.events() if one.code == "offer_switched")
    assert (facts["from"], facts["to"], facts["vendor"]) == ("web", "vendor", "vendor.test")
    assert nights.statuses() == {BOOK: "gone", EMBED: "live"}


def test_a_vendors_form_that_stands_in_for_one_night_is_no_change(begin):
    nights = begin({BOOK: page(box())} | vendors())
    for body in (frame(EMBED), box(), box()):
        nights.web[BOOK] = page(body)
        assert nights.night() == []
    assert nights.offers() == [(HOME, "own", None, BOOK)]


def test_an_operator_that_starts_switches_and_stops_without_any_form_is_told(begin):
    nights = begin({HOME: page("<p>Tickets are sold at the ticket office.</p>")})
    told = []
    for body in (
        offer("http://till.test/valley", "Buy tickets online"),
        offer("http://desk.test/v", "Buy tickets online"),
        "",
    ):
        nights.web[HOME] = page(f"<p>Tickets are sold at the ticket office.</p>{body}")
        assert [code for code, *_ in nights.night() + nights.night()] == ["sells_changed"]
        told.append(nights.events()[-1].detail.partition(";")[0])
    assert told == [
        "sells: counter → vendor (till.test)",
        "sells: vendor (till.test) → vendor (desk.test)",
        "sells: vendor (desk.test) → counter",
    ]


def test_a_copy_in_another_language_is_the_same_form(begin):
    german = """<h2>Busfahrkarten</h2><form action="/de/suche"><input type="hidden" name="l" value="de">
        <label>Von <input name="from"></label><label>Nach <input name="to"></label>
        <label>Datum <input name="day"></label><button>Verbindung suchen</button></form>"""
    nights = begin({BOOK: page(box("/en/search", hidden("l", "en")))})
    nights.web |= {HOME: page(offer(BOOK) + offer(f"{HOME}de", "Tickets kaufen")), f"{HOME}de": page(german)}
    assert nights.night() == [] and len(nights.results()) == 1 and f"{HOME}de" in nights.asked


@pytest.mark.parametrize("name", ["station", "sourceStation", "pageId"])
def test_a_stable_hidden_value_tells_forms_apart_whatever_its_name(begin, name):
    urls = [f"{BOOK}/{number}" for number in range(45)]
    web = {url: page(box(hidden=hidden(name, number))) for number, url in enumerate(urls)}
    nights = begin(web | {HOME: page("".join(map(offer, urls)))})
    assert len(nights.results()) == 45
    reject_result(nights.database, 7)
    assert nights.night() == []
    assert [one.id for one in nights.results() if one.rejected] == [7]


def test_a_hidden_value_that_differs_with_each_fetch_tells_nothing_apart(begin):
    numbers = iter(range(100, 999))
    urls = [f"{BOOK}/{town}" for town in ("york", "hull", "ely")]
    web = dict.fromkeys(urls, lambda: page(box(hidden=hidden("visit", next(numbers)))))
    nights = begin(web | {HOME: page("".join(map(offer, urls)))})
    assert nights.night() == [] and len(nights.results()) == 1


PORTAL = '<title>Guest Wi-Fi</title><h1>Welcome</h1><a href="/terms">Terms</a> <a href="/help">Help</a>'


@pytest.mark.parametrize("everywhere", [PORTAL, 403, FetchFailed("proxy"), Moved("http://portal.test/")])
def test_our_own_outage_changes_nothing_and_is_no_night(begin, everywhere):
    seeds = [f"http://s{number}.test/" for number in range(4)]
    usual = {seed: page(box(), f"Line {seed}") for seed in seeds}
    nights = begin(usual, *seeds)
    before = nights.rows(), nights.results(), nights.events()
    nights.web, nights.elsewhere = {"http://portal.test/": PORTAL}, everywhere
    for _ in range(3):
        nights.night()
        assert nights.report.failed and "4 of 4 sites" in nights.report.run.error
    assert (nights.rows(), nights.results(), nights.events()) == before
    nights.web, nights.elsewhere = usual | {seeds[0]: page(title=f"Line {seeds[0]}")}, 404
    assert [nights.night(), nights.night()] == [[], [("no_form", seeds[0], seeds[0])]]


def test_one_run_with_a_wrong_clock_does_no_lasting_harm(begin):
    nights = begin({BOOK: page(box())})
    nights.night(days=365)
    nights.web = {HOME: page(offer(f"{HOME}buy")), f"{HOME}buy": page(box())}
    assert nights.night(days=-364) == [] and nights.statuses() == {f"{HOME}buy": "live"}
    nights.web[f"{HOME}buy"] = page()
    assert [nights.night(), nights.night()] == [[], [("no_form", f"{HOME}buy", HOME)]]


def test_on_a_site_about_something_else_only_the_pages_that_name_the_topic_are_examined(begin):
    news = "".join(f"<p>The council met on day {day} to talk about the library.</p>" for day in range(60))
    menu = "".join(offer(f"{HOME}ward/{ward}", f"Ward {ward}") for ward in range(9))
    by_phone = "<p>To book ferry tickets, please call our office on 01632 960 123.</p>"
    web = {HOME: page(menu + news, "Town hall"), f"{HOME}ward/1": page(menu + by_phone, "Island ferry")}
    web[f"{HOME}ward/2"] = page(menu + "<p>Buy tickets for the concert in our app.</p>", "Culture")
    nights = begin(web)
    for _ in range(2):
        assert [one["channel"] for one in nights.rows()[HOME].channels] == ["phone"]
        assert nights.night(days=20) == []


def told_by_night(nights, count):
    return [[code for code, *_ in nights.night()] for _ in range(count)]


@pytest.mark.parametrize(
    "notice",
    [
        "<aside><p>Ticket sales are temporarily unavailable because of maintenance.</p></aside>",
        "<header><p>Online booking is closed for maintenance until Monday.</p></header>",
        "<p>Estamos mejorando la web de compra. Volvemos el lunes.</p>",
    ],
)
def test_a_pause_is_one_wherever_it_stands_and_in_two_sentences(begin, notice):
    nights = begin({BOOK: page(box())})
    nights.web[BOOK] = page(notice)
    assert told_by_night(nights, 4) == [[]] * 4


def test_a_sentence_that_stood_beside_the_form_is_no_pause_and_hides_none(begin):
    always = "<p>Online booking is unavailable for maintenance every night from 2 to 3 am.</p>"
    seeds = [f"http://{name}.test/" for name in ("main", "footer", "paused")]
    standing = dict(zip(seeds, [always, f"<footer>{always}</footer>", always], strict=True))
    nights = begin({seed: page(box() + said) for seed, said in standing.items()}, *seeds)
    nights.web = {seed: page(said) for seed, said in standing.items()}
    nights.web[seeds[2]] = page(f"{always}<p>Our booking system is down for now, please try again later.</p>")
    assert [[url for _, url, _ in nights.night()] for _ in range(5)] == [[], [seeds[1]], [seeds[0]], [], []]


@pytest.mark.parametrize(
    ("in_its_place", "code", "sells"),
    [
        (offer(OTHER_VENDOR), "offer_switched", "vendor"),
        ("<p>To book tickets, call us on 01632 960 123.</p>", "page_removed", "phone"),
    ],
)
def test_a_vendor_that_is_left_and_takes_the_page_down_is_one_event(begin, in_its_place, code, sells):
    other, its_form = "http://dale.test/", "http://tickets.vendor.test/dale"
    web = {BOOK: page(offer(EMBED, "Buy tickets online")), other: page(frame(its_form)), its_form: page(box())}
    nights = begin(web | vendors(), HOME, other)
    nights.web |= {BOOK: page(in_its_place), EMBED: 404}
    assert told_by_night(nights, 3) == [[code], [], []]
    facts = next(one.facts for one in nights.events() if one.code == code)
    assert (facts["from_vendor"], facts["to"]) == ("vendor.test", sells)


PHONE = "<p>To book tickets, call us on 01632 960 123.</p>"
COUNTER = "<p>Tickets are sold at the ticket office.</p>"


def selling_site(name, shown):
    """`shown` is what its ticket page has, or the whole site's pages by their paths."""
    home = f"http://{name}.test/"
    if isinstance(shown, dict):
        return {home + path: answer for path, answer in shown.items()}
    return {home: page(offer(f"{home}book"), name), f"{home}book": page(shown, name) if shown != 404 else 404}


def turns_of(begin, stories, nights_played):
    """Return each site's events as night, code and `sells`. An answer must change with an event, and only then."""

    def web_on(night):
        sites = [selling_site(name, story[min(night, len(story) - 1)]) for name, story in stories.items()]
        return {url: answer for site in sites for url, answer in site.items()}

    names = {f"http://{name}.test/": name for name in stories}
    nights, turns = begin(web_on(0), *names), {}
    for night in range(1, nights_played):
        before, nights.web = nights.rows(), web_on(night)
        told = nights.night()
        after = nights.rows()
        for code, _, *seeds in told:
            for seed in seeds:
                turns.setdefault(names[seed], []).append((night, code, after[seed].sells))
        flipped = {seed: (before[seed].sells, after[seed].sells) for seed in names}
        events = [one for one in nights.events() if one.run_id == nights.report.run.id and "to" in one.facts]
        assert {
            seed: pair for seed, pair in flipped.items() if pair[0] != pair[1] and {*pair} != {"none", "unknown"}
        } == {seed: (one.facts["from"], one.facts["to"]) for one in events for seed in one.seeds}
    assert nights.rows() == nights.rows_answered_one_by_one()
    return turns, nights


def test_an_answer_changes_on_the_night_of_its_event_and_a_mere_mention_waits_for_two_weeks(begin):
    ended = "<p>We no longer sell tickets online. Thank you.</p>"
    parked = dict.fromkeys(["", "book"], "<title>For sale</title><h1>This domain is for sale</h1>")
    stories = {
        "stops": ['<p>Scan the QR code with WeChat to buy your ticket.</p><img src="/qr.png">', ""],
        "switches": [PHONE, COUNTER],
        "removed": [PHONE, 404, PHONE],
        "rewords": [PHONE, "", "", PHONE],
        "drops": [PHONE, ""],
        "news": ["", "<p>New ticket machines at the central station.</p>", ""],
        "opens": ["", COUNTER],
        "denies": [box(), box() + ended, box() + ended, {"": page(offer("/book")), "book": 503}, box()],
        "lapses": [PHONE, parked, PHONE, parked],
    }
    assert turns_of(begin, stories, 16)[0] == {
        "stops": [(2, "sells_changed", "none")],
        "switches": [(2, "sells_changed", "counter")],
        "removed": [(1, "sells_changed", "none"), (2, "sells_changed", "phone")],
        "drops": [(14, "sells_changed", "none")],
        "opens": [(15, "sells_changed", "counter")],
        "denies": [(1, "sells_changed", "none"), (5, "sells_changed", "web")],
        "lapses": [(4, "sells_changed", "unknown")],
    }


def test_a_seed_that_merges_into_another_has_switched_to_its_way_to_sell(begin):
    def into(name):
        return dict.fromkeys(["", "book"], Moved(f"http://{name}.test/"))

    stories = {
        "buyer": [box()],
        "caller": [PHONE],
        "bought": [box(), into("buyer")],
        "left-up": [box(), {"": Moved("http://buyer.test/"), "book": page(box())}],
        "one-night": [box(), into("buyer"), box()],
        "gains": [PHONE, into("buyer")],
        "loses": [box(), into("caller")],
        "tenant": [offer("http://till.test/valley", "Buy tickets online"), into("buyer")],
    }
    turns, nights = turns_of(begin, stories | {f"steady{number}": [""] for number in range(5)}, 5)
    assert turns == {
        "bought": [(2, "offer_switched", "web")],
        "left-up": [(2, "offer_switched", "web")],
        "gains": [(1, "offer_added", "web")],
        "loses": [(2, "no_form", "phone")],
        "tenant": [(2, "offer_added", "web")],
    }
    [loss] = [one.detail for one in nights.events() if one.code == "no_form"]
    assert loss == "the page now leads to http://caller.test/; sells: web → phone"


def test_a_row_no_longer_rests_on_a_page_that_was_unlinked(begin):
    nights = begin({BOOK: page(offer("http://till.test/valley", "Buy tickets online"))})
    nights.web[HOME] = page()
    assert told_by_night(nights, 2) == [[], ["sells_changed"]]
    assert (nights.rows()[HOME].sells, nights.rows()[HOME].check) == ("none", None)


def test_a_site_that_is_on_another_domain_for_a_night_or_for_good_keeps_its_answer(begin):
    def site(home):
        menu = offer(f"{home}book", "Buy tickets online")
        by_phone = page(menu + "<p>To book tickets, call us on 01632 960 123.</p>")
        return {home: page(menu), f"{home}about": page(menu), f"{home}book": by_phone}

    moved = site("http://dale.test/") | {url: Moved(url.replace("valley", "dale")) for url in site(HOME)}
    nights = begin(site(HOME))
    for web in (moved, site(HOME), site(HOME), moved, moved):
        nights.web = web
        assert nights.night() == [] and nights.rows()[HOME].sells == "phone"


def test_a_new_link_to_a_page_that_was_missing_is_followed_that_night(begin):
    nights = begin({})
    nights.web[HOME] = page()
    nights.night()
    nights.web |= {HOME: page(offer(BOOK)), BOOK: page(box())}
    assert nights.night() == [("found", BOOK, HOME)]


@pytest.mark.parametrize(
    "change",
    [
        {HOME: page(box("/find"))},
        {HOME: page(box("http://other.test/find"))},
        {HOME: page(offer(BOOK)), BOOK: page(box("/find"))},
        {HOME: Moved("http://dale.test/"), "http://dale.test/": page(box())},
    ],
)
def test_a_wrong_mark_follows_its_form_to_a_new_action_page_or_domain(begin, change):
    nights = begin({HOME: page(box())})
    reject_result(nights.database, 1)
    nights.web |= change
    assert told_by_night(nights, 2) == [[], []]
    assert [one.rejected for one in nights.results()] == [True]


def test_a_search_for_times_that_is_marked_as_wrong_suggests_no_sale(begin):
    times = box().replace("Bus tickets", "Bus timetable").replace("Search buses", "Show times")
    nights = begin({HOME: page(times + "<footer><p>You can buy your tickets online.</p></footer>")})
    assert ([one.purpose for one in nights.results()], nights.rows()[HOME].sells) == (["lookup"], "web")
    reject_result(nights.database, 1)
    assert nights.night() == [] and nights.rows()[HOME].sells == "none"


def test_a_mark_answers_anew_only_the_rows_that_it_can_change(begin):
    doubtful = """<form action="/"><label>Departure <input name="a"></label>
        <label>Destination <input name="b"></label><button>Go</button></form>"""
    bodies = {"http://a.test/": frame(EMBED), "http://b.test/": offer(EMBED), "http://c.test/": offer(OTHER_VENDOR)}
    web = {seed: page(body) for seed, body in bodies.items()} | vendors() | {BOOK: page(box())}
    nights = begin(web | {OTHER_VENDOR: page(doubtful)}, HOME, *bodies)

    def found():
        return [seed for seed, row in sorted(nights.rows().items()) if row.verdict == "found"]

    review = reject_result(nights.database, next(one.id for one in nights.results() if one.url == EMBED))
    assert sorted(seed for seed, row in nights.rows().items() if row.stale) == ["http://a.test/", "http://b.test/"]
    refresh_stale(nights.database)
    assert found() == [HOME]
    mark(nights.database, get_review(nights.database, review), None)
    assert found() == ["http://a.test/", "http://b.test/", HOME]
    [missed] = waiting_reviews(nights.database, 5)
    mark(nights.database, get_review(nights.database, missed["id"]), True)
    assert found() == [*bodies, HOME]


def test_a_second_form_with_the_same_fields_is_found_also_on_the_night_after_learning(begin):
    nights = begin({BOOK: page(box())})
    nights.web[BOOK] = page(box("/ferries") + box())
    assert nights.night(threshold=0.6) == [("found", BOOK, HOME)]


@pytest.mark.parametrize(
    "in_its_place",
    [
        lambda seed: f"<title>Access to {seed} is denied</title>{PORTAL}",
        lambda seed: PORTAL + offer("http://railway.test/buy", "Buy tickets online"),
        lambda seed: FetchFailed("tls") if seed.startswith("https") else PORTAL,
    ],
)
def test_a_portal_is_our_outage_though_it_names_the_site_sells_tickets_or_fails_https(begin, in_its_place):
    seeds = [f"{scheme}://s{number}.test/" for number, scheme in enumerate(["http", "https"] * 2)]
    nights = begin({seed: page(box(), f"Line {seed}") for seed in seeds}, *seeds)
    nights.web = {seed: in_its_place(seed) for seed in seeds}
    for _ in range(2):
        assert nights.night() == [] and "4 of 4 sites" in nights.report.run.error


def test_a_wrong_mark_does_not_pass_to_its_twin_beside_it(begin):
    nights = begin({BOOK: page(box() + box("/ferries"))})
    reject_result(nights.database, 1)
    nights.web[BOOK] = page(box("/boats"))
    assert told_by_night(nights, 2) == [["form_changed"], []]


def test_a_sites_only_form_keeps_its_id_on_a_page_with_another_number_and_on_the_mobile_host(begin):
    buy, mobile = f"{HOME}buy", "http://m.valley.test/buy"
    nights = begin({BOOK: page(box(hidden=hidden("node", 31)))})
    nights.web = {HOME: page(offer(buy))} | dict.fromkeys([buy, mobile], page(box(hidden=hidden("node", 77))))
    assert nights.night() == []
    nights.web[HOME] = page(offer(buy) + offer(mobile))
    assert nights.night() == [] and mobile in nights.asked and nights.statuses() == {buy: "live"}


def test_a_link_whose_label_begins_like_frame_is_none(begin):
    nights = begin({HOME: page(offer("http://board.test/", "Framework agreements")), "http://board.test/": 503})
    assert nights.rows()[HOME].verdict == "none"


def test_a_seed_owns_the_new_domain_whose_inner_page_it_redirects_to(begin):
    inner, buy = "http://dale.test/about/welcome-to-dale", "http://dale.test/buy"
    nights = begin({HOME: Moved(inner), inner: page(offer(buy)), buy: page(box())})
    assert nights.rows()[HOME].sells == "web"


def test_a_change_on_the_night_after_learning_is_told_as_on_any_other(begin):
    other, its_page = "http://dale.test/", "http://dale.test/book"
    web = {BOOK: page(offer("http://till.test/valley", "Buy tickets online")), other: page(box())}
    nights = begin(web | vendors(), HOME, other)
    nights.web |= {BOOK: page(), other: page(offer(its_page)), its_page: page(offer(EMBED))}
    told = [nights.night(threshold=0.6) for _ in range(2)]
    assert told == [[], [("offer_switched", its_page, other), ("sells_changed", BOOK, HOME)]]


def test_an_advert_for_other_tickets_comes_and_goes_untold(begin):
    by_phone = "<p>To book a seat, please call our office on 01632 960 123.</p>"
    adverts = [
        offer("http://moorfair.test/tickets", "Get your tickets for Moorfair today"),
        offer("http://aquarium.test/shop", "See the aquarium: book tickets now"),
        "",
        "",
    ]
    nights = begin({HOME: page(by_phone)})
    for advert in adverts:
        nights.web[HOME] = page(f"{by_phone}<div>{advert}</div>")
        assert nights.night() == []
        row = nights.rows()[HOME]
        assert row.sells == "phone" or row.check
