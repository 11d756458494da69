"""Block F1 on pages of sites that the model has not seen, and what cutting a page costs against a bare lxml parse.

python -m benchmarks.blocks --shared PATH [--refit]

`--refit` fits the model on all marked pages and writes it into the package.
"""

import argparse
import gc
import json
import random
import runpy
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean, stdev

import lxml.html

from benchmarks.block_fitting import example, fit
from benchmarks.classify import BARE_PARSE, COMMAND, cost
from recognition.blocks.block_model import MODEL_FILE
from recognition.blocks.block_tree import page_notices, page_tree
from recognition.page import parse_page

FOLDS, DEALS = 10, 3
URL = "http://example.test/news/"
STEPS = {
    "parse_page": lambda data, page: parse_page(data),
    "blocks and topics": lambda data, page: page_tree(page, URL, items=False),
    "the notices, as a crawl reads them": lambda data, page: page_notices(page, URL),
    "blocks, topics and all items": lambda data, page: page_tree(page, URL),
}


def corpus(shared, name):
    return Path(subprocess.check_output([sys.executable, shared / "testweb/corpus.py", name], text=True).strip())


def marked_pages(folder):
    """Each is from a site of its own, so folds of pages are folds of sites."""
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()]
    return [
        (parse_page((folder / row["file"]).read_bytes()), [block["text"] for block in row["blocks"]]) for row in rows
    ]


def report_quality(marked, examples, page_f1):
    def f1(page, texts, model=None):
        return page_f1(texts, [block.text for block in page_tree(page, items=False, model=model).walk()])

    print(f"F1 on {len(marked)} pages, in {FOLDS} folds by site, dealt out {DEALS} times:")
    for deal in range(DEALS):
        order, scores = random.Random(deal).sample(range(len(marked)), len(marked)), []
        for kept_back in (order[fold::FOLDS] for fold in range(FOLDS)):
            model = fit([own for place, own in enumerate(examples) if place not in kept_back])
            scores += [f1(*marked[place], model) for place in kept_back]
        print(f"  {mean(scores):.3f} (standard error {stdev(scores) / len(scores) ** 0.5:.3f})", flush=True)
    print(f"F1 of the shipped model on the pages it was fitted to: {mean(f1(*own) for own in marked):.3f}\n")


def seconds(work, *arguments):
    """The least CPU time of three tries."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def report_cost(name, pages):
    spent = Counter()
    for data in pages:
        spent["bare"] += seconds(lxml.html.document_fromstring, data)
        page = parse_page(data)
        for step, work in STEPS.items():
            spent[step] += seconds(work, data, page)
    print(f"{name}: a bare parse takes {1000 * spent['bare'] / len(pages):.2f} ms")
    for step in STEPS:
        print(f"  {step:30} {1000 * spent[step] / len(pages):8.2f} ms {spent[step] / spent['bare']:5.1f}x")


def report_command(files):
    """Start-up is taken out by running on a tenth of the pages too."""
    further = Counter()
    for sign, some in ((-1, files[::10]), (1, files)):
        with tempfile.TemporaryDirectory() as folder:
            for file in some:
                Path(folder, file.name).symlink_to(file)
            further["pages"] += sign * len(some)
            further["bare"] += sign * cost([sys.executable, "-c", BARE_PARSE, folder])[0]
            further["command"] += sign * cost([*COMMAND, "blocks", "--format", "jsonl", folder])[0]
    each, ratio = 1000 * further["command"] / further["pages"], further["command"] / further["bare"]
    print(f"formscout blocks --format jsonl, with reading, parsing and writing: {each:.2f} ms a page, {ratio:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--refit", action="store_true")
    options = parser.parse_args()
    score, folder = runpy.run_path(options.shared / "score/blocks.py"), corpus(options.shared, "blocks")
    marked = marked_pages(folder)
    examples = [example(page, texts, score["bags"]) for page, texts in marked]
    if options.refit:
        fit(examples).save(MODEL_FILE)
        return
    report_quality(marked, examples, score["page_f1"])
    gc.freeze()  # or every collection would walk the marked pages
    files = sorted(corpus(options.shared, "pages").glob("*.html"))
    report_cost(f"{len(marked)} marked pages", [file.read_bytes() for file in sorted(folder.glob("*.html"))])
    report_cost(f"{len(files)} saved pages", [file.read_bytes() for file in files])
    usual = [file.read_bytes() for file in files[::20] if file.stat().st_size < 200_000]
    for times in (1, 10):
        report_cost(f"{len(usual)} pages, each {times} times over", [data * times for data in usual])
    report_command(files)


if __name__ == "__main__":
    main()
