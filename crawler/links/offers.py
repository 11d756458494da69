"""Tell the frames and links by which a site offers the topic's form from its links to partners."""

from itertools import chain, islice
from typing import Literal, NamedTuple

from lxml import etree

from crawler.links import extract
from crawler.links.labels import label_of, surroundings_of
from crawler.links.scripts import InlineScripts
from crawler.links.words import LinkWords
from recognition.page import Page
from recognition.urls import lasting_url

_LEVELS_TO_HEADING = 4
_LINKS_IN_A_LIST = 20
_LONGEST_HEADING = 30
_PARTS_OF_PAGE = ("body", "html")


class OfferedLink(NamedTuple):
    url: str
    relation: Literal["frame", "link"]
    label: str


def offered_links(page: Page, url: str, words: LinkWords) -> list[OfferedLink]:
    """Return all of the page's visible frames, and all of its links whose words offer the topic, to any host."""
    offered = [OfferedLink(address, "frame", "") for address in InlineScripts(page.root).written_frames()]
    for address, element in extract.link_elements(page):
        label = label_of(element)
        if extract.is_embedded(element):
            offered.append(OfferedLink(address, "frame", label))
        elif is_offer(element, label, words):
            offered.append(OfferedLink(address, "link", label))
    base = extract.base_url(page, url)
    by_url: dict[str, OfferedLink] = {}
    for link in sorted(offered, key=lambda link: link.relation != "frame"):
        target = extract.target_of(base, link.url, page.encoding)
        if target and target != url:
            by_url.setdefault(target, link._replace(url=target))
    return list(by_url.values())


def is_still_linked(page: Page, url: str, target: str, words: LinkWords) -> bool:
    """Return whether the page frames `target` or links to it, under any words, outside its lists of partners."""
    base, wanted = extract.base_url(page, url), lasting_url(target)

    def leads_there(address: str) -> bool:
        return lasting_url(extract.target_of(base, address, page.encoding) or "") == wanted

    elements = [element for address, element in extract.link_elements(page) if leads_there(address)]
    if any(extract.is_embedded(element) or not _stands_among_partners(element, words) for element in elements):
        return True
    return any(map(leads_there, InlineScripts(page.root).written_frames()))


def is_offer(element: etree._Element, label: str, words: LinkWords) -> bool:
    """Return whether the link's words offer the topic. Those of a picture or a bare "here" stand beside it."""
    promise = words.promise(label)
    call = label if promise else surroundings_of(element, label)
    if not (label or words.promise(call)):
        call = _picture_name(element)
    if promise < 0 or not call or not words.offers(call):
        return False
    return not _stands_among_partners(element, words)


def _picture_name(link: etree._Element) -> str:
    """Old sites draw their buttons, with no words but for a file's name such as goupiao.gif."""
    picture = link.find("img")
    return "" if picture is None else picture.get("src", "").rpartition("/")[2]


def _stands_among_partners(element: etree._Element, words: LinkWords) -> bool:
    """Return whether one of the small boxes around the link is named or headed as a list of other sites."""
    if words.names_partners(_heading_above(element)):
        return True
    for box in islice(element.iterancestors(), _LEVELS_TO_HEADING):
        if box.tag in _PARTS_OF_PAGE:
            break
        if words.names_partners(f"{box.get('id', '')} {box.get('class', '')}") or words.names_partners(_heading(box)):
            return True
    return False


def _heading_above(link: etree._Element) -> str:
    """Return the nearest heading that stands before the link, or before a list or row that holds only links."""
    for element in islice(chain([link], link.iterancestors()), _LEVELS_TO_HEADING):
        if element.tag in _PARTS_OF_PAGE or (element is not link and _heading(element)):
            break
        for before in islice(element.itersiblings(etree.Element, preceding=True), _LINKS_IN_A_LIST):
            if heading := _heading(before):
                return heading if next(before.iter("a"), None) is None else ""
    return ""


def _heading(box: etree._Element) -> str:
    """Return the box's first words, unless they are a link: a menu may well start with "Partners"."""
    for part in islice(box.iter(), 6):
        if part.tag == "a":
            break
        if text := (part.text or "").strip():
            return text if len(text) <= _LONGEST_HEADING else ""
    return ""
