"""`serve`."""

from __future__ import annotations

import gc
from importlib.util import find_spec

import click

from nightfold.cli.terminal import say
from nightfold.errors import BadInput, extra_hint


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65_535), default=8377, show_default=True, help="0 picks one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def serve(port: int, host: str) -> None:
    """Serve a team: the API, MCP over HTTP and the review page."""
    if not all(map(find_spec, ("fastapi", "jinja2", "uvicorn"))):
        raise BadInput("This command needs a web server.", hint=extra_hint("web"))
    from nightfold.api.server import Server

    gc.set_threshold(10_000)  # other commands end too soon for cycles to matter
    server = Server(host, port)
    say(f"Serving on {server.address}")
    if not server.is_private:
        say("Tokens travel in the clear: put a proxy with TLS in front.", fg="yellow")
    server.run()
