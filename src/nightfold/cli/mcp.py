"""`mcp`."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

import click

from nightfold.client import connected
from nightfold.errors import BadInput, extra_hint


@click.command()
@click.argument("store", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--seat", metavar="NAME", help="Who it acts as: agent, or on a server, the token's.")
def mcp(store: Path | None, seat: str | None) -> None:
    """Serve tools to an agent, by MCP over stdio.

    The agent can recall, save insights and its note, and propose changes. It cannot adopt them.
    """
    if not find_spec("mcp"):
        raise BadInput("This command needs the MCP SDK.", hint=extra_hint("mcp"))
    from nightfold.mcp.local import LocalBackend
    from nightfold.mcp.remote import RemoteBackend
    from nightfold.mcp.server import build_server

    if server := connected(seat):
        build_server(RemoteBackend(store, server.seat(), server)).run("stdio")
    else:
        build_server(LocalBackend(store, "agent" if seat is None else seat)).run("stdio")
