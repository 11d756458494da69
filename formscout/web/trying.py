"""Judge the pages that a visitor pasted or uploaded, and take one of them apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader, BytesIO

from crawler.home import learned_topics
from formscout.inputs.pages import Source, read_stream
from formscout.web.drawings import TreePair, compare_with_template
from formscout.web.outline import Piece, outline
from recognition.blocks.block_tree import Block, page_tree
from recognition.errors import InputError, UnreadablePage
from recognition.judge import judge
from recognition.page import MAX_PAGE_BYTES
from recognition.topics.folder import load_topic
from recognition.topics.topic import Topic
from recognition.verdict import FormVerdict, Verdict

MAX_PAGES = 100
MAX_UNPACKED_BYTES = 3 * MAX_PAGE_BYTES
MAX_SHOWN_BLOCKS = 300


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


@dataclass(frozen=True)
class Attempt:
    """One page, with its verdict or the reason why it has none."""

    source: Source
    title: str = ""
    verdict: Verdict | None = None
    problem: UnreadablePage | None = None


@dataclass(frozen=True)
class Tryout:
    attempts: list[Attempt]
    has_more_pages: bool
    shown: Attempt  # the rest describes this one
    forms: list[tuple[FormVerdict, list[list[Piece]], TreePair]]
    tree: Block
    has_more_blocks: bool


def try_pages(topic_name: str, pasted: str, uploads: list[Upload]) -> Tryout:
    """The page that is taken apart is the pasted one, or else the best."""
    if not pasted.strip() and not uploads:
        raise InputError("Paste some HTML, or choose a file.")
    topic = load_topic(topic_name, learned_topics())
    sources, has_more_pages = _first_pages(_sources(pasted, uploads))
    if not sources:
        raise InputError("The archive holds no HTML page.")
    attempts = [_attempt(source, topic) for source in sources]
    shown = attempts[0] if pasted.strip() else max(attempts, key=_score)
    page = shown.source.page()  # parsed again, so that only one tree is held at a time; raises if it is unreadable
    assert shown.verdict
    forms = [
        (form, outline(page, form, topic), compare_with_template(form.tree, topic.name, form.template))
        for form in shown.verdict.forms or filter(None, [shown.verdict.best])
    ]
    tree = page_tree(page)
    return Tryout(attempts, has_more_pages, shown, forms, tree, _cut_short(tree))


def _sources(pasted: str, uploads: list[Upload]) -> Iterator[Source]:
    if pasted.strip():
        yield Source("", pasted.encode(errors="replace"), content_type="text/html; charset=utf-8")
    for upload in uploads:
        yield from read_stream(upload.name, BufferedReader(BytesIO(upload.content)))


def _first_pages(sources: Iterator[Source]) -> tuple[list[Source], bool]:
    """As many as are judged at once, and whether there are more."""
    taken: list[Source] = []
    size = 0
    for source in sources:
        if len(taken) == MAX_PAGES or size > MAX_UNPACKED_BYTES:
            return taken, True
        taken.append(source)
        if isinstance(source.content, bytes):
            size += len(source.content)
    return taken, False


def _attempt(source: Source, topic: Topic) -> Attempt:
    source = source.best_part(lambda page: judge(page, topic).score)
    try:
        page = source.page()
    except UnreadablePage as problem:
        return Attempt(source, problem=problem)
    return Attempt(source, page.title, judge(page, topic))


def _score(attempt: Attempt) -> float:
    return attempt.verdict.score if attempt.verdict else -1


def _cut_short(tree: Block) -> bool:
    """Drop the blocks that are too many to show, the deepest first. Gives whether there were any."""
    kept, is_cut = [tree], False
    for block in kept:
        room = MAX_SHOWN_BLOCKS + 1 - len(kept)
        is_cut |= len(block.children) > room
        del block.children[room:]
        kept += block.children
    return is_cut
