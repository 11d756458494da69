from functools import partial
from typing import Annotated

import typer

from crawler.home import database_url, learned_topics
from formscout.classifying.judging import Classifier, Save
from formscout.classifying.judging_options import ThresholdOption, TopicOption
from formscout.classifying.progress_bar import progress_bar
from formscout.classifying.verdict_rows import COLUMNS, print_verdicts
from formscout.cli import new_app
from formscout.inputs.pages import read_pages
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.terminal import tell
from recognition.judge import judge
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import Method

app = new_app()


@app.command()
def classify(
    inputs: Annotated[list[str], typer.Argument(help="Pages, folders, URLs, WARC files, or - for standard input.")],
    topic: TopicOption = "ticketing",
    method: Annotated[Method, typer.Option(case_sensitive=False, help="How to score a form.")] = Method.FULL,
    threshold: ThresholdOption = None,
    explain: Annotated[bool, typer.Option("--explain", help="Give the evidence in words.")] = False,
    only_matches: Annotated[bool, typer.Option("--only-matches", help="Print no row for other pages.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Store the matches as results.")] = False,
    style: FormatOption = Format.TABLE,
) -> None:
    """Say of each page whether it carries the topic's form, and name the form's fields."""
    chosen = load_topic(topic, learned_topics())
    classifier = Classifier(lambda page: judge(page, chosen, method, threshold))
    with progress_bar(classifier.status) as advance:
        sources = read_pages(inputs, advance)
        if save:
            classifier.save = _saver(chosen)
        rows = (row for row in map(classifier.row, sources) if row["match"] or not only_matches)
        if style is Format.TABLE:
            print_verdicts(rows, explain)
        else:
            print_rows(rows, (*COLUMNS, "evidence") if explain else COLUMNS, style)
    if classifier.pages != 1 or only_matches or save:
        tell(f"{classifier.status()}." + (" See `formscout results`." if classifier.saved else ""))
    if classifier.failed or 0 < classifier.unreadable == classifier.pages:
        raise typer.Exit(2)


def _saver(topic: Topic) -> Save:
    from crawler.monitor.saving import save_matches
    from storage.database import Database

    return partial(save_matches, Database(database_url()), topic)
