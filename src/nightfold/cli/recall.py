"""`recall`: search memory, its archive and the insights."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.client import connected
from nightfold.display import shortened
from nightfold.memory.project import Project
from nightfold.opening import opened_store, store_if_any

if TYPE_CHECKING:
    from nightfold.insights.recall import Hit, Recollection

SIGHTINGS = 3  # the latest, that are shown of one insight


@click.command("recall")
@click.argument("query", required=False)
@click.argument("store", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--owner", metavar="NAME", help="Only this owner's insights, and the shared ones.")
@click.option("--limit", type=click.IntRange(1, 1_000), default=10, help="At most so many hits.")
@click.option("--index", is_flag=True, help="First embed every text that waits. Needs no QUERY.")
@json_option
def recall_command(
    query: str | None, store: Path | None, owner: str | None, limit: int, index: bool, as_json: bool
) -> None:
    """Search memory, its archive and the insights.

    QUERY is plain text with no operators. Put `--` before one that starts with a dash.
    """
    from nightfold.insights.recall import recall

    if query is None and not index:
        raise click.UsageError("Say what to recall, as in `nightfold recall 'staging port'`.")
    memory = opened_store(store) if store else store_if_any()
    project = (memory and memory.project()) or (None if store else Project(Path.cwd(), None))
    key = project.key if project else None
    with _progress_bar() as progress:
        if not index and (server := connected(owner)):
            found = server.recall(query or "", memory, key, limit)
        else:
            found = recall(
                query or "",
                store=memory,
                owner=owner,
                project=key,
                limit=limit,
                index=index,
                progress=progress if index else None,
            )
    if as_json:
        emit(found.as_json())
    else:
        _show(found, was_asked=bool(query) or not index)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    """The insights get a bar, and then the store does."""
    bar: Any = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        bar = bar or stack.enter_context(
            click.progressbar(length=total, label="Embedding", show_pos=True, file=sys.stderr)
        )
        bar.update(done - bar.pos)
        if done == total:
            stack.close()
            bar = None

    with ExitStack() as stack:
        yield advance


def _show(found: Recollection, *, was_asked: bool) -> None:
    for hit in found.hits:
        _show_hit(hit)
    if was_asked and not found.hits:
        say("Nothing found.")
    if found.text_only:
        say(f"Full text only. {found.text_only}", fg="yellow")
    elif found.waiting:
        how = "`--index` embeds them all"
        say(f"Texts that only full text can find so far: {found.waiting:,}; {how}.", fg="yellow")
    elif not was_asked:
        say("Every text has its vector.")


def _show_hit(hit: Hit) -> None:
    status = "" if hit.status == "current" else f"({hit.status})"
    say("  ".join(filter(None, [hit.source, status, *hit.headings[-1:]])), clip=True, dim=True)
    say(f"  {shortened(hit.text, 500)}", bold=hit.current)
    if hit.note:
        say(f"  {hit.note}", clip=True, dim=True)
    for seen in hit.sightings[-SIGHTINGS:]:
        say(f"  {seen.night}  {seen.source}: “{seen.quote}”", clip=True, dim=True)
