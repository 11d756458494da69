from pathlib import Path
from typing import Annotated

import typer

from crawler.home import learned_topics
from formscout.classifying.judging_options import ThresholdOption, TopicOption
from formscout.classifying.progress_bar import progress_bar
from formscout.cli import new_app
from formscout.evaluation.manifest import column_key, read_manifest
from formscout.evaluation.plot import draw
from formscout.evaluation.report import COLUMNS, Evaluation, Trial, split, try_example
from formscout.output.files import check_output
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import tell
from recognition.errors import InputError
from recognition.extras import has_extra, missing_extra
from recognition.topics.folder import load_topic
from recognition.verdict import Method

app = new_app()
DEFAULT_PLOT = Path("formscout-evaluation.png")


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
    columns = dict.fromkeys(column for example in examples for column in example.record)
    if group_by and column_key(group_by) not in (*columns, "language", "mode"):
        raise InputError(f"cannot group by {group_by}: the manifest's columns are {', '.join(columns)}")
    if plot and not has_extra("plot"):
        raise InputError(missing_extra("plot", "a plot"))
    if plot:
        check_output(plot, (".png", ".svg", ".pdf"), [manifest, *(example.path for example in examples)])
    methods = method or ([Method.FULL] if chosen.matches_pages else list(Method))
    trials: list[Trial] = []
    with progress_bar(lambda: f"{len(trials):,} of {len(examples):,} pages") as advance:
        for example in examples:
            trials.append(try_example(example, chosen, methods))
            if error := trials[-1].error:
                tell(f"formscout: {example.name}: {error}; it counts as no match")
            advance(len(trials) / len(examples))
    if is_detected := bool(group_by and column_key(group_by) not in columns):
        tell(f"The manifest has no column {group_by}, so the pages are grouped by what was detected.")
    thresholds = {each: chosen.threshold_for(each) if threshold is None else threshold for each in methods}
    report = Evaluation(trials, thresholds, split(trials, column_key(group_by), is_detected) if group_by else {})
    if style is Format.TABLE:
        print("\n".join(report.lines()).rstrip(), flush=True)
    else:
        print_rows(report.rows(), COLUMNS, style)
    if not no_plot:
        _plot(report, plot or DEFAULT_PLOT)


def _plot(report: Evaluation, path: Path) -> None:
    if has_extra("plot"):
        draw(report, path)
        tell(f"Wrote the plot to {path}.")
    else:
        tell(f"Drew nothing: {missing_extra('plot', 'a plot')}.")
