"""Name the Markdown files that are not UTF-8 text, and that every other pass leaves alone."""

from __future__ import annotations

import codecs
import hashlib
from collections.abc import Iterator

from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Finding
from nightfold.tidy.context import Context


def find(snapshot: Snapshot, context: Context) -> Iterator[Finding]:
    for path in snapshot.paths:
        if snapshot.document(path) is None:
            cause = _cause(snapshot.files[path])
            yield _finding(
                snapshot, path, f"{cause}, so it is left as it is. Save it as UTF-8 text."
            )
    for path in sorted(snapshot.unopened):
        yield _finding(
            snapshot, path, "cannot be opened, so it is left out. Check its permissions."
        )


def _finding(snapshot: Snapshot, path: str, trouble: str) -> Finding:
    digest = hashlib.sha256(snapshot.files.get(path, b"")).hexdigest()[:16]
    return Finding.of(
        "unreadable",
        f"{path} {trouble}",
        [Address(path, 1, digest)],
        severity="error" if path == snapshot.layout.index else "warning",
    )


def _cause(source: bytes) -> str:
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "is saved as UTF-16"
    try:
        source.decode()
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        return f"is not UTF-8 (byte 0x{source[error.start]:02X} on line {line})"
    return "holds NUL bytes"
