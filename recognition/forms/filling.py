"""Fill in a described form: labels become option values, and dates take the site's format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache

from recognition.errors import InputError
from recognition.forms.date_fields import DATE_PARTS, DAY, MONTH, YEAR
from recognition.forms.indirect_roles import CODE
from recognition.forms.journeys import RETURN_DATE, says_one_way, trip_choice, with_route
from recognition.forms.places import NO_CHOICE, bare_name
from recognition.forms.tokens import has_passing_name
from recognition.forms.values import BUTTONS, parameters_of
from recognition.text.dates import dates_in, month_in, write_date
from recognition.text.words import fold
from recognition.verdict import ControlDescription, Description

_NEAR_OPTIONS = 8
_spelling = lru_cache(maxsize=20_000)(fold)  # a program asks one form many times


@dataclass
class FilledForm:
    """What a filled form sends, and what its caller should know."""

    parameters: list[list[str]]
    fresh: list[str]  # the names whose values must come from a new copy of the page
    notes: list[str]


def fill(description: Description, values: Mapping[str, str], title: str = "") -> FilledForm:
    """Return what the form sends with `values`, which are by role or by a control's name. `title` is its page's."""
    controls = [control.copy() for control in description["controls"]]
    notes: list[str] = []
    given = []
    values = with_route(controls, values)
    # A value by name comes last, to overrule what its control's role gave it.
    roles = {control["role"] for control in controls}
    for key in sorted(values, key=lambda key: key not in roles):
        for control in _controls_called(key, controls):
            is_fixed = control["kind"] == "hidden" and not (control["part"] or control["format"])
            if is_fixed and control["role"] == key:
                _check_fixed(control, key, values[key], title)
                continue
            control["default"] = value_for(control, key, values[key], notes)
            control["disabled"], control["fresh"] = False, has_passing_name(control)
            given.append(control)
    given += _add_codes(controls, values, notes)
    if trip := trip_choice(controls, values):
        trip[0]["default"] = trip[1]
    _note_unfilled(controls, given, values, notes)
    if description["date_format_guessed"] and any(control["format"] for control in given):
        notes.append(f"The page leaves the order of day and month open; {description['date_format']} is a guess.")
    fresh = [control["name"] for control in controls if control["fresh"] and control["name"]]
    return FilledForm(_with_button(controls, description["button"]), fresh, notes)


def _add_codes(
    controls: list[ControlDescription], values: Mapping[str, str], notes: list[str]
) -> list[ControlDescription]:
    """Put the code that the page's data has for each given place into its hidden field or empty list. Return those."""
    coded = []
    for shown in (one for one in controls if "data_options" in one and one["role"] in values):
        role = str(shown["role"])
        takers = [one for one in controls if one["role"] == role and (one["part"] == CODE or one["kind"] == "select")]
        codes = options_called(shown["data_options"], values[role])
        if len(takers) == len(codes) == 1 and takers[0]["name"] not in values:
            takers[0]["default"], takers[0]["disabled"] = codes[0], False
            coded += takers
            notes.append(f"{codes[0]} is the code that the page's data has for {values[role]}.")
    return coded


def _controls_called(key: str, controls: list[ControlDescription]) -> list[ControlDescription]:
    named = [control for control in controls if control["name"] and control["kind"] not in BUTTONS]
    if with_role := [control for control in named if control["role"] == key]:
        return [control for control in with_role if control["part"] != CODE or control["format"]] or with_role[:1]
    with_name = [control for control in named if control["name"] == key]
    if with_name and with_name[0]["kind"] == "hidden":
        with_name[0]["role"] = None  # whoever names a hidden field means to overwrite it
    if with_name:
        return with_name[:1]
    if any(control["role"] == key for control in controls):
        raise InputError(f"the field for {key} has no name: only the page's script can send it")
    roles = dict.fromkeys(control["role"] for control in controls if control["role"])
    names = dict.fromkeys(control["name"] for control in named if not control["role"] and not control["fresh"])
    raise InputError(f"the form has no {key}; it takes {', '.join(map(str, [*roles, *names][:30]))}")


def value_for(control: ControlDescription, key: str, typed: str, notes: list[str]) -> str:
    """Return the value that stands for `typed`. Any doubt is added to `notes`."""
    is_role = control["role"] == key
    is_list = control["kind"] in ("select", "radio", "checkbox")
    is_listed = is_list and (control["kind"] != "select" or has_choices(control))
    takes_date = is_role and (control["format"] or control["part"] in DATE_PARTS)
    moment, called = typed_date(typed) if is_role else None, options_called(control["options"], typed)
    if moment and (takes_date or is_listed):
        return _date_value(control, key, moment)
    if takes_date:
        raise InputError(f"{key} takes a date such as 2027-02-03, not {typed!r}")
    if len(called) == 1:
        return called[0]
    if is_listed and called:
        raise InputError(f"{key} has several options {typed}; give one of their values: {', '.join(called[:20])}")
    if is_listed:
        raise _unknown_option(control, key, typed)
    if moment:
        notes.append(f"The page does not show how it writes a date, so {key} is sent as typed.")
    elif is_role and (is_list or control["kind"] == "hidden"):
        notes.append(f"The page's script supplies the choices for {key}; it may need a code.")
    return typed


def has_choices(control: ControlDescription) -> bool:
    """A list that a script fills holds at most a prompt."""
    options = control["options"]
    return len(options) > 1 or any(value not in (*NO_CHOICE, label) for value, label in options)


