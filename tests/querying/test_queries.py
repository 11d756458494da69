import random
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from formscout.inputs.filters import select_results
from storage.queries.changes import ChangeFilter, changes_of_run, stream_changes
from storage.queries.paging import Window
from storage.queries.results import list_sites, search_results, stream_results
from storage.queries.runs import get_run, page_of_runs
from storage.queries.selection import Selection, Sort
from storage.schema import now
from storage.text.folding import search_text, search_words
from tests.querying.rows import add_event, add_result, add_run, add_sample, day, fields


def ids(database, **filters):
    return [row["id"] for row in stream_results(database, select_results(**filters))]


def test_search_finds_words_in_any_script_and_spelling(database):
    pages = [
        ("https://a.test/", "北京长途汽车票", ["北京", "京", "汽车票 北京", "%E5%8C%97%E4%BA%AC"]),
        ("https://b.test/", "БИЛЕТЫ на автобус", ["билеты", "АВТОБУС", '"билеты на"']),
        ("https://c.test/", "Straße nach ZÜRICH", ["STRASSE", "zürich", "zurich", "ＺＵＲＩＣＨ"]),
        ("https://d.test/", "IĞDIR İzmir ΟΔΟΣ", ["ığdır", "izmir", "οδός"]),
        ("https://e.test/", "จองตั๋วรถทัวร์ 고속버스예매 ﾊﾞｽ", ["ตั๋ว", "버스", "バス"]),
        ("https://xn--fiqs8s.test/%E8%B4%AD%E7%A5%A8", "", ["中国", "购票", "xn--fiqs8s.test"]),
        ("https://g.test/my_trip", "100% O'Hare", ["%", "_", "o'hare", "G.test/my"]),
    ]
    for url, title, _ in pages:
        add_result(database, url, title)
    labelled = add_result(database, "https://h.test/", fields=fields(origin="始 发 站"))
    for number, (_, _, queries) in enumerate(pages, 1):
        assert {query: ids(database, search=query) for query in queries} == {query: [number] for query in queries}
    assert ids(database, search="始发站") == [labelled]
    for nothing in ("北京 билеты", '"на билеты"', "京北", "\\", "' OR 1=1 --", "a\0\udcffb"):
        assert ids(database, search=nothing) == []


def test_chinese_scripts_find_each_other_and_punctuation_parts_words(database):
    taiwan = add_result(database, "https://a.test/", "台灣高鐵：臺北—乾隆站訂票")
    mainland = add_result(database, "https://b.test/", "沈阳长途汽车 发车时间")
    for query in ("台湾", "臺灣", "高铁，订票", "《高鐵》、台北。", "台北-高铁", "台北→高铁", "乾", "訂票？"):
        assert ids(database, search=query) == [taiwan], query
    for query in ("瀋陽", "長途；發車", "「沈阳」（时间）", "沈阳,汽车"):
        assert ids(database, search=query) == [mainland], query
    assert ids(database, search="高铁，汽车") == ids(database, search="。") == []


@given(st.text(max_size=12), st.text("aZéßİǅ北京票乾臺薴ыЖΣ버", min_size=1, max_size=6), st.text(max_size=12))
def test_any_part_of_a_title_finds_it_in_either_case(before, word, after):
    text = search_text(f"{before}-{word}-{after}", "https://a.test/", {})
    assert all(part in text for part in search_words(f"{word.upper()} {word.lower()}"))


def test_very_long_text_fits_the_index(database):
    noise = "".join(map(chr, random.Random(1).choices(range(0x4E00, 0x9FFF), k=5000)))
    number = add_result(database, f"https://a.test/{noise}", noise, fields=fields(origin=noise))
    assert ids(database, search=noise[:5]) == [number]


def test_filters_and_sorting(database):
    add_sample(database)
    assert ids(database) == [1, 2, 3]
    assert ids(database, status=["all"]) == [1, 4, 2, 3]
    assert ids(database, status=["Gone, unreachable"]) == [4, 2]
    assert ids(database, mode=["BUS", "air"]) == [1, 3]
    assert ids(database, language=["de"]) == [2]
    assert ids(database, topic=["hotels"]) == []
    assert ids(database, site="https://WWW.Alpen.test/x") == [2, 3]
    assert ids(database, site="fly.alpen.test") == [3]
    assert ids(database, min_score=0.75, max_score=0.8) == [2]
    assert ids(database, since="2026-03-03") == [3]
    assert ids(database, until="2026-03-02") == [1, 2]
    assert ids(database, seen_since="2026-03-03") == [1, 3]
    assert ids(database, sort=Sort.TITLE) == [3, 2, 1]
    assert ids(database, sort=Sort.FIRST_SEEN, reverse=True) == [1, 2, 3]

    sites = list_sites(database, Selection())
    assert [(s["site"], s["results"], s["modes"], s["status"]) for s in sites] == [
        ("keyun.test", 1, ["bus"], "live"),
        ("alpen.test", 2, ["air", "rail"], "live"),
    ]
    _, tally = search_results(database, Selection(language=("en",)), Window())
    assert tally.total == 1
    assert tally.facets["language"] == {"zh-Hans": 1, "de": 1, "en": 1}
    assert tally.facets["status"] == {"live": 1, "gone": 1}
    assert tally.facets["mode"] == {"air": 1}


