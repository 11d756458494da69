"""Which parts of a page are its blocks, and what each is about."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from recognition.blocks import stock_phrases
from recognition.blocks.block_model import BlockModel, candidates, describe, shipped_model
from recognition.blocks.box_outline import Outline
from recognition.blocks.headings import Section, is_short
from recognition.blocks.sections import Structure, nested
from recognition.interests.terms import EMPTY_WORDS
from recognition.text.dates import dates_in
from recognition.text.words import UNSPACED

_FEWEST_WORDS = 8
_TITLED = 3  # times the odds, for a box that is a title with its list
_FEW_WORDS = 4
_WHOLE_PAGE = 0.98
_LEAST_CHANCE = 0.12
_SAME = 0.75  # of two nested parts that share this much of their words, only one is a block
_SAMPLE = 200  # characters of a block that are read
_MOST_WORDS = 3
_LONGEST_CLAUSE = 12
# Text without spaces is taken a label or a clause at a time: pieces cut from it blindly are no words.
_WORD = re.compile(rf"[{UNSPACED}]{{2,}}|[^\W\d_{UNSPACED}][^\s!-@\[-`{{-¿\u2000-\u303f\uff00-\uffef{UNSPACED}]{{2,}}")


@dataclass(slots=True, eq=False)
class Part:
    """A block, as a span of the page's text."""

    start: int
    stop: int
    box: int
    topic: str = ""
    level: int = 0
    outer: "Part | None" = None


class BlockLayout:
    """A page's blocks: the boxes that the model picks, and the titled lists that it overlooks."""

    def __init__(self, structure: Structure, model: BlockModel | None = None) -> None:
        self.structure = structure
        self.outline, self.sections = structure.outline, structure.sections
        self._model = model or shipped_model()

    @cached_property
    def parts(self) -> list[Part]:
        """The blocks, each before those within it."""
        if self.structure.is_blank:
            return []
        outline = self.outline
        topics = (section for section in self.sections if section.title and not section.is_headline)
        lists = [section for section in topics if outline.count_links(section.body, section.stop) > 1]
        boxes = likely_blocks(outline, lists, self._model)
        sections = list(self._overlooked(lists, boxes))
        titles = {section.box for section in sections if section.heading}
        marked = [Part(s.start, s.stop, self._box_of(s), s.title) for s in sections]
        learned = [Part(outline.start[box], outline.stop[box], box) for box in boxes if box not in titles]
        parts = self._merged([*marked, *learned] or [Part(outline.start[0], outline.stop[0], 0)])
        self._name(parts)
        return parts

    def parts_at(self, places: list[int]) -> list[Part | None]:
        """Return the innermost block at each of these places in the text."""
        innermost = np.zeros(len(self.outline.text) + 2, np.int32)
        for number, part in enumerate(self.parts, 1):
            innermost[part.start : part.stop] = number
        parts = [None, *self.parts]
        return [parts[number] for number in innermost[1:][places].tolist()]  # a tag's own space may come first

    def _overlooked(self, lists: list[Section], boxes: list[int]) -> Iterator[Section]:
        """Yield the sections that the model, which judges only boxes, must not lose: dated lists and runs of boxes."""
        outline = self.outline
        found_at = sorted(outline.start[box] for box in boxes)
        for section in lists:
            has_blocks = bisect_left(found_at, section.start) < bisect_left(found_at, section.stop - 1)
            is_missed = not has_blocks and self._box_of(section) == section.box
            opening = outline.text[section.body : min(section.stop, section.body + _SAMPLE)]
            is_dated = len(list(dates_in(opening))) > 1
            if is_dated or (is_missed and stock_phrases.is_news(section.title)):
                yield section
        if sum(outline.sizes[box] for box in boxes) < outline.sizes[0] / 2:  # a page of bare text, titles and rules
            yield from (s for s in self.sections if outline.words_in(s.start, s.stop) >= _FEWEST_WORDS)

    def _box_of(self, section: Section) -> int:
        """Return the box that the section fills, or else the first of its run of siblings."""
        outline = self.outline
        parent = outline.parents[section.box]
        return parent if outline.sizes[parent] == outline.words_in(section.start, section.stop) else section.box

    def _merged(self, found: list[Part]) -> list[Part]:
        parts = []
        for part, around in nested(found):
            outer = next((other for other in reversed(around) if other.level), None)
            if outer and self._is_much_the_same(part, outer):
                outer.topic = outer.topic or part.topic
            else:
                part.level, part.outer = outer.level + 1 if outer else 1, outer
                parts.append(part)
        return parts

    def _is_much_the_same(self, inner: Part, outer: Part) -> bool:
        share = self.outline.words_in(inner.start, inner.stop) / self.outline.words_in(outer.start, outer.stop)
        return share > _SAME and len({inner.topic, outer.topic} - {""}) < 2

    def _name(self, parts: list[Part]) -> None:
        titled = [section for section in self.sections if section.title]
        starts = [section.start for section in titled]
        for part in parts:
            near = bisect_left(starts, part.start)
            part.topic = part.topic or next(
                (s.title for s in titled[max(near - 1, 0) : near + 2] if self._heads(s, part)), ""
            )
        unnamed = [part for part in parts if not part.topic]
        texts = [self.outline.text[part.start : min(part.stop, part.start + _SAMPLE)].strip() for part in unnamed]
        for part, topic in zip(unnamed, telling_words(texts), strict=True):
            part.topic = topic

    def _heads(self, section: Section, part: Part) -> bool:
        words_in = self.outline.words_in
        common = words_in(max(section.start, part.start), min(section.stop, part.stop))
        return common >= 0.7 * max(words_in(part.start, part.stop), words_in(section.body, section.stop))


