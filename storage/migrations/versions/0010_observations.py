"""Observations with their findings, one signature for a form, offers with a channel, and each row's `sells`."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

from recognition.forms.signature import fingerprint, with_action
from recognition.forms.tokens import mask_generated, mask_passing
from recognition.text.words import fold
from recognition.verdict import Signature

revision = "0010"
down_revision = "0009"

_VIEWS = ("run_failures", "site_forms", "site_verdicts", "form_events", "form_fields", "forms")
_PROMISES = {"frame": 1, "link": 3}
_REASONS = ("login", "qr_code", "timetable")
_STEM = 7


def upgrade() -> None:
    old = sa.MetaData()
    old.reflect(op.get_bind())
    for name in _VIEWS:  # they are made anew after every upgrade
        op.execute(f"DROP VIEW {name}")
    _upgrade_frontier(old.tables["link_weights"])
    signatures = _upgrade_results(old.tables["results"])
    _upgrade_reviews_and_events()
    _upgrade_observations(old.tables, signatures)
    _upgrade_offers(old.tables["offers"])
    _upgrade_rows()
    _add("seeds", *_flags("is_guarded"))
    for table in ("results", "site_rows"):
        _fold_search_text(old.tables[table])


def _columns(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, **options) for name in names]


def _flags(*names: str) -> list[sa.Column[Any]]:
    return _columns(sa.Boolean(), *names, nullable=False, server_default=sa.false())


def _counts(*names: str) -> list[sa.Column[Any]]:
    return _columns(sa.Integer(), *names, nullable=False, server_default="0")


def _add(table: str, *columns: sa.Column[Any]) -> None:
    for column in columns:
        op.add_column(table, column)


def _execute(statement: Any, rows: list[dict[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(statement, rows)


def _upgrade_frontier(weights: sa.Table) -> None:
    _add("pages", *_counts("duty"), *_flags("is_offer", "is_frame"))
    op.execute("UPDATE pages SET duty = CASE WHEN priority >= 3 THEN 2 ELSE 1 END, priority = 2 WHERE priority >= 2")
    op.execute("UPDATE pages SET priority = 0.3 WHERE priority > 0.99 AND priority < 1")
    op.execute("UPDATE pages SET is_frame = true WHERE words LIKE '% +frame %'")
    op.execute("UPDATE pages SET is_offer = true, words = replace(words, '+offer ', '') WHERE words LIKE '%+offer %'")
    # Release 0.1.0 noted no fields. The forms of a page that it matched are no news, however we now cut them out.
    op.execute("UPDATE pages SET controls_checksum = -1 WHERE controls_checksum IS NULL AND matched")
    # A reply of 304 would vouch for a visit that looked for no signs.
    op.execute("UPDATE pages SET etag = NULL, last_modified = NULL WHERE etag IS NOT NULL OR last_modified IS NOT NULL")
    # That release also learned whole words. Each counts for its stem.
    stemmed: dict[tuple[str, str], float] = defaultdict(float)
    for topic, word, weight in op.get_bind().execute(sa.select(*weights.c["topic", "word", "weight"])).all():
        stemmed[topic, word if word.startswith("+") else word[: _STEM + word.startswith("/")]] += weight
    op.execute("DELETE FROM link_weights")
    _execute(
        weights.insert(), [{"topic": topic, "word": word, "weight": one} for (topic, word), one in stemmed.items()]
    )


def _upgrade_results(results: sa.Table) -> dict[int, Signature]:
    query = sa.select(*results.c["id", "url", "action", "language", "outline", "description"])
    signatures = {row.id: _signature_of(row) for row in op.get_bind().execute(query)}
    _add(
        "results", *_columns(sa.Text(), "purpose", "said"), *_counts("missing_nights"), sa.Column("versions", sa.JSON())
    )
    _add("results", sa.Column("fetches", sa.Integer()))
    _add("results", sa.Column("signature", sa.JSON(), nullable=False, server_default="{}"))
    table = sa.table("results", sa.column("id"), sa.column("signature", sa.JSON))
    rows = [{"result": number, "signature": signature._asdict()} for number, signature in signatures.items()]
    _execute(table.update().where(table.c.id == sa.bindparam("result")), rows)
    op.drop_column("results", "outline")
    op.drop_column("results", "traits")
    op.drop_table("recent_versions")
    return signatures


def _signature_of(result: Any) -> Signature:
    """The outline has names in small letters and without their prefixes. The description has them as they are sent."""
    outline, description = result.outline or {}, result.description
    traits = outline.get("traits", {})
    roles = {role: mask_passing(name) for role, name in outline.get("roles", {}).items() if name}
    signature = Signature(
        roles=roles, labels=outline.get("labels", []), mode=outline.get("mode"), language=result.language
    )
    if not (description and "fields" in traits):  # of release 0.1.0, which read some forms otherwise
        is_absolute = bool(result.action) and "//" in result.action
        return with_action(signature, result.url, result.action if is_absolute else None, False)._replace(
            path=None, query=None, values={}
        )
    kinds = {name: kind.rstrip(")") for name, _, kind in (one.rpartition(" (") for one in traits["fields"].split(", "))}
    hidden = traits.get("hidden parameters", "").split(", ")
    named = [
        (one, mask_generated(one["name"].rpartition("$")[2].lower())) for one in description["controls"] if one["name"]
    ]
    sent = {one["name"] for one, _ in named}
    signature = signature._replace(
        fields={
            mask_passing(one["name"]): kinds[name] for one, name in named if name in kinds and one["kind"] != "hidden"
        },
        roles={role: mask_passing(name) for role, name in outline["roles"].items() if name in sent},
        hidden=sorted({mask_passing(one["name"]) for one, name in named if name in hidden and one["kind"] == "hidden"}),
        values=outline.get("fixed", {}),
        method=description["method"] or "",
        date_format=traits.get("date format", ""),
    )
    return with_action(signature, result.url, description["action"], description["posts_back"])


def _upgrade_reviews_and_events() -> None:
    with op.batch_alter_table("reviews") as reviews:
        reviews.add_column(sa.Column("signature", sa.JSON(), nullable=False, server_default="{}"))
        reviews.add_column(sa.Column("result_id", sa.Integer()))
        reviews.create_foreign_key("reviews_of_result", "results", ["result_id"], ["id"], ondelete="SET NULL")
        reviews.drop_constraint("reviews_by_form", type_="unique")
        reviews.create_unique_constraint("reviews_by_form", ["topic", "url", "fingerprint"])
        reviews.create_index("reviews_by_result", ["result_id"])
    same_form = (
        "results.topic = reviews.topic AND results.host = reviews.host AND results.fingerprint = reviews.fingerprint"
    )
    op.execute(f"""
        UPDATE reviews SET result_id = coalesce(
            (SELECT min(id) FROM results WHERE {same_form} AND results.url = reviews.url),
            (SELECT min(id) FROM results WHERE {same_form}))""")
    op.execute("""
        UPDATE reviews SET signature = (SELECT signature FROM results WHERE results.id = result_id)
        WHERE result_id IS NOT NULL""")
    _add("events", *_columns(sa.Text(), "topic", "site"))
    op.execute("UPDATE events SET topic = (SELECT topic FROM results WHERE results.id = result_id)")
    with op.batch_alter_table("events", table_kwargs={"sqlite_autoincrement": True}) as events:
        events.alter_column("result_id", nullable=True)
        events.alter_column("topic", nullable=False)


def _upgrade_observations(old: Any, signatures: dict[int, Signature]) -> None:
    connection = op.get_bind()
    pages: dict[tuple[str, str], dict[str, Any]] = {}

    def page_at(topic: str, url: str, outcome: str, checked_at: Any, redirect: str | None) -> dict[str, Any]:
        row = {"topic": topic, "url": url, "outcome": outcome, "checked_at": checked_at, "redirect": redirect}
        unknown: dict[str, Any] = {
            "judged_with": "",
            "title": "",
            "controls": None,
            "rendered": False,
            "findings": [[], [], []],
        }
        return pages.setdefault((topic, url), row | unknown | {"is_pending": False, "is_whole": True})

    for seen in connection.execute(sa.select(old["observations"])):
        page = page_at(seen.topic, seen.url, seen.outcome, seen.checked_at, seen.redirect)
        page |= {"title": seen.title, "rendered": seen.rendered}
        page["findings"][1] = [[url, relation, _PROMISES[relation], ""] for url, relation, *_ in seen.leads]
    for form in connection.execute(sa.select(*old["sightings"].c["topic", "url", "result_id"])):
        if form.result_id:
            pages[form.topic, form.url]["findings"][0].append([signatures[form.result_id]._asdict()])
    frontier, signs = old["pages"], old["page_signs"]
    read = frontier.join(old["hosts"], old["hosts"].c.id == frontier.c.host_id).join(old["sites"])
    query = sa.select(
        old["sites"].c.topic, signs.c.sign, *frontier.c["url", "outcome", "fetched_at", "redirect", "controls_checksum"]
    )
    query = query.select_from(read.outerjoin(signs, signs.c.page_id == frontier.c.id)).where(
        frontier.c.kind != "sitemap"
    )
    for row in connection.execute(query.where(frontier.c.outcome.is_not(None))):
        outcome, sign = row.outcome.replace("not_modified", "ok"), None if row.sign == "unexamined" else row.sign
        if sign or outcome != "ok" or (row.topic, row.url) in pages:
            page = page_at(row.topic, row.url, outcome, row.fetched_at, row.redirect)
            page["controls"] = row.controls_checksum
            if sign in _REASONS:
                page["findings"][2].append([sign, ""])
            elif sign and page["outcome"] == "ok":
                page["outcome"] = sign
    for page in pages.values():
        if page["outcome"] not in ("ok", "needs_browser"):  # its findings are from an earlier visit
            keys = [fingerprint(Signature(**form[0])) for form in page["findings"][0]]
            page |= {
                "findings": [[], [], []],
                "earlier": ["", page["controls"], keys or None, page["title"], page["rendered"], page["redirect"]],
            }
    for name in ("sightings", "observations", "page_signs"):
        op.drop_table(name)
    table = op.create_table(
        "observations",
        *_columns(sa.Text(), "topic", "url", primary_key=True),
        sa.Column("is_pending", sa.Boolean(), primary_key=True),
        *_columns(sa.Text(), "outcome", "judged_with", "title", nullable=False),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        *_columns(sa.Text(), "why", "redirect", "referrer"),
        *_columns(sa.BigInteger(), "digest", "controls"),
        *_flags("rendered", "is_whole", "is_bare", "is_off_topic"),
        sa.Column("fetches", sa.Integer()),
        *_columns(sa.JSON(none_as_null=True), "earlier", "findings", "details"),
    )
    _execute(sa.insert(table), [{"earlier": None} | page for page in pages.values()])


def _upgrade_offers(old: sa.Table) -> None:
    rows = [dict(row) for row in op.get_bind().execute(sa.select(old)).mappings()]
    for row in rows:
        channel = "vendor" if row["vendor"] else "web"
        row |= {"name": str(row["result_id"]), "channel": channel, "approach": [], "quote": row["url"], "chance": 1.0}
    op.drop_table("offers")
    table = op.create_table(
        "offers",
        *_columns(sa.Text(), "topic", "seed", "name", primary_key=True),
        sa.Column("result_id", sa.Integer(), sa.ForeignKey("results.id", ondelete="CASCADE")),
        *_columns(sa.Text(), "relation", "page", "url", "quote", "status", nullable=False),
        *_columns(sa.Text(), "channel", "vendor", "cause", "said"),
        *_columns(sa.JSON(), "route", "approach", nullable=False),
        sa.Column("chance", sa.Float(), nullable=False),
        *_flags("is_told", "is_news"),
        *_columns(sa.DateTime(), "first_seen", "last_seen", nullable=False),
        sa.Column("unreachable_since", sa.DateTime()),
        sa.Column("unreachable_on", sa.Date()),
        *_counts("unreachable_nights", "missing_nights"),
        sa.Column("versions", sa.JSON()),
    )
    op.create_index("offers_by_result", "offers", ["result_id"])
    _execute(sa.insert(table), [row | {"is_told": True} for row in rows])


def _upgrade_rows() -> None:
    """Each row becomes stale, so the next crawl or listing answers for it."""
    _add("site_rows", *_columns(sa.Text(), "sells", "check"), sa.Column("correction", sa.JSON()))
    _add("site_rows", sa.Column("channels", sa.JSON(), nullable=False, server_default="[]"))
    op.execute("UPDATE site_rows SET stale = true")
    op.drop_index("site_rows_counted")
    op.create_index(
        "site_rows_counted", "site_rows", ["verdict", "reason", "sells", "check", "place", "origin", "topic"]
    )
    op.create_table(
        "corrections",
        *_columns(sa.Text(), "topic", "seed", "name", primary_key=True),
        *_columns(sa.Text(), "sells", "note", "basis", nullable=False),
        *_columns(sa.Boolean(), "is_seed_unique", "is_name_unique", nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
    )


def _fold_search_text(table: sa.Table) -> None:
    """Searches now also ignore Arabic vowel marks and soft hyphens."""
    rows = op.get_bind().execute(sa.select(table.c.id, table.c.search_text))
    folded = ((number, text, "\n".join(map(fold, text.split("\n")))) for number, text in rows if not text.isascii())
    changed = [{"row": number, "search_text": new} for number, text, new in folded if new != text]
    _execute(table.update().where(table.c.id == sa.bindparam("row")), changed)
