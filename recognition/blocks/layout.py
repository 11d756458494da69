"""Which parts of a page are its blocks, and what each is about."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

from recognition.blocks.choice import likely_blocks
from recognition.blocks.keywords import telling_words
from recognition.blocks.model import Model, shipped_model
from recognition.blocks.outline import Outline
from recognition.blocks.sections import Section
from recognition.blocks.structure import find_sections, nested
from recognition.page import Page

_SAME = 0.8  # of two nested parts that share this much of their words, only one is a block


@dataclass(slots=True, eq=False)
class Part:
    start: int
    stop: int
    box: int
    topic: str = ""
    level: int = 0
    outer: "Part | None" = None


class Layout:
    def __init__(self, page: Page, model: Model | None = None) -> None:
        self.outline = Outline(page.root)
        self.is_blank = not self.outline.sizes
        self.sections, self.tabs = ([], set()) if self.is_blank else find_sections(self.outline, page.title)
        self._title = page.title[:60] or "Page"
        self._model = model or shipped_model()

    @cached_property
    def parts(self) -> list[Part]:
        """The blocks, each before those within it."""
        if self.is_blank:
            return []
        outline = self.outline
        learned = [Part(outline.start[box], outline.stop[box], box) for box in likely_blocks(outline, self._model)]
        marked = [Part(s.start, s.stop, s.box, s.title) for s in self.sections if self._stands_out(s)]
        parts = self._merged([*marked, *learned] or [Part(outline.start[0], outline.stop[0], 0)])
        self._name(parts)
        return parts

    def part_at(self, place: int) -> Part | None:
        """The innermost block at this place in the text."""
        before = bisect_right(self._starts, place + 1)  # a tag's own space may come first
        part = self.parts[before - 1] if before else None
        while part and part.stop <= place + 1:
            part = part.outer
        return part

    def topic_at(self, place: int) -> str:
        part = self.part_at(place)
        return part.topic if part else self._title

    @cached_property
    def _starts(self) -> list[int]:
        return [part.start for part in self.parts]

    def _stands_out(self, section: Section) -> bool:
        return (
            bool(section.title) and not section.is_headline and self.outline.count_links(section.body, section.stop) > 1
        )

    def _merged(self, found: list[Part]) -> list[Part]:
        parts = []
        for part, around in nested(found):
            outer = next((other for other in reversed(around) if other.level), None)
            if outer and self._share(part, outer) > _SAME and not (part.topic and outer.topic):
                outer.topic = outer.topic or part.topic
            else:
                part.level, part.outer = outer.level + 1 if outer else 1, outer
                parts.append(part)
        return parts

    def _share(self, inner: Part | Section, outer: Part | Section) -> float:
        return self.outline.words_in(inner.start, inner.stop) / self.outline.words_in(outer.start, outer.stop)

    def _name(self, parts: list[Part]) -> None:
        titled = [section for section in self.sections if section.title]
        starts = [section.start for section in titled]
        for part in parts:
            near = bisect_left(starts, part.start)
            part.topic = part.topic or next(
                (s.title for s in titled[max(near - 1, 0) : near + 2] if self._heads(s, part)), ""
            )
        unnamed = [part for part in parts if not part.topic]
        texts = [self.outline.text[part.start : min(part.stop, part.start + 300)].strip() for part in unnamed]
        for part, topic in zip(unnamed, telling_words(texts), strict=True):
            part.topic = topic

    def _heads(self, section: Section, part: Part) -> bool:
        words_in = self.outline.words_in
        common = words_in(max(section.start, part.start), min(section.stop, part.stop))
        return common >= 0.7 * max(words_in(part.start, part.stop), words_in(section.body, section.stop))
