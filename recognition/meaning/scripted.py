"""Signs in a page's plain HTML that a script draws the topic's form, or the way to it. Each says what it saw."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from lxml import etree

from recognition.hosts import ROUTE_MARKS, site_of
from recognition.links.extract import FRAMES, base_url, label_of, link_elements, plain_links
from recognition.links.promises import LinkWords
from recognition.meaning.empty_boxes import (
    LONGEST_NOTE,
    app_roots,
    boxes_on,
    has_empty_component,
    has_empty_root,
    has_loading_box,
    is_any_in_the_text,
    is_blank,
    is_empty_box,
    names_its_part,
)
from recognition.meaning.kinds import PageKind, has_few_links, kind_of
from recognition.meaning.loaded_scripts import (
    DRAWS,
    LIBRARY_PATH,
    has_held_script,
    has_own_script,
    has_scripts,
    inline_code,
    is_tracker,
    loaded_scripts,
    source_of,
)
from recognition.meaning.sentences import text_of
from recognition.page import Page, fact
from recognition.platforms import platform_at
from recognition.text.vocabulary import built_in_vocabulary

_HOST_IN_CODE = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{1,40}\.){1,3}[a-z]{2,6}(?=/)")
_LOADS = re.compile(r"fetch\(|\.load\(['\"]|\$\.(?:get|ajax)\(|XMLHttpRequest")
_FETCHED_PART = re.compile(
    r"hx-(?:get|post)=|up-defer|data-include|include-html=|<(?:turbo-frame|include-fragment)\s[^<>]{0,200}src="
)
_MENU_SCRIPT = re.compile(r"(?:menu|nav|head|top|daohang)[\w.-]{0,20}\.js", re.IGNORECASE)
_CONTROLS = etree.XPath(
    "descendant::*[self::a or self::button or @type='button' or @role='tab' or @role='button' or @onclick"
    " or (not(*) and (contains(@class, 'tab') or contains(@class, 'btn') or contains(../@class, 'tabs')))]"
)
_TEXTS = etree.XPath("//text()[normalize-space() and not(parent::script or parent::style)]", smart_strings=False)
_SHELL_TEXT = 200
_ON_TOPIC, _NAMES_IT = 0.4, 0.48  # promises
_LONGEST_WALL, _SHARE_OF_WALL = 8000, 0.25  # characters; of them, in sentences about cookies
_MOST_LINKS_ON_A_WALL = 60
_MOST_READ = 500  # elements of one kind
_MOST_IDS = 30  # that are looked for in the scripts
_NEARBY = 4  # elements between a heading or a script and the box that is drawn into
_HEADINGS = ("h1", "h2", "h3", "h4", "legend")
_TEXT = ("p", "h1", "h2", "h3", "h4")


def asks_consent(text: str) -> bool:
    """Return whether a text or an address is about cookies or consent."""
    return "consent" in built_in_vocabulary("visitor").cues(text)


def names_language(label: str) -> bool:
    """Return whether a link leads to the site in some language, or past its front door."""
    return "language" in built_in_vocabulary("visitor").cues(label)


def clear_sign(page: Page, words: LinkWords, is_expected: bool) -> str | None:
    """Return what shows that a script draws the topic's form. On a page that nothing promised, only a gap does."""
    if not has_scripts(page):
        return None
    signs = {"a heading that offers the topic stands above an empty box or a script": _has_gap_for_form}
    if is_expected:
        signs |= {
            "it has scripts, and its title is on the topic": _is_on_topic,
            "a script or an empty box is named for the topic": _names_a_widget,
            "a tab or a button that needs a script names the topic": _has_button_for_topic,
        }
    return next((why for why, is_shown in signs.items() if is_shown(page, words)), None)


def faint_sign(page: Page, is_ticket_page: bool) -> str | None:
    """Return what shows that a script draws something, which may as well be an advert or a slide show."""
    signs: dict[str, Callable[[Page], bool]] = {
        "another site's script stands beside an empty box": _has_foreign_widget,
        "a script holds fields": _has_form_in_markup,
        "a script fills a box or a frame": _has_box_for_script,
        "a box says that it is loading": has_loading_box,
        "a custom element is empty": has_empty_component,
        "a box under a heading is empty": _has_gap_under_heading,
        "a script waits for consent or for the pointer": has_held_script,
        "a script writes the menu or picks the language": _has_scripted_way_on,
    }
    if is_ticket_page:
        signs |= {"it has an empty box": _has_own_script_and_box, "it asks about cookies": _has_question}
    return next((why for why, is_shown in signs.items() if is_shown(page)), None) if has_scripts(page) else None


