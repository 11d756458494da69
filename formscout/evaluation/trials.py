"""What each method makes of each labelled page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from formscout.evaluation.manifest import Example
from formscout.inputs.pages import read_page
from recognition.errors import UnreadablePage
from recognition.judge import judge
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import Field, Method, Verdict


@dataclass
class Trial:
    example: Example
    scores: dict[Method, float] = field(default_factory=dict)  # of the methods that saw a form
    right_roles: set[str] = field(default_factory=set)  # as the first method names them
    detected: dict[str, str | None] = field(default_factory=dict)
    error: str | None = None


def try_example(example: Example, topic: Topic, methods: Sequence[Method]) -> Trial:
    try:
        page = read_page(example.path, lambda part: judge(part, topic).score)
        verdicts = {method: judge(page, topic, method, None) for method in methods}
    except UnreadablePage as error:
        return Trial(example, error=str(error))
    scores = {method: verdict.score for method, verdict in verdicts.items() if verdict.best}
    first = verdicts[methods[0]]
    detected = {"language": first.language, "mode": first.forms[0].mode if first.forms else None}
    return Trial(example, scores, _right_roles(page, example, first), detected)


def _right_roles(page: Page, example: Example, verdict: Verdict) -> set[str]:
    named = verdict.best.fields if verdict.best else {}
    return {role for role, xpath in example.fields.items() if role in named and _selects(page, xpath, named[role])}


def _selects(page: Page, xpath: str, named: Field) -> bool:
    """Two XPaths may differ and still lead to one element."""
    return any(element in page.root.xpath(xpath) for element in page.root.xpath(named["xpath"])[:1])