def test_chinese_is_found_in_either_script(database):
    simplified, traditional = (
        add_result(database, f"https://a.test/{code}", language=code) for code in ("zh-Hans", "zh-Hant")
    )
    for typed in ("zh", "ZH", "zh-hans,zh-hant"):
        assert sorted(ids(database, language=[typed])) == [simplified, traditional]
    for typed in ("zh-Hant", "zh_TW", "zh-HK"):
        assert ids(database, language=[typed]) == [traditional]
    assert ids(database, language=["zh-CN", "en-GB"]) == [simplified]


def page_of_results(database, selection, window):
    return search_results(database, selection, window)[0]


def test_pages_hold_every_result_once_forwards_and_backwards(database):
    chance = random.Random(2)
    for number in range(11):
        values = {"score": chance.choice([0.1 + 0.2, 0.7]), "first_seen": day(chance.choice([1, 2.0000001]))}
        add_result(database, f"https://s{chance.randrange(3)}.test/{number}", chance.choice("aB_北"), **values)
    for selection in (Selection(sort=sort, reverse=reverse) for sort in Sort for reverse in (False, True)):
        pages = [page_of_results(database, selection, Window(4))]
        while pages[-1].next:
            pages.append(page_of_results(database, selection, Window(4, after=pages[-1].next)))
        assert [row for page in pages for row in page.rows] == list(stream_results(database, selection))
        assert [page_of_results(database, selection, Window(4, before=p.previous)) for p in pages[1:]] == pages[:-1]


def changes(database, **filters):
    return [(row["kind"], row["result_id"]) for row in stream_changes(database, ChangeFilter(**filters))]


def test_changes_start_with_the_last_nightly_run(database):
    add_sample(database)
    later = add_run(database, day(4))
    add_event(database, 4, "back", day(4), run_id=later)
    assert changes(database) == [("back", 4), ("gone", 4), ("new", 3), ("changed", 1)]
    assert changes(database, since=day(1), kinds=("new",)) == [("new", 3), ("new", 4), ("new", 2), ("new", 1)]
    assert [(row["kind"], row["title"]) for row in changes_of_run(database, later)] == [("back", "Island ferries")]

    hotel = add_result(database, "https://inn.test/", topic="hotels")
    add_event(database, hotel, "new", day(4))
    add_run(database, day(5), "nightly", topic="hotels")
    add_event(database, hotel, "gone", day(5))
    assert changes(database) == [("gone", hotel), ("back", 4), ("gone", 4), ("new", 3), ("changed", 1)]
    assert changes(database, topic="hotels") == [("gone", hotel)]


def test_without_a_nightly_run_changes_start_with_the_last_crawl(database):
    number = add_result(database, "https://a.test/")
    add_event(database, number, "new", day(1))
    assert changes(database) == [("new", number)]
    add_run(database, day(1))
    add_run(database, day(2))
    add_event(database, number, "changed", day(2))
    assert changes(database) == [("changed", number)]


def test_runs_give_counts_failures_and_why_they_ended(database):
    add_sample(database)
    add_run(database, day(4), ended_at=None, reason=None)
    add_run(database, now() - timedelta(seconds=5), ended_at=None, reason=None, alive_at=now())
    running, killed, nightly, crawl = page_of_runs(database, None, Window()).rows
    assert (running["reason"], killed["reason"], crawl["reason"]) == ("running", "killed", "finished")
    assert [nightly[kind] for kind in ("new", "changed", "gone", "back")] == [1, 1, 1, 0]
    assert (list(crawl["failures"].items()), crawl["seconds"]) == ([("http_503", 4), ("dns", 1)], 90)
    assert get_run(database, crawl["id"])["finds"] == [(3, 1), (10, 2), (22, 3)]


def test_a_search_gives_its_page_and_its_counts(database):
    add_sample(database)
    for filters, found in (({}, [1, 2, 3]), ({"mode": ["air"]}, [3]), ({"mode": ["tram"]}, [])):
        page, tally = search_results(database, select_results(search=".test", **filters), Window())
        assert ([row["id"] for row in page.rows], tally.total) == (found, len(found))
