"""Copy part of a git revision to a scratch folder, where it is read like any store."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nightfold.memory.git import plumbing
from nightfold.memory.links import is_markdown

_LINK = "120000"


@dataclass(frozen=True)
class Revision:
    repository: Path
    tree: str  # an object id, so it is never taken for an option

    @classmethod
    def named(cls, name: str, repository: Path) -> Revision | None:
        query = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{tree}}")
        found = plumbing.run(repository, *query, may_fail=True).decode().strip()
        return cls(repository, found) if found.isalnum() else None

    def export(self, paths: Sequence[str], scratch: Path) -> None:
        """Write these files and folders, named from the repository's root, under `scratch`.

        Files that cannot be memory are left empty. A named link is followed; other links are
        made again where they stay inside `scratch`.
        """
        listed = list(self._list(paths))
        wanted = [(m, p) for m, p in listed if m == _LINK or is_markdown(p) or p in paths]
        contents = self._read([(path, path in paths) for _, path in wanted])
        for _, path in listed:  # first, so that nothing is ever written through a link
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        for mode, path in listed:
            if mode == _LINK and path not in paths:
                _link(scratch, path, os.fsdecode(contents.get(path, b"")))
            elif not (scratch / path).is_symlink():
                (scratch / path).write_bytes(contents.get(path, b""))

    def _list(self, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        listing = plumbing.run(self.repository, "ls-tree", "-r", "-z", self.tree, "--", *paths)
        for row in map(os.fsdecode, listing.split(b"\0")[:-1]):
            about, _, path = row.partition("\t")
            mode, kind, _ = about.split()
            if kind == "blob" and "\n" not in path and _is_inside(path):
                yield mode, path

    def _read(self, files: Sequence[tuple[str, bool]]) -> dict[str, bytes]:
        contents = {}
        for follow in {follow for _, follow in files}:
            paths = [path for path, wish in files if wish is follow]
            asked = b"".join(os.fsencode(f"{self.tree}:{path}\n") for path in paths)
            options = ["--batch", *["--follow-symlinks"] * follow]
            answers = io.BytesIO(plumbing.run(self.repository, "cat-file", *options, given=asked))
            for path in paths:
                *about, size = answers.readline().split()
                body = answers.read(int(size) + 1)[:-1] if size.isdigit() else b""
                if about[-1] == b"blob":
                    contents[path] = body
        return contents


def _is_inside(path: str) -> bool:
    normal = Path(os.path.normpath(path))
    return not normal.anchor and ".." not in normal.parts


def _link(scratch: Path, path: str, target: str) -> None:
    if _is_inside(os.path.join(os.path.dirname(path), target)):
        with contextlib.suppress(OSError):  # Windows may not allow links
            (scratch / path).symlink_to(target)
