"""The scripts that a page loads or holds, told from its trackers and libraries."""

import re
from itertools import islice

from lxml import etree

from recognition.links.extract import base_url, resolve
from recognition.page import Page, fact
from recognition.platforms import platform_at, platform_of_host
from recognition.scripts import scripts_of

# Counters that a site serves itself.
_COUNTER_PATH = re.compile(
    r"/(?:analytics|gtag|gtm|ga|matomo|piwik|adserver|ads?|pixel|stat(?:s|counter)?|count(?:er)?|collect|beacon)"
    r"(?:[.?]|/?$|/[^?]*\.(?:js|php)\b)",
    re.IGNORECASE,
)
LIBRARY_PATH = re.compile(r"jquery|bootstrap|polyfill|swiper|fontawesome|/wp-includes/", re.IGNORECASE)
_HANDLERS = etree.XPath("descendant::*/@onclick", smart_strings=False)
DRAWS = re.compile(r"HTML\b|document\.write|append|fetch\(|\bimport\b|(?:location|open\()[^;+]{0,80}['\"] ?\+")
_URL_IN_CODE = re.compile(r"://([a-z\d.-]{4,80})[^\s'\"`<>\\]{0,200}")
_MOST_READ, _MOST_URLS = 500, 100


def is_tracker(url: str) -> bool:
    """Return whether the script only counts visitors or shows adverts. Old sites keep many that are long dead."""
    is_counter = platform_at(url).kind in ("trackers", "share", "social", "chat")
    return is_counter or bool(_COUNTER_PATH.search(url, url.index("/", len("https://"))))


@fact
def has_scripts(page: Page) -> bool:
    if any("json" not in script.get("type", "") for script in scripts_of(page).elements):
        return True
    # Most handlers call a function, which a page without scripts does not have. A few draw, or compute an address.
    return "srcdoc" in page.html or ("onclick" in page.html and any(map(DRAWS.search, _HANDLERS(page.root))))


def has_own_script(page: Page) -> bool:
    """Return whether the page loads a script that is neither a tracker nor a common library."""
    return any(not LIBRARY_PATH.search(url) for url, _ in loaded_scripts(page))


def has_held_script(page: Page) -> bool:
    """Return whether a script that is no tracker has been disarmed, by its type or by renaming its address."""
    return any(script.get("type") == "text/plain" or not script.get("src") for _, script in loaded_scripts(page))


def inline_code(page: Page) -> list[str]:
    return [script.text for script in scripts_of(page).elements[:_MOST_READ] if script.text]


@fact
def loaded_scripts(page: Page) -> list[tuple[str, etree._Element]]:
    """Return the address of each script that is loaded and is no tracker, with its element."""
    loaded = list(filter(source_of, scripts_of(page).elements[:_MOST_READ]))
    urls = [resolve(base_url(page), source_of(script)) for script in loaded]
    return [(url, script) for url, script in zip(urls, loaded, strict=True) if url and not is_tracker(url)]


def source_of(script: etree._Element) -> str:
    """Return a script's address. One that waits for consent or for the pointer keeps it in another attribute."""
    return script.get("src") or next((value for name, value in script.items() if name.endswith("src")), "")


def kinds_in_scripts(page: Page) -> set[str]:
    """Return the kinds of the well-known hosts that the page's scripts come from or name."""
    sources = (_URL_IN_CODE.search(script.get("src", "")) for script in scripts_of(page).elements)
    return {platform_of_host(url[1]).kind for url in (*sources, *urls_in_scripts(page)) if url}


@fact
def urls_in_scripts(page: Page) -> list[re.Match[str]]:
    """Data for search engines is left out, since it lists the firm's profiles on other sites."""
    scripts = [one.text for one in scripts_of(page).elements if one.text and "json" not in one.get("type", "")]
    return list(islice(_URL_IN_CODE.finditer("\n".join(scripts)), _MOST_URLS))
