from typing import Annotated

import typer

from crawler.home import learned_topics
from formscout.cli import new_app
from formscout.output.listing import Format, FormatOption, print_rows
from formscout.output.table import table_lines
from formscout.output.terminal import printable, tell
from recognition.errors import InputError
from recognition.matching.wording import feature_in_words
from recognition.topics.folder import BUILT_IN, load_topic, topic_names
from recognition.topics.topic import Topic

app = new_app()
_COLUMNS = ("name", "kind", "threshold", "roles", "description", "folder")
_MOST_WEIGHTS = 12

Name = Annotated[str, typer.Argument(metavar="NAME", help="The topic's name.")]


@app.callback(invoke_without_command=True)
def topic(context: typer.Context) -> None:
    """List, show and learn topics. Alone, it lists them."""
    if context.invoked_subcommand is None:
        list_()


@app.command("list")
def list_(style: FormatOption = Format.TABLE) -> None:
    """List the built-in and learned topics."""
    rows = []
    for name in topic_names(learned_topics()):
        try:
            rows.append(_row(load_topic(name, learned_topics())))
        except InputError as error:
            tell(str(error))
    print_rows(rows, _COLUMNS, style, _COLUMNS[:-1])


@app.command()
def show(name: Name) -> None:
    """Show what a topic looks for, and how sure a learned one is."""
    from formscout.cli.teaching import sureness
    from recognition.learning.quality import Quality

    chosen = load_topic(name, learned_topics())
    facts = _row(chosen) | {"modes": chosen.modes, "templates": [template.name for template in chosen.templates]}
    print(*table_lines((key, value) for key, value in facts.items() if value), sep="\n")
    if chosen.learned:
        print("", *sureness(Quality(**chosen.learned)), sep="\n")
    print("\nEvidence, in log-odds:")
    for rule in chosen.rules:
        print(printable(f"  {rule.weight:+.1f}  {rule.says}"))
    for weights, note in ((chosen.weights, ""), (chosen.corrections, " (from the marks)")):
        telling = sorted(weights, key=lambda feature: -abs(weights[feature]))
        for feature in telling[:_MOST_WEIGHTS]:
            print(printable(f"  {weights[feature]:+.1f}  {feature_in_words(feature)}{note}"))


@app.command()
def learn(
    name: Name,
    examples: Annotated[
        list[str] | None, typer.Option(metavar="DIR", help="Whole saved pages that have the form. Repeatable.")
    ] = None,
    counter_examples: Annotated[
        list[str] | None, typer.Option(metavar="DIR", help="Pages that do not have it. Repeatable.")
    ] = None,
    keywords: Annotated[
        str, typer.Option(metavar="TEXT", help="What its button or heading says, with commas between.  [default: NAME]")
    ] = "",
    from_reviews: Annotated[
        bool, typer.Option("--from-reviews", help="Improve an existing topic with the marks made under Review.")
    ] = False,
) -> None:
    """Learn a topic from about ten pages of different sites, or improve one with review marks."""
    from formscout.cli.teaching import learn_from_pages, learn_from_reviews

    if from_reviews and (examples or counter_examples or keywords):
        raise InputError("--from-reviews learns from the marks alone; give it without examples or keywords")
    if from_reviews:
        learn_from_reviews(name)
    elif examples:
        learn_from_pages(name, examples, counter_examples or [], keywords)
    else:
        raise InputError("give --examples DIR, a folder of saved pages that have the form, or --from-reviews")


def _row(topic: Topic) -> dict[str, object]:
    kind = "built-in" if topic.folder.parent == BUILT_IN else "reviewed" if topic.corrections else "learned"
    values = (topic.name, kind, topic.threshold, topic.roles, topic.description, str(topic.folder))
    return dict(zip(_COLUMNS, values, strict=True))
