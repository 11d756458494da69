"""The request that a form makes for typed values, for Python, Scrapy and the shell."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from shlex import quote
from typing import TYPE_CHECKING, Any

from recognition.errors import InputError
from recognition.forms.filling import fill
from recognition.forms.wire import request_for
from recognition.page import Page
from recognition.verdict import Description, FormVerdict, Verdict

if TYPE_CHECKING:
    import scrapy

_UNSAFE_FOR_PRINTF = re.compile(rb"[^ -~]|[%\\]|^-")
_SCRIPTED = "A script submits this form, and may send other values or send them elsewhere."
_PROGRAM = """\
import requests

reply = requests.request(
    {method!r},
    {url!r},
    headers={headers!r},
    data={body!r},
)
print(reply.text)
"""
_SPIDER = """\
# The form needs a fresh copy of its page. Run this with: scrapy runspider FILE
import formscout
import scrapy


class Search(scrapy.Spider):
    name = "search"
    start_urls = [{url!r}]

    def parse(self, response):
        forms = formscout.recognise(response, {topic!r}).forms
        form = next((form for form in forms if form.mode == {mode!r}), forms[0])
        yield form.request({values!r}).to_scrapy(callback=self.show)

    def show(self, response):
        print(response.text)
"""


@dataclass(frozen=True)
class FormRequest:
    """An HTTP request, ready for any client, and what its sender should know."""

    method: str
    url: str
    headers: dict[str, str]
    body: bytes
    encoding: str = "utf-8"  # of the values in it
    fresh: list[str] = field(default_factory=list)  # the parameters that hold for one visit of the page only
    notes: list[str] = field(default_factory=list)

    def to_scrapy(self, **options: Any) -> "scrapy.Request":
        """Return it as a Scrapy request. `options` are that class's, such as `callback`."""
        import scrapy

        headers = self.headers | dict(options.pop("headers", None) or {})
        return scrapy.Request(self.url, method=self.method, headers=headers, body=self.body, **options)

    def to_curl(self) -> str:
        """Return one line of printable ASCII for a POSIX shell, so that no terminal can change what is sent."""
        words = ["curl", "--globoff", self.url]
        for name, value in self.headers.items():
            words += ["-H", f"{name}: {value}"]
        if self.method not in ("GET", "POST"):
            words += ["-X", self.method]
        if self.method == "GET":
            return " ".join(map(quote, words))
        if re.fullmatch(rb"[ -~]*", self.body):
            return " ".join(map(quote, [*words, "--data-raw", self.body.decode()]))
        escaped = _UNSAFE_FOR_PRINTF.sub(lambda byte: b"\\%03o" % byte[0][0], self.body).decode()
        return f"printf {quote(escaped)} | " + " ".join(map(quote, [*words, "--data-binary", "@-"]))

    def to_row(self) -> dict[str, Any]:
        """Return it for JSON, with the body as text in `encoding`."""
        return vars(self) | {"body": self.body.decode(self.encoding, "replace")}


def write_request(description: Description, values: Mapping[str, str], page_url: str, title: str = "") -> FormRequest:
    """Return what a browser on that page sends for `values`, which are by role or by a control's name.

    Raise InputError for a value that the form does not take, and for a form that only a script can send.
    """
    if (action := description["action"]) is None:
        raise InputError("a script submits this form, and the page does not say where to; --send uses a browser")
    if not action.startswith(("http://", "https://")):
        raise InputError(f"the form's action is {action!r}, relative to a page whose web address is not known")
    filled = fill(description, values, title)
    notes = [_SCRIPTED, *filled.notes] if description["scripted"] else filled.notes
    sent = request_for(description, action, filled.parameters, page_url)
    return FormRequest(*sent, description["encoding"], filled.fresh, notes)


@dataclass(frozen=True, kw_only=True)
class CallableForm(FormVerdict):
    """A form that matches, and the page that it is on."""

    page_url: str
    page_title: str

    def request(self, values: Mapping[str, object] | None = None, /, **by_role: object) -> FormRequest:
        """Return what a browser sends for the values, which are by role or by a control's name. None is no value.

        Raise InputError for a value that the form does not take, and for a form that only a script can send.
        """
        assert self.description is not None
        typed = {key: str(value) for key, value in {**(values or {}), **by_role}.items() if value is not None}
        return write_request(self.description, typed, self.page_url, self.page_title)


@dataclass(frozen=True)
class CallableVerdict(Verdict):
    """One page, judged against a topic."""

    forms: list[CallableForm]  # type: ignore[assignment]


def with_requests(verdict: Verdict, page: Page) -> CallableVerdict:
    forms = [CallableForm(**vars(form), page_url=page.url or "", page_title=page.title) for form in verdict.forms]
    best = forms[0] if forms else verdict.best
    return CallableVerdict(verdict.match, verdict.score, verdict.threshold, verdict.language, forms, best)


def description_of(result: Mapping[str, Any]) -> Description:
    """Return a stored result's description. Raise InputError if it has none."""
    description: Description | None = result["description"]
    if description is None:
        raise InputError(f"result {result['id']} is no form, or `formscout nightly` has yet to describe it")
    return description


def stored_request(result: Mapping[str, Any], values: Mapping[str, str]) -> FormRequest:
    """Return the request of a stored result, which is a row of `get_result`."""
    request = write_request(description_of(result), values, result["url"], result["title"] or "")
    if result["status"] == "gone":
        request.notes.append("The form is gone from its page; this is the request that it last made.")
    return request


def python_program(result: Mapping[str, Any], values: Mapping[str, str]) -> str:
    """Return a program that sends a stored result's request. Where that needs tokens, it fetches them first."""
    request = stored_request(result, values)
    if request.fresh and not result["rendered"]:
        return _SPIDER.format_map({**result, "values": dict(values)})
    return _PROGRAM.format_map(vars(request))
