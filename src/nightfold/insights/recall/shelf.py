"""The vectors of one store or ledger, cached by content hash. No text is kept.

A search scans the vectors' signs, a bit for each dimension, in a memory-mapped file, and takes the
exact cosine of the few hundred that agree most.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nightfold import settings
from nightfold.errors import Unavailable
from nightfold.memory.entries import fingerprint
from nightfold.memory.meaning import Model

SHORTLIST = 300  # vectors that are compared exactly
BATCH = 64  # texts between two reports of progress
LOCK_WAIT = 10  # seconds

Table = NDArray[np.int64]  # a column for each text, in these rows, so that each row scans fast
_LABEL, _DIGEST, _GROUP, _SIGNS = 0, 1, 2, 3

Progress = Callable[[int, int], None]  # texts embedded, and texts to embed

_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


class Item(NamedTuple):
    text: str
    group: int = 0  # a search sees only the groups that it names


def number_of(text: str) -> int:
    return int(fingerprint(text)[:15], 16)


@contextmanager
def open_shelf(model: Model, name: str) -> Iterator[Shelf]:
    """Raises `Unavailable` if the cache cannot be read or written."""
    folder = settings.home() / "vectors"
    path = folder / f"{fingerprint(model.key, name)}.sqlite"
    try:
        settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=LOCK_WAIT)) as database:
            database.executescript(_SCHEMA)
            yield Shelf(model, database, path.with_suffix(".npy"))
    except (OSError, sqlite3.DatabaseError) as error:
        message = f"The vectors in {folder} cannot be used ({error})."
        raise Unavailable(message, hint="That folder is a cache, and may be deleted.") from error


class Shelf:
    """Texts are known by labels: numbers that the caller chooses."""

    def __init__(self, model: Model, database: sqlite3.Connection, file: Path) -> None:
        self._model, self._database, self._file = model, database, file
        self._table = self._read()

    @property
    def labels(self) -> list[int]:
        return list(self._table[_LABEL].tolist())

    @property
    def complete_until(self) -> datetime | None:
        row = self._database.execute("SELECT value FROM marks WHERE name = 'complete'").fetchone()
        return datetime.fromisoformat(row[0]) if row and self._table.size else None

    def mark_complete(self, until: datetime) -> None:
        with self._database:
            self._database.execute("REPLACE INTO marks VALUES ('complete', ?)", [until.isoformat()])

    def lacking(self, items: Mapping[int, Item]) -> list[int]:
        """Return the labels, in order, whose text has no vector here."""
        held = self._table[:_SIGNS, np.isin(self._table[_LABEL], list(items))]
        known = {label: (digest, group) for label, digest, group in held.T.tolist()}
        return [
            x for x, item in items.items() if known.get(x) != (number_of(item.text), item.group)
        ]

    def add(self, items: Mapping[int, Item], progress: Progress | None = None) -> None:
        """Embed and keep the texts. What is done is kept, should the rest be interrupted."""
        labels, columns = list(items), []
        try:
            for start in range(0, len(labels), BATCH):
                columns.append(self._embedded({x: items[x] for x in labels[start : start + BATCH]}))
                if progress:
                    progress(min(start + BATCH, len(labels)), len(labels))
        finally:
            if columns:
                added = np.hstack([table for table, _ in columns])
                self._replace(added[_LABEL].tolist(), added, np.vstack([v for _, v in columns]))

    def drop(self, labels: Collection[int]) -> None:
        if labels and np.isin(self._table[_LABEL], list(labels)).any():
            self._replace(list(labels), self._table[:, :0], ())

    def nearest(
        self, vector: NDArray[np.float32], groups: Sequence[int] = (0,)
    ) -> dict[int, float]:
        """Return the cosine, by label, of the texts that are likely to be the nearest."""
        labels, digests = self._table[:_GROUP, self._shortlist(vector, groups)].tolist()
        wanted = (
            f"SELECT digest, vector FROM vectors WHERE digest IN ({','.join('?' * len(digests))})"
        )
        stored = dict(self._database.execute(wanted, digests))
        vectors = np.frombuffer(b"".join(stored.values()), np.float32).reshape(-1, len(vector))
        cosines = dict(zip(stored, (vectors @ vector).tolist(), strict=True))
        return {x: cosines[d] for x, d in zip(labels, digests, strict=True) if d in cosines}

    def _shortlist(self, vector: NDArray[np.float32], groups: Sequence[int]) -> NDArray[np.intp]:
        is_visible = np.isin(self._table[_GROUP], groups)
        if np.count_nonzero(is_visible) <= SHORTLIST:
            return np.flatnonzero(is_visible)
        distances = ~is_visible * np.uint16(1 << 15)
        for row, signs in zip(self._table[_SIGNS:], _signs(vector[None])[:, 0], strict=True):
            distances += np.bitwise_count((row ^ signs).view(np.uint64))
        farthest = np.partition(distances, SHORTLIST)[SHORTLIST]
        near = np.flatnonzero(distances <= farthest)
        return near[np.argsort(distances[near], kind="stable")[:SHORTLIST]]

    def _embedded(self, items: Mapping[int, Item]) -> tuple[Table, NDArray[np.float32]]:
        vectors = self._model.embed([item.text for item in items.values()])
        keys = [(label, number_of(item.text), item.group) for label, item in items.items()]
        return np.vstack([np.array(keys, np.int64).T, _signs(vectors)]), vectors

    def _replace(
        self, labels: list[int], added: Table, vectors: NDArray[np.float32] | tuple[()]
    ) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")  # which also guards the table's file
            old = self._read()
            is_gone = np.isin(old[_LABEL], labels)
            table = np.hstack([old[:, ~is_gone], added]) if old.size else added
            unused = np.setdiff1d(old[_DIGEST, is_gone], table[_DIGEST]).tolist()
            database.executemany("DELETE FROM vectors WHERE digest = ?", zip(unused))
            rows = zip(added[_DIGEST].tolist(), (v.tobytes() for v in vectors), strict=True)
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", sorted(rows))
            if not old.size:
                database.execute("DELETE FROM marks")
            self._table = np.ascontiguousarray(table)
            del old  # Windows replaces no file that is mapped
            pending = self._file.with_suffix(".new.npy")
            pending.touch(mode=0o600)
            np.save(pending, self._table)
            pending.replace(self._file)

    def _read(self) -> Table:
        try:
            return np.asarray(np.load(self._file, mmap_mode="r"))
        except (FileNotFoundError, EOFError, ValueError):  # a damaged one is filled again
            return np.zeros((_SIGNS, 0), np.int64)


def _signs(vectors: NDArray[np.float32]) -> Table:
    padded = np.pad(vectors > 0, [(0, 0), (0, -vectors.shape[1] % 64)])
    return np.packbits(padded, axis=1).view(np.int64).T
