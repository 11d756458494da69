"""What the pages and the API read from a request. The descriptions go into the OpenAPI document."""

from typing import Annotated

from fastapi import Depends, Query
from pydantic import BeforeValidator
from starlette.requests import Request

from formscout.digest.reader import profile_name
from formscout.inputs.filters import select_changes, select_results
from formscout.web.reader import remembered_reader
from storage.database import Database
from storage.queries.changes import ChangeFilter
from storage.queries.paging import Window
from storage.queries.selection import Selection, Sort

MAX_PAGE_ROWS = 500
_BlankIsNone = BeforeValidator(lambda value: value or None)  # as a form sends a field that was left empty
_WHEN = "A date, or a span such as 7d."
Since = Annotated[str | None, Query(description=f"{_WHEN} Else the start of the last nightly run.")]
TopicName = Annotated[str | None, Query(pattern=r"^[^\x00]*$", description="Only this topic.")]


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ROWS, description="Rows on a page.")] = 50,
    after: Annotated[str | None, Query(description="Where the page starts. `next` fills it in.")] = None,
    before: Annotated[str | None, Query(description="Where the page ends. `previous` fills it in.")] = None,
) -> Window:
    return Window(limit, after, before)


def _selection(
    q: Annotated[str, Query(description="Words to find in titles, labels and addresses.")] = "",
    topic: Annotated[list[str] | None, Query(description="Only these topics.")] = None,
    site: Annotated[str | None, Query(description="Only this site or host.")] = None,
    mode: Annotated[list[str] | None, Query(description="Only these modes, such as bus or rail.")] = None,
    language: Annotated[list[str] | None, Query(description="Only these languages, such as zh.")] = None,
    status: Annotated[list[str] | None, Query(description="live, unreachable, gone or all; else all but gone.")] = None,
    min_score: Annotated[float | None, _BlankIsNone, Query(description="The lowest score, from 0 to 1.")] = None,
    max_score: Annotated[float | None, _BlankIsNone, Query(description="The highest score.")] = None,
    since: Annotated[str | None, Query(description=f"First seen from then on. {_WHEN}")] = None,
    until: Annotated[str | None, Query(description=f"First seen up to then. {_WHEN}")] = None,
    seen_since: Annotated[str | None, Query(description=f"Last seen from then on. {_WHEN}")] = None,
    sort: Annotated[Sort, Query(description="score, site, title, first_seen or last_seen.")] = Sort.SCORE,
    reverse: Annotated[bool, Query(description="The worst, the earliest or Z first.")] = False,
) -> Selection:
    return select_results(
        search=q,
        topic=topic or (),
        site=site,
        mode=mode or (),
        language=language or (),
        status=status or (),
        min_score=min_score,
        max_score=max_score,
        since=since,
        until=until,
        seen_since=seen_since,
        sort=sort,
        reverse=reverse,
    )


async def _change_filter(
    since: Since = None,
    topic: TopicName = None,
    kind: Annotated[list[str] | None, Query(description="Only new, changed, gone or back.")] = None,
) -> ChangeFilter:
    return select_changes(since, topic, kind or ())


async def _profile(request: Request, profile: Annotated[str, Query(description="The reader's name.")] = "") -> str:
    return profile_name(profile or remembered_reader(request))


Db = Annotated[Database, Depends(_database)]
Paging = Annotated[Window, Depends(_window)]
SelectedResults = Annotated[Selection, Depends(_selection)]
SelectedChanges = Annotated[ChangeFilter, Depends(_change_filter)]
Profile = Annotated[str, Depends(_profile)]
