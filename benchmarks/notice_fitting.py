"""Fits the classifier of notices, from written entries, the written tuning pages, and real pages without notices.

A written entry has no place on a page. So the entries are dealt into made-up pages, in the layouts and under the
headings that each kind is met in, and those are read as any page is.
"""

import random
from collections import defaultdict
from html import escape

from recognition.blocks.entries import EntryReader
from recognition.blocks.notice_classifier import described, described_by_words, is_candidate
from recognition.blocks.sections import Structure
from recognition.learning.fitting import fit_texts
from recognition.page import parse_page
from recognition.text.vocabulary import TEMPLATES
from tests.reading.written import is_same

ENTRIES = TEMPLATES / "notices" / "entries"
NGRAMS, MARKS = 4.0, 0.8  # how far the weights may move
PAGES_PER_ENTRY = 3
HEADINGS = {
    "board": ["Service updates", "Announcements", "Notices"],
    "news": ["News", "Latest news"],
    "standing": ["FAQ", "Terms", "Help", "Reviews", "Cancellation policy"],
    "plain": ["Our company", "Travel", "Information", ""],
}
LINKS = [
    '<li><a href="/p/{n}">{text}</a></li>',
    '<div><a href="/p/{n}">{text}</a></div>',
    '<article><h4><a href="/p/{n}">{text}</a></h4></article>',
]
DATED = [
    '<li><a href="/p/{n}">{text}</a> <span>2026-11-{day}</span></li>',
    '<article><h4><a href="/p/{n}">{text}</a></h4><time>{day} May 2026</time></article>',
    "<li><span>{text}</span> <span>2026-03-{day}</span></li>",
]
TEXTS = ["<li>{text}</li>", "<p>{text}</p>", "<div>{text}</div>"]
CARDS = ["<div><h4>{text}</h4><p>Lorem ipsum dolor sit amet.</p></div>"]
ALERTS = [
    '<div class="alert">{text}</div>',
    '<nav><p role="alert">{text}</p></nav>',
    '<div class="alert" style="display:none">{text}</div>',
    '<div class="announcement"><a href="/p/{n}">{text}</a></div>',
]
TICKERS = [
    "<marquee>{text}</marquee>",
    '<div class="notice"><b>{text}</b></div>',
    '<div class="ticker"><a href="/p/{n}">{text}</a></div>',
]
BANNERS = ['<p style="color:red">{text}</p>', "<div><b>{text}</b></div>", "<div>{text}</div>", "<h2>{text}</h2>"]
MENUS = ['<li class="menu"><a href="/p/{n}">{text}</a></li>']
# How often a place is met, its heading, its rows, and how often each kind of entry stands there.
PLACES = [
    (8, "board", LINKS + DATED, {"notice": 32, "press": 3, "policy": 1, "menu": 1}),
    (4, "board", TEXTS + CARDS, {"notice": 10, "policy": 4, "routine": 4}),
    (10, "news", LINKS + DATED, {"notice": 8, "press": 10, "advert": 1}),
    (3, "news", TEXTS + CARDS, {"notice": 6, "press": 6, "advert": 1, "routine": 1}),
    (6, "plain", DATED, {"notice": 8, "press": 10, "policy": 1, "route": 2, "faq": 1, "advert": 1}),
    (6, "plain", LINKS, {"notice": 5, "press": 4, "policy": 3, "menu": 5, "route": 2, "faq": 2, "advert": 2}),
    (8, "plain", TEXTS + CARDS, {"notice": 3, "press": 2, "policy": 9, "advert": 5, "route": 3, "routine": 2}),
    (6, "standing", TEXTS + LINKS + CARDS + DATED[:1], {"notice": 0.3, "policy": 10, "faq": 5, "advert": 2}),
    (2, "plain", MENUS, {"menu": 8, "policy": 2, "notice": 1}),
    (6, None, ALERTS, {"notice": 10, "routine": 6, "policy": 3, "advert": 2}),
    (4, None, TICKERS, {"notice": 10, "routine": 4, "policy": 3, "advert": 4, "press": 1}),
    (6, None, BANNERS, {"notice": 10, "routine": 3, "policy": 4, "advert": 4, "route": 2}),
]


def written_entries(folder):
    """Return for each language the entries of each kind. In a file, a line such as [notice] starts a kind."""
    languages = []
    for file in sorted(folder.glob("*.txt")):
        languages.append(kinds := defaultdict(list))
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and line.endswith("]"):
                entries = kinds[line[1:-1]]
            else:
                entries.append(line)
    return languages


def made_up_pages(languages):
    """Yield pages of a few entries in one place, each with its notices."""
    chance = random.Random(0)
    for kinds in languages:
        for _ in range(PAGES_PER_ENTRY * sum(map(len, kinds.values()))):
            [(_, heading, rows, shares)] = chance.choices(PLACES, [place[0] for place in PLACES])
            dealt = chance.choices(list(shares), list(shares.values()), k=3 if heading else 1)
            texts = {chance.choice(kinds[kind]): kind for kind in dealt if kinds.get(kind)}
            row = chance.choice(rows)
            body = "".join(row.format(text=escape(text), n=n, day=20 - n) for n, text in enumerate(texts))
            body = f"<ul>{body}</ul>" if row.startswith("<li") else body
            title = f"<h3>{chance.choice(HEADINGS[heading])}</h3>" if heading else ""
            html = f"<body><div>{title}{body}</div><footer>{'Lorem ipsum dolor sit amet. ' * 12}</footer>"
            yield parse_page(html), [text for text, kind in texts.items() if kind == "notice"]


def examples_on(page, notices):
    structure = Structure(page)
    entries = [] if structure.is_blank else EntryReader(structure, menus=False).entries
    for entry in filter(is_candidate, entries):
        is_notice = any(is_same(entry.title, notice) for notice in notices)
        if is_notice or not entry.under:  # a notice's summary may well read as one
            yield described(entry, structure), is_notice


def fit(languages, labelled_pages, real_pages):
    """`labelled_pages` are pairs of a page and the titles of its notices. `real_pages` are taken to have none."""
    examples = [
        (described_by_words(text), kind == "notice")
        for kinds in languages
        for kind, texts in kinds.items()
        for text in texts
    ]
    for page, notices in (*made_up_pages(languages), *labelled_pages):
        examples += examples_on(page, notices)
    for page in real_pages:
        # Nobody labelled these, and what any site lists under "Announcements" may well be one.
        found = [text for text, _ in examples_on(page, []) if "board+" not in text.marks]
        examples += [(text, False) for text in found]
        examples += [(described_by_words(text.words), False) for text in found]
    # A site repeats its entries on every page, and should not count for more by that.
    distinct = {(text.words, *sorted(text.marks)): (text, is_notice) for text, is_notice in examples}.values()
    labels = [["notice"] if is_notice else [] for _, is_notice in distinct]
    return fit_texts(["notice"], [text for text, _ in distinct], labels, NGRAMS, MARKS)
