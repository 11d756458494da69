"""Choices that follow from a journey: its route, where one list stands for both ends, and whether it has a way back."""

from collections.abc import Mapping

from recognition.errors import InputError
from recognition.forms.places import DESTINATION, ORIGIN, bare_name, route_list, routes_in
from recognition.text.vocabulary import built_in_vocabulary
from recognition.text.words import fold
from recognition.verdict import ControlDescription

RETURN_DATE = "return_date"
_ONE_WAY, _ROUND_TRIP = "one_way", "round_trip"
_ROUTES_SHOWN = 8


def with_route(controls: list[ControlDescription], values: Mapping[str, str]) -> dict[str, str]:
    """Return the values with the route in the place of an origin and a destination, if the form lists routes."""
    listed = route_list(controls) if ORIGIN in values or DESTINATION in values else None
    if listed is None:
        return dict(values)
    role, routes = str(listed["role"]), routes_in(listed)
    ends = [values.get(ORIGIN), values.get(DESTINATION)]
    for spelling in (fold, bare_name):
        wanted = [end and spelling(end) for end in ends]
        fitting = [one for one in routes if all(a in (None, spelling(b)) for a, b in zip(wanted, one[1:], strict=True))]
        if fitting:
            break
    if len(fitting) == 1:
        return {key: typed for key, typed in values.items() if key not in (ORIGIN, DESTINATION)} | {role: fitting[0][0]}
    if not fitting and None in ends and role in values:
        return dict(values)  # it may name a whole route
    shown = ", ".join(f"{start} - {end} ({value})" for value, start, end in (fitting or routes)[:_ROUTES_SHOWN])
    raise InputError(f"{'several routes fit' if fitting else 'the form has no such route; its routes begin'}: {shown}")


def trip_choice(
    controls: list[ControlDescription], values: Mapping[str, str]
) -> tuple[ControlDescription, str | None] | None:
    """Return the control that says whether there is a way back, and the value that goes with the given dates.

    A checkbox that must be cleared gets None. Return nothing if the caller has chosen, or no choice is needed.
    """
    way_back = [one for one in controls if one["role"] == RETURN_DATE]
    if RETURN_DATE in values or any(one["name"] in values for one in way_back):
        wanted = _ROUND_TRIP
    elif "date" in values and way_back and not any(one["default"] for one in way_back):
        wanted = _ONE_WAY
    else:
        return None
    for control in (one for one in controls if one["options"] and not one["role"] and len(one["options"]) < 6):
        kinds = {_trip_named(label) or _trip_named(value): value for value, label in reversed(control["options"])}
        is_switch = control["kind"] == "checkbox" and None not in kinds and len(control["options"][0][1]) < 30
        if is_switch or kinds.keys() >= {_ONE_WAY, _ROUND_TRIP}:
            return None if control["name"] in values else (control, kinds.get(wanted))
    return None


def says_one_way(control: ControlDescription) -> bool:
    """Return whether a hidden field's value is for a journey without a way back."""
    return control["kind"] == "hidden" and _trip_named(str(control["default"])[:30]) == _ONE_WAY


def _trip_named(text: str) -> str | None:
    cues = built_in_vocabulary("calling").cues(text)
    return next((kind for kind in (_ONE_WAY, _ROUND_TRIP) if kind in cues), None)
