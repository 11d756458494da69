"""A form described well enough for a program to call it."""

from itertools import islice

from lxml.etree import _Element as Element

from recognition.forms.controls import Control, Controls
from recognition.forms.date_fields import DATE_PARTS, date_format_of
from recognition.forms.date_formats import DateFormat
from recognition.forms.encodings import form_encoding, standard_name
from recognition.forms.groups import Group, wraps_the_page
from recognition.forms.indirect_roles import (
    TopicView,
    add_hidden_roles,
    add_listed_days,
    add_split_dates,
    add_twins,
    roles_sent,
    short_name,
)
from recognition.forms.locator import xpath_of
from recognition.forms.place_data import add_place_data
from recognition.forms.submission import (
    button_parameters,
    enctype_of,
    is_submit,
    method_of,
    postback_of,
    posts_back,
    submission_of,
)
from recognition.forms.texts import leads_away, text_of, texts_before, texts_in, tidy
from recognition.forms.tokens import has_passing_name, is_fresh
from recognition.forms.values import BUTTONS, elements_of, join_radio_buttons, options_of, parameters_of, read_control
from recognition.page import Page
from recognition.scripts import scripts_of
from recognition.verdict import ControlDescription, Description

_MOST_LABELS = 200  # outside the group, where a form wraps a whole page
_LONGEST_NAME, _LONGEST_BUTTON_LABEL = 80, 30
_SENDS = ("search", "buy")
_OTHER_ACTIONS = ("login", "register", "newsletter", "recover")


def describe(
    page: Page, group: Group, page_controls: Controls, meaning: TopicView
) -> tuple[Description, dict[str, Element], str]:
    """Return the description, the roles that only a hidden field has, and how the date's format reads on any day."""
    form = next(iter(meaning.roles.values()), group.fields[0]).form
    encoding = form_encoding("" if form is None else form.get("accept-charset", ""), page.encoding)
    controls = _read(page, form, group, encoding)
    _add_labels(controls, group, page_controls, meaning)
    add_split_dates(controls, group, meaning)
    hidden_roles = add_hidden_roles(controls, meaning)
    add_twins(controls, scripts_of(page))
    date_format, lasting_format = _add_date_formats(page, controls, group, page_controls, meaning)
    add_place_data(page, controls, page_controls, meaning)
    for control in controls.values():
        control["fresh"] |= has_passing_name(control)
    button = _submit_button(controls, group, form, meaning)
    is_nameless = not roles_sent(controls).issuperset(islice(meaning.roles, 2))
    action, is_scripted = (None, True) if form is None else submission_of(page, form, button, is_nameless)
    joined = join_radio_buttons(list(controls.values()))
    add_listed_days(joined, meaning)
    description = Description(
        action=action,
        method=None if action is None else method_of(form, button),
        enctype=None if action is None else enctype_of(form, button),
        encoding=encoding,
        posts_back=action is not None and posts_back(page, action),
        scripted=is_scripted,
        date_format=date_format.pattern if date_format else None,
        date_format_guessed=bool(date_format and date_format.is_guessed),
        controls=joined,
        parameters=[] if form is None else parameters_of(joined),
        button=button_parameters(button),
        button_xpath=None if button is None else xpath_of(page, button),
    )
    return description, hidden_roles, lasting_format


def _read(page: Page, form: Element | None, group: Group, encoding: str) -> dict[Element, ControlDescription]:
    elements = elements_of(page, form)
    if form is None:
        in_group = set(group.root.iter("input")) | {one.element for one in (*group.fields, *group.buttons)}
        elements = [element for element in elements if element in in_group]
    controls = {element: read_control(element) for element in elements}
    for field in group.fields:
        if field.element not in controls:  # a widget, or a field outside the form: a browser does not send it
            controls[field.element] = read_control(field.element, is_disabled=form is not None)
    for control in controls.values():
        if control["kind"] == "hidden" and (name := control["name"]):
            control["fresh"] = is_fresh(name, str(control["default"]))
            if name.lower() == "_charset_":
                control["default"] = standard_name(encoding)
    return controls


