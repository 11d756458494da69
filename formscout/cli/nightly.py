"""`formscout nightly`."""

from formscout.cli import new_app
from formscout.cli.crawl import crawl

app = new_app()
app.command("nightly", help="Re-check every result and revisit every seed, then explore.")(crawl)
