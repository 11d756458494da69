"""A form's description as columns of a row, and as lines for a terminal."""

from typing import Any

from formscout.output.table import Table
from recognition.verdict import ControlDescription, Description

DESCRIPTION_COLUMNS = ("enctype", "encoding", "scripted", "date_format", "controls", "parameters")
_OPTIONS_SHOWN = 3
_LONGEST_VALUE = 24


def description_columns(description: Description | None) -> dict[str, Any]:
    if description is None:
        return dict.fromkeys(DESCRIPTION_COLUMNS) | {"controls": [], "parameters": []}
    return {name: value for name, value in description.items() if name in DESCRIPTION_COLUMNS}


def sending_lines(description: Description | None) -> list[list[object]]:
    """Return a name and a value for each fact on how the form is sent."""
    if description is None:
        return []
    sender = "a script" if description["action"] else "a script, to an address that the page does not show"
    date_format = description["date_format"]
    facts = {
        "sent by": sender if description["scripted"] else "the browser",
        "enctype": description["enctype"],
        "encoding": description["encoding"],
        "date format": f"{date_format} (a guess)" if description["date_format_guessed"] else date_format,
        "fetch fresh": [control["name"] for control in description["controls"] if control["fresh"] and control["name"]],
    }
    return [[name, value] for name, value in facts.items() if value]


def control_lines(description: Description | None) -> list[str]:
    rows = [_cells(control) for control in description["controls"]] if description else []
    table = Table(("name", "kind", "role", "label", "default", "options"), rows, margin="  ")
    return [table.header(), *(line for row in rows for line in table.lines(row))] if rows else []


def _cells(control: ControlDescription) -> list[object]:
    kind = control["kind"] + (", required" if control["required"] else "")
    role = f"{control['role']} ({control['part']})" if control["part"] else control["role"]
    default = control["default"]
    if isinstance(default, str) and len(default) > _LONGEST_VALUE:
        default = f"{default[: _LONGEST_VALUE - 1]}…"
    options = [label for _, label in control["options"][:_OPTIONS_SHOWN]]
    if len(control["options"]) > _OPTIONS_SHOWN:
        options.append(f"… {len(control['options']):,} in all")
    return [control["name"], kind, role, control["label"], default, options]
