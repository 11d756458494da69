"""What the pages and the API read from a request. The descriptions go into the OpenAPI document."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Annotated, Any, get_args

from fastapi import Depends, Form, Query
from pydantic import BeforeValidator
from starlette.requests import Request

from crawler.home import learned_topics
from crawler.monitor.settle import refresh_stale
from crawler.options import CrawlOptions
from formscout.inputs.filters import select_causes, select_changes, select_results, select_sites
from formscout.web.current_reader import remembered_reader
from formscout.web.rendering import see_other
from recognition.errors import InputError
from recognition.topics.folder import load_topic
from storage.database import Database
from storage.queries.changes import ChangeFilter
from storage.queries.paging import Window
from storage.queries.selection import Selection
from storage.reader.history import profile_name
from storage.sites.listing import SiteFilter, topics_of_sites

MAX_PAGE_ROWS = 500
_NO_NUL = r"^[^\x00]*$"
TopicName = Annotated[str | None, Query(pattern=_NO_NUL, description="Only this topic.")]
FormText = Annotated[str, Form(pattern=_NO_NUL)]


def _from_query(select: Callable[..., object], keeps_problem: bool = False) -> Any:
    """Return a dependency that takes a command's filter options as query parameters. It may hand on their error."""

    def read(**typed: Any) -> object:
        try:
            return select(**typed)
        except InputError as problem:
            if keeps_problem:
                return problem
            raise

    parameters = []
    for option in inspect.signature(select).parameters.values():
        kind, described = get_args(option.annotation)
        query = Query(alias="q" if option.name == "search" else option.name, description=described.help)
        # A form sends a number that was left empty as "".
        blank = [BeforeValidator(lambda value: value or None)] if kind in (int | None, float | None) else []
        parameters.append(option.replace(annotation=Annotated[kind, *blank, query]))
    read.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return Depends(read)


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_ROWS, description="Rows on a page.")] = 50,
    after: Annotated[str | None, Query(description="Where the page starts. `next` fills it in.")] = None,
    before: Annotated[str | None, Query(description="Where the page ends. `previous` fills it in.")] = None,
) -> Window:
    return Window(limit, after, before)


async def _profile(request: Request, profile: Annotated[str, Query(description="The reader's name.")] = "") -> str:
    return profile_name(profile or remembered_reader(request))


def _known_topic(topic: FormText = CrawlOptions.topic) -> str:
    return load_topic(topic, learned_topics()).name


def _answered_sites(request: Request, wanted: Annotated[SiteFilter, _from_query(select_sites)]) -> SiteFilter:
    refresh_stale(request.app.state.database)
    return wanted


def _listed_topics(request: Request, topic: TopicName = None) -> list[str]:
    """A sheet has its rows once for each topic. So where there are several, the page's address must name one."""
    topics = sorted(topics_of_sites(request.app.state.database), key=lambda name: name != CrawlOptions.topic)
    if len(topics) > 1 and not topic:
        address = request.url.include_query_params(topic=topics[0])
        raise see_other(f"{address.path}?{address.query}")
    return topics


def _cleanup() -> Iterator[ExitStack]:
    """What is put on it is closed after the reply. A cancelled download would else keep its connection."""
    with ExitStack() as stack:
        yield stack


Db = Annotated[Database, Depends(_database)]
Cleanup = Annotated[ExitStack, Depends(_cleanup)]
ListedTopics = Annotated[list[str], Depends(_listed_topics)]
Paging = Annotated[Window, Depends(_window)]
Profile = Annotated[str, Depends(_profile)]
KnownTopic = Annotated[str, Depends(_known_topic)]
SelectedResults = Annotated[Selection, _from_query(select_results)]
TypedResults = Annotated[Selection | InputError, _from_query(select_results, keeps_problem=True)]
SelectedSites = Annotated[SiteFilter, Depends(_answered_sites)]
SelectedChanges = Annotated[ChangeFilter, _from_query(select_changes)]
SelectedCauses = Annotated[tuple[str, ...], _from_query(select_causes)]
