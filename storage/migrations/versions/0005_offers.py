"""Evidence, offers, failed addresses, and events as codes with facts."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_VIEWS = {
    "form_events": """
        SELECT events.id, result_id AS form_id, run_id, at, kind, topic, site, events.url, title, detail,
               code, facts, seeds
        FROM events JOIN forms ON forms.id = result_id""",
    "run_failures": """
        SELECT run_id, topic, started_at, outcome AS cause, pages
        FROM run_outcomes JOIN runs ON runs.id = run_id
        WHERE outcome NOT IN ('ok', 'not_modified', 'redirect', 'no_sitemap', 'robots')""",
}
_DIFFERENCE = re.compile(r"(?P<name>[\w ]+?)(?: removed| added: (?P<added>.*)|: (?P<old>.*?) → (?P<new>.*))", re.DOTALL)
_TRAITS = {"action": "action", "method": "method", "other fields": "field"}
_INDEX_FILE = re.compile(r"(?:index|default)\.\w+$", re.IGNORECASE)


def upgrade() -> None:
    _add_tables()
    _add_columns()
    for name, query in _VIEWS.items():
        op.execute(f"DROP VIEW {name}")
        op.execute(f"CREATE VIEW {name} AS {query}")
    # A reply of 304 would vouch for a visit that kept no evidence.
    op.execute("UPDATE pages SET etag = NULL, last_modified = NULL WHERE etag IS NOT NULL OR last_modified IS NOT NULL")
    reflected = sa.MetaData()
    reflected.reflect(op.get_bind(), only=["seeds", "results", "events", "observations", "sightings", "offers"])
    tables = reflected.tables
    unneeded = {"evidence", "tree", "path", "search_text"}
    columns = [column for column in tables["results"].c if column.name not in unneeded]
    results = op.get_bind().execute(sa.select(*columns)).all()
    _add_evidence(tables, results)
    _code_events(tables["events"], _add_offers(tables, results))


def _text(*names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text(), **options) for name in names]


def _add_tables() -> None:
    long_id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "failures",
        sa.Column("id", long_id, primary_key=True),
        sa.Column("run_id", sa.Integer(), sa.ForeignKey("runs.id"), nullable=False),
        *_text("url", "site", "cause", nullable=False),
        sa.UniqueConstraint("run_id", "url", name="failures_by_url"),
    )
    op.create_table(
        "observations",
        *_text("topic", "url", primary_key=True),
        *_text("host", "outcome", nullable=False),
        *_text("redirect"),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        sa.Column("lost_at", sa.DateTime()),
        *_text("judged_with", "title", nullable=False),
        sa.Column("rendered", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("has_end", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("links", sa.JSON(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.Column("leads", sa.JSON(), nullable=False),
    )
    op.create_index("observations_by_host", "observations", ["topic", "host"])
    op.create_table(
        "sightings",
        sa.Column("id", long_id, primary_key=True),
        *_text("topic", "url", "host", "origin", "shape", "variant", nullable=False),
        *_text("action"),
        sa.Column("result_id", sa.Integer(), sa.ForeignKey("results.id", ondelete="CASCADE")),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("fetches", sa.Integer()),
        sa.Column("outline", sa.JSON(), nullable=False),
        sa.Column("form", sa.JSON()),
    )
    op.create_index("sightings_by_url", "sightings", ["topic", "url"])
    op.create_index("sightings_by_shape", "sightings", ["topic", "host", "shape", "variant"])
    op.create_index("sightings_by_result", "sightings", ["result_id"])
    op.create_table(
        "offers",
        *_text("topic", "seed", primary_key=True),
        sa.Column("result_id", sa.Integer(), sa.ForeignKey("results.id", ondelete="CASCADE"), primary_key=True),
        *_text("url", "page", "relation", "status", nullable=False),
        *_text("vendor", "cause"),
        sa.Column("route", sa.JSON(), nullable=False),
        sa.Column("unreachable_nights", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("unreachable_on", sa.Date()),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("last_seen", sa.DateTime(), nullable=False),
    )
    op.create_index("offers_by_result", "offers", ["result_id"])
    op.create_index("offers_by_page", "offers", ["topic", "page"])
    op.create_table(
        "recent_versions", *_text("topic", "subject", primary_key=True), sa.Column("state", sa.JSON(), nullable=False)
    )


def _add_columns() -> None:
    op.add_column("pages", sa.Column("controls_checksum", sa.BigInteger()))
    op.add_column("results", sa.Column("description", sa.JSON()))
    op.add_column("results", sa.Column("outline", sa.JSON()))
    op.add_column("results", sa.Column("settled", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("results", sa.Column("unreachable_on", sa.Date()))
    op.add_column("events", sa.Column("code", sa.Text(), nullable=False, server_default=""))
    op.add_column("events", sa.Column("facts", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("events", sa.Column("seeds", sa.JSON(), nullable=False, server_default="[]"))


def _host(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


def _add_evidence(tables: Any, results: Any) -> None:
    """Each result's page is taken to be as it was when the result was last seen."""
    outlines, sightings = [], []
    observations: dict[tuple[str, str], dict[str, Any]] = {}
    for result in sorted(results, key=lambda result: result.last_seen):
        roles = {role: field.get("name") or field.get("id") for role, field in result.fields.items()}
        outline = {"traits": result.traits, "action": result.action, "mode": result.mode, "roles": roles}
        outlines.append({"result": result.id, "outline": outline})
        if not result.url.startswith("http"):
            continue
        page = {"topic": result.topic, "url": result.url, "host": _host(result.url)}
        read = {"outcome": "ok", "checked_at": result.last_seen, "judged_with": "", "title": result.title}
        observations[result.topic, result.url] = page | read | {"links": [], "texts": [], "leads": []}
        if result.status != "gone":
            found = {
                "result_id": result.id,
                "outline": outline,
                "origin": "discovered",
                "first_seen": result.first_seen,
            }
            sightings.append(page | found | {"shape": "", "variant": "", "action": result.action})
    _execute(sa.update(tables["results"]).where(tables["results"].c.id == sa.bindparam("result")), outlines)
    _execute(sa.insert(tables["observations"]), list(observations.values()))
    _execute(sa.insert(tables["sightings"]), sightings)


