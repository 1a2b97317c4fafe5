"""The guard's audit. The gate never uses it."""

from __future__ import annotations

from nightfold.audit.comparison import audit
from nightfold.audit.differences import Audit
from nightfold.memory.snapshot import Snapshot


def lenient_audit(before: Snapshot, after: Snapshot) -> Audit:
    """As `audit`, without the losses in Nightfold's archive, which its owner may clear out."""
    differences = audit(before, after).differences
    return Audit(tuple(d for d in differences if not before.layout.is_archived(d.entry.path)))
