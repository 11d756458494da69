from typing import Annotated

import typer
from rich.console import Console

from crawler.home import home
from formscout.cli import new_app
from formscout.demo.nights import crawl_night, fresh_folder
from formscout.demo.report import Report
from formscout.demo.sample_web import SITES
from formscout.web import DEFAULT_HOST, DEFAULT_PORT
from storage.database import Database

app = new_app()


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Then open the web pages on the demo's data.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port for --serve.")] = DEFAULT_PORT,
) -> None:
    """Crawl a bundled sample web for two nights, offline, into a data folder of its own."""
    folder = home() / "demo"
    database_url = f"sqlite:///{folder / 'formscout.db'}"
    console = Console(highlight=False)
    with fresh_folder(folder):
        console.print(f"[bold]Formscout demo[/]: the real crawler on {len(SITES)} made-up sites, offline")
        report = Report(console, Database(database_url))
        with console.status("Night 1: formscout crawl"):
            crawl_night(1, folder)
        report.first_night()
        with console.status("Night 2: formscout nightly"):
            crawl_night(2, folder)
        report.second_night()
        report.digest()
        if not serve:
            report.next_steps(folder)
            return
        from formscout.web import server  # FastAPI is slow to import

        console.print()
        server.serve(database_url, DEFAULT_HOST, port)
