"""Print the result of a dream, for people or as JSON."""

from __future__ import annotations

from typing import Any

import msgspec

from nightfold import planning
from nightfold.cli.options import (
    invocation,
    runnable,
)
from nightfold.cli.summary import show_next_step, show_proposal, show_store
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.memory.store import Store
from nightfold.proposals import guard
from nightfold.proposals.state import State


def report(
    store: Store, result: planning.Dream, *, as_json: bool, everything: bool = False
) -> None:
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


def document(store: Store, result: planning.Dream) -> dict[str, Any]:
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


def _missing_rules(store: Store, result: planning.Dream) -> list[str]:
    """The lost rules of which the proposal itself says nothing."""
    proposal = result.proposal
    if any(change.brings_back for change in proposal.changes):
        return []
    named = {finding.id for finding in proposal.findings}
    return guard.still_missing(State(store), named)
