"""Spell each link by the file that it reaches, so that a move on either end changes nothing."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from functools import cached_property

from nightfold.memory.links import RELATIVE_FORMS, Form, Link, is_absolute, links_in
from nightfold.memory.snapshot import Snapshot


class Targets:
    """Names what links reach, as AFTER has it."""

    def __init__(self, before: Snapshot, after: Snapshot) -> None:
        self._before, self._after = before, after

    def spelled_out(self, text: str, path: str, *, is_old: bool) -> str:
        """Return `text`, which stands in the file `path`, with targets taken from the store."""
        side = self._before if is_old else self._after
        parts, done = [], 0
        for link in sorted(links_in(text), key=lambda link: link.path_start):
            target = self._followed(_target(side, link, path), is_old=is_old)
            if link.path.endswith("/") and not target.endswith("/"):
                target += "/"
            if link.label == link.written and text.startswith(link.label, link.start + 1):
                parts += [text[done : link.start + 1], target]
                done = link.start + 1 + len(link.label)
            parts += [text[done : link.path_start], target]
            done = link.path_end
        return "".join([*parts, text[done:]])

    def _followed(self, target: str, *, is_old: bool) -> str:
        """A link of AFTER to a missing file is followed only if BEFORE had it too."""
        if _has(self._after, target) or not (is_old or target in self._old_targets):
            return target
        target = target if is_old else self._old_targets[target]
        if _has(self._after, target) or is_absolute(target):
            return target
        return self._renamed.get(target) or self._namesake(target) or target

    @cached_property
    def _old_targets(self) -> dict[str, str]:
        """What the links of BEFORE reached, under each way of reading them."""
        documents = map(self._before.document, self._before.changed_paths(self._after))
        reached = {
            reading: _target(self._before, link, block.path)
            for document in filter(None, documents)
            for block in document.blocks
            for link in links_in(block.text)
            for reading in _readings(link, block.path)
        }
        return reached | {target: target for target in reached.values()}

    def _namesake(self, path: str) -> str | None:
        found = self._by_name.get(posixpath.basename(path), [])
        new = [each for each in found if not _has(self._before, each)] or found
        return new[0] if len(new) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in (*self._after.paths, *self._after.others):
            by_name[posixpath.basename(path)].append(path)
        return by_name

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """Each file that is gone, and the new file that holds most of its lines."""
        before, after = self._before.files, self._after.files
        holders: dict[bytes, str | None] = {}  # None: several, so the line tells nothing
        for path in after.keys() - before.keys():
            for line in _lines(after[path]):
                holders[line] = None if line in holders else path
        renamed = {}
        for path in before.keys() - after.keys():
            votes = [holders.get(line, "") for line in _lines(before[path])]
            told = sorted(vote for vote in votes if vote is not None)
            if told and (median := told[len(told) // 2]) and 2 * told.count(median) > len(told):
                renamed[path] = median
        return renamed


def _target(snapshot: Snapshot, link: Link, path: str) -> str:
    beside, from_store = readings = _readings(link, path)
    found = (each for each in readings if _has(snapshot, each))
    return next(found, beside if link.form in RELATIVE_FORMS else from_store)


def _readings(link: Link, path: str) -> tuple[str, str]:
    """Return the link as read from its own file, and from the store."""
    name = link.path
    if is_absolute(name):
        return name, name
    if link.form is Form.WIKI and not name.endswith(".md"):
        name += ".md"
    beside = posixpath.join(posixpath.dirname(path), name)
    return posixpath.normpath(beside), posixpath.normpath(name)


def _has(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot.files or path in snapshot.others


def _lines(source: bytes) -> set[bytes]:
    return set(map(bytes.strip, source.splitlines())) - {b""}
