from typing import Annotated

import typer

from crawler.home import database_url
from formscout.cli import new_app
from formscout.web import DEFAULT_HOST, DEFAULT_PORT

app = new_app()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = DEFAULT_HOST,
    token: Annotated[str | None, typer.Option(help="What visitors must give. Better set FORMSCOUT_TOKEN.")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further host name to answer to. Needs a token.")
    ] = None,
) -> None:
    """Open the web pages and the JSON API."""
    from formscout.web import server  # FastAPI is slow to import, and --help has no need of it

    server.serve(database_url(), host, port, token, allow_host or ())
