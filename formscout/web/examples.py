"""Example values for a form, so that the `formscout request` command on its page works as it stands."""

from collections.abc import Iterator
from datetime import timedelta

from recognition.errors import InputError
from recognition.forms.filling import fill
from recognition.verdict import ControlDescription, Description
from storage.schema import now


def example_arguments(description: Description | None) -> list[str]:
    """Return a ROLE=VALUE for each role whose visible field takes one of the values that are tried."""
    if description is None:
        return []
    chosen: dict[str, str] = {}
    for control in description["controls"]:
        role = control["role"]
        if role is None or control["kind"] == "hidden":
            continue
        for value in _candidates(control):
            if role not in chosen and _takes(description, role, value):
                chosen[role] = value
    return [f"{role}={value}" for role, value in chosen.items()]


def _candidates(control: ControlDescription) -> Iterator[str]:
    role = control["role"] or ""
    if control["format"] or control["part"] or role.endswith("date"):
        yield (now().date() + timedelta(days=1)).isoformat()
    # The first option is often a prompt.
    yield from (label for _, label in control["options"][1:3] if label.isprintable())
    yield role.upper()


def _takes(description: Description, role: str, value: str) -> bool:
    try:
        fill(description, {role: value})
    except InputError:
        return False
    return True
