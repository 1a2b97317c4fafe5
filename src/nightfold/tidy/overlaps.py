"""Passes work apart, so two may lay claim to one entry. The earlier pass wins."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from nightfold.proposals.changes import Change, Retire, RetireFile, Rewrite


def without_overlaps(changes: Iterable[Change]) -> Iterator[Change]:
    """Leave out what would retire an entry twice, retire a successor, or reword a retired one.

    Whatever still applies after the adoption is proposed by the next dream.
    """
    retired: set[object] = set()
    successors: set[object] = set()
    for change in changes:
        retirements = [edit for edit in change.edits if isinstance(edit, Retire | RetireFile)]
        going = {edit.entry if isinstance(edit, Retire) else edit.path for edit in retirements}
        staying = {edit.successor for edit in retirements if edit.successor}
        reworded = {edit.entry for edit in change.edits if isinstance(edit, Rewrite)}
        if going & successors or not retired.isdisjoint(going | staying | reworded):
            continue
        retired |= going
        successors |= staying
        yield change


def unless_moving(changes: Sequence[Change]) -> list[Change]:
    """Finished work that the fit takes out of the index need not be reviewed for the archive."""
    moving = {address for c in changes if c.kind == "move" and c.safe for address in c.entries}
    return [c for c in changes if c.kind != "archive" or moving.isdisjoint(c.entries)]
