"""The web on which release 0.2.0 made second_release.sql, and how it did.

python -m tests.changes.second_release /path/to/python/with/that/release
"""

import sys
from pathlib import Path

from tests.changes import first_release
from tests.changes.nights import box, frame, hidden, offer, page

DUMP = Path(__file__).with_suffix(".sql")
_WEB_FORMS = """<form method="post" action="book">
<input type="hidden" name="__VIEWSTATE" value="dDwtMTA4MzE0MjEwNTs7Pg"><h2>Bus tickets</h2>
<label>From <input name="ctl00$Main$txtFrom"></label><label>To <input name="ctl00$Main$txtTo"></label>
<label>Date <input></label><input type="hidden" name="ctl00$Main$hfKind" value="2">
<button>Search buses</button></form>"""
_MORE = {
    "webforms.test": {"/": page(offer("/book")), "/book": page(_WEB_FORMS)},
    "linking.test": {"/": page(offer("http://shop.test/"))},
    "unread-vendor.test": {"/": page(offer("http://till.test/valley", "Buy tickets online"))},
    "code.test": {"/": page(offer("/book")), "/book": page("<p>Scan the QR code to buy tickets.</p>")},
    "counter.test": {"/": page("<p>Tickets are sold at the ticket office.</p>")},
    "lapsed.test": {"/": "<title>Expired</title><h1>This domain is for sale</h1>"},
    "dead.test": {},
    **{f"merged{number}.test": {"/": page(frame(f"http://host.test/?at={number}"))} for number in (1, 2)},
}
SEEDS = [*first_release.SEEDS, *(f"http://{host}/" for host in _MORE)]


def sites(night):
    """Night 2 was that release's last."""
    # It took these two for one form, by the name of their hidden field.
    stations = {f"/?at={number}": page(box("/q", hidden("nodeId", number)), "Host") for number in (1, 2)}
    return first_release.sites(night) | _MORE | {"shop.test": {"/": page(box(), "Shop")}, "host.test": stations}


if __name__ == "__main__":
    first_release.make_dump(sys.argv[1], SEEDS, sites, DUMP)