@fact
def is_shell(page: Page) -> bool:
    """Return whether the page has scripts and next to no text or links, as an application has before it runs."""
    return has_few_links(page) and has_scripts(page) and _has_little_text(page)


def plain_need(page: Page, words: LinkWords) -> str | None:
    """Return what shows beyond doubt that the page is not whole without a browser."""
    may_draw = loaded_scripts(page) or any(map(DRAWS.search, inline_code(page)))
    if is_shell(page) and (may_draw or not text_of(page).sentences):
        return "it is an application's shell"
    if loaded_scripts(page) and (has_empty_root(page) or _has_gap_for_form(page, words)):
        return "a script has a box to fill"
    return None


def awaits_content(page: Page, is_ticket_page: bool) -> str | None:
    """Return what shows that a part of the page is fetched after loading. Many pages keep a spinner for later."""
    if not has_scripts(page):
        return None
    if _FETCHED_PART.search(page.html) or any(map(names_its_part, boxes_on(page))):
        return "it names a part that is fetched after loading"
    if has_own_script(page) and _has_little_text(page) and any(map(is_empty_box, page.root.iter())):
        return "it has little but a menu and an empty box"
    return "a box says that it is loading" if is_ticket_page and has_loading_box(page) else None


def awaits_consent(page: Page, is_ticket_page: bool) -> str | None:
    """Return what shows that the page, or what it was visited for, waits for an answer about cookies."""
    if is_ticket_page and has_held_script(page):
        return "a script waits for consent or for the pointer"
    if len(plain_links(page)) > _MOST_LINKS_ON_A_WALL or not _has_question(page):
        return None
    texts = [text.strip() for text in _TEXTS(page.root)]
    is_short = sum(map(len, texts)) < _LONGEST_WALL and page.root.find(".//input[@type='password']") is None
    is_wall = is_short and sum(map(len, filter(asks_consent, texts))) > _SHARE_OF_WALL * sum(map(len, texts))
    return "it does little but ask about cookies" if is_wall else None


def is_application(page: Page) -> bool:
    """Return whether a script may take over the page's links, which the server then need not know."""
    return has_own_script(page) and any(root.get("id") in ("root", "app") for root in app_roots(page))


def sign_despite_error(page: Page) -> str | None:
    """Return what shows that a page with an error status works in a browser."""
    if not is_shell(page):
        return None
    if any("cookie" in code and "location" in code for code in inline_code(page)):
        return "its script tests for cookies"
    is_empty = loaded_scripts(page) and (has_empty_root(page) or not text_of(page).sentences)
    return "it is an application's shell" if is_empty and kind_of(page).kind is not PageKind.CHALLENGE else None


def _is_on_topic(page: Page, words: LinkWords) -> bool:
    headlines = map(label_of, islice(page.root.iter("h1"), 3))
    return any(words.promise(text) >= _ON_TOPIC for text in [page.title, *headlines])


def _has_gap_for_form(page: Page, words: LinkWords) -> bool:
    """Return whether a heading that offers the topic is followed by a script, or by a box with nothing in it."""
    for heading in islice(page.root.iter(*_HEADINGS), _MOST_READ):
        if words.offers(label_of(heading)) and any(_is_gap(page, element) for element in _after(heading)):
            return True
    return False


def _names_a_widget(page: Page, words: LinkWords) -> bool:
    """Return whether a script's address or an empty box's name offers the topic, as "booking-widget" does."""
    if any(words.promise(source_of(script)) >= _NAMES_IT for _, script in loaded_scripts(page)):
        return True
    boxes = (box for box in islice(page.root.iter(), 10 * _MOST_READ) if is_empty_box(box))
    names = (" ".join([str(box.tag), box.get("id", ""), box.get("class", ""), *box.keys()]) for box in boxes)
    return any(words.promise(name) >= _NAMES_IT for name in names)


