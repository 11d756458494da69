"""How many notices are found on written pages, and what is taken for one on real pages.

python -m benchmarks.notices [--shared PATH] [--refit] [--faults]

`--refit` fits the classifier and writes it into templates/. It and the real pages need `--shared`.
`--faults` lists what is wrong on the tuning pages, and the notices of the real pages that are held out.
"""

import argparse
import json
from pathlib import Path
from zlib import crc32

from benchmarks.blocks import corpus
from benchmarks.notice_fitting import ENTRIES, fit, made_up_pages, written_entries
from recognition.blocks.block_tree import page_notices
from recognition.blocks.notice_classifier import WEIGHTS_FILE
from recognition.errors import UnreadablePage
from recognition.page import parse_page
from tests.reading.written import FOLDER, faults_on, written_pages

# Of the operators' sites, every other one is held out. The rest show what is no notice, but for these, which have some.
SITES_WITH_NOTICES = {"r37", "r44", "r48"}
MAY_HAVE_NOTICES = {"route", "transport_info", "travel_info"}  # categories of other pages


def real_files(shared):
    """Return the files of real pages that are fitted on, and by set those that are held out."""
    sites, pages = corpus(shared, "sites"), corpus(shared, "pages")
    folders = sorted(folder for folder in sites.iterdir() if folder.is_dir())
    fitted = [file for site in folders[::2] if site.name not in SITES_WITH_NOTICES for file in html_files(site)]
    held_out = {"operators' sites": [file for site in folders[1::2] for file in html_files(site)], "other sites": []}
    for row in map(json.loads, (pages / "manifest.jsonl").read_text(encoding="utf-8").splitlines()):
        is_about_travel = row["label"] == "ticket" or row["category"] in MAY_HAVE_NOTICES
        is_held_out = is_about_travel or crc32(row["site"].encode()) % 3 == 0
        (held_out["other sites"] if is_held_out else fitted).append(pages / row["file"])
    return fitted, held_out


def html_files(folder):
    return sorted(folder.rglob("*.html"))


def parsed(files):
    for file in files:
        try:
            yield parse_page(file.read_bytes())
        except UnreadablePage:
            continue


def report(name, labelled_pages, show_faults=False):
    pages, true, missed, stray = 0, 0, 0, 0
    for page, notices in labelled_pages:
        not_found, not_wanted = faults_on(page, notices)
        pages, true, missed, stray = pages + 1, true + len(notices), missed + len(not_found), stray + len(not_wanted)
        if show_faults and (not_found or not_wanted):
            print(f"  {page.url}: missed {not_found}, stray {not_wanted}")
    found = true - missed
    print(
        f"{name}: {pages} pages; {found} of {true} notices found ({found / true:.1%}), "
        f"with {stray} other items (precision {found / (found + stray):.1%})"
    )


def report_real(name, files, show_titles):
    titles = dict.fromkeys(notice.title for page in parsed(files) for notice in page_notices(page))
    print(f"{name}, held out: {len(titles)} distinct notices on {len(files)} pages")
    if show_titles:
        print("".join(f"  {title}\n" for title in titles), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path)
    parser.add_argument("--refit", action="store_true")
    parser.add_argument("--faults", action="store_true")
    options = parser.parse_args()
    if options.refit and not options.shared:
        parser.error("--refit needs --shared")
    fitted, held_out = real_files(options.shared) if options.shared else ([], {})
    if options.refit:
        fit(written_entries(ENTRIES), written_pages("tuning"), parsed(fitted)).save(WEIGHTS_FILE)
    report("tuning pages", written_pages("tuning"), options.faults)
    report("held-out pages", written_pages("held_out"))
    report("held-out entries, in made-up pages", made_up_pages(written_entries(FOLDER / "held_out_entries")))
    for name, files in held_out.items():
        report_real(name, files, options.faults)


if __name__ == "__main__":
    main()
