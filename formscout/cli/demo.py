import os
from typing import Annotated

import typer
from rich.console import Console

from crawler.home import home
from formscout.cli import new_app
from formscout.demo.nights import SHEET, crawl_night, fresh_folder, sample_environment
from formscout.demo.sample_web import NIGHTS
from formscout.demo.story import Story
from formscout.web import DEFAULT_HOST, DEFAULT_PORT
from storage.database import Database

app = new_app()


@app.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Then open the web pages on the demo's data.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port for --serve.")] = DEFAULT_PORT,
) -> None:
    """Say how the operators of a sample sheet sell, and what changes overnight, offline."""
    folder = home().absolute() / "demo"
    database_url = f"sqlite:///{folder / 'formscout.db'}"
    console = Console(highlight=False)
    with fresh_folder(folder):
        console.print(f"[bold]Formscout demo[/]: the real crawler on {SHEET} and its made-up sites, offline")
        report = Story(console, Database(database_url))
        for night in NIGHTS:
            with console.status(f"Night {night}"):
                crawl_night(night, folder)
            if night == 1:
                report.answers()
            else:
                report.changes(night)
        report.digest()
        if not serve:
            report.next_steps(folder)
            return
        from formscout.web import server  # FastAPI is slow to import

        console.print()
        with sample_environment(NIGHTS[-1], folder) as environment:  # for the crawls that the pages start
            os.environ.clear()
            os.environ.update(environment)
            server.serve(database_url, DEFAULT_HOST, port)
