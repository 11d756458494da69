"""How often the classifier of meanings is right on sentences that it was not fitted on, and what it costs.

python -m benchmarks.meanings --shared PATH [--write]

`--write` first fits it, on templates/meanings/sentences/ and on the sentences of half of the real sites.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from lxml import etree

from benchmarks.labelled import WRITTEN, read_set
from recognition.learning.fitting import fit_texts
from recognition.meaning.meanings import WEIGHTS_FILE, Meaning, cues_of, marked, meanings_of
from recognition.page import UNSEEN_TAGS, Page

HELD_OUT = WRITTEN / "sentences/held_out.tsv"
CLEARLY = 0.85
NGRAM_FREEDOM, MARK_FREEDOM = 6, 0.7
WRITTEN_TRUST = 2  # how often a written sentence counts, against a real one
MOST_OF_A_SITE = 100
INLINE_TAGS = ("a", "b", "strong", "i", "em", "u", "span", "font", "small")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


class Labelled(NamedTuple):
    """A sentence and its meanings. An ordinary one has none."""

    sentence: str
    meanings: frozenset[Meaning] = frozenset()


def read_labelled(file: Path) -> list[Labelled]:
    """Each line has its meanings first, joined by `+`, and its sentence last."""
    rows = [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()]
    return [Labelled(row[-1], frozenset(map(Meaning, set(row[0].split("+")) - {"other"}))) for row in rows]


def written_sentences() -> list[Labelled]:
    return [row for file in sorted(WEIGHTS_FILE.parent.glob("sentences/*.tsv")) for row in read_labelled(file)]


def held_out_sentences() -> list[Labelled]:
    """Return the sentences that were written apart, less the few that are also among those to fit on."""
    fitted = {row.sentence for row in written_sentences()}
    return [row for row in read_labelled(HELD_OUT) if row.sentence not in fitted]


def sentences_in(page: Page) -> Iterator[str]:
    etree.strip_elements(page.root, *UNSEEN_TAGS, with_tail=False)
    etree.strip_tags(page.root, *INLINE_TAGS)
    for text in page.root.itertext():
        yield from (part for part in SENTENCE_END.split(" ".join(text.split())) if 8 <= len(part) <= 300)


def real_sentences(shared: Path) -> tuple[list[str], list[str]]:
    """Return the sentences of real pages without a ticket form: those to fit on, and those of the other sites."""
    by_site: dict[str, set[str]] = {}
    for row in read_set("pages", shared):
        if row["label"] != "ticket":
            by_site.setdefault(row["site"], set()).update(sentences_in(row["page"]))
    to_fit, to_measure = set(), set()
    for site, sentences in by_site.items():
        shuffled = random.Random(site).sample(sorted(sentences), len(sentences))
        if crc32(site.encode()) % 2:
            to_measure.update(shuffled[:MOST_OF_A_SITE])
        else:
            # Sentences with cues are the ones that could be mistaken, so more of them are taken.
            to_fit.update(shuffled[: MOST_OF_A_SITE // 2], [*filter(cues_of, shuffled)][: 4 * MOST_OF_A_SITE])
    return sorted(to_fit), sorted(to_measure - to_fit)


def fit(rows: list[Labelled]) -> None:
    texts, labels = [marked(row.sentence) for row in rows], [row.meanings for row in rows]
    fit_texts(list(Meaning), texts, labels, NGRAM_FREEDOM, MARK_FREEDOM).save(WEIGHTS_FILE)


def figures_of(rows: list[Labelled]) -> dict[str, float]:
    """Return shares of the sentences, and of the meanings that are told clearly.

    All meanings are right if none is missing and none added. The likeliest is right if the sentence has it, or if an
    ordinary sentence is given none.
    """
    answers = list(zip(meanings_of([row.sentence for row in rows]), [row.meanings for row in rows], strict=True))
    clear = [meaning in true for found, true in answers for meaning in found if found[meaning] >= CLEARLY]
    outages = [found for found, true in answers if Meaning.OUTAGE in true]
    likeliest = [max(found, key=found.get) in true if found else not true for found, true in answers]
    return {
        "all meanings right": sum(set(found) == true for found, true in answers) / len(rows),
        "the likeliest right": sum(likeliest) / len(rows),
        "right when clear": sum(clear) / len(clear),
        "outages clearly taken for ended sales": (
            sum(found.get(Meaning.NO_ONLINE, 0) >= CLEARLY for found in outages) / len(outages)
        ),
    }


def print_figures(name: str, rows: list[Labelled]) -> None:
    print(f"{name}, {len(rows)} sentences")
    for figure, share in figures_of(rows).items():
        print(f"  {figure}: {share:.1%}")


def print_false_alarms(sentences: list[str]) -> None:
    taken = [found for found in meanings_of(sentences) if found]
    clearly = sum(max(found.values()) >= CLEARLY for found in taken)
    print(f"real pages of other sites, {len(sentences)} sentences")
    print(f"  taken for something: {len(taken) / len(sentences):.2%}, clearly: {clearly / len(sentences):.2%}")
    print(" ", dict(Counter(str(meaning) for found in taken for meaning in found).most_common()))


def milliseconds_for_fifty(sentences: list[str]) -> float:
    """Return the CPU time of a batch. No sentence may have been seen before, since their cues are cached."""
    started = time.process_time()
    for first in range(0, len(sentences), 50):
        meanings_of(sentences[first : first + 50])
    return (time.process_time() - started) * 1000 * 50 / len(sentences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    to_fit, to_measure = real_sentences(options.shared)
    if options.write:
        fit(written_sentences() * WRITTEN_TRUST + [Labelled(sentence) for sentence in to_fit])
    print_figures("held out", held_out_sentences())
    print(f"a batch of 50 real sentences: {milliseconds_for_fifty(to_measure):.2f} ms")
    print_false_alarms(to_measure)


if __name__ == "__main__":
    main()
