"""The nightly crawl as a line of a crontab."""

import shlex
from datetime import time

from formscout.schedule.job import Job
from recognition.errors import InputError

MAX_COMMAND_BYTES = 998  # Debian's cron takes no more


def cron_entry(job: Job, at: time) -> str:
    steps = [
        "set -a",
        " ".join(f"{name}={_quote(value)}" for name, value in job.variables.items()),
        'mkdir -p "$FORMSCOUT_HOME"',
        'exec >>"$FORMSCOUT_HOME/nightly.log" 2>&1',
        f'keys="$FORMSCOUT_HOME/{job.keys_file.name}"',
        '[ ! -e "$keys" ] || . "$keys"',
        f"cd {_quote(str(job.folder))} && {' '.join(map(_quote, job.command))}",
    ]
    command = "; ".join(steps)
    if len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise InputError(
            f"the entry would pass cron's limit of {MAX_COMMAND_BYTES} bytes; "
            f"move variables to {job.keys_file} and unset them here, or use --print systemd"
        )
    return "\n".join(
        [
            f"# Formscout's nightly crawl, at {at:%H:%M} by the system's clock. Add it with `crontab -e`.",
            f"# Its output goes to {job.home / 'nightly.log'}",
            *job.about_keys(),
            f"{at.minute} {at.hour} * * * {command}",
        ]
    )


def _quote(word: str) -> str:
    """For cron, which ends the command at a bare %, and then for the shell."""
    # Crons differ on what a backslash does to the next one; a pair of quotes between them settles it.
    return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")
