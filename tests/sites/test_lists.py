"""The list of sites with its offers, through the command, the views, the pages and the API."""

import io

import openpyxl
import pytest
from lxml import html
from sqlalchemy import insert, text, update
from starlette.testclient import TestClient

from formscout.web.access import Access
from formscout.web.app import create_app
from recognition.matching.products import group_products
from storage.schema import offers, results
from storage.site_tables import site_rows
from tests.querying.rows import DAY_ONE, add_result

ROWS = [["form", -1], ["table", 0], ["tr", 1], ["tr", 1], ["td", 2], ["td", 3], ["input", 4], ["input", 5]]
MORE_ROWS = [
    ["form", -1],
    ["table", 0],
    *[["tr", 1]] * 3,
    *(["td", n] for n in (2, 3, 4)),
    *(["input", n] for n in (5, 6, 7)),
]
BOXES = [["form", -1], ["div", 0], ["div", 0], ["span", 1], ["span", 2], ["input", 3], ["input", 4]]


@pytest.fixture
def stations(database, give):
    give("s.csv", "清江,a.test", "云岭,b.test", "<b>兰溪,c.test", "松溪,d.test", "白沙,e.test", "菊城,")

    def add(url, names, tree):
        return add_result(database, url, tree=tree, description={"parameters": [[name, ""] for name in names]})

    shared = add("https://sell.vendor.test/", ["qd", "zd", "rq"], ROWS)
    forms = {
        "a": (add("https://a.test/", ["qd", "zd", "rq", "__VIEWSTATE"], ROWS), "own", None),
        "b": (shared, "frame", "vendor.test"),
        "c": (shared, "link", "vendor.test"),
        "d": (add("https://d.test/", ["qd", "zd", "rq", "cx"], MORE_ROWS), "own", None),
        "e": (add("https://e.test/", ["qd", "zd", "rq"], BOXES), "own", None),
    }
    with database.write() as connection:
        for name, (result_id, relation, vendor) in forms.items():
            seed = f"https://{name}.test/"
            offer = {"topic": "ticketing", "seed": seed, "result_id": result_id, "relation": relation, "vendor": vendor}
            seen = {"status": "live", "first_seen": DAY_ONE, "last_seen": DAY_ONE}
            told = {"name": str(offer["result_id"]), "approach": [], "quote": "Tickets", "chance": 1, "is_told": True}
            connection.execute(insert(offers), offer | seen | {"url": seed, "page": seed, "route": []} | told)
        connection.execute(update(site_rows).where(site_rows.c.seed.is_not(None)).values(stale=True))


def test_the_command_and_the_views_agree(stations, database, rows, run):
    listed = rows()
    assert [row["verdict"] for row in listed] == ["found"] * 5 + ["no_address"]
    assert [row["name"] for row in rows("--vendor", "sell.vendor.test")] == ["云岭", "<b>兰溪"]
    assert "found       #1 frame vendor.test  https://b.test/" in run("sites").out
    with database.read() as connection:
        query = "SELECT name, verdict, form_id FROM site_verdicts LEFT JOIN site_forms ON site_id = id ORDER BY line"
        assert connection.execute(text(query)).all() == [
            (row["name"], row["verdict"], row["forms"][0]["id"] if row["forms"] else None) for row in listed
        ]


def test_a_result_is_found_by_the_name_of_a_station_that_offers_it(stations, database, rows):
    assert [row["id"] for row in rows("蘭溪", "tickets", command="results")] == [1]
    with database.write() as connection:
        connection.execute(update(offers).where(offers.c.relation == "link").values(status="gone"))
    assert rows("兰溪", command="results") == []
    with database.write() as connection:
        connection.execute(update(results).values(status="gone"))
    assert [row["id"] for row in rows("兰溪", "--status", "gone", command="results")] == [1]


def test_stations_are_grouped_by_vendor_and_by_product(stations, rows):
    assert [(row["vendor"], row["names"], row["same_as"]) for row in rows("--by", "vendor")] == [
        ("vendor.test", ["云岭", "<b>兰溪"], []),
        (None, ["清江", "松溪"], ["vendor.test"]),
    ]


def test_one_layout_with_other_names_is_another_product():
    tree = [tuple(node) for node in ROWS]
    forms = [(1, ["from", "to", "date"], tree), (2, ["qd", "zd", "date"], tree), (3, ["date", "to", "from"], tree)]
    assert [product.forms for product in group_products(forms)] == [[1, 3], [2]]


def test_the_pages_and_the_api_give_the_commands_rows(stations, database, rows):
    client = TestClient(create_app(database, Access()), "http://127.0.0.1")
    first = client.get("/api/sites?limit=4").json()
    items = first["items"] + client.get(first["next"]).json()["items"]
    assert [item | {"checked_at": None} for item in items] == [row | {"checked_at": None} for row in rows()]
    assert client.get("/api/sites?verdict=no_address").json()["total"] == 1
    assert client.get("/api/sites?verdict=maybe").status_code == 400

    page = html.fromstring(client.get("/sites?q=溪&lang=zh").text)
    assert [title.text_content() for title in page.find_class("title")] == ["<b>兰溪", "松溪"]
    assert page.get_element_by_id("verdict-found").getparent().text_content().split() == ["已找到", "2"]
    book = openpyxl.load_workbook(io.BytesIO(client.get(page.xpath("//a[@download]/@href")[0]).content))
    assert [row[0] for row in book.active.values] == ["车站", "<b>兰溪", "松溪"]
    assert "vendor.test" in client.get("/sites/vendors").text
