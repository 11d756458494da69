"""Whether cutting a page takes linear time, on pages that repeat one awkward piece of markup.

python -m benchmarks.block_growth

Each page is timed at one size and at eight times that. A ratio near 8 is linear; one near 64 is quadratic.
"""

import sys

from benchmarks.blocks import seconds
from recognition.blocks.block_tree import page_notices, page_tree
from recognition.page import parse_page

SMALL = 60_000  # characters
WORST_RATIO = 20
# What opens the page, and what is repeated. # stands for a running number.
PAGES = [
    ("", '<li><a href="/news/#">关于第#号线停运的通知</a> 2026-12-01</li>'),
    ("<h2>News</h2>", '<a href="/#">Route # is diverted</a> '),
    ("", '<h3><a href="/#">A headline of some length #</a></h3><p>2026-12-01</p>'),
    ("", "<h2>通知公告</h2>因大雪今日#班车停运。"),
    ("<h2>通知公告</h2><ul>", "<li>第#班车因故停运。</li>"),
    ("<p>", "<b>News #</b> text "),
    ("", "<b>Title #</b><br>some text<hr>"),
    ("", '<div class="alert">No buses today #.</div>'),
    ("", '<div><div>通知公告</div><a href="/#">第#条很长的消息标题</a><a href="/">另一条很长的消息标题</a></div>'),
    ("", '<ul class="tabs"><li><a href="%23p#">One</a></li><li><a href="%23q#">Two</a></li></ul><p id="p#">Text</p>'),
    ('<p id="a">Name</p>', '<div aria-labelledby="a">word # here</div>'),
    ("", '<img alt="Topic #"><p><a href="/#">One long title here</a> <a href="/">Another long title</a></p>'),
    ('<a href="/' + "x" * 30_000 + '">', "<h3>A headline of some length #</h3><p>Some text below it</p>"),
    ("<h2>News</h2><nav>", '<nav><a href="/#">News</a></nav><p class="alert"></p>'),
    ("<table><tr>", '<td><a href="/#">cell #</a></td>'),
    ('<a href="/news/1">', "<i></i><p>line #</p>"),
    ('<a href="/news/1">' + "<i></i>" * 10, "<div>2026-12-01</div>"),
    ("<div>" * 1500, '<p><a href="/#">A link deep in the page #</a></p><hr>'),
    ("<h2>News</h2><p>", "1 "),
    ("<h2>", "- "),
    ("<h2>News more", " >"),
    ('<h2>News</h2><a href="/a">', "."),
    ('<h2>News</h2><a href="/a">Title ', "2026-"),
    ('<p class="', "aB"),
    ('<h2>News</h2><a href="/a">A title of a notice</a><a href="/', "news"),
    ("<div aria-label='News'>text ", "<span>停</span>"),
    ("<h2>News</h2><p>text", "<img alt='Fares'>"),
]


def cutting_seconds(opening, piece, size):
    pieces = (piece.replace("#", str(number)).replace("%23", "#") for number in range(size // len(piece)))
    page = parse_page("<body>" + opening + "".join(pieces) + '">end</a><p>The last line of the page.</p>')
    return seconds(lambda: (page_tree(page, "http://a.test/"), page_notices(page, "http://a.test/")))


def main():
    worst = 0
    for opening, piece in PAGES:
        small, large = (cutting_seconds(opening, piece, size) for size in (SMALL, 8 * SMALL))
        worst = max(worst, large / small)
        print(f"{large:6.3f} s {large / small:5.1f}x  {opening[:30]}{piece[:60]}", flush=True)
    sys.exit(worst > WORST_RATIO)


if __name__ == "__main__":
    main()
