import shutil
from pathlib import Path
from typing import Annotated

import typer

from crawler.home import learned_topics
from formscout.cli import new_app
from formscout.output.files import check_output, writing
from formscout.output.printing import Format, FormatOption, print_rows
from formscout.output.table import table_lines
from formscout.output.terminal import printable, tell
from recognition.errors import InputError
from recognition.learning.metrics import Counts
from recognition.matching.explaining import feature_in_words
from recognition.topics.folder import SETTINGS, checked_name, load_topic, topic_names
from recognition.topics.topic import BIAS, Topic, Weights

app = new_app()
_COLUMNS = ("name", "kind", "threshold", "roles", "description", "folder")
_MOST_WEIGHTS = 12

Name = Annotated[str, typer.Argument(metavar="NAME", help="The topic's name.")]


@app.callback(invoke_without_command=True)
def topic(context: typer.Context) -> None:
    """List, show, learn, export, import and remove topics. Alone, it lists them."""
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
    chosen = load_topic(name, learned_topics())
    facts = _row(chosen) | {"modes": chosen.modes, "templates": [template.name for template in chosen.templates]}
    print(*table_lines((key, value) for key, value in facts.items() if value), sep="\n")
    if learned := chosen.learned:
        from formscout.cli.teaching import sureness

        missed, refused = learned["examples"] - learned["found"], learned["counter_examples"] - learned["false"]
        print("", *sureness(chosen, Counts(learned["found"], missed, learned["false"], refused)), sep="\n")
    _print_weights("Evidence, in log-odds:", chosen, chosen.weights)
    if chosen.corrections:
        _print_weights("Of that, from review marks:", chosen, chosen.corrections)


def _print_weights(heading: str, topic: Topic, weights: Weights) -> None:
    """Every rule, and the other features that weigh most."""
    features = sorted(weights.keys() - topic.rules.keys() - {BIAS}, key=lambda name: (-abs(weights[name]), name))
    print(f"\n{heading}")
    for name in [*(name for name in topic.rules if name in weights), *features[:_MOST_WEIGHTS]]:
        if round(weights[name], 1):
            print(printable(f"  {weights[name]:+.1f}  {feature_in_words(topic, name)}"))


@app.command()
def learn(
    name: Name,
    examples: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="Saved pages that have the form, or are of the kind. Repeatable."),
    ] = None,
    counter_examples: Annotated[list[str] | None, typer.Option(metavar="DIR", help="Other pages. Repeatable.")] = None,
    keywords: Annotated[
        str, typer.Option(metavar="TEXT", help="What its button or title says, with commas between.  [default: NAME]")
    ] = "",
    form: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[PAGE=]WORDS", help="Take the form with these words in a label, name or button. Repeatable."
        ),
    ] = None,
    pages: Annotated[bool, typer.Option("--pages", help="Learn a kind of page, not a kind of form.")] = False,
    from_reviews: Annotated[
        bool, typer.Option("--from-reviews", help="Improve an existing topic with the marks made under Review.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be learned, and save nothing.")] = False,
) -> None:
    """Learn a topic from pages of different sites, or improve one with review marks."""
    if from_reviews and (examples or counter_examples or keywords or form or pages):
        raise InputError("--from-reviews learns from the marks alone; give it without examples or keywords")
    if not (from_reviews or examples):
        raise InputError("give --examples DIR, a folder of saved pages, or --from-reviews")
    if pages and form:
        raise InputError("--form points at a form, and a topic of --pages has none")
    from formscout.cli.teaching import learn_from_examples, learn_from_reviews

    if examples:
        learn_from_examples(name, (examples, counter_examples or []), keywords, form or [], pages, dry_run)
    else:
        learn_from_reviews(name, dry_run)


@app.command()
def export(
    name: Name,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Where to write it.  [default: NAME.zip]")
    ] = None,
) -> None:
    """Write a topic to one ZIP file, for `topic import` on another installation."""
    from recognition.topics.archive import export_topic

    chosen = load_topic(name, learned_topics())
    file = file or Path(f"{chosen.name}.zip")
    check_output(file, inputs=chosen.folder.rglob("*"))
    with writing(file) as archive:
        export_topic(chosen, archive)
    print(printable(f"Exported the topic {chosen.name} to {file}"))


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `topic export` wrote.")],
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Another name than the one it had.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a topic of the same name.")] = False,
) -> None:
    """Add a topic that was exported."""
    from formscout.cli.teaching import refresh_reviews
    from recognition.topics.archive import import_topic

    folder = import_topic(file, learned_topics(), name, replace)
    refresh_reviews(load_topic(folder.name, learned_topics()))
    print(f"Imported the topic {folder.name} into {folder}")


@app.command()
def remove(name: Name) -> None:
    """Delete a learned topic, or what marks taught a built-in one. Results and marks stay in the database."""
    folder = learned_topics() / checked_name(name)
    if not (folder / SETTINGS).exists():
        raise InputError(f"the topic {load_topic(name, learned_topics()).name} is built in, and cannot be removed")
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(folder)
    print(f"Removed {folder}")
    if folder.name in topic_names():
        from formscout.cli.teaching import refresh_reviews

        refresh_reviews(load_topic(folder.name))
        print(f"The topic {folder.name} is the built-in one again.")


def _row(topic: Topic) -> dict[str, object]:
    kind = "built-in" if topic.is_built_in else "learned"
    if topic.corrections:
        kind = "reviewed"
    values = (topic.name, kind, topic.threshold, topic.roles, topic.description, str(topic.folder))
    return dict(zip(_COLUMNS, values, strict=True))
