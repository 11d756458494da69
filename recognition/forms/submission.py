"""Where and how a form is sent, by its markup and by the page's inline scripts, which are read but never run."""

import re
from itertools import islice

from lxml.etree import _Element as Element

from recognition.forms.groups import APP_ROOTS
from recognition.forms.values import kind_of
from recognition.page import Page
from recognition.scripts import Scripts, scripts_of
from recognition.urls import base_url, lasting_url, resolve, without_session

URLENCODED, MULTIPART, PLAIN_TEXT = "application/x-www-form-urlencoded", "multipart/form-data", "text/plain"
_LONGEST_CODE = 2000
_LONGEST_ACTION = 8000
# Attributes by which frameworks take a form's submission over.
_is_framework_handler = re.compile(
    r"(?:@|v-on:|x-on:|wire:|on:)submit|\(?(?:ng-?)?submit\)?$|lay-submit|hx-(?:get|post)|data-(?:remote|ajax)$"
).match
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*['"]([^'"]+)['"]\s*,\s*['"]([^'"]*)""")
_CALL = re.compile(r"(?<![\w.$])([A-Za-z_$][\w$]{0,60})\(")
# A listener on the element that was just named, or on a variable that may hold it.
_LISTENER = re.compile(r"""(?:^['"]?\)?|\w)\.(?:(?:addEventListener|on|bind)\(\s*['"]submit|(?:on)?submit\b)""")
_always_cancels = re.compile(
    r"(?:^|;)\s{0,9}(?:javascript:)?return\s{0,9}(?:false|!1)[;\s]{0,9}$|(?:^|\)\s{0,9}\{|=>\s{0,9}\{)\s{0,40}e\w{0,4}\.preventDefault\("
).search
_sends_by_itself = re.compile(
    r"""\.(?:ajax|getJSON)\(|\$\.(?:get|post)\(|\bfetch\(|axios|XMLHttpRequest|location(?:\.href)?\s?=(?!=)"""
    r"""|window\.open\(|\.action\s?=(?!=)|\(['"]action['"],"""
).search


def submission_of(page: Page, form: Element, button: Element | None, is_nameless: bool) -> tuple[str | None, bool]:
    """Return where the form goes, or None if only a script knows, and whether a script sends it.

    That is on a click on `button`, or else on Enter. `is_nameless` says that a browser would not send the chief fields.
    """
    written, handlers = _attribute(form, button, "action").strip(), _handlers(form, button, scripts_of(page))
    is_taken_over = is_nameless or _is_taken_over(form, button, handlers)
    has_no_submit = button is None or not is_submit(button)
    if written.partition("#")[0] == "":
        is_sent_plainly = method_of(form, button) == "post" or any(".submit(" in code for code in handlers)
        if is_taken_over or (has_no_submit and not is_sent_plainly) or _is_in_app(form):
            return None, True
    action = action_url(page, written)
    return action, action is None or is_taken_over or (has_no_submit and postback_of(button) is None)


def method_of(form: Element | None, button: Element | None = None) -> str | None:
    if form is None:
        return None
    return "post" if _attribute(form, button, "method").strip().lower() == "post" else "get"


def enctype_of(form: Element | None, button: Element | None) -> str:
    written = _attribute(form, button, "enctype").lower() if form is not None else ""
    return written if method_of(form, button) == "post" and written in (MULTIPART, PLAIN_TEXT) else URLENCODED


def action_url(page: Page, written: str) -> str | None:
    """Return the action without session ids: absolute if the page's URL is known. None if it is no web address."""
    written = written[:_LONGEST_ACTION]
    base = base_url(page, page.url) if written else page.url
    if not base and not re.match(r"[a-zA-Z][\w+.-]*:", written):
        return without_session(written.partition("#")[0])
    url = resolve(base, written, page.encoding)
    return url and without_session(url.partition("#")[0])


def posts_back(page: Page, action: str) -> bool:
    """Return whether `action`, as `action_url` gives it, is the page that the form is on."""
    if not page.url:
        return not action
    place, query = _place_and_query(action)
    own_place, own_query = _place_and_query(page.url)
    return place == own_place and query in ("", own_query)


def _place_and_query(url: str) -> tuple[str, str]:
    place, _, query = lasting_url(url).partition("#")[0].partition("?")
    return place.partition("://")[2].removeprefix("www.").rstrip("/").lower(), query


def is_submit(button: Element) -> bool:
    return kind_of(button) in ("submit", "image")


def button_parameters(button: Element | None) -> list[list[str]]:
    """Return the [name, value] pairs that a click on `button` adds to the form's, or sets."""
    if button is None:
        return []
    name = button.get("name", "")
    if kind_of(button) == "image":
        return [[f"{name}.{axis}" if name else axis, "1"] for axis in "xy"]
    if is_submit(button):
        default = "Submit" if button.tag == "input" else ""
        return [[name, button.get("value", default)]] if name else []
    if postback := postback_of(button):
        return [["__EVENTTARGET", postback[1]], ["__EVENTARGUMENT", postback[2]]]
    return []


def postback_of(button: Element | None) -> re.Match[str] | None:
    """ASP.NET's link buttons submit by a script whose effect is known."""
    return None if button is None else _POSTBACK.search(_code_of(button))


def _attribute(form: Element, button: Element | None, name: str) -> str:
    """A submit button may overrule its form."""
    if button is not None and is_submit(button) and (own := button.get(f"form{name}")) is not None:
        return own
    return form.get(name, "")


def _code_of(button: Element) -> str:
    return f"{button.get('href', '')[:_LONGEST_CODE]};{button.get('onclick', '')[:_LONGEST_CODE]}"


def _handlers(form: Element, button: Element | None, scripts: Scripts) -> list[str]:
    """Return the code that runs on submitting, with that of the page's functions which it calls."""
    inline = [form.get("onsubmit", "")[:_LONGEST_CODE], "" if button is None else _code_of(button)]
    listeners = [code[found.start() :] for code in scripts.about(form) if (found := _LISTENER.search(code))]
    called = [scripts.function(name) for name in _CALL.findall(" ".join(inline))[:5]]
    return inline + listeners + called


def _is_taken_over(form: Element, button: Element | None, handlers: list[str]) -> bool:
    """Return whether a script sends something of its own making, unlike one that only checks the fields."""
    attributes = [*form.keys(), *(() if button is None else button.keys())]
    if any(map(_is_framework_handler, attributes)) or any(map(_sends_by_itself, handlers)):
        return True
    cancels = any(map(_always_cancels, handlers)) or any(map(_only_returns_false, handlers))
    return cancels and not any(".submit()" in code for code in handlers)


def _only_returns_false(code: str) -> bool:
    before, returns, _ = code.partition("return false")
    return bool(returns) and not re.search(r"\b(?:if|case|for|while)\b|\?|&&|\|\|", before)


def _is_in_app(form: Element) -> bool:
    """A single-page app leaves no trace of its handlers, but it gives a form neither action nor method."""
    if "method" in form.attrib:
        return False
    return any(box.get("id", box.tag) in APP_ROOTS for box in islice(form.iterancestors(), 40))
