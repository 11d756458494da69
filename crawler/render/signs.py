"""Read a page's plain HTML for signs that a script draws the topic's form, or the way to it."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from crawler.links.extract import FRAMES, label_of, link_elements
from crawler.links.words import LinkWords
from crawler.urls import ROUTE_MARKS
from recognition.page import Page

_TRACKER = re.compile(
    r"analytics|googletag|gtag|doubleclick|googlesyndication|googleadservices|adsbygoogle|adserver|/ads?[/.]|/pixel"
    r"|facebook\.|twitter\.|addthis|sharethis|disqus|hotjar|matomo|piwik|cloudflareinsights|sentry|recaptcha|cookie"
    r"|hm\.baidu|cnzz|51\.la|tongji|mc\.yandex|/stat(?:s|counter)?[/.?]|/count(?:er)?[/.?]|/collect\?|/beacon",
    re.IGNORECASE,
)
_MENU_SCRIPT = re.compile(r"(?:menu|nav|head|top|daohang)[\w.-]{0,20}\.js", re.IGNORECASE)
_SHOWN_TEXT = etree.XPath(
    "//text()[not(parent::script|parent::style|parent::title|ancestor::noscript)]", smart_strings=False
)
_HANDLERS = etree.XPath("boolean(descendant::*/@onclick)")
_CONTROLS = etree.XPath(
    "descendant::*[self::a or self::button or @type='button' or @role='tab' or @role='button' or @onclick or @data-tab]"
)
_SHELL_TEXT, _FEW_LINKS = 200, 5
_ON_TOPIC, _NAMES_IT = 0.4, 0.48  # promises
_LONGEST_NOTE = 60
_MOST_READ = 500  # elements of one kind
_NEARBY = 4  # elements between a heading or a script and the box that is drawn into
_BOXES = ("div", "section", "span", "main", "p", "td", "ins")


def is_tracker(url: str) -> bool:
    """Return whether the script only counts visitors or shows adverts. Old sites keep many that are long dead."""
    return bool(_TRACKER.search(url))


def has_scripts(page: Page) -> bool:
    return any("json" not in script.get("type", "") for script in page.root.iter("script")) or _HANDLERS(page.root)


def is_shell(page: Page) -> bool:
    """Return whether the page has next to no text or links, as an application has before it runs."""
    return _has_few_links(page) and len(" ".join(" ".join(_SHOWN_TEXT(page.root)).split())) < _SHELL_TEXT


def is_on_topic(page: Page, words: LinkWords) -> bool:
    headlines = map(label_of, islice(page.root.iter("h1"), 3))
    return any(words.promise(text) >= _ON_TOPIC for text in [page.title, *headlines])


def has_gap_for_form(page: Page, words: LinkWords) -> bool:
    """Return whether a heading that offers the topic is followed by a script, or by a box with nothing in it."""
    for heading in islice(page.root.iter("h1", "h2", "h3", "h4", "legend"), _MOST_READ):
        if words.offers(label_of(heading)) and any(map(_is_gap, _after(heading))):
            return True
    return False


def names_a_widget(page: Page, words: LinkWords) -> bool:
    """Return whether a script's address or an empty box's name offers the topic, as "booking-widget" does."""
    if any(words.promise(source) >= _NAMES_IT for source, _ in _scripts(page)):
        return True
    boxes = (box for box in islice(page.root.iter(), 10 * _MOST_READ) if _is_empty_box(box))
    names = (" ".join([str(box.tag), box.get("id", ""), box.get("class", ""), *box.keys()]) for box in boxes)
    return any(words.promise(name) >= _NAMES_IT for name in names)


def has_button_for_topic(page: Page, words: LinkWords) -> bool:
    """Return whether a tab or button names the topic, and leads nowhere without its script."""
    controls = filter(_needs_script, _CONTROLS(page.root)[: 4 * _MOST_READ])
    calls = [control for control in controls if words.offers(label_of(control))]
    return bool(calls) and not {element for _, element in link_elements(page)}.issuperset(calls)


def has_foreign_widget(page: Page, site: str) -> bool:
    """Return whether another site's script stands beside an empty box, as in the code that vendors give to paste."""
    for source, script in _scripts(page):
        is_foreign = "//" in source and site not in source
        if is_foreign and any(
            _is_empty_box(box) for box in (script.getprevious(), script.getnext()) if box is not None
        ):
            return True
    return False


def has_scripted_menu(page: Page) -> bool:
    """Return whether the page lacks links because a script writes its menu."""
    if not _has_few_links(page):
        return False
    inline = (script.text or "" for script in page.root.iter("script"))
    return any(_MENU_SCRIPT.search(source) for source, _ in _scripts(page)) or any("<a " in code for code in inline)


def _scripts(page: Page) -> Iterator[tuple[str, etree._Element]]:
    for script in islice(page.root.iter("script"), _MOST_READ):
        source = script.get("src", "")[:300]
        if source and not is_tracker(source):
            yield source, script


def _needs_script(control: etree._Element) -> bool:
    href = control.get("href", "").strip().lower()
    leads_nowhere = not href or (href.startswith(("#", "javascript:")) and not href.startswith(ROUTE_MARKS))
    return leads_nowhere and next(control.iterancestors("form", "a"), None) is None


def _after(heading: etree._Element) -> Iterator[etree._Element]:
    """Yield the next few elements, and the first ones inside each. A heading may have a wrapper of its own."""
    wrapper = heading.getparent()
    start = wrapper if heading.getnext() is None and wrapper is not None else heading
    for sibling in islice(start.itersiblings(), _NEARBY):
        if sibling.tag in FRAMES:
            return
        yield from islice(sibling.iter(), _NEARBY)


def _is_gap(element: etree._Element) -> bool:
    if element.tag == "script":
        return not is_tracker(element.get("src") or element.text or "")
    return _is_empty_box(element)


def _is_empty_box(element: etree._Element) -> bool:
    """Return whether a script could find the element and fill it. It may hold a few words, such as "Loading"."""
    is_custom = "-" in str(element.tag)
    if not (is_custom or element.tag in _BOXES) or len(element) > 1:
        return False
    if len(element) and element[0].tag not in ("noscript", "script", "img", "template"):
        return False
    text = (element.text or "").strip()
    if text and not (len(text) < _LONGEST_NOTE and text.endswith(("...", "…"))):
        return False
    names = element.keys()
    has_hook = "id" in names or any(name.startswith("data-") for name in names) or "widget" in element.get("class", "")
    return is_custom or has_hook


def _has_few_links(page: Page) -> bool:
    return next(islice(page.root.iter("a"), _FEW_LINKS, None), None) is None
