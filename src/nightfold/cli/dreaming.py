"""`dream`."""

from __future__ import annotations

import functools
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nightfold import dream as engine
from nightfold import settings
from nightfold.cli.options import (
    Command,
    budget_option,
    json_option,
    layout_option,
    read_moment,
    repo_option,
    store_argument,
)
from nightfold.cli.reporting import report
from nightfold.cli.terminal import emit, progress_bar, say
from nightfold.display import brief
from nightfold.memory.store import Store
from nightfold.opening import make_first_store
from nightfold.proposals.changes import counted

if TYPE_CHECKING:
    from nightfold.curator.asking import Asking, Rehearsal

transcripts_option = click.option(
    "--transcripts",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A transcript, or a folder of them. By default the project's own.",
)


def view_options(command: Command) -> Command:
    """Give a command `view`: the fields of a packet's `View` that the user has set."""

    @click.option(
        "--since",
        callback=read_moment,
        metavar="DATE",
        help="Evidence from this ISO date or time on.",
    )
    @click.option(
        "--days", type=click.IntRange(1, 10_000), metavar="N", help="Evidence of the last N days."
    )
    @click.option(
        "--limit",
        type=click.IntRange(1),
        metavar="BYTES",
        help="A packet's size. By default 48000.",
    )
    @click.option("--include-archive", is_flag=True, help="Show the curator the archive too.")
    @click.option("--include-transcripts", is_flag=True, help="Show the curator raw turns too.")
    @click.option("--again", is_flag=True, help="Show the curator what it has judged before.")
    @functools.wraps(command)
    def viewing(*arguments: Any, days: int | None, **options: Any) -> None:
        names = ("since", "limit", "include_archive", "include_transcripts", "again")
        view = {name: value for name in names if (value := options.pop(name))}
        if days and "since" in view:
            raise click.UsageError("Give --since or --days, not both.")
        if days:
            view["since"] = datetime.now().astimezone() - timedelta(days)
        command(*arguments, view=view, **options)

    return viewing


def _making_first_store(command: Command) -> Command:
    @functools.wraps(command)
    def making(store: Path | None, **options: Any) -> None:
        make_first_store(store)
        command(store, **options)

    return making


@click.command()
@_making_first_store
@store_argument
@repo_option
@layout_option
@budget_option
@transcripts_option
@click.option("--replace", is_flag=True, help="Make a new proposal even if one is pending.")
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help="Ask this curator; a further one is a fallback. 'none' asks none.",
)
@click.option(
    "--instructions", default="", metavar="TEXT", help="Add this to the curator's prompt."
)
@view_options
@click.option(
    "--dry-run", is_flag=True, help="Write the curator's packets and prompt, and call nothing."
)
@json_option
def dream(
    store: Store,
    repo: Path | None,
    transcripts: tuple[Path, ...],
    replace: bool,
    models: tuple[str, ...],
    instructions: str,
    view: dict[str, Any],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Read a store and propose changes, without making any.

    STORE is a folder or one file, by default the memory of the current project.
    """
    if dry_run:
        with engine.looking(store, repo=repo, transcripts=transcripts) as (night, keyless):
            _show_rehearsal(_asking(models, view, instructions).rehearse(night, keyless), as_json)
        return
    named = models or settings.load().curator.models
    curator = _asking(models, view, instructions) if named and named[0] != "none" else None
    if not named and (view or instructions):
        raise click.UsageError("These options are for a curator: name one with --model.")
    with progress_bar("Reading transcripts") as progress:
        result = engine.dream(
            store,
            repo=repo,
            transcripts=transcripts,
            replace_pending=replace,
            curator=curator,
            progress=progress,
        )
    report(store, result, as_json=as_json)
    if curator and result.was_pending:
        say("No model was called.", err=as_json)
    elif result.proposal.failure:
        click.get_current_context().exit(1)


def _asking(models: tuple[str, ...], view: dict[str, Any], instructions: str) -> Asking:
    from nightfold.curator.asking import Asking
    from nightfold.curator.packet import View

    return Asking(models, View(**view), instructions)


def _show_rehearsal(rehearsal: Rehearsal, as_json: bool) -> None:
    if as_json:
        emit({"dry_run": True, **asdict(rehearsal)})
        return
    size = f"{counted(rehearsal.packets, 'packet')}, about {rehearsal.input_tokens:,} tokens"
    say(f"A dream would send {size}. No model was called, and no proposal was made.")
    say(f"  Read the prompt and the packets: {brief(rehearsal.folder)}", dim=True)
