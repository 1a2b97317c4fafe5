"""`wiki check` and `wiki index`."""

from __future__ import annotations

from pathlib import Path

import click

from nightfold.cli.terminal import say

_folder = click.argument(
    "folder",
    metavar="[DIR]",
    default="docs/wiki",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)


@click.group()
def wiki() -> None:
    """Lint a wiki of claims, or write its index."""


@wiki.command()
@_folder
def check(folder: Path) -> None:
    """List the faults of the wiki in DIR (docs/wiki). Exits 1 if there are any."""
    from nightfold.wiki.check import faults
    from nightfold.wiki.folder import wiki_at

    store = wiki_at(folder)
    found = faults(store.snapshot(), store.root)
    for fault in found:
        say(f"{folder / fault.path}:{fault.line}: {fault.message}")
    if found:
        raise click.exceptions.Exit(1)
    say(f"{folder} has no faults.")


@wiki.command()
@_folder
def index(folder: Path) -> None:
    """Write INDEX.md for the wiki in DIR (docs/wiki)."""
    from nightfold.wiki import INDEX
    from nightfold.wiki.folder import write_index

    path = folder / INDEX
    say(f"Wrote {path}." if write_index(folder) else f"{path} is up to date.")
