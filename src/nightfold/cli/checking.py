"""`check`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import click

from nightfold import planning
from nightfold.cli.options import (
    budget_option,
    invocation,
    json_option,
    layout_option,
    repo_option,
    store_argument,
)
from nightfold.cli.reporting import document
from nightfold.cli.summary import show_omissions, show_store
from nightfold.cli.terminal import emit, say
from nightfold.display import brief, shortened
from nightfold.memory.entries import Address, Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.changes import Finding, counted, tally
from nightfold.proposals.state import State

LISTED = 100  # entries that do not load are named one by one, up to this many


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
    result = planning.check(store, repo=repo)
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
    return shortened(entry.body, 80)


def _located(store: Store, address: Address) -> str:
    """A path that an editor or a CI annotation can open from the current folder."""
    path = store.root / address.path
    return f"{brief(path) if path.is_relative_to(Path.cwd()) else path}:{address.line}"
