import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NAMES = "q topic site mode language status min_score since until seen_since sort kind limit after before profile"
NAMES += " by where vendor product sells sheet marked name place result_id"
PATHS = "/results /changes /changes.atom /digest /interests /api/results /api/runs"
PATHS += " / /sites /sites/vendors /check /report.html /api/totals /api/places"
pytestmark = pytest.mark.usefixtures("database")


def follow(site, url):
    while url:
        page = site.get(url).json()
        yield from page["items"]
        url = page["next"]


def test_following_next_gives_each_row_once(site):
    assert [row["id"] for row in follow(site, "/api/results?status=all&limit=1")] == [1, 4, 2, 3]
    assert [row["kind"] for row in follow(site, "/api/changes?limit=2")] == ["gone", "new", "changed"]
    assert [row["failures"] for row in follow(site, "/api/runs?limit=1")] == [{"timeout": 1}, {"http_503": 4, "dns": 1}]


def test_one_result_and_one_run(site):
    result = site.get("/api/results/1").json()
    assert (result["first_seen"], result["fields"]["date"]["label"]) == ("2026-03-01T12:00:00Z", "乘车日期")
    assert [turn["kind"] for turn in result["history"]] == ["new", "changed"]
    assert site.get("/api/runs/1").json()["finds"] == [[3, 1], [10, 2], [22, 3]]
    assert site.get("/api/results/5").json() == {"detail": "There is nothing at this address."}


def test_openapi_describes_every_list(site):
    paths = site.get("/openapi.json").json()["paths"]
    for name in ("results", "changes", "runs", "digest"):
        assert paths[f"/api/{name}"]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
    assert all(path.startswith("/api/") for path in paths)


def test_no_parameter_breaks_the_server(site):
    odd = st.sampled_from(["", "nan", "-1", "1e999", "9" * 30, "\0", "1_\0", "1_nan", "0001-01-01", "99999999d", "%"])

    @settings(max_examples=200, suppress_health_check=[HealthCheck.too_slow])
    @given(
        st.sampled_from(PATHS.split()),
        st.dictionaries(st.sampled_from(NAMES.split()), odd | st.text(max_size=12), max_size=2),
    )
    def check(path, parameters):
        assert site.get(path, params=parameters, follow_redirects=True).status_code in (200, 400)

    check()
