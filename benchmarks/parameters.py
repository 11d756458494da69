"""How often a form's `parameters` are exactly what Chromium's FormData holds, over the shared real pages."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from playwright.sync_api import Page as Tab
from playwright.sync_api import Route, sync_playwright

from benchmarks.testweb import shared_folder
from crawler.render.browser import find_browser
from recognition.errors import UnreadablePage
from recognition.forms.values import elements_of, join_radio_buttons, parameters_of, read_control
from recognition.page import parse_page

# No name or address resolves, and the tab is offline too. The one document is handed to it by a route.
NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
ADDRESS = "http://saved.invalid/"
# The parser still works as it does with scripts, but none runs and nothing is loaded.
HEADERS = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "default-src 'none'"}
FORM_DATA = """() => [...Document.prototype.querySelectorAll.call(document, 'form')].map(
    form => [...new FormData(form)].map(([name, value]) => [name, typeof value == 'string' ? value : value.name]))"""


def in_chromium(tab: Tab, html: str) -> Counter[str]:
    documents = [html]

    def answer(route: Route) -> None:
        if documents and route.request.url == ADDRESS:
            route.fulfill(body=documents.pop(), headers=HEADERS)
        else:
            route.fulfill(status=204)  # a refresh then leaves the page in place

    tab.unroute("**/*")
    tab.route("**/*", answer)
    tab.goto(ADDRESS, wait_until="domcontentloaded")
    return Counter(json.dumps(pairs) for pairs in tab.evaluate(FORM_DATA) if pairs)


def in_formscout(html: str) -> Counter[str]:
    page, found = parse_page(html), Counter[str]()
    for form in page.root.iter("form"):
        described = list(map(read_control, elements_of(page, form)))
        if pairs := parameters_of(join_radio_buttons(described)):
            found[json.dumps(pairs)] += 1
    return found


def measure(tab: Tab, folder: Path) -> str:
    agreed, total = Counter[str](), Counter[str]()
    for row in map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()):
        try:
            html = parse_page((folder / row["file"]).read_bytes()).html
        except UnreadablePage:
            continue
        ours, theirs = in_formscout(html), in_chromium(tab, html)
        agreed[row["label"]] += (ours & theirs).total()
        total[row["label"]] += max(ours.total(), theirs.total())
        if ours != theirs:
            print(f"differs: {row['file']}", file=sys.stderr)
    share = agreed.total() / total.total()
    on_ticket_pages = f"{agreed['ticket']} of {total['ticket']}"
    return f"{agreed.total()} of {total.total()} forms ({share:.1%}); on ticket pages {on_ticket_pages}"


if __name__ == "__main__":
    shared = shared_folder(__doc__)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=NO_NETWORK)
        tab = browser.new_context(offline=True, service_workers="block").new_page()
        for name in ("pages", "projects"):
            unpacked = subprocess.check_output([sys.executable, shared / "testweb/corpus.py", name], text=True)
            print(f"{name}: {measure(tab, Path(unpacked.strip()))}")
