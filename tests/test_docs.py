import re
from pathlib import Path

import pytest

from docs.write_commands import REFERENCE, current_reference

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def test_the_reference_has_every_command_and_option():
    assert REFERENCE.read_text(encoding="utf-8") == current_reference(), "run `make reference`"


def test_every_option_says_what_it_means():
    assert not re.findall(r".*\| (?: Default: .*)? \|\n", current_reference())


def test_the_reference_has_every_variable():
    sources = [file for package in ("crawler", "formscout") for file in (ROOT / package).rglob("*.py")]
    used = {name for file in sources for name in re.findall(r"FORMSCOUT_[A-Z_]+", file.read_text(encoding="utf-8"))}
    assert used == set(re.findall(r"FORMSCOUT_[A-Z_]+", REFERENCE.read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
