"""Say exactly what does not load."""

from __future__ import annotations

from collections.abc import Iterator

from nightfold.memory.budget import Budget
from nightfold.memory.entries import Document
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.changes import Finding, counted


def overflows(snapshot: Snapshot, fitted: Document | None) -> Iterator[Finding]:
    """`fitted` is the index as the safe changes leave it."""
    for document, budget in snapshot.budgeted():
        if not budget.fits(document):
            is_index = document is snapshot.index
            remedy = _remedy(snapshot, fitted) if is_index else "Shorten it by hand."
            yield _finding(snapshot, document, budget, remedy)


def _finding(snapshot: Snapshot, document: Document, budget: Budget, remedy: str) -> Finding:
    usage, unloaded = budget.usage(document), budget.unloaded(document)
    rules = sum(is_rule(snapshot, entry) for entry in unloaded)
    message = (
        f"{document.path} has {usage.lines:,} lines and {usage.size:,} {budget.unit}, over its "
        f"budget of {budget}. Loading stops before line {budget.cut(document) + 1:,}, which cuts "
        f"off {counted(len(unloaded), 'entry')}, with {counted(rules, 'rule')}. {remedy}"
    )
    addresses = [document.address(block) for block in unloaded or document.blocks[-1:]]
    return Finding.of("overflow", message, addresses, severity="error")


def _remedy(snapshot: Snapshot, fitted: Document | None) -> str:
    layout = snapshot.layout
    if not (fitted and snapshot.is_writable(fitted.path)):
        return "The file is read-only to Nightfold."
    if not layout.may_move:
        return "Nothing is moved out of an instruction file unless you ask, with --budget."
    if layout.budget.fits(fitted):
        return "The safe changes make it fit."
    return "The safe changes cannot make it fit: what has to stay fills the budget."
