"""Learning a topic from a user's pages or marks, and telling how it went."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from crawler.home import database_url, learned_topics
from formscout.inputs.pages import read_pages
from formscout.output.table import some_names, table_lines
from formscout.output.terminal import printable, tell
from formscout.teaching.marks import Effect, Proposal, propose, rescore
from recognition.errors import InputError, UnreadablePage
from recognition.forms.controls import controls_of
from recognition.learning.learn import Lesson, learn_form_topic
from recognition.learning.metrics import Counts, is_no_better_than_chance, recall_range
from recognition.learning.page_topics import learn_page_topic
from recognition.learning.topic_writing import save_lesson
from recognition.matching.page_features import lines_of
from recognition.page import Page
from recognition.text.words import plain
from recognition.topics.folder import checked_name, load_topic
from recognition.topics.topic import Topic
from storage.database import Database

MAX_PAGES = 500  # of examples, and of counter-examples
_ENOUGH_EXAMPLES = 8
_WEAK = 0.7  # F1
_MOST_NAMED = 10
_WIDEST_FORM = 100  # characters


def learn_from_examples(
    name: str, inputs: tuple[list[str], list[str]], keywords: str, forms: list[str], of_pages: bool, dry_run: bool
) -> None:
    """`inputs` are the examples and the counter-examples."""
    name = checked_name(name)
    words = [one.strip() for one in re.split(r"[,;，、；\n]", keywords or re.sub("[-_]", " ", name)) if plain(one)]
    having, lacking = (_pages(some, _count_letters if of_pages else _count_fields) for some in inputs)
    lesson = learn_page_topic(words, having, lacking) if of_pages else learn_form_topic(words, having, lacking, forms)
    if not of_pages:
        _show_forms(lesson)
    print(*sureness(lesson.topic, lesson.counts), sep="\n")
    _name_some("Judged wrongly when left out:", lesson.misjudged)
    if is_no_better_than_chance(lesson.counts):
        remedy = "check the forms above, or give --form" if lesson.taken else "give more examples of one kind of page"
        raise InputError(f"that is no better than chance, so nothing was saved; {remedy}")
    _advise(lesson)
    if dry_run:
        print("Nothing was saved.")
        return
    folder = learned_topics() / name
    verb = "Replaced" if folder.exists() else "Learned"
    save_lesson(folder, lesson)
    topic = load_topic(name, learned_topics())
    refresh_reviews(topic)
    print(f"\n{verb} the topic {name} in {folder}")
    fields = "" if topic.matches_pages else f"Fields: {', '.join(topic.roles) or 'none in common'}. "
    print(printable(f"{fields}Threshold: {topic.threshold:.2f}."))
    print(f"Next: formscout classify --topic {name} PAGE, or formscout crawl --topic {name} --seeds FILE")


def refresh_reviews(topic: Topic) -> None:
    url = database_url()
    if not url.startswith("sqlite:///") or Path(url.removeprefix("sqlite:///")).exists():
        rescore(Database(url), topic)


def _pages(inputs: list[str], worth: Callable[[Page], int]) -> Iterator[tuple[str, Page]]:
    """Of a saved page's frames, the one of the most `worth` is taken."""
    for count, source in enumerate(islice(read_pages(inputs), MAX_PAGES + 1)):
        if count == MAX_PAGES:
            raise InputError(f"there are more than {MAX_PAGES} pages in {', '.join(inputs)}; a few dozen are enough")
        try:
            yield source.name, source.best_part(worth).page()
        except UnreadablePage as error:
            if source.essential:
                raise InputError(f"{source.name}: {error}") from error
            tell(f"Skipped {source.name}: {error}")


def _count_fields(page: Page) -> int:
    return len(controls_of(page).fields)


def _count_letters(page: Page) -> int:
    return sum(map(len, lines_of(page)))


def _show_forms(lesson: Lesson) -> None:
    taken = {page.name: str(sketch)[:_WIDEST_FORM] for page, sketch in lesson.taken}
    print("The form taken from each example (--form PAGE=WORDS points at another):")
    rows = [(f"  {name}", taken.get(name, "(none of its own)")) for name in lesson.shown]
    print(*table_lines(rows), "", sep="\n")
    if lesson.topic.base:
        print(f"These are forms of the built-in topic {lesson.draft.origin}, so this topic starts from that one.")
    elif lesson.draft.origin:
        print(f"The form is found by its fields for {' and '.join(lesson.topic.anchors)}.")


def sureness(topic: Topic, counts: Counts) -> Iterator[str]:
    least, most = recall_range(counts)
    kind = "pages" if topic.matches_pages else "forms"
    yield (
        f"Left out in turn, {counts.found} of {counts.found + counts.missed} examples were found: "
        f"expect to find {least:.0%} to {most:.0%} of such {kind} (90% interval)."
    )
    if counter_examples := counts.false_matches + counts.refused:
        yield f"{counts.false_matches} of {counter_examples} counter-examples were taken for it. F1 {counts.f1:.2f}."
    else:
        yield "False matches are not measured: there were no --counter-examples."


def _advise(lesson: Lesson) -> None:
    if 0 < len(lesson.taken) < _ENOUGH_EXAMPLES:
        print("That is few examples. Ten pages from different sites make a much surer topic.")
    elif (lesson.counts.f1 or 0) < _WEAK:
        print("That is weak. Check that every example is of the kind, and give more counter-examples and --keywords.")


def learn_from_reviews(name: str, dry_run: bool) -> None:
    topic, database = load_topic(name, learned_topics()), Database(database_url())
    proposal = propose(database, topic)
    if proposal.marks:
        _show_correction(proposal)
    elif topic.corrections:
        print(f"No page is marked any more, so the topic {topic.name} goes back to what it was without marks.")
    else:
        raise InputError(
            f"no page of the topic {topic.name} is marked yet; mark some under Review in `formscout serve`"
        )
    if proposal.marks and proposal.correction.is_worse:
        print("That is worse than the topic in use, which stays. Nothing was saved.")
        return
    _show_effects(proposal)
    if dry_run:
        print("Nothing was saved.")
    else:
        proposal.save(database)
        print(f"Saved in {learned_topics() / topic.name}" if proposal.marks else "Saved.")


def _show_correction(proposal: Proposal) -> None:
    correction = proposal.correction
    print(f"Before: {_on_marks(correction.marks_before)}")
    print(f"After:  {_on_marks(correction.marks_after)}")
    print(f"Left out in turn, {_on_marks(correction.marks_held_out)}. Expect that on pages like them.")
    before, after = correction.examples_before, correction.examples_after
    print(f"The topic's own examples: {before.right} of {before.pages} judged rightly before, {after.right} after.")
    _name_some("Set aside, since they are too like pages of the other kind:", correction.set_aside)


def _on_marks(counts: Counts) -> str:
    right = f"{counts.right} of {counts.pages} marked pages judged rightly"
    return f"F1 {counts.f1:.2f}, {right}" if counts.found + counts.missed else right


def _show_effects(proposal: Proposal) -> None:
    print(f"Unmarked results that would no longer match: {len(proposal.lost)} of {proposal.results}")
    _print_some(proposal.lost)
    print(f"Unmarked pages that would now match: {len(proposal.gained)}")
    _print_some(proposal.gained)


def _print_some(effects: list[Effect]) -> None:
    for url, before, after in effects[:_MOST_NAMED]:
        print(printable(f"  {before:.2f} -> {after:.2f}  {url}"))


def _name_some(what: str, names: list[str]) -> None:
    if names:
        print(printable(f"{what} {some_names(names, _MOST_NAMED)}"))
