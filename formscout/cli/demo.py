import os
from typing import Annotated

import typer
from rich.console import Console

from crawler.home import home
from formscout.cli import new_app
from formscout.demo.nights import SHEET, crawl_night, fresh_folder
from formscout.demo.report import Report
from formscout.web import DEFAULT_HOST, DEFAULT_PORT
from storage.database import Database

app = new_app()


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Then open the web pages on the demo's data.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port for --serve.")] = DEFAULT_PORT,
) -> None:
    """Check a sample sheet of stations for two nights, offline, in a data folder of its own."""
    folder = home().absolute() / "demo"
    database_url = f"sqlite:///{folder / 'formscout.db'}"
    console = Console(highlight=False)
    with fresh_folder(folder):
        console.print(f"[bold]Formscout demo[/]: the real crawler on {SHEET} and its made-up sites, offline")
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

        os.environ["FORMSCOUT_HOME"] = str(folder)  # for the commands that the pages show, and for learned topics
        console.print()
        server.serve(database_url, DEFAULT_HOST, port)
