"""A stored form, found again on a new copy of its page."""

from collections.abc import Mapping
from typing import Any

from crawler.home import learned_topics
from formscout.calling.request import description_of
from recognition.errors import InputError
from recognition.forms.tokens import has_passing_name, mask_passing
from recognition.judge import judge
from recognition.page import Page
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Method, Purpose

NO_SEARCH = "this form writes to a person or asks who you are, so it is not sent; without --send it is written out"
_PERSONAL_KINDS = frozenset({"email", "password", "textarea", "file"})


class StoredForm:
    """The form of a result, which is a row of `get_result`."""

    def __init__(self, result: Mapping[str, Any]) -> None:
        self.url: str = result["url"]
        self.topic = load_topic(result["topic"], learned_topics())
        self._description, self._mode = description_of(result), result["mode"]
        # A person's mark, or a crawl's own threshold, may have let it in.
        self._threshold = min(self.topic.threshold_for(Method.FULL), 0.8 * result["score"])

    def find_in(self, page: Page) -> FormVerdict | None:
        return max(judge(page, self.topic, threshold=self._threshold).forms, key=self._likeness, default=None)

    def _likeness(self, form: FormVerdict) -> tuple[bool, bool, int]:
        shared = {tuple(pair) for pair in form.parameters} & {tuple(pair) for pair in self._description["parameters"]}
        return form.action == self._description["action"], form.mode == self._mode, len(shared)


def check_is_search(form: FormVerdict, topic: Topic) -> None:
    """Raise InputError for a form that does more than search, or that only a person may send."""
    kinds = form.signature.fields or {}
    own = [one for one in form.controls if one["role"] or mask_passing(one["name"] or "") in kinds]
    cues = topic.vocabulary.cues(" | ".join(one["label"] or "" for one in own if one["kind"] != "checkbox"))
    is_personal = not cues.isdisjoint(("email", "phone")) or not _PERSONAL_KINDS.isdisjoint(kinds.values())
    if form.purpose is Purpose.REQUEST or is_personal:
        raise InputError(NO_SEARCH)
    if any(one["fresh"] and one["kind"] != "hidden" and not has_passing_name(one) for one in own):
        raise InputError("this form has a captcha, so only a person can send it")
