"""A recognised form, as it is stored."""

from crawler.links.extract import base_url, resolve
from recognition.page import Page
from recognition.verdict import FormVerdict, Verdict
from storage.crawl.sightings import Sighting

_MAX_TITLE = 300


def sighting_of(url: str, page: Page, verdict: Verdict, form: FormVerdict, rendered: bool = False) -> Sighting:
    return {
        "url": url,
        "fingerprint": form.fingerprint,
        "title": page.title[:_MAX_TITLE],
        "score": form.score,
        "mode": form.mode,
        "language": verdict.language,
        "rendered": rendered,
        "action": form.action if form.action is None else resolve(base_url(page, url), form.action, page.encoding),
        "method": form.method,
        "fields": form.fields,
        "traits": form.traits,
        "evidence": form.evidence,
        "template": form.template,
        "tree": form.tree,
    }
