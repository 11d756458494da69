"""The inputs on a form's page, and the request that their values make. Nothing is sent."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from formscout.calling.form_request import FormRequest, python_program, stored_request
from recognition.errors import InputError
from recognition.forms.date_fields import DATE_PARTS
from recognition.forms.filling import fill
from recognition.forms.places import PLACE_ROLES, choices_in
from recognition.forms.values import BUTTONS
from recognition.verdict import ControlDescription, Description
from storage.queries.paging import Row
from storage.schema import now

VALUE_PREFIX = "set."  # keeps a control's name apart from the page's own parameters
_MOST_INPUTS, _MOST_CHOICES = 30, 3000


@dataclass(frozen=True)
class Input:
    """A box for one of a form's roles, or for a control that has none."""

    key: str  # the role, or else the control's name
    role: str | None
    label: str | None
    is_date: bool
    choices: list[str]  # none if anything may be typed


@dataclass
class Call:
    """A form's inputs and their values, with the request or the reason why there is none."""

    inputs: list[Input]
    values: dict[str, str] = field(default_factory=dict)
    request: FormRequest | None = None
    python: str = ""
    problem: InputError | None = None


def call_form(result: Row, parameters: Mapping[str, str]) -> Call:
    """Take the values from the page's parameters. Before any is given, examples stand in."""
    inputs: dict[str, Input] = {}
    for control in filter(_can_be_set, result["description"]["controls"]):
        one = _input_for(control)
        inputs.setdefault(one.key, one)
    call = Call(sorted(inputs.values(), key=lambda one: not one.role)[:_MOST_INPUTS])
    given = {key: parameters[VALUE_PREFIX + key] for key in inputs if VALUE_PREFIX + key in parameters}
    examples = _examples(result["description"], call.inputs)
    call.values = {key: value for key, value in (given.items() or examples) if value}
    try:
        call.request, call.python = stored_request(result, call.values), python_program(result, call.values)
    except InputError as problem:
        call.problem = problem
    return call


def _is_date(control: ControlDescription) -> bool:
    return bool(control["role"] and (control["format"] or control["part"] in DATE_PARTS))


def _can_be_set(control: ControlDescription) -> bool:
    is_shown = control["kind"] not in ("hidden", "file", "password", *BUTTONS)
    return bool(control["name"]) and not control["fresh"] and (is_shown or _is_date(control))


def _input_for(control: ControlDescription) -> Input:
    if control["role"] in PLACE_ROLES:
        choices = [name for _, name in choices_in(control)]
    else:
        choices = [label or value for value, label in control["options"] if value]
    choices = list(dict.fromkeys(choices)) if len(choices) <= _MOST_CHOICES else []
    return Input(control["role"] or str(control["name"]), control["role"], control["label"], _is_date(control), choices)


def _examples(description: Description, inputs: list[Input]) -> Iterator[tuple[str, str]]:
    """Yield tomorrow or a later day for each date, and another place for each list of places."""
    days = (str(now().astimezone().date() + timedelta(days=ahead)) for ahead in range(1, _MOST_INPUTS + 1))
    used = set()
    for one in inputs:
        places = (name for name in one.choices if one.role in PLACE_ROLES and name not in used)
        value = next(days) if one.is_date else next(places, "")
        try:
            fill(description, {one.key: value})
        except InputError:
            continue
        used.add(value)
        yield one.key, value
