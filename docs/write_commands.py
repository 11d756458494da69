"""Rewrite the last section of reference.md from the commands' own help. Run it with `make reference`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer import Context
from typer.core import TyperCommand

from formscout.cli import COMMANDS, load_command

REFERENCE = Path(__file__).with_name("reference.md")
HEADING = "\n## Commands\n"


def current_reference() -> str:
    written_by_hand = REFERENCE.read_text(encoding="utf-8").partition(HEADING)[0]
    described: dict[str, str] = {}
    sections = [section for name in COMMANDS for section in _sections(name, load_command(name), described)]
    return "\n".join([written_by_hand + HEADING, *sections])


def _sections(name: str, command: Any, described: dict[str, str]) -> Iterator[str]:
    """`described` names the command under which each long table already stands."""
    parameters = [parameter for parameter in command.params if not parameter.hidden]
    rows = "".join(f"| `{_spelling(p)}` | {_meaning(p)} |\n" for p in parameters)
    table = f"\n| Takes | Meaning |\n|---|---|\n{rows}" if rows else ""
    if len(parameters) > 5 and described.setdefault(table, name) != name:
        table = f"\nIt takes what `formscout {described[table]}` takes.\n"
    yield f"### formscout {name}\n\n{' '.join(command.help.split())}\n{table}"
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _sections(f"{name} {word}", subcommand, described)


def _spelling(parameter: Any) -> str:
    shown = parameter.get_help_record(Context(TyperCommand("")))[0]
    choices = re.search(r"<(\w+\|[\w|]+)>", shown)
    value = choices[1].replace("|", r"\|") if choices else parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value
    return ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {value}")


def _meaning(parameter: Any) -> str:
    has_default = isinstance(parameter.default, str | int | float) and parameter.default not in (False, "")
    return " ".join((parameter.help or "").split()) + (f" Default: `{parameter.default}`." if has_default else "")


if __name__ == "__main__":
    REFERENCE.write_text(current_reference(), encoding="utf-8")
