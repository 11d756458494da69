"""The verdict that `formscout.recognise` gives, whose forms write their own requests."""

from collections.abc import Mapping
from dataclasses import dataclass

from formscout.calling.request import FormRequest, write_request
from recognition.page import Page
from recognition.verdict import FormVerdict, Verdict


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
