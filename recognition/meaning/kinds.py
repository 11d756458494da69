"""What kind of page a reply is: a working page of its site, or one of the things that stand in its place."""

import re
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from recognition.hosts import site_of
from recognition.links import extract
from recognition.links.handlers import all_moves
from recognition.links.refresh import onward_address
from recognition.meaning.cues import built_in_cues
from recognition.meaning.meanings import Meaning, meanings_of, tells_of_pause
from recognition.meaning.sentences import text_of
from recognition.page import Page, fact
from recognition.scripts import scripts_of
from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import words_in

# A real page may well announce maintenance or have a captcha in its login box. One that stands alone is short.
_SHORT_TEXT, _FEW_LINKS = 1000, 8
_TINY_TEXT = 200
_SENTENCES_ASKED = 12
_SHARE_OF_SPAM = 0.3
_LIKELY = 0.65
_STATUS_404 = re.compile(r"\W{0,3}(?:\w{1,8} )?404\b")
_CHALLENGE_MARKUP = re.compile(
    r"challenge-platform|cf-chl|cf-turnstile|geetest|_incapsula_|captcha-delivery|px-captcha|awswaf", re.IGNORECASE
)
_END = re.compile(r"</(?:html|body)", re.IGNORECASE)
_FORM_TAG = re.compile(r"<(/?)form\b", re.IGNORECASE)
_AFTER_THE_END = 5000  # characters, such as a visitor counter's


class PageKind(StrEnum):
    """Each is also the outcome of a visit to such a page."""

    WORKING = "ok"
    STUB = "redirect"
    CHALLENGE = "captcha"
    MAINTENANCE = "maintenance"
    STAND_IN = "stand_in"
    NOT_FOUND = "not_found"
    PARKED = "parked"
    EMPTY = "empty"


class Judgement(NamedTuple):
    """A page's kind, and what decided it: its own words, as a rule."""

    kind: PageKind
    why: str | None = None
    onward: str | None = None  # where a stub leads


_KIND_OF_MEANING = {
    Meaning.CHALLENGE: PageKind.CHALLENGE,
    Meaning.PARKED: PageKind.PARKED,
    Meaning.NOT_FOUND: PageKind.NOT_FOUND,
    Meaning.OUTAGE: PageKind.MAINTENANCE,
}


@fact
def kind_of(page: Page) -> Judgement:
    """Judge a page that has no form of the topic."""
    if not has_few_links(page) or len("".join(text_of(page).main)) >= _SHORT_TEXT:
        opening = [page.title, *text_of(page).main[: 2 * _SENTENCES_ASKED]]
        is_home = (page.url or "").rstrip("/").count("/") == 2  # which alone is worth asking about without a cue
        may_be_spam = is_home or built_in_cues().may_be_spam(" ".join(opening[:_SENTENCES_ASKED]))
        return (_by_share_of_spam(opening) if may_be_spam else None) or Judgement(PageKind.WORKING)
    said = [page.title, *(sentence.text for sentence in text_of(page).sentences)]
    by_words = _by_programs_words(page, said) or _by_meaning(page, said)
    onward = _only_way_on(page)
    if onward and (by_words is None or by_words.kind is PageKind.NOT_FOUND):  # as in "This page has moved"
        return Judgement(PageKind.STUB, "it does nothing but send its reader on", onward)
    if by_words:
        return by_words
    if any(said[1:]) or extract.link_elements(page) or text_of(page).in_main("img") or text_of(page).in_main("input"):
        return Judgement(PageKind.WORKING)
    if "alert(" in page.html and not all_moves(scripts_of(page).text):
        return Judgement(PageKind.STAND_IN, "it shows nothing but a message box")
    return Judgement(PageKind.EMPTY, "it shows nothing")


@fact
def is_bare(page: Page) -> bool:
    """Return whether the page has next to no text, and no more than one link to another page of its site."""
    if not has_few_links(page) or sum(len(sentence.text) for sentence in text_of(page).sentences) >= _TINY_TEXT:
        return False
    base = extract.base_url(page)
    targets = {extract.resolve(base, address, page.encoding) for address, _ in extract.link_elements(page)}
    inner = [url for url in targets if url and url != page.url and not url.endswith(f"{site_of(base)}/")]
    return sum(site_of(url) == site_of(base) for url in inner) <= 1


def ends_inside_form(page: Page) -> bool:
    """Return whether the page breaks off in a form. A program that dies halfway still sends what it has written."""
    return not _END.search(page.html[-_AFTER_THE_END:]) and _FORM_TAG.findall(page.html)[-1:] == [""]


def has_few_links(page: Page) -> bool:
    return len(extract.plain_links(page)) <= _FEW_LINKS


def _by_programs_words(page: Page, said: list[str]) -> Judgement | None:
    cues = built_in_vocabulary("pages").cues
    crashes = (text for text in said if "crash" in cues(text))
    defaults = (text for text in (page.title, *text_of(page).headings[:1]) if "default_page" in cues(text))
    if words := next(crashes, None) or next(defaults, None):
        return Judgement(PageKind.STAND_IN, words)
    if words := next(filter(_STATUS_404.match, [page.title, *text_of(page).headings[:1]]), None):
        return Judgement(PageKind.NOT_FOUND, words)
    if (markup := _CHALLENGE_MARKUP.search(page.html)) and is_bare(page):
        return Judgement(PageKind.CHALLENGE, f"its markup has {markup[0]}")
    return None


def _by_meaning(page: Page, said: list[str]) -> Judgement | None:
    """Among a site's own links and texts, an outage or a captcha may concern only a part of the page."""
    has_fields = page.root.find(".//input[@type='password']") is not None
    asked = [text for text in said if text] if is_bare(page) else [page.title, *text_of(page).headings[:1]]
    found = [
        (chance, _KIND_OF_MEANING[meaning], text)
        for text, meanings in zip(asked, meanings_of(asked), strict=True)
        for meaning, chance in meanings.items()
        if meaning in _KIND_OF_MEANING and chance >= _LIKELY
        if (tells_of_pause(text, meanings) if meaning is Meaning.OUTAGE else _is_a_phrase(text))
        if not (meaning is Meaning.CHALLENGE and has_fields)
    ]
    if found:
        return Judgement(*max(found)[1:])
    return _by_share_of_spam(said)


def _is_a_phrase(text: str) -> bool:
    """A single word, such as a title's "Home" or "Hosting", says too little."""
    return len(words_in(text)) > 1


def _by_share_of_spam(said: list[str]) -> Judgement | None:
    asked = list(islice(filter(_is_a_phrase, said), _SENTENCES_ASKED))
    spam = [text for text, meanings in zip(asked, meanings_of(asked), strict=True) if Meaning.PARKED in meanings]
    return Judgement(PageKind.PARKED, spam[0]) if len(spam) > max(_SHARE_OF_SPAM * len(asked), 1) else None


def _only_way_on(page: Page) -> str | None:
    address, base = onward_address(page), extract.base_url(page)
    target = extract.resolve(base, address, page.encoding) if address else None
    if target in (None, page.url):
        return None
    has_other_ways = any(
        extract.resolve(base, other, page.encoding) != target for other, _ in extract.plain_links(page)
    )
    return None if has_other_ways else target
