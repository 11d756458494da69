"""How well `formscout evaluate` scores each set of pages, and what `formscout classify` costs by kind of input.

python -m benchmarks.classify --shared PATH
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.classifying.archives import archive, reply

COMMAND = [sys.executable, "-m", "formscout"]
WRITTEN = Path(__file__).parents[1] / "tests/pages"
BARE_PARSE = "import sys, pathlib, lxml.html\nfor p in pathlib.Path(sys.argv[1]).iterdir(): lxml.html.parse(p)"
SIZES = (80, 800)


def report_quality(corpus):
    print(f"{'set':9} {'method':10} pages  precision  recall     F1  fields right")
    for name, folder in {"corpus": corpus, "tuning": WRITTEN / "tuning", "held_out": WRITTEN / "held_out"}.items():
        command = [*COMMAND, "evaluate", folder / "manifest.jsonl", "--format", "jsonl", "--no-plot"]
        for row in map(json.loads, subprocess.check_output(command).splitlines()):
            if row["chosen"]:
                figures = [row[key] for key in ("precision", "recall", "f1", "role_accuracy")]
                cells = ["-" if figure is None else f"{figure:.3f}" for figure in figures]
                print(f"{name:9} {row['method']:10} {row['pages']:5} {cells[0]:>10} {cells[1]:>7}", end="")
                print(f" {cells[2]:>6} {cells[3]:>13}")


def cost(command):
    """CPU seconds and peak megabytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def commands_for(pages, scratch):
    folder, warc, manifest = scratch / "pages", scratch / "pages.warc.gz", scratch / "labels.csv"
    folder.mkdir(parents=True)
    with warc.open("wb") as file:
        for page in pages:
            (folder / page.name).symlink_to(page)
            file.write(archive([reply(f"http://{page.stem}.test/", page.read_bytes())]))
    manifest.write_text("".join(f"{page},other\n" for page in pages))
    return {
        "bare lxml parse": [sys.executable, "-c", BARE_PARSE, folder],
        "classify FOLDER": [*COMMAND, "classify", folder],
        "classify WARC": [*COMMAND, "classify", warc],
        "classify WARC --save": [*COMMAND, "classify", warc, "--save"],
        "evaluate --no-plot": [*COMMAND, "evaluate", manifest, "--no-plot"],
    }


def report_cost(corpus, scratch):
    pages = sorted(corpus.glob("*.html"))[: SIZES[1]]
    small, large = (commands_for(pages[:: SIZES[1] // size], scratch / str(size)) for size in SIZES)
    print(f"\n{'':21} CPU s and peak MB at {SIZES[0]} pages, at {SIZES[1]}; ms a further page; against the bare parse")
    bare = None
    for name in small:
        (few, few_memory), (many, many_memory) = cost(small[name]), cost(large[name])
        each = 1000 * (many - few) / (SIZES[1] - SIZES[0])
        bare = bare or each
        print(f"{name:21} {few:6.2f} {few_memory:5.0f} {many:7.2f} {many_memory:5.0f} {each:7.1f} {each / bare:6.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    unpack = [sys.executable, parser.parse_args().shared / "testweb/corpus.py", "pages"]
    corpus = Path(subprocess.check_output(unpack, text=True).strip())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FORMSCOUT_HOME=scratch, FORMSCOUT_DB="")
        report_quality(corpus)
        report_cost(corpus, Path(scratch))


if __name__ == "__main__":
    main()
