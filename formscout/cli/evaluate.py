from pathlib import Path
from typing import Annotated

import typer

from crawler.home import learned_topics
from formscout.classifying.options import ThresholdOption, TopicOption
from formscout.classifying.progress import progress_bar
from formscout.cli import new_app
from formscout.evaluation.figures import group_column, split
from formscout.evaluation.manifest import Example, read_manifest
from formscout.evaluation.plot import DEFAULT_PLOT, NO_MATPLOTLIB, can_plot, check_plot, draw
from formscout.evaluation.report import COLUMNS, Report
from formscout.evaluation.trials import Trial, try_example
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.terminal import tell
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import Method

app = new_app()


@app.command()
def evaluate(
    manifest: Annotated[Path, typer.Argument(help="JSON Lines or CSV, with a file and a label for each page.")],
    topic: TopicOption = "ticketing",
    method: Annotated[
        list[Method] | None,
        typer.Option(case_sensitive=False, metavar="NAME", help="Only full, adjacency or treepath. Repeatable."),
    ] = None,
    threshold: ThresholdOption = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Figures for each query, language, mode or other column.")
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The label of pages with the form; all others lack it.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"Draw to this .png, .svg or .pdf; else to {DEFAULT_PLOT}.")
    ] = None,
    no_plot: Annotated[bool, typer.Option("--no-plot", help="Draw nothing.")] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Measure precision, recall, F1 and accuracy on labelled pages, by method and threshold."""
    chosen = load_topic(topic, learned_topics())
    examples = read_manifest(manifest, chosen.name, positive)
    column = group_column(examples, group_by) if group_by else None
    if plot:
        check_plot(plot, [manifest, *(example.path for example in examples)])
    thresholds = {each: chosen.threshold_for(each) if threshold is None else threshold for each in method or Method}
    trials = _try_all(examples, chosen, list(thresholds))
    if group_by and not column:
        tell(f"The manifest has no column {group_by}, so the pages are grouped by what was detected.")
    report = Report(trials, thresholds, split(trials, column, group_by) if group_by else {})
    if style is Format.TABLE:
        print("\n".join(report.lines()).rstrip(), flush=True)
    else:
        print_rows(report.rows(), COLUMNS, style)
    if not no_plot:
        _plot(report, plot or DEFAULT_PLOT)


def _try_all(examples: list[Example], topic: Topic, methods: list[Method]) -> list[Trial]:
    trials: list[Trial] = []
    with progress_bar(lambda: f"{len(trials):,} of {len(examples):,} pages") as advance:
        for example in examples:
            trials.append(try_example(example, topic, methods))
            if error := trials[-1].error:
                tell(f"formscout: {example.name}: {error}; it counts as no match")
            advance(len(trials) / len(examples))
    return trials


def _plot(report: Report, path: Path) -> None:
    if can_plot():
        draw(report, path)
        tell(f"Wrote the plot to {path}.")
    else:
        tell(f"Drew nothing: {NO_MATPLOTLIB}.")
