"""`dream` and `check`."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from nightfold import dream as engine
from nightfold import settings
from nightfold.cli.options import (
    Command,
    budget_option,
    invocation,
    json_option,
    layout_option,
    repo_option,
    runnable,
    store_argument,
)
from nightfold.cli.summary import show_next_step, show_omissions, show_proposal, show_store
from nightfold.cli.terminal import brief, emit, progress_bar, say
from nightfold.memory.entries import Address, Entry
from nightfold.memory.rules import is_rule
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals import guard
from nightfold.proposals.changes import Finding, counted, tally
from nightfold.proposals.state import State

if TYPE_CHECKING:
    from nightfold.curator.asking import Asking, Rehearsal

LISTED = 100  # entries that do not load are named one by one, up to this many

transcripts_option = click.option(
    "--transcripts",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A transcript, or a folder of them. By default the project's own.",
)


def view_options(command: Command) -> Command:
    """Give a command `view`: the fields of a packet's `View` that the user has set."""

    @click.option(
        "--since", type=_moment, metavar="DATE", help="Evidence from this ISO date or time on."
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


def _moment(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


@click.command()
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


@click.command()
@store_argument
@repo_option
@layout_option
@budget_option
@json_option
def check(store: Store, repo: Path | None, as_json: bool) -> None:
    """Lint a store, for CI and pre-commit.

    Prints what a dream would find as path:line, records nothing, and exits 1 on errors.
    """
    result = engine.check(store, repo=repo)
    proposal = result.proposal
    errors = sum(finding.severity == "error" for finding in proposal.findings)
    if as_json:
        emit(document(store, result))
    else:
        show_store(store, result.snapshot)
        for finding in proposal.findings:
            for address, line in _lint(finding, result.snapshot):
                say(f"{_located(store, address)}: {line}")
        for change in (c for c in proposal.changes if c.kind != "move"):
            where = _located(store, change.entries[-1]) if change.entries else brief(store.path)
            say(f"{where}: fixable: {change.kind}: {change.reason}")
        show_omissions(proposal)
        warnings = counted(len(proposal.findings) - errors, "warning")
        changes = tally(proposal.changes)
        say(f"{counted(errors, 'error')}, {warnings}; a first dream would propose {changes}.")
        if State(store).folder.exists():
            say(f"{invocation('dream')} also has earlier snapshots, and may differ.", dim=True)
    click.get_current_context().exit(1 if errors else 0)


def report(store: Store, result: engine.Dream, *, as_json: bool, everything: bool = False) -> None:
    if result.was_pending:
        made = f"Proposal {result.proposal.id} of {result.proposal.created:%d %B %H:%M}"
        instead = invocation("dream --replace")
        say(f"{made} is still pending, so it is kept. For a new one: {instead}", err=as_json)
    missing = _missing_rules(store, result)
    if as_json:
        emit({**document(store, result), "missing_rules": missing})
        return
    show_store(store, result.snapshot)
    show_proposal(result.proposal, result.snapshot, everything=everything)
    show_next_step(result.proposal, missing)
    if result.folder and result.proposal.changes:
        say(f"  Read it as files: {brief(result.folder)}", dim=True)


def document(store: Store, result: engine.Dream) -> dict[str, Any]:
    layout, proposal = result.snapshot.layout, result.proposal.as_json()
    return {
        **proposal,
        "findings": [{**f, "message": runnable(f["message"])} for f in proposal["findings"]],
        "notes": list(map(runnable, proposal["notes"])),
        "store": store.path,
        "layout": layout.name,
        "index": layout.index,
        "budget": msgspec.to_builtins(layout.budget),
        "folder": result.folder,
        "was_pending": result.was_pending,
    }


def _missing_rules(store: Store, result: engine.Dream) -> list[str]:
    """The lost rules of which the proposal itself says nothing."""
    proposal = result.proposal
    if any(change.brings_back for change in proposal.changes):
        return []
    named = {finding.id for finding in proposal.findings}
    return guard.still_missing(State(store), named)


def _lint(finding: Finding, snapshot: Snapshot) -> Iterator[tuple[Address, str]]:
    yield finding.entries[0], f"{finding.severity}: {finding.kind}: {finding.message}"
    entries = list(filter(None, map(snapshot.find, finding.entries)))
    if finding.kind != "overflow":
        yield from ((snapshot.address(e), f"note: see: {_short(e)}") for e in entries[1:])
    elif finding.severity == "error":
        # A long tail is named by its rules and its sections, which between them cover all of it.
        for section, run in groupby(entries, attrgetter("section")):
            cut = list(run)
            if len(entries) > LISTED and section:
                note = f"note: {counted(len(cut), 'entry')} not loaded under: {_short(section)}"
                yield snapshot.address(cut[0]), note
            for entry in cut:
                what = "rule" if is_rule(snapshot, entry) else "entry"
                if what == "rule" or len(entries) <= LISTED or not section:
                    yield snapshot.address(entry), f"note: {what} does not load: {_short(entry)}"


def _short(entry: Entry) -> str:
    return entry.body if len(entry.body) <= 80 else entry.body[:79] + "…"


def _located(store: Store, address: Address) -> str:
    """A path that an editor or a CI annotation can open from the current folder."""
    path = store.root / address.path
    return f"{brief(path) if path.is_relative_to(Path.cwd()) else path}:{address.line}"
