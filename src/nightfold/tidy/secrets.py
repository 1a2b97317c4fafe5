"""Propose to redact each secret, and hold back whatever else would copy one."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Exposure, Snapshot
from nightfold.proposals.changes import Change, Finding, Redact, RetireFile, subjects
from nightfold.tidy.context import Context


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    by_secret: defaultdict[str, list[Exposure]] = defaultdict(list)
    for exposure in snapshot.exposures:
        by_secret[exposure.secret].append(exposure)
    for secret, exposures in by_secret.items():
        kind, addresses = exposures[0].kind, [_address(snapshot, each) for each in exposures]
        paths = list(dict.fromkeys(exposure.path for exposure in exposures))
        writable = [path for path in paths if snapshot.is_writable(path)]
        if writable:
            reason = f"Erases a secret ({kind}) from {', '.join(writable)}."
            edits = [Redact(path, secret) for path in writable]
            entries = [address for address in addresses if address.path in writable]
            yield Change.of("redact", reason, edits, safe=False, entries=entries)
        advice = [
            f"Memory holds a secret ({kind}). Rotate it: agents and their providers have seen it.",
            _in_git(context, exposures[0].text, paths),
            *(f"Remove it from {path} by hand." for path in paths if path not in writable),
        ]
        yield Finding.of("secret", " ".join(advice), addresses, severity="error", about=secret)


def exposed(snapshot: Snapshot) -> frozenset[str]:
    """Return the content ids of the index's entries that cannot move without their secret."""
    index = snapshot.index
    if not (index and snapshot.exposures):
        return frozenset()
    holders = {snapshot.find(_address(snapshot, exposure)) for exposure in snapshot.exposures}
    return frozenset(e.content_id for e in index.entries if not holders.isdisjoint((e, *e.parents)))


def after_redaction(changes: Sequence[Change], snapshot: Snapshot) -> Iterator[Change]:
    """A change to an entry that holds a secret is adopted only together with its redaction."""
    redactions: defaultdict[object, set[str]] = defaultdict(set)
    for change in (change for change in changes if change.kind == "redact"):
        for address in change.entries:
            redactions[snapshot.find(address)].add(change.id)
            redactions[address.path].add(change.id)
    for change in changes:
        touched: list[object] = [e.path for e in change.edits if isinstance(e, RetireFile)]
        for edit in change.edits if redactions else ():
            for entry in filter(None, map(snapshot.find, subjects(edit))):
                touched += [entry, *entry.parents]
        needs = sorted({needed for each in touched for needed in redactions.get(each, ())})
        yield replace(change, safe=False, requires=(*change.requires, *needs)) if needs else change


def _address(snapshot: Snapshot, exposure: Exposure) -> Address:
    document = snapshot.document(exposure.path)
    if document is None:
        return Address(exposure.path, exposure.line, exposure.secret)
    position = bisect_right(document.blocks, exposure.line, key=lambda block: block.line)
    return replace(document.address(document.blocks[position - 1]), line=exposure.line)


def _in_git(context: Context, text: str, paths: Sequence[str]) -> str:
    if context.dating.holds(text):
        return "Git history holds it too, and redacting does not rewrite that."
    if any(map(context.dating.is_tracked, paths)):
        return "Git does not hold it yet; redact it before you commit."
    return "Git does not hold it."
