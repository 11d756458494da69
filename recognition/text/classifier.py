"""A linear classifier of short texts, by their character n-grams and by marks such as a vocabulary's cues."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from recognition.text.words import fold

_BITS = 18
BUCKETS = 2**_BITS  # features are hashed into these, so that no table of n-grams has to be loaded
_MARK_BUCKETS = 2**14  # the first ones, which n-grams leave free
_LONGEST_NGRAM = 5
_LONGEST_TEXT = 400
_STEP = np.uint32(0x9E3779B1)
_BIAS = "bias"


class Text(NamedTuple):
    """What is classified: the words, and the names of whatever else is known about them."""

    words: str
    marks: Collection[str] = ()


class Features(NamedTuple):
    """The features of some texts, as the entries of a sparse matrix with a row for each text."""

    rows: NDArray[np.intp]
    buckets: NDArray[np.intp]
    values: NDArray[np.float64]
    is_mark: NDArray[np.bool_]


def features_of(texts: Sequence[Text]) -> Features:
    """Return the features of all the texts at once, since NumPy's calls cost more than its work."""
    padded = [f" {fold(text.words[:_LONGEST_TEXT])} " for text in texts]
    lengths = np.array([len(text) for text in padded], np.intp)
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).copy()
    letters[(letters >= ord("0")) & (letters <= ord("9"))] = ord("0")
    row_of_letter = np.repeat(np.arange(len(texts)), lengths)
    rows, buckets = [], []
    hashes = np.zeros(len(letters), np.uint32)
    for last in range(min(_LONGEST_NGRAM, len(letters))):
        starts = len(letters) - last
        hashes = ((hashes[:starts] ^ (hashes[:starts] >> 15)) + letters[last:]) * _STEP
        is_in_one_text = row_of_letter[:starts] == row_of_letter[last:]
        rows.append(row_of_letter[:starts][is_in_one_text])
        buckets.append(_MARK_BUCKETS + (hashes[is_in_one_text] >> 8) % (BUCKETS - _MARK_BUCKETS))
    marks = [(row, mark) for row, text in enumerate(texts) for mark in (_BIAS, *sorted(text.marks))]
    rows.append(np.array([row for row, _ in marks], np.intp))
    buckets.append(np.array([crc32(mark.encode()) % _MARK_BUCKETS for _, mark in marks], np.uint32))
    all_rows, all_buckets = np.concatenate(rows), np.concatenate(buckets).astype(np.intp)
    is_mark = all_buckets < _MARK_BUCKETS
    return Features(all_rows, all_buckets, np.where(is_mark, 1, (_LONGEST_NGRAM * lengths[all_rows]) ** -0.5), is_mark)


class TextClassifier(NamedTuple):
    """Gives for each of its classes the chance that a text is of it. `recognition.learning.fitting` makes one."""

    classes: tuple[str, ...]
    weights: NDArray[np.int8]  # a row for each bucket, and a column for each class
    scales: NDArray[np.float64]  # of the weights of n-grams, and of marks

    @classmethod
    def of(cls, classes: Sequence[str], weights: NDArray[np.float32]) -> Self:
        """Round the weights to a byte each."""
        of_marks, of_ngrams = weights[:_MARK_BUCKETS], weights[_MARK_BUCKETS:]
        scales = np.array([max(np.abs(part).max(), 1e-6) / 127 for part in (of_ngrams, of_marks)], float)
        rounded = np.rint(np.concatenate([of_marks / scales[1], of_ngrams / scales[0]]))
        return cls(tuple(classes), rounded.astype(np.int8), scales)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as stored:
            return cls(tuple(map(str, stored["classes"])), stored["weights"], stored["scales"])

    def save(self, file: Path) -> None:
        """Write it uncompressed: unpacking would take ten times as long as reading."""
        np.savez(file, classes=self.classes, weights=self.weights, scales=self.scales)

    def chances(self, texts: Sequence[Text]) -> NDArray[np.float64]:
        """Return a row for each text, with a column for each class."""
        rows, buckets, values, is_mark = features_of(texts)
        # Neighbouring features of one text and kind have one value, so their weights are first summed as integers.
        runs = np.flatnonzero(np.diff(rows * 2 + is_mark, prepend=-1))
        sums = np.add.reduceat(self.weights.take(buckets, axis=0), runs, dtype=np.int32)
        terms = sums.T * (values[runs] * self.scales[is_mark[runs].astype(np.intp)])
        log_odds = np.array([np.bincount(rows[runs], of_class, len(texts)) for of_class in terms]).T
        chances: NDArray[np.float64] = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
        return chances
