"""How many of the written pages' notices are found, and how much else.

python -m benchmarks.notices [--faults]

`--faults` lists what is wrong on the tuning pages. The pages that are held out are only measured.
"""

import argparse

from tests.reading.written import faults_on, written_pages


def report(name, show_faults):
    pages, true, missed, stray = 0, 0, 0, 0
    for file, notices in written_pages(name):
        not_found, not_wanted = faults_on(file, notices)
        pages, true, missed, stray = pages + 1, true + len(notices), missed + len(not_found), stray + len(not_wanted)
        if show_faults and (not_found or not_wanted):
            print(f"  {file.name}: missed {not_found}, stray {not_wanted}")
    found = true - missed
    print(
        f"{name}: {pages} pages; {found} of {true} notices found ({found / true:.1%}), "
        f"with {stray} other items (precision {found / (found + stray):.1%})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared")
    parser.add_argument("--faults", action="store_true")
    options = parser.parse_args()
    for name in ("tuning", "held_out"):
        report(name, options.faults and name == "tuning")


if __name__ == "__main__":
    main()
