import pytest
from sqlalchemy import text

from recognition.forms.places import places_of
from recognition.forms.signature import compare
from storage.crawl.results import describe_results
from storage.migrations import migrate
from storage.queries.results import stream_places
from storage.queries.selection import Selection
from tests.querying.rows import add_result
from tests.recognition.test_description import PLACES, hidden, journey, options

FROM = '<input name="from">'


def with_origin(field, script="", **parts):
    return journey(places=PLACES.replace(FROM, field), after=f"<script>{script}</script>", **parts)


def listing(*names):
    return with_origin(f'<select name="from">{options(*names)}</select>').description


def origins(form):
    return [(place.name, place.code) for place in places_of(form.description) if place.role == "origin"]


@pytest.mark.parametrize(
    "prompt",
    [
        '<option value="">Your stop',
        '<option value="0">Please choose',
        "<option>--请选择--",
        "<option>Seleccione origen",
        "<option>From",
        '<option value="x">------',
        '<option value="n">== North ==',
    ],
)
def test_prompts_and_headings_are_no_places(prompt):
    form = with_origin(f'<select name="from">{prompt}{options("All Saints", "Hull", start=0)}</select>')
    assert origins(form) == [("All Saints", "0"), ("Hull", "1")]


def test_a_list_of_routes_gives_the_places_at_its_ends():
    routes = (
        f'<p>Ferry tickets<p><label>Route <select name="r">{options("Oban - Mull", "Oban - Tiree")}</select></label>'
    )
    assert places_of(journey(places=routes).description) == [
        ("origin", "Oban", None),
        ("destination", "Mull", None),
        ("destination", "Tiree", None),
    ]


@pytest.mark.parametrize(
    ("field", "script", "codes"),
    [
        (
            '<input name="from" list="l"><datalist id="l"><option value="York"><option value="Hull"></datalist>',
            "",
            None,
        ),
        ('<input name="from" data-list="York, Hull">', "", None),
        (FROM + '<ul><li data-value="1">York<li data-value="2">Hull</ul>', "", "12"),
        ('<input name="from" id="f">', "var xs = ['York', 'Hull',]; $('#f').autocomplete({source: xs})", None),
        ('<input name="from" id="f">', "$('#f').autocomplete({source: ['York', 'Hull']})", None),
        (FROM, "const stops = [{id: 1, name: 'York', at: {x: -1.1}}, // the minster\n{id: 2, name: 'Hull'}]", "12"),
        (FROM, 'window.state = {"page": {"cityList": {"1": "York", "2": "Hull"}}}', "12"),
        (FROM, "ports = [{id: 7, code: 'Y', portName: 'York'}, {id: 8, code: 'H', portName: 'Hull'}]; f(p.code)", "YH"),
    ],
)
def test_places_are_read_from_markup_and_scripts(field, script, codes):
    assert origins(with_origin(field, script)) == list(zip(["York", "Hull"], codes or ["York", "Hull"], strict=True))


@pytest.mark.parametrize(
    "script",
    [
        "var months = ['May', 'June']",
        "var words = {stations: {title: 'Our stations', more: 'Show more'}}",
        "var stationPhotos = ['/a.jpg', '/b.jpg']",
        "var destinations = ['York', 'Hull']",
        "var stops = " + "[" * 5000,
    ],
)
def test_other_data_gives_no_places(script):
    assert origins(with_origin(FROM, script)) == []


def test_a_code_from_the_data_goes_into_the_hidden_field_and_changes_no_trait():
    parts = {"extra": hidden("fromCityId", "")}
    form = with_origin(FROM, "var cities = [{id: 7, name: 'York'}, {id: 8, name: 'Hull'}]", **parts)
    assert "fromCityId=8" in form.request(origin="hull").url
    assert compare(with_origin(FROM, **parts).signature, form.signature).differences == []


@pytest.mark.parametrize(
    ("field", "script", "service"),
    [
        ('<input name="from" id="f">', "$('#f').autocomplete({source: '/hints'})", "http://www.bus.test/hints"),
        ('<input name="from" data-autocomplete-url="ask.php">', "", "http://www.bus.test/a/ask.php"),
        (FROM, "const ask = q => fetch(`/api/stops?q=${q}`)", "http://www.bus.test/api/stops?q="),
        ('<input name="from" id="f">', "x = $('#f').val(), $.get('/prices')", None),
    ],
)
def test_a_suggestion_service_is_named(field, script, service):
    assert with_origin(field, script).controls[0].get("suggestions") == service


def describe(database, number, description):
    with database.write() as connection:
        describe_results(connection, {number: {"title": "", "url": "", "fields": {}, "description": description}})


def names(database, name=""):
    return [row["name"] for row in stream_places(database, Selection(), name)]


def test_stored_places_follow_the_description_and_a_town_finds_its_stops(database):
    number = add_result(database, "https://a.test/")
    describe(database, number, listing("Ely", "Hull"))
    stops = ["York", "New York", "Yorkshire Dales", "York, Station", "İZMİR", "H-杭州東站", "100% Bay"]
    describe(database, number, listing(*stops))
    assert names(database) == stops
    found = [names(database, name) for name in ("york", "izmir", "杭州", "%", "Hull")]
    assert found == [["York", "York, Station"], ["İZMİR"], ["H-杭州東站"], [], []]
    with database.read() as connection:
        assert connection.execute(text("SELECT * FROM form_places WHERE code = '1'")).all() == [
            (number, "York", "1", "origin")
        ]
    describe(database, number, None)
    assert names(database) == []


def test_an_upgrade_lists_the_places_of_stored_descriptions(sqlite):
    add_result(sqlite, "https://a.test/", description=listing("Ely", "Hull"))
    add_result(sqlite, "https://b.test/")
    with sqlite.write() as connection:
        connection.execute(text("DROP TABLE places"))
        connection.execute(text("UPDATE alembic_version SET version_num = '0010'"))
        migrate(connection, "0011")
    assert names(sqlite) == ["Ely", "Hull"]