def likely_blocks(outline: Outline, lists: Sequence[Section], model: BlockModel) -> list[int]:
    """Return as many of the likeliest boxes as give the highest expected F1."""
    boxes = candidates(outline)
    odds = np.concatenate([model.odds(described) for described in describe(outline, boxes)])
    odds[outline.words[boxes] > _WHOLE_PAGE * outline.sizes[0]] = 0
    spans = {(outline.words_in(0, section.start), outline.words_in(section.start, section.stop)) for section in lists}
    own_spans = zip(outline.first_word[boxes].tolist(), outline.words[boxes].tolist(), strict=True)
    odds[[span in spans for span in own_spans]] *= _TITLED
    odds[outline.words[boxes] < _FEW_WORDS] /= 2
    chances = odds / (1 + odds)
    likeliest = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= _LEAST_CHANCE)]
    if not len(likeliest):
        return []
    hits = chances[likeliest].cumsum()
    marked = 0.6 * hits[-1] + 2  # a guess at how many blocks a person would mark
    count = np.argmax(hits / (np.arange(1, len(hits) + 1) + marked)) + 1
    return boxes[likeliest[:count]].tolist()  # type: ignore[no-any-return]


def telling_words(texts: Sequence[str]) -> list[str]:
    """Return a topic for each text: the words that are frequent in it and rare in the others, or all of a short one."""
    counts = [Counter(_WORD.findall(text.lower())) for text in texts]
    spread = Counter(chain.from_iterable(counts))
    unwanted = set(EMPTY_WORDS)  # and those that name an earlier block, which is often the one around this one
    topics = []
    for text, count in zip(texts, counts, strict=True):
        weights = {word: times / (spread[word] + 6) for word, times in count.items() if word not in unwanted}
        topics.append(text if is_short(text) else _best(weights) or text[:24].strip())
        unwanted.update(topics[-1].split())
    return topics


def _best(weights: dict[str, float]) -> str:
    chosen = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_WORDS]
    while len(chosen) > 1 and len("".join(chosen).encode()) > 3 * _LONGEST_CLAUSE:
        chosen.pop()
    topic = " ".join(word for word in weights if word in chosen)
    return topic if len(topic.encode()) <= 4 * _LONGEST_CLAUSE else topic[:_LONGEST_CLAUSE] + "…"
