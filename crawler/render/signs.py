"""Read a page's plain HTML for signs that a script draws the topic's form, or the way to it."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml import etree

from crawler.links.extract import FRAMES, link_elements
from crawler.links.labels import label_of
from crawler.links.words import LinkWords
from crawler.urls import ROUTE_MARKS
from recognition.page import Page

_TRACKER = re.compile(
    r"analytics|googletag|gtag|doubleclick|googlesyndication|googleadservices|adsbygoogle|adserver|/ads?[/.]|/pixel"
    r"|facebook\.|twitter\.|addthis|sharethis|disqus|hotjar|matomo|piwik|cloudflareinsights|sentry|recaptcha|cookie"
    r"|hm\.baidu|cnzz|51\.la|tongji|mc\.yandex|/stat(?:s|counter)?[/.?]|/count(?:er)?[/.?]|/collect\?|/beacon",
    re.IGNORECASE,
)
_LIBRARY = re.compile(
    r"jquery|bootstrap|cdnjs|jsdelivr|googleapis|google\.com|polyfill|swiper|fontawesome|wp-|\.wp\.com", re.IGNORECASE
)
_LOADS = re.compile(r"fetch\(|\.load\(['\"]|\$\.(?:get|ajax)\(|XMLHttpRequest")
_HANDLERS = etree.XPath("descendant::*/@onclick", smart_strings=False)
_DRAWS = re.compile(r"HTML\b|document\.write|append|fetch\(|(?:location|open\()[^;+]{0,80}['\"] ?\+")
_APP_ROOTS = frozenset({"root", "app", "__next", "__nuxt", "q-app"})
_MENU_SCRIPT = re.compile(r"(?:menu|nav|head|top|daohang)[\w.-]{0,20}\.js", re.IGNORECASE)
_UNSHOWN = ("script", "style", "title", "noscript", "template")
_CONTROLS = etree.XPath(
    "descendant::*[self::a or self::button or @type='button' or @role='tab' or @role='button' or @onclick"
    " or (not(*) and (contains(@class, 'tab') or contains(@class, 'btn') or contains(../@class, 'tabs')))]"
)
_SHELL_TEXT, _FEW_LINKS = 200, 5
_ON_TOPIC, _NAMES_IT = 0.4, 0.48  # promises
_LONGEST_NOTE = 60
_MOST_READ = 500  # elements of one kind
_MOST_IDS = 30  # that are looked for in the scripts
_NEARBY = 4  # elements between a heading or a script and the box that is drawn into
_TEXT = ("p", "h1", "h2", "h3", "h4")
_BOXES = ("div", "section", "span", "main", "p", "td", "ins")


def is_tracker(url: str) -> bool:
    """Return whether the script only counts visitors or shows adverts. Old sites keep many that are long dead."""
    return bool(_TRACKER.search(url))


def has_scripts(page: Page) -> bool:
    if any("json" not in script.get("type", "") for script in page.root.iter("script")):
        return True
    # Most handlers call a function, which a page without scripts does not have. A few draw, or compute an address.
    return "srcdoc" in page.html or ("onclick" in page.html and any(map(_DRAWS.search, _HANDLERS(page.root))))


def is_shell(page: Page) -> bool:
    """Return whether the page has next to no text or links, as an application has before it runs."""
    if not _has_few_links(page):
        return False
    characters = 0
    walk = etree.iterwalk(page.root, events=("start",))
    for _, element in walk:
        is_shown = element.tag not in _UNSHOWN
        if not is_shown:
            walk.skip_subtree()
        characters += len(" ".join(f"{(is_shown and element.text) or ''} {element.tail or ''}".split()))
        if characters >= _SHELL_TEXT:
            return False
    return True


def tests_for_cookies(page: Page) -> bool:
    """Return whether the page is no more than a script that sets a cookie and moves on."""
    return any("cookie" in code and "location" in code for code in _inline_scripts(page)) and is_shell(page)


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


def has_form_in_markup(page: Page) -> bool:
    """Return whether fields stand where only a browser makes a form of them: in a script, or in a frame's `srcdoc`."""
    written = [*_inline_scripts(page), *(frame.get("srcdoc", "") for frame in page.root.iter("iframe"))]
    return any(markup.count("<input") + markup.count("<select") > 1 for markup in written)


def has_foreign_widget(page: Page, site: str) -> bool:
    """Return whether another site's script stands in the body like a vendor's: beside an empty box, or amid text."""
    for source, script in _scripts(page):
        is_foreign = "//" in source and site not in source and not _LIBRARY.search(source)
        if not is_foreign or next(script.iterancestors("head"), None) is not None:
            continue
        beside = [element for element in (script.getprevious(), script.getnext()) if element is not None]
        if any(map(_is_empty_box, beside)) or (beside and all(element.tag in _TEXT for element in beside)):
            return True
    return False


def has_box_for_script(page: Page) -> bool:
    """Return whether the page has an application's empty root, or an empty box or frame that a script loads."""
    boxes = list(islice(page.root.iter("div", "main", "section", "app-root"), 10 * _MOST_READ))
    roots = (box for box in boxes if box.tag == "app-root" or box.get("id") in _APP_ROOTS)
    if any(len(label_of(root)) < _LONGEST_NOTE for root in roots):
        return True
    inline = _inline_scripts(page)
    blank_frames = (frame for frame in page.root.iter("iframe") if not frame.get("src"))
    loaders = list(filter(_LOADS.search, inline))
    return _is_any_named(blank_frames, inline) or _is_any_named(filter(_is_empty_box, boxes), loaders)


def _is_any_named(elements: Iterable[etree._Element], scripts: list[str]) -> bool:
    ids = filter(None, (element.get("id") for element in elements))
    return bool(scripts) and any(name in code for name in islice(ids, _MOST_IDS) for code in scripts)


def has_scripted_way_on(page: Page) -> bool:
    """Return whether a script writes the page's menu, or sends the visitor to the page in their language."""
    inline = _inline_scripts(page)
    if any("navigator.language" in code and "location" in code for code in inline):
        return True
    has_menu_script = any(_MENU_SCRIPT.search(source) for source, _ in _scripts(page))
    return _has_few_links(page) and (has_menu_script or any("<a " in code for code in inline))


def _inline_scripts(page: Page) -> list[str]:
    return [script.text for script in islice(page.root.iter("script"), _MOST_READ) if script.text]


def _scripts(page: Page) -> Iterator[tuple[str, etree._Element]]:
    for script in islice(page.root.iter("script"), _MOST_READ):
        source = script.get("src", "")[:300]
        if source and not is_tracker(source):
            yield source, script


def _needs_script(control: etree._Element) -> bool:
    href = control.get("href", "").strip().lower()
    leads_nowhere = not href or (href.startswith(("#", "javascript:")) and not href.startswith(ROUTE_MARKS))
    around = {box.tag for box in control.iterancestors("a", "form")}
    submits = "form" in around and control.tag in ("button", "input") and control.get("type") != "button"
    return leads_nowhere and not submits and "a" not in around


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
