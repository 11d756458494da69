"""Sites that are sketched in a few lines each, in tests/pages/sites/sketches.txt, which says how."""

from benchmarks.labelled import WRITTEN
from tests.changes.nights import Nights

FILE = WRITTEN / "sites" / "sketches.txt"


def read_sketches(file=FILE):
    """Return each seed's right values of `sells`, and the pages of all the sites."""
    right, web = {}, {}
    for sketch in file.read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        first, *lines = sketch.splitlines()
        sells, host, name = first.split(" ", 2)
        home = f"http://{host}/"
        right[home] = sells.split("|")
        pages = [(*line.split(" | ")[0].partition(" ")[::2], line.partition(" | ")[2]) for line in lines]
        menu = "".join(f'<li><a href="{path}">{label}</a>' for path, label, _ in pages if label and label[0] != "=")
        for path, label, body in [("/", "", ""), *pages]:
            title = " - ".join(filter(None, [label.lstrip("="), name]))
            if path.startswith("/"):
                top = f'<header><a href="/">{name}</a><ul>{menu}</ul></header>'
                web[home + path[1:]] = f"<title>{title}</title><body>{top}{body}<footer>© 2026 {name}</footer>"
            elif body:
                web[path] = f"<title>{label.lstrip('=')}</title><body>{body}"
    return right, web


def survey(database, right, web):
    """Return each seed's row. An address that no sketch has cannot be read."""
    nights = Nights(database, web, right)
    nights.elsewhere = 403
    nights.night()
    return nights.rows()
