"""Options that `classify` and `evaluate` share."""

from typing import Annotated

import typer


def _check_threshold(threshold: float | None) -> float | None:
    if threshold is not None and not 0 <= threshold <= 1:  # Typer's own range lets "nan" through
        raise typer.BadParameter(f"{threshold:g} is not from 0 to 1")
    return threshold


TopicOption = Annotated[str, typer.Option(metavar="NAME", help="The kind of form; see `formscout topic list`.")]
ThresholdOption = Annotated[
    float | None,
    typer.Option(
        metavar="X", callback=_check_threshold, help="The lowest score that matches, from 0 to 1; else the topic's own."
    ),
]
