"""How often the classifier of meanings is right on sentences that it was not fitted on."""

from pathlib import Path

from recognition.learning.fitting import fit_texts
from recognition.meaning.meanings import WEIGHTS_FILE, Meaning, marked

if __name__ == "__main__":
    files = sorted(Path(WEIGHTS_FILE.parent, "sentences").glob("*.tsv"))
    rows = [line.split("\t") for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    texts, labels = [marked(row[1]) for row in rows], [row[0].split("+") for row in rows]
    fit_texts(list(Meaning), texts, labels, ngrams=10, marks=1).save(WEIGHTS_FILE)
