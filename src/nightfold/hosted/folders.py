"""A hosted store's files, read by the rules that read a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from nightfold import settings
from nightfold.memory.layouts import Layout
from nightfold.memory.locating.detection import HEAD_LENGTH, Site
from nightfold.memory.locating.listing import Listing
from nightfold.memory.snapshot import Snapshot

_NOWHERE = Path(os.devnull)  # nothing on the disk can be below it


def snapshot_of(files: Mapping[str, bytes]) -> Snapshot:
    """Return what a folder of these files would give, if its own name and place said nothing."""
    layout = _Site(files).folder_layout(None)
    index = layout.index if layout.index in files else None
    layout = replace(layout, index=index, rule_patterns=settings.load().rule_patterns)
    listing = _Listing(files, layout)
    memory = {path: files[path] for path in listing.memory}
    return Snapshot(layout, memory, frozenset(listing.others))


class _Site(Site):
    def __init__(self, files: Mapping[str, bytes]) -> None:
        super().__init__(_NOWHERE)
        self._sources = {_NOWHERE / path: source for path, source in files.items()}
        self._children: dict[Path, set[str]] = {}
        for path in self._sources:
            while path != _NOWHERE and path != path.parent:
                self._children.setdefault(path.parent, set()).add(path.name)
                path = path.parent

    def is_at(self, pattern: str) -> bool:
        return False

    def names_in(self, folder: Path) -> list[str]:
        return sorted(self._children.get(folder, ()))

    def head(self, path: Path) -> str:
        text = self._sources.get(path, b"").decode("utf-8-sig", "replace")
        return re.sub(r"\r\n?", "\n", text)[:HEAD_LENGTH]


class _Listing(Listing):
    def __init__(self, paths: Iterable[str], layout: Layout) -> None:
        self._paths = paths
        super().__init__(_NOWHERE, layout, named_file=False)

    def walk(self) -> None:
        for path in self._paths:
            *folders, name = path.split("/")
            if not all(self.enters("/".join(folders[:n]), f) for n, f in enumerate(folders, 1)):
                continue
            if self.is_memory(path, name):
                self.memory.append(path)
            else:
                self.others.add(path)
