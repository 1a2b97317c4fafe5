"""Snapshots without their secrets. All but adoption works on these, so nothing can leak one."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from nightfold.memory.markdown import split_lines
from nightfold.memory.secrets import REDACTED, mask, secrets_in
from nightfold.memory.snapshot import Exposure, Snapshot


def masked(snapshot: Snapshot) -> Snapshot:
    """Mask each secret, keeping every line's number, and list them in `exposures`."""
    files, exposures = {}, list(snapshot.exposures)
    for path, source in snapshot.files.items():
        text = _decoded(source)
        pieces, done, line = [], 0, 1
        for secret in secrets_in(text):
            raw = text[secret.start : secret.end]
            line += len(split_lines(text[done : secret.start] + ".")) - 1
            exposures.append(
                Exposure(path, line, secret.kind, secret.id, max(raw.split(), key=len))
            )
            ends = [part[len(part.rstrip("\r\n")) :] for part in split_lines(raw)[:-1]]
            pieces += [text[done : secret.start], REDACTED, *ends]
            done, line = secret.end, line + len(ends)
        if pieces:
            files[path] = _encoded("".join([*pieces, text[done:]]))
    return replace(snapshot.with_files(files), exposures=tuple(exposures)) if files else snapshot


def redacted(source: bytes, secrets: Collection[str]) -> bytes:
    """Return a file without the secrets that have these ids."""
    return _encoded(mask(_decoded(source), secrets))


def _decoded(source: bytes) -> str:
    return source.decode(errors="surrogateescape")  # a file that is not UTF-8 may hold keys too


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