def _add_date_formats(
    page: Page, controls: dict[Element, ControlDescription], group: Group, page_controls: Controls, meaning: TopicView
) -> tuple[DateFormat | None, str]:
    """Return the format of the first date that is sent, and how that reads on any day."""
    nearby = {field.element: _texts_around(field, page_controls) for field in group.fields}
    formats: list[tuple[DateFormat | None, str]] = []
    for element, control in sorted(controls.items(), key=lambda entry: not entry[1]["name"]):
        if control["part"] in DATE_PARTS:
            formats.append((None, "split"))
        elif not control["format"] and (control["role"] or element in nearby):
            is_date = "date" in meaning.cues(f"{control['role']} {control['label'] or ''} {short_name(control)}")
            if found := date_format_of(page, element, nearby.get(element, []), is_date):
                control["format"] = found.pattern
                formats.append((found, "" if control["kind"] == "hidden" else found.lasting()))
    return min(formats, key=lambda entry: not entry[1], default=(None, ""))


def _add_labels(
    controls: dict[Element, ControlDescription], group: Group, page_controls: Controls, meaning: TopicView
) -> None:
    """Give each control its label and role, and a text field its suggestions."""
    role_of = {field: role for role, field in meaning.roles.items()}
    others = (field for field in page_controls.fields if field.element in controls)
    for field in {*group.fields, *islice(others, _MOST_LABELS)}:
        control = controls[field.element]
        label = meaning.label(field, role_of.get(field))
        control["role"], control["label"] = role_of.get(field), label or None
        control["fresh"] = "captcha" in meaning.cues(f"{label} {short_name(control)}")
        if control["kind"] in ("radio", "checkbox"):
            control["options"][0][1] = _choice_label(field.element, page_controls) or label or control["options"][0][0]
        elif field in role_of and (suggestions := page_controls.by_id.get(field.element.get("list", " "))) is not None:
            control["options"] = options_of(suggestions)
    for element, control in controls.items():
        if control["kind"] in BUTTONS:
            control["label"] = _button_label(element) or None


def _texts_around(field: Control, page_controls: Controls) -> list[str]:
    """Return the texts in the field's own box, in its label and just before it, where a format may be told."""
    label = page_controls.labels.get(field.element.get("id") or " ")
    texts = [*texts_in(page_controls.cell(field)), "" if label is None else text_of(label)]
    stops = [earlier.element for earlier in page_controls.fields[max(field.place - 1, 0) : field.place]]
    texts += [text for text, _ in islice(texts_before(field.element, field.form, stops), 1)]
    return [text[:_LONGEST_NAME] for text in texts]


def _choice_label(element: Element, page_controls: Controls) -> str:
    """The label of a radio button or a checkbox follows it."""
    declared = page_controls.labels.get(element.get("id") or " ")
    return tidy((element.tail or "") if declared is None else text_of(declared))


def _button_label(button: Element) -> str:
    shown = button.get("value", "") if button.tag == "input" else text_of(button)
    return tidy(shown or button.get("alt") or button.get("aria-label") or button.get("title", ""))


def _submit_button(
    controls: dict[Element, ControlDescription], group: Group, form: Element | None, meaning: TopicView
) -> Element | None:
    """Return what a visitor clicks to send the form: by its words, else one that submits, else a drawn one."""
    buttons = [button.element for button in group.buttons]
    if form is not None and not wraps_the_page(form):
        buttons += [element for element, control in controls.items() if control["kind"] in BUTTONS]
    links = islice(group.root.iter("a", "img"), _MOST_LABELS)
    buttons += [link for link in links if not leads_away(link) and ("onclick" in link.attrib or "href" in link.attrib)]

    def rank(button: Element) -> tuple[bool, ...]:
        cues = meaning.cues(f"{_button_label(button)} {button.get('name', '')[-_LONGEST_NAME:]}")
        searches = not cues.isdisjoint(_SENDS)
        submits = is_submit(button) or postback_of(button) is not None
        is_for_something_else = button.get("type") == "reset" or (not searches and not cues.isdisjoint(_OTHER_ACTIONS))
        is_likely = submits or (searches and button.tag != "a")
        return is_for_something_else, not is_likely, not searches, not submits, "search" not in cues

    def sends(label: str) -> bool:
        return len(label) < _LONGEST_BUTTON_LABEL and not meaning.cues(label).isdisjoint(_SENDS)

    best = min(buttons, key=rank, default=None)
    if best is not None and (is_submit(best) or postback_of(best) or sends(_button_label(best))):
        return best
    after = group.fields[-1].element.xpath("following::*[not(self::script or self::option)][position() < 60]")
    return next((one for one in after if sends((one.text or "").strip()) and not leads_away(one)), best)
