"""The audit, top to bottom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from nightfold.audit.differences import Audit, Difference
from nightfold.audit.loading import Sight, unloaded
from nightfold.audit.pairing import pair_up
from nightfold.audit.statements import Statement
from nightfold.audit.targets import Targets
from nightfold.audit.tracing import Trace, trace
from nightfold.memory.entries import Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule


def audit(before: Snapshot, after: Snapshot) -> Audit:
    """Return what AFTER has lost and gained. Files with equal bytes are taken as unchanged."""
    spell = Targets(before, after).spelled_out
    was = Sight(before, partial(spell, is_old=True))
    now = Sight(after, partial(spell, is_old=False))
    # The archive comes last, so that a live copy is matched before a retired one.
    changed = (p for p in before.changed_paths(after) if not _is_refreshed(p, before, after))
    paths = sorted(changed, key=before.layout.is_archived)
    old = was.statements(paths)
    traced = trace(old, now.statements(paths), before.layout)
    found = [*_changes(traced, before, after), *unloaded(old, traced.kept, was, now)]
    return Audit(tuple(sorted(found, key=_rank)))


def _is_refreshed(path: str, before: Snapshot, after: Snapshot) -> bool:
    """A generated file may be written anew, but to delete a page of Markdown is still a loss."""
    layout = before.layout
    return layout.is_data(path) or (layout.is_generated(path) and path in after.files)


def _changes(traced: Trace, before: Snapshot, after: Snapshot) -> Iterator[Difference]:
    for entry, became in traced.altered.items():
        yield Difference("altered", entry, is_rule(before, entry), became)
    lost = _stating(traced.lost, before)
    pairs = pair_up(lost, traced.added)
    for old in lost:
        rule = is_rule(before, old.entry)
        if old in pairs:
            yield Difference("altered", old.entry, rule, pairs[old].entry)
        else:
            yield Difference("dropped", old.entry, rule)
    paired = set(pairs.values())
    for new in _stating(traced.added, after):
        if new not in paired:
            yield Difference("added", new.entry, is_rule(after, new.entry))


def _stating(statements: Sequence[Statement], snapshot: Snapshot) -> list[Statement]:
    """Leave out the headings that only name what stands under them."""
    paths = {each.entry.path for each in statements if each.entry.kind is Kind.HEADING}
    documents = filter(None, map(snapshot.document, paths))
    names = {
        parent
        for document in documents
        for block in document.blocks
        if block.kind is not Kind.DIVIDER
        for parent in block.parents
        if parent.kind is Kind.HEADING
    }
    return [each for each in statements if each.entry not in names or is_rule(snapshot, each.entry)]


def _rank(difference: Difference) -> tuple[bool, bool, str, int]:
    return not difference.rule, not difference.is_loss, difference.entry.path, difference.entry.line
