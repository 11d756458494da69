"""Rewrite the last section of reference.md from the commands' own help. Run it with `make reference`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from typer import Context
from typer.core import TyperCommand

from formscout.cli import COMMANDS, load_command

REFERENCE = Path(__file__).with_name("reference.md")
HEADING = "\n## Commands\n"
_SHARED_BY = 4  # commands, for an option to be described once
_LONG_TABLE = 6  # rows


class Row(NamedTuple):
    """An option or an argument, as the reference describes it."""

    name: str
    spelling: str
    meaning: str


class Command(NamedTuple):
    """A command or a subcommand, as the reference describes it."""

    name: str
    summary: str
    rows: list[Row]


def current_reference() -> str:
    written_by_hand = REFERENCE.read_text(encoding="utf-8").partition(HEADING)[0]
    commands = [command for name in COMMANDS for command in _with_subcommands(name, load_command(name))]
    shared = _shared_options(commands)
    opening = f"Many commands share these options:\n\n{_table(shared)}"
    sections = [_section(command, commands, shared) for command in commands]
    return "\n".join([written_by_hand + HEADING, opening, *sections])


def _with_subcommands(name: str, command: Any) -> Iterator[Command]:
    rows = [Row(one.opts[0], _spelling(one), _meaning(one)) for one in command.params if not one.hidden]
    yield Command(name, " ".join(command.help.split()), rows)
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _with_subcommands(f"{name} {word}", subcommand)


def _shared_options(commands: list[Command]) -> list[Row]:
    """Of an option's several meanings only the commonest is shared, so that its name alone leaves no doubt."""
    uses = Counter(row for command in commands for row in command.rows if row.name.startswith("-"))
    shared: dict[str, Row] = {}
    for row, count in uses.most_common():
        if count >= _SHARED_BY:
            shared.setdefault(row.name, row)
    return list(shared.values())


def _section(command: Command, commands: list[Command], shared: list[Row]) -> str:
    opening = f"### formscout {command.name}\n\n{command.summary}"
    first_alike = next(other for other in commands if other.rows == command.rows)
    if len(command.rows) >= _LONG_TABLE and first_alike is not command:
        return f"{opening} It takes what `formscout {first_alike.name}` takes.\n"
    named = " and ".join(f"`{row.name}`" for row in command.rows if row in shared)
    if own := [row for row in command.rows if row not in shared]:
        return f"{opening}\n\n{_table(own)}" + (f"\nIt also takes {named}.\n" if named else "")
    return f"{opening} It takes {named}.\n" if named else f"{opening}\n"


def _table(rows: Iterable[Row]) -> str:
    return "| Takes | Meaning |\n|---|---|\n" + "".join(f"| `{row.spelling}` | {row.meaning} |\n" for row in rows)


def _spelling(parameter: Any) -> str:
    shown = parameter.get_help_record(Context(TyperCommand("")))[0]
    choices = re.search(r"<(\w+\|[\w|]+)>", shown)
    value = choices[1].replace("|", r"\|") if choices else parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value
    return ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {value}")


def _meaning(parameter: Any) -> str:
    """Some help texts name their own default, in brackets. It is written here like any other."""
    meaning = " ".join((parameter.help or "").split())
    if isinstance(parameter.default, str | int | float) and parameter.default not in (False, ""):
        return f"{meaning} Default: `{parameter.default}`."
    return re.sub(r"\[default: (.*)\]", r"Default: \1.", meaning)


if __name__ == "__main__":
    REFERENCE.write_text(current_reference(), encoding="utf-8")
