"""The forms on a page that count: those that match, and those that are results already."""

from dataclasses import replace
from operator import attrgetter
from zlib import crc32

from crawler.items import Visit
from crawler.monitor.saving import form_of
from crawler.monitor.watchlist import Watchlist
from crawler.options import CrawlOptions
from recognition.findings import SeenForm
from recognition.forms.controls import controls_of
from recognition.forms.signature import branch_of, compare, same_form
from recognition.forms.tokens import mask_generated
from recognition.judge import judge
from recognition.matching.scorer import chance, log_odds_of
from recognition.meaning.kinds import PageKind, kind_of
from recognition.meaning.sentences import text_of
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Method, Signature, Verdict
from storage.crawl.results import Form
from storage.reviews import doubt_about, is_doubtful

_MAX_CONTROLS = 500
_ARTICLE = 1500  # characters
_FAR = 2.0  # log-odds
_SIGNATURE = attrgetter("signature")
Found = tuple[SeenForm, Form | None]  # with the details of the form, unless the topic no longer sees it


def controls_checksum(page: Page) -> int:
    """Return a number that changes when the page gains or loses a field, whatever the topic makes of them."""
    fields = controls_of(page).fields[:_MAX_CONTROLS]
    names = [mask_generated(field.element.get("name", "?")[:60].lower()) for field in fields]
    return crc32(" ".join(names).encode(errors="replace"))


class FormReader:
    """`reviewed` has the URL, and the host with the fingerprint, of each form whose page is kept for review."""

    def __init__(self, topic: Topic, options: CrawlOptions, watchlist: Watchlist, reviewed: set[object]) -> None:
        self._topic, self._method, self._threshold = topic, options.method, options.threshold
        self._watchlist = watchlist
        self._reviewed = reviewed
        self._values_seen: dict[tuple[str, str], dict[str, str]] = {}  # by URL and fingerprint, in this run

    def read(self, visit: Visit, page: Page) -> list[Found]:
        """Also set the visit's sightings and doubts."""
        verdict = judge(page, self._topic, self._method, self._threshold)
        if self._topic.matches_pages:
            found = self._whole_page(visit, page, verdict)
            verdict = verdict if found or not verdict.match else replace(verdict, best=None)
        else:
            found = [self._found(visit, page, verdict, form, is_match=True) for form in verdict.forms]
            found += self._known_forms(visit, page, verdict)
        kept = [
            (seen, details) for seen, details in found if not self._watchlist.is_rejected(visit.url, seen.signature)
        ]
        visit.sightings = [details for _, details in kept if details]
        if verdict.best and self._method is Method.FULL and visit.url not in self._reviewed:
            self._keep_for_review(visit, page, verdict, verdict.forms or [verdict.best])
        return found

    def _found(self, visit: Visit, page: Page, verdict: Verdict, form: FormVerdict, is_match: bool) -> Found:
        signature = form.signature
        if values := branch_of(signature):
            first = self._values_seen.setdefault((visit.url, form.fingerprint), values)
            signature = signature._replace(passing=[name for name in values if values[name] != first.get(name)])
        seen = SeenForm(signature, form.purpose, form.score, is_match, bool(values) and _is_aside(page, form))
        return seen, form_of(visit.url, page, verdict, form, visit.rendered)

    def _whole_page(self, visit: Visit, page: Page, verdict: Verdict) -> list[Found]:
        """A result that a new topic or threshold would refuse stays one, until its own score falls far."""
        assert verdict.best
        judgement, least = f"{self._topic.version} {verdict.threshold}", verdict.threshold
        known = None if verdict.match else self._watchlist.form_like(visit.url, verdict.best.fingerprint)
        if known and known.values.get("judgement") == judgement:
            least = float(known.values["least"])
        elif known and (visit.url in self._watchlist.form_pages or visit.url not in self._watchlist.pages):
            least = round(chance(log_odds_of(verdict.score) - _FAR), 4)
        if verdict.score < least or visit.has_error_status or kind_of(page).kind is not PageKind.WORKING:
            return []
        values = {**verdict.best.signature.values, "judgement": judgement, "least": str(least)}
        whole = replace(verdict.best, signature=verdict.best.signature._replace(values=values))
        return [self._found(visit, page, verdict, whole, verdict.match)]

    def _known_forms(self, visit: Visit, page: Page, verdict: Verdict) -> list[Found]:
        """A form that is still there stays a result, whatever a new topic or threshold makes of it."""
        known = self._watchlist.forms_on(visit.url)
        if not (known or verdict.match) and verdict.best:  # it may have moved here
            known = list(filter(None, [self._watchlist.form_like(visit.url, verdict.best.fingerprint)]))
        missed = [one for one in known if not same_form(one, verdict.forms, _SIGNATURE)]
        if not missed:
            return []
        lenient = judge(page, self._topic, self._method, threshold=0)
        others = [form for form in lenient.forms if form.score < verdict.threshold]
        found: list[Found] = []
        for signature in missed:
            form = same_form(signature, others, _SIGNATURE)
            if not form and any(_shares_fields(signature, one) for one in verdict.forms):
                continue  # it is sent elsewhere now
            form = form or next((form for form in others if _shares_fields(signature, form)), None)
            if form and _has_labels(page, signature, " ".join(form.signature.labels)):
                others.remove(form)
                found.append(self._found(visit, page, lenient, form, is_match=False))
            elif not form and _has_fields(page, signature) and _has_labels(page, signature, page.html):
                found.append((SeenForm(signature, is_match=False), None))
        return found

    def _keep_for_review(self, visit: Visit, page: Page, verdict: Verdict, forms: list[FormVerdict]) -> None:
        """The page is kept once for each form that a person may come to mark."""
        for form in forms:
            key = visit.host.name, form.fingerprint
            if key not in self._reviewed and (verdict.match or is_doubtful(form.score, verdict.threshold)):
                self._reviewed.add(key)
                visit.doubts.append(doubt_about(visit.url, page, verdict, form))


def _shares_fields(signature: Signature, form: FormVerdict) -> bool:
    compared = compare(signature, form.signature)
    return compared.shares_fields and not (compared.is_other_mode and compared.differences)


def _has_fields(page: Page, signature: Signature) -> bool:
    names = {element.get("name") for element in page.root.iter("input", "select", "textarea")}
    return all(name in names or "*" in name for name in signature.fields or ()) and bool(
        signature.labels or signature.fields
    )


def _has_labels(page: Page, signature: Signature, shown: str) -> bool:
    """Fields of the same names may have come to serve another purpose. A wrong encoding only hides their labels."""
    labels = signature.labels
    if 2 * sum(label in shown for label in labels) >= len(labels):
        return True
    foreign = [label for label in labels if not label.isascii()]
    if foreign and page.html.count("\ufffd") >= len("".join(foreign)) / 2:
        return True
    as_shown = [label.encode(errors="replace").decode(page.encoding, "replace")[:-1] for label in foreign]
    return not page.encoding.startswith("utf") and any(label in page.html for label in as_shown)


def _is_aside(page: Page, form: FormVerdict) -> bool:
    text = text_of(page)
    fields = [element for end in form.ends for element in page.root.xpath(end)]
    return any(map(text.is_in_margin, fields)) or sum(map(len, text.main)) > _ARTICLE
