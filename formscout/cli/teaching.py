"""Learning a topic from a user's pages or marks, and telling how it went."""

import re
from collections.abc import Iterator
from itertools import islice

from crawler.home import database_url, learned_topics
from formscout.inputs.pages import read_pages
from formscout.output.terminal import tell
from recognition.errors import InputError, UnreadablePage
from recognition.learning.learn import MAX_PAGES, Lesson, learn
from recognition.learning.measuring import SketchedPage, draft_topic, sketch_page
from recognition.learning.quality import Quality
from recognition.learning.reviewing import correct
from recognition.learning.saving import save_correction, save_lesson
from recognition.page import parse_page
from recognition.topics.folder import NAME, load_topic
from recognition.topics.topic import Topic
from recognition.words import plain
from storage.database import Database
from storage.reviews import marked_pages

_ENOUGH_EXAMPLES = 8
_MOST_NAMED = 5


def learn_from_pages(name: str, examples: list[str], counter_examples: list[str], typed_keywords: str) -> None:
    if not NAME.fullmatch(name := name.strip().lower()):
        raise InputError(f"a topic's name is up to 40 letters, digits, - and _, not {name!r}")
    typed = re.split(r"[,;，、；\n]", typed_keywords or re.sub("[-_]", " ", name))
    keywords = [keyword.strip() for keyword in typed if plain(keyword)]
    draft = draft_topic(keywords)
    having, lacking = _sketched(examples, draft), _sketched(counter_examples, draft)
    if both := next((page for page in lacking if page.sketches and any(_same(page, one) for one in having)), None):
        raise InputError(f"{both.name} is both an example and a counter-example")
    lesson = learn(draft, [page for page in having if page.sketches], lacking)
    _name_some("No form in", [page.name for page in having if not page.sketches])
    folder = learned_topics() / name
    verb = "Replaced" if folder.exists() else "Learned"
    save_lesson(folder, lesson, keywords)
    print(f"{verb} the topic {name} in {folder}")
    _report(load_topic(name, learned_topics()), lesson)


def learn_from_reviews(name: str) -> None:
    topic = load_topic(name, learned_topics())
    if not (marked := marked_pages(Database(database_url()), topic.name)):
        raise InputError(
            f"no page of the topic {topic.name} is marked yet; mark some under Review in `formscout serve`"
        )
    correction = correct(topic, ((parse_page(html), wanted) for html, wanted in marked[-2 * MAX_PAGES :]))
    print(f"Before: {_on_marks(correction.before)}")
    print(f"After:  {_on_marks(correction.after)}")
    print("Before is without any marks. After, each page is judged by a topic that learned from the other marks only.")
    if correction.after.right < correction.before.right:
        print("That is worse, so the topic stays as it is. Mark more pages and try again.")
        return
    save_correction(learned_topics() / topic.name, topic, correction.weights)
    print(f"Saved in {learned_topics() / topic.name}")


def sureness(quality: Quality) -> Iterator[str]:
    least, most = quality.recall_range
    yield (
        f"Left out in turn, {quality.found} of {quality.examples} examples were found: "
        f"expect to find {least:.0%} to {most:.0%} of such forms (90% interval)."
    )
    if quality.counter_examples:
        yield f"{quality.false} of {quality.counter_examples} counter-examples were taken for it. F1 {quality.f1:.2f}."
    else:
        yield "False matches are not measured: there were no --counter-examples."


def _on_marks(quality: Quality) -> str:
    right = f"{quality.right} of {quality.examples + quality.counter_examples} marked pages judged rightly"
    return f"F1 {quality.f1:.2f}, {right}" if quality.examples else right


def _same(one: SketchedPage, other: SketchedPage) -> bool:
    return (one.title, one.sketches) == (other.title, other.sketches)


def _sketched(inputs: list[str], draft: Topic) -> list[SketchedPage]:
    """A copy of a page is dropped: left out in turn, it would vouch for its twin."""
    pages: list[SketchedPage] = []
    for count, source in enumerate(islice(read_pages(inputs), MAX_PAGES + 1)):
        if count == MAX_PAGES:
            raise InputError(f"there are more than {MAX_PAGES} pages in {', '.join(inputs)}; a few dozen are enough")
        try:
            page = sketch_page(source.name, source.page(), draft)
        except UnreadablePage as error:
            if source.essential:
                raise InputError(f"{source.name}: {error}") from error
            tell(f"Skipped {source.name}: {error}")
            continue
        if not page.sketches or not any(_same(page, other) for other in pages):
            pages.append(page)
    return pages


def _report(topic: Topic, lesson: Lesson) -> None:
    print(f"Fields: {', '.join(topic.roles) or 'none in common'}. Threshold: {topic.threshold:.2f}.")
    print(*sureness(lesson.quality), sep="\n")
    _name_some("Judged wrongly when left out:", lesson.misjudged)
    if lesson.quality.examples < _ENOUGH_EXAMPLES:
        print("That is few examples. Ten pages from different sites make a much surer topic.")
    elif lesson.quality.f1 < 0.7:
        print("That is weak. Check that every example has the form, and give --keywords from its button or heading.")
    print(f"Next: formscout classify --topic {topic.name} PAGE, or formscout crawl --topic {topic.name} --seeds FILE")


def _name_some(what: str, names: list[str]) -> None:
    if names:
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        tell(f"{what} {', '.join(names[:_MOST_NAMED])}{more}")
