"""Read a page for what results and offers rest on: its forms, its leads and its landmarks."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple
from zlib import crc32

from crawler.changes.landmarks import Landmarks, landmarks_of
from crawler.changes.outline import Outline, differences, field_names, outline_of
from crawler.changes.recording import Judged, Reading
from crawler.changes.scopes import plain_host
from crawler.changes.versions import NIGHTS_TO_HOLD
from crawler.links.offers import is_still_linked, offered_links
from crawler.links.words import LinkWords
from crawler.results.obstacles import has_broken_off, has_end, obstacle_on
from crawler.urls import host_of, site_of
from recognition.forms.controls import Controls
from recognition.forms.tokens import mask_generated
from recognition.judge import judge
from recognition.page import Page
from recognition.topics.topic import Topic
from recognition.urls import lasting_url
from recognition.verdict import FormVerdict, Method, Verdict
from storage import outcomes
from storage.crawl import evidence, rechecks
from storage.crawl.evidence import Lead, Observation
from storage.crawl.results import Form
from storage.database import Database

_MAX_TITLE = 300
_MAX_LEADS = 60
_MAX_CONTROLS = 500
_UNTIL_A_MOVE_HOLDS = timedelta(days=NIGHTS_TO_HOLD - 0.5)
_NO_LANDMARKS = Landmarks("", [], [])


class Fetch(NamedTuple):
    """How a page was come by."""

    url: str
    is_observed: bool  # the evidence has an earlier visit to it
    is_recheck: bool
    rendered: bool = False
    cut_short: bool = False
    first_url: str | None = None  # before any redirect


def form_of(url: str, page: Page, verdict: Verdict, form: FormVerdict, rendered: bool = False) -> Form:
    """Return the form as it is stored."""
    is_on_the_web = url.startswith("http")
    place = {"site": site_of(url), "host": host_of(url)} if is_on_the_web else {}
    judged = ("fingerprint", "score", "mode", "action", "method", "fields", "traits", "evidence", "template", "tree")
    return {
        "url": url,
        **place,
        "title": page.title[:_MAX_TITLE],
        "language": verdict.language,
        "rendered": rendered,
        **{name: getattr(form, name) for name in judged},
        "description": form.description,
        "outline": outline_of(form, page),
    }


def _checksum(controls: Controls) -> int:
    names = [mask_generated(field.element.get("name", "?")[:60].lower()) for field in controls.fields[:_MAX_CONTROLS]]
    return crc32(" ".join(names).encode(errors="replace"))


class PageReader:
    def __init__(
        self,
        database: Database,
        topic: Topic,
        method: Method,
        threshold: float | None,
        words: LinkWords,
        marks: Mapping[tuple[str, str], bool | None],
    ) -> None:
        self._database = database
        self._topic = topic
        self._method = method
        self._threshold = threshold
        self._words = words
        self._marks = marks
        with database.read() as connection:
            forms = rechecks.forms_to_keep(connection, topic.name)
            self._results = {(host.removeprefix("www."), fingerprint) for host, fingerprint in forms}

    def judge(self, page: Page, url: str, rendered: bool = False) -> Judged:
        controls = Controls(page.root)
        verdict, checksum = judge(page, self._topic, self._method, self._threshold, controls), _checksum(controls)
        if verdict.match or verdict.best is None or not self._counts_anyway(url, verdict.best.fingerprint):
            return Judged(verdict, [form_of(url, page, verdict, form, rendered) for form in verdict.forms], checksum)
        marked = judge(page, self._topic, self._method, verdict.best.score, controls)
        forms = [form_of(url, page, marked, form, rendered) for form in marked.forms[:1]]
        return Judged(verdict, forms, checksum, by_mark=True)

    def _counts_anyway(self, url: str, fingerprint: str) -> bool:
        """A form below the threshold counts if it is marked as right, or is a result that may have moved here."""
        return bool(self._marks.get((host_of(url), fingerprint))) or (plain_host(url), fingerprint) in self._results

    def read(self, page: Page, fetch: Fetch, judged: Judged, judged_with: str) -> Reading | str:
        """Return what the page holds. If it lacks what it had and is no working page, return its outcome instead."""
        url = fetch.url
        before, known = self._recall(url) if fetch.is_observed else (None, [])
        reading = Reading(_NO_LANDMARKS, self._leads(page, url, before), list(judged.forms), judged.by_mark)
        reading.rendered, reading.has_end = fetch.rendered, has_end(page) and not fetch.rendered
        if before and known:
            self._keep_known_forms(page, url, known, before.judged_with != judged_with, reading)
        has_a_form, has_lost_a_lead = bool(reading.forms or reading.unrecognised), _has_lost_a_lead(before, reading)
        # A re-check's redirect may lead to a page that was never seen to work.
        is_strange = fetch.is_recheck and not (has_a_form or reading.leads or _has_its_title(page, before))
        is_in_doubt = has_lost_a_lead or is_strange
        lacks_something = is_in_doubt or not all(_is_among(one.outline, judged.forms) for one in known)
        if lacks_something and fetch.cut_short:
            return outcomes.CUT_SHORT
        has_lost_before = before is not None and before.lost_at is not None  # the loss may not be told yet
        if not has_a_form and (known or is_in_doubt or has_lost_before):
            obstacle = obstacle_on(page, url, self._known_landmarks(url, before))
            if obstacle:
                return obstacle
        if lacks_something and before and before.has_end and has_broken_off(page, before.texts, has_a_form):
            return outcomes.CUT_SHORT
        if is_strange and self._is_diverted(page, fetch):
            return outcomes.STAND_IN
        has_offers = has_a_form or any(plain_host(lead.url) != plain_host(url) for lead in reading.leads)
        landmarks = landmarks_of(page, url, with_texts=has_offers or has_lost_before or bool(known) or has_lost_a_lead)
        # The title of a bare page must not pass for the site's, or two stand-ins would vouch for each other.
        if has_a_form or reading.leads or landmarks.links or _has_its_title(page, before):
            reading.landmarks = landmarks
        return reading

    def _is_diverted(self, page: Page, fetch: Fetch) -> bool:
        """Whether a form's page has lately begun to redirect to a stranger's, such as its provider's notice."""
        if fetch.first_url is None or site_of(fetch.first_url) == site_of(fetch.url):
            return False
        source, _ = self._recall(fetch.first_url)
        if source is None or source.lost_at is None or _has_its_title(page, source):
            return False
        return source.checked_at - source.lost_at < _UNTIL_A_MOVE_HOLDS

    def _recall(self, url: str) -> tuple[Observation | None, list[Any]]:
        """Return the page's last observation and its sightings."""
        with self._database.read() as connection:
            before = evidence.get_observation(connection, self._topic.name, url)
            return before, evidence.sightings_on(connection, self._topic.name, url)

    def _leads(self, page: Page, url: str, before: Observation | None) -> list[Lead]:
        offered = offered_links(page, url, self._words)
        offered.sort(key=lambda link: plain_host(link.url) == plain_host(url))
        leads = [Lead(link.url, link.relation) for link in offered[:_MAX_LEADS]]
        # Other words on a link, or another reading of the same words, do not take it away.
        present = {lasting_url(lead.url) for lead in leads}
        missing = [lead for lead in (before.leads if before else ()) if lasting_url(lead.url) not in present]
        kept = [lead for lead in missing[: _MAX_LEADS // 4] if is_still_linked(page, url, lead.url, self._words)]
        return leads + kept

    def _keep_known_forms(self, page: Page, url: str, known: list[Any], is_rejudged: bool, reading: Reading) -> None:
        """A form that is still on its page stays a result, whatever a new topic or threshold makes of it."""
        missed = [one for one in known if not any(_is_the_form(one.outline, form) for form in reading.forms)]
        if not missed:
            return
        verdict = judge(page, self._topic, self._method, threshold=0)
        candidates = [form_of(url, page, verdict, form, reading.rendered) for form in verdict.forms]
        accepted = {form["fingerprint"] for form in reading.forms}
        names = {name for element in page.root.iter() for name in (element.get("name"), element.get("id"))}
        for sighting in missed:
            outline: Outline = sighting.outline
            others = [form for form in candidates if form["fingerprint"] not in accepted]
            candidate = next((form for form in others if _is_the_form(outline, form)), None)
            labels = outline.get("labels", [])
            shown = candidate["outline"]["labels"] if candidate else page.html
            has_its_labels = 2 * sum(label in shown for label in labels) >= len(labels) or _is_garbled(page, labels)
            if is_rejudged or outline.get("unrecognised", False):
                is_there = field_names(outline) <= names and (bool(field_names(outline)) or has_its_labels)
            else:  # it is the page that has changed, so the fields may serve another purpose now
                is_there = has_its_labels and field_names(outline) <= names and bool(candidate or field_names(outline))
            if is_there and candidate:
                reading.forms.append(candidate)
                accepted.add(candidate["fingerprint"])
            elif is_there:
                reading.unrecognised.add(sighting.id)

    def _known_landmarks(self, url: str, before: Observation | None) -> list[Landmarks]:
        with self._database.read() as connection:
            others = [Landmarks(*row) for row in evidence.landmarks_of(connection, self._topic.name, plain_host(url))]
        if not (before and before.texts):
            return others if before is None else [Landmarks(before.title, before.links, []), *others]
        # Another page may have been read with tonight's error message on it, which would then pass as usual.
        return [Landmarks(before.title, before.links, before.texts), *(one._replace(texts=[]) for one in others)]


def _is_the_form(outline: Outline, form: Form) -> bool:
    names, other = field_names(outline), form["outline"]
    if names:
        return 2 * len(names & field_names(other)) >= len(names) or not differences(outline, other)
    return not differences(outline, other)


def _is_garbled(page: Page, labels: list[str]) -> bool:
    """Whether the server names the wrong encoding, so that nobody can read these labels."""
    foreign = [label for label in labels if not label.isascii()]
    if foreign and page.html.count("\ufffd") >= len("".join(foreign)) / 2:
        return True
    as_shown = [label.encode(errors="replace").decode(page.encoding, "replace")[:-1] for label in foreign]
    return not page.encoding.startswith("utf") and any(label in page.html for label in as_shown)


def _is_among(outline: Outline, forms: list[Form]) -> bool:
    return any(not differences(outline, form["outline"]) for form in forms)


def _has_lost_a_lead(before: Observation | None, reading: Reading) -> bool:
    present = {lasting_url(lead.url) for lead in reading.leads}
    return before is not None and any(lasting_url(lead.url) not in present for lead in before.leads)


def _has_its_title(page: Page, before: Observation | None) -> bool:
    return before is not None and bool(before.title) and before.title == page.title[:_MAX_TITLE]