def _has_button_for_topic(page: Page, words: LinkWords) -> bool:
    """Return whether a tab or button names the topic, and leads nowhere without its script."""
    controls = filter(_needs_script, _CONTROLS(page.root)[: 4 * _MOST_READ])
    calls = [control for control in controls if words.offers(label_of(control))]
    return bool(calls) and not {element for _, element in link_elements(page)}.issuperset(calls)


def _has_form_in_markup(page: Page) -> bool:
    """Return whether fields stand where only a browser makes a form of them: in a script, or in a frame's `srcdoc`."""
    written = [*inline_code(page), *(frame.get("srcdoc", "") for frame in page.root.iter("iframe"))]
    return any(markup.count("<input") + markup.count("<select") > 1 for markup in written)


def _has_foreign_widget(page: Page) -> bool:
    """Return whether another site's script stands in the body like a vendor's: beside an empty box, or amid text."""
    for url, script in loaded_scripts(page):
        is_library = platform_at(url).kind in ("libraries", "reference", "maps") or LIBRARY_PATH.search(url)
        is_foreign = site_of(url) != site_of(base_url(page)) and not is_library
        if not is_foreign or next(script.iterancestors("head"), None) is not None:
            continue
        beside = [element for element in (script.getprevious(), script.getnext()) if element is not None]
        if any(map(is_empty_box, beside)) or (beside and all(element.tag in _TEXT for element in beside)):
            return True
    return False


def _has_own_script_and_box(page: Page) -> bool:
    return has_own_script(page) and is_any_in_the_text(filter(is_empty_box, boxes_on(page)))


def _has_gap_under_heading(page: Page) -> bool:
    under = (heading.getnext() for heading in islice(page.root.iter(*_HEADINGS), _MOST_READ))
    boxes = (box for box in under if box is not None and box.tag == "div" and box.keys() and not label_of(box))
    return has_own_script(page) and any(not len(box) or (box.get("id") and is_blank(box)) for box in boxes)


@fact
def _has_question(page: Page) -> bool:
    """Return whether a button or a link agrees to cookies."""
    cues = built_in_vocabulary("visitor").cues
    controls = islice(page.root.iter("a", "button", "input"), _MOST_READ)
    answers = (each for each in controls if "accept" in cues((each.get("value") or label_of(each))[:LONGEST_NOTE]))
    around = (box for answer in islice(answers, _NEARBY) for box in islice(answer.iterancestors(), 3))
    return any(asks_consent(" ".join(islice(box.itertext(), _MOST_IDS))) for box in around)


def _has_box_for_script(page: Page) -> bool:
    """Return whether the page has an empty root, or an empty box or frame that an inline script loads."""
    inline = inline_code(page)
    blank_frames = (frame for frame in page.root.iter("iframe") if not frame.get("src"))
    boxes, loaders = filter(is_empty_box, boxes_on(page)), list(filter(_LOADS.search, inline))
    return has_empty_root(page) or _is_any_named(blank_frames, inline) or _is_any_named(boxes, loaders)


def _is_any_named(elements: Iterable[etree._Element], scripts: list[str]) -> bool:
    ids = filter(None, (element.get("id") for element in elements))
    return bool(scripts) and any(name in code for name in islice(ids, _MOST_IDS) for code in scripts)


def _has_scripted_way_on(page: Page) -> bool:
    """Return whether a script writes the page's menu, or sends the visitor to the page in their language."""
    inline = inline_code(page)
    if any("navigator.language" in code and "location" in code for code in inline):
        return True
    has_menu_script = any(_MENU_SCRIPT.search(source_of(script)[:300]) for _, script in loaded_scripts(page))
    return has_few_links(page) and (has_menu_script or any("<a " in code for code in inline))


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


def _is_gap(page: Page, element: etree._Element) -> bool:
    if element.tag != "script":
        return is_empty_box(element)
    if source_of(element):
        return any(script is element for _, script in loaded_scripts(page))
    return not any(is_tracker(f"https://{host}/") for host in _HOST_IN_CODE.findall(element.text or "")[:5])


def _has_little_text(page: Page) -> bool:
    return sum(len(sentence.text) for sentence in text_of(page).sentences) < _SHELL_TEXT