def _check_fixed(control: ControlDescription, key: str, typed: str, title: str) -> None:
    if not any(fold(typed) in fold(text) for text in (control["label"] or "", title)) and typed != control["default"]:
        raise InputError(
            f"this form's {key} is fixed as {control['default']}: leave {key} out, or overwrite it with "
            f"{control['name']}=VALUE"
        )


def options_called(options: list[list[str]], typed: str) -> list[str]:
    """Return the values of the options that fit best: by label, by value, then by less exact spellings of those."""
    wanted = fold(typed)
    values = (
        [value for value, label in options if label == typed]
        or [value for value, label in options if _spelling(label) == wanted]
        or [value for value, _ in options if value == typed]
        or [value for value, label in options if bare_name(label) == wanted]
        or [value for value, _ in options if _spelling(value) == wanted]
    )
    return list(dict.fromkeys(values))


def _unknown_option(control: ControlDescription, key: str, typed: str) -> InputError:
    labels = {_spelling(label): label for value, label in control["options"] if value}
    wanted = _spelling(typed)
    near = [spelling for spelling in labels if spelling and (wanted in spelling or spelling in wanted)]
    near += get_close_matches(wanted, labels, _NEAR_OPTIONS, 0.45)
    listed = ", ".join([labels[spelling] for spelling in dict.fromkeys(near or labels)][:_NEAR_OPTIONS])
    return InputError(f"{key} has no option {typed}; {'the nearest are' if near else 'its options begin'}: {listed}")


def typed_date(typed: str) -> datetime | None:
    """Return the moment that the text is, if it begins with its year and so can be read in only one way."""
    text = fold(typed)
    written = next(dates_in(text), None)
    if written is None or written.found[0] != text or not text[:4].isdigit():
        return None
    clock = re.search(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)", text[written.found.end("day") :])
    if bool(clock) != (":" in text):
        return None
    hour, minute = map(int, clock.groups()) if clock else (0, 0)
    return datetime(int(str(written.year)), written.month, written.day, hour, minute)  # noqa: DTZ001 (the site's time)


def _date_value(control: ControlDescription, key: str, moment: datetime) -> str:
    written = control["format"] and write_date(moment, control["format"])
    if written and (control["kind"] not in ("select", "radio") or not has_choices(control)):
        return written
    options = [(value, label) for value, label in control["options"] if value]
    if written:
        matches = [value for value, _ in options if re.search(rf"(?<!\d){re.escape(written)}(?!\d)", value)]
    else:
        # The label first, since values may count from 0.
        matches = [value for value, label in options if _names_date(label, control["part"], moment)]
        matches += [value for value, _ in options if _names_date(value, control["part"], moment)]
    is_list_of_month_names = control["part"] == MONTH and not any(label[:1].isdigit() for _, label in options)
    if is_list_of_month_names and len(options) >= 12:
        return options[-12:][moment.month - 1][0]
    if not matches:
        raise _unknown_option(control, key, written or f"{moment:%Y-%m-%d}")
    return matches[0]


def _names_date(text: str, part: str | None, moment: datetime) -> bool:
    """Return whether an option's text is this part of `moment`, or with no part, its day."""
    text, year, month, day = fold(text), moment.year, moment.month, moment.day
    numbers = [int(number) for number in re.findall(r"\d{1,8}", text)]
    has_month_name = month_in(text) == month
    if part == YEAR:
        return numbers in ([year], [year % 100])
    if part == MONTH:
        return numbers == [month] or has_month_name
    if part == DAY:
        return numbers == [day]
    if part is not None:
        spellings = [[year, month], [month, year], [year * 100 + month], [month * 10_000 + year]]
        return numbers in spellings or (has_month_name and numbers in ([year], [year % 100]))
    if has_month_name:
        return numbers in ([day], [day, year])
    is_month_first = "." not in text
    return numbers[:3] in ([year, month, day], [day, month, year], [month, day] if is_month_first else [day, month])


def _with_button(controls: list[ControlDescription], button: list[list[str]]) -> list[list[str]]:
    """A submit button adds its pairs in its own place. A link button sets hidden fields that the form may have."""
    for place, control in enumerate(controls):
        name = control["name"]
        is_clicked = control["kind"] == "submit" and [[name, control["default"]]] == button
        if is_clicked or (control["kind"] == "image" and button and button[0][0] == (f"{name}.x" if name else "x")):
            return parameters_of(controls[:place]) + button + parameters_of(controls[place:])
    to_set = {pair[0]: pair[1] for pair in button}
    pairs = [[name, to_set.pop(name, value)] for name, value in parameters_of(controls)]
    return pairs + [[name, value] for name, value in to_set.items()]


def _note_unfilled(
    controls: list[ControlDescription], given: list[ControlDescription], values: Mapping[str, str], notes: list[str]
) -> None:
    done = set(map(id, given))
    for control in controls:
        name, role = control["name"], control["role"]
        if not name or id(control) in done:
            continue
        if control["part"] == CODE and role in values:
            notes.append(f"The page's script may set {name} to go with {role}; give it as {name}=VALUE.")
        elif RETURN_DATE in values and says_one_way(control):
            notes.append(f"{name} still says one way; give its value for a return trip as {name}=VALUE.")
        elif control["required"] and not (control["default"] or control["disabled"] or control["fresh"]):
            notes.append(f"The form requires {role or name}, which is empty.")