def _add_offers(tables: Any, results: Any) -> dict[int, list[str]]:
    """Give each seed the results on its own pages, and return each result's seeds. Frames and links need a crawl."""
    seeds_of_host = defaultdict(list)
    for topic, url in op.get_bind().execute(sa.select(tables["seeds"].c.topic, tables["seeds"].c.url)):
        seeds_of_host[topic, _host(url)].append(url)
    offers, seeds_of_result = [], defaultdict(list)
    for result in results:
        labels = _host(result.url).split(".")
        hosts = [".".join(labels[start:]) for start in range(len(labels))]
        for seed in (seed for host in hosts for seed in seeds_of_host[result.topic, host]):
            if _is_own(seed, result.url):
                seeds_of_result[result.id].append(seed)
                way = {"url": result.url, "page": result.url, "route": [result.url], "relation": "own"}
                state = {
                    name: getattr(result, name) for name in ("topic", "status", "cause", "first_seen", "last_seen")
                }
                offers.append({"seed": seed, "result_id": result.id} | way | state)
    _execute(sa.insert(tables["offers"]), offers)
    return seeds_of_result


def _is_own(seed: str, url: str) -> bool:
    of_seed, of_page = urlsplit(seed), urlsplit(url)
    if of_seed.query:
        return (_host(seed), of_seed.path, of_seed.query) == (_host(url), of_page.path, of_page.query)
    folder = _INDEX_FILE.sub("", of_seed.path).rstrip("/")
    return not folder or (_host(seed) == _host(url) and f"{of_page.path}/".startswith(f"{folder}/"))


def _code_events(events: sa.Table, seeds_of_result: dict[int, list[str]]) -> None:
    rows = []
    for event in op.get_bind().execute(sa.select(*events.c["id", "result_id", "kind", "detail"])).all():
        code, facts = _code_of(event.kind, event.detail or "")
        rows.append({"event": event.id, "code": code, "facts": facts, "seeds": seeds_of_result[event.result_id]})
    _execute(sa.update(events).where(events.c.id == sa.bindparam("event")), rows)


def _code_of(kind: str, detail: str) -> tuple[str, dict[str, Any]]:
    if kind == "new":
        return "found", {}
    if kind == "moved":
        return kind, {"old_url": detail.removeprefix("from ")}
    if kind == "unreachable":
        return kind, {"cause": detail}
    if kind == "changed":
        parts = filter(None, map(_DIFFERENCE.fullmatch, detail.split("; ")))
        return "form_changed", {"differences": [_difference(part) for part in parts]}
    if kind != "gone":
        return kind, {}
    if outage := re.fullmatch(r"unreachable for (\d+) nights: (.*)", detail):
        return "unreachable_too_long", {"nights": int(outage[1]), "cause": outage[2]}
    if detail.startswith("the page answers "):
        return "page_removed", {"cause": f"http_{detail[-3:]}"}
    return "no_form", {}


def _difference(words: re.Match[str]) -> dict[str, str | None]:
    values = {"old": words["old"], "new": words["new"] or words["added"]}
    if words["name"] in _TRAITS:
        return {"trait": _TRAITS[words["name"]], **values}
    return {"trait": "field", "role": words["name"], **values}


def _execute(statement: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(statement, rows)
