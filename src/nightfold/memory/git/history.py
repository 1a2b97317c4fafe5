"""Replay a store's git history, to learn which commit brought each piece of its text.

`git blame` would take a process for each file, and dates a line by its last reformatting.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from nightfold.memory.entries import Entry
from nightfold.memory.git import plumbing, prefix_of, repository_root
from nightfold.memory.git.plumbing import Commit, Touch
from nightfold.memory.layouts import Layout
from nightfold.memory.links import is_markdown
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dates import replace_dates

DEPTH = 2000  # commits; what is older has only an upper bound
IMPORTED_FILES = 10  # a commit that brings this many new files was not written in a day
IMPORTED_PIECES = 150
ALIKE = 75  # percent; a new piece this like one that left the same file is an edit of it

_MARK = r"[ \t>]*+(?:[-*+•]|\d{1,3}[.)])[ \t]"
_BREAK = rf"(?m)\n(?:[ \t\r]*+\n|(?={_MARK}|[ \t]*+(?:\||```|~~~)))|^(?:#++ .*|---\r?)$"
_STYLE = rf"(?m)^{_MARK}|^[ \t]*+>|(?<=\]\()[^()\s]*/|[*_`|\\\"'“”‘’\ufeff]"

_Difference = tuple[dict[str, str], dict[str, str]]


@dataclass(frozen=True, slots=True)
class Arrival:
    """Text was written between `first` and `last`. `None` is the working tree, after any commit."""

    first: Commit | None
    last: Commit | None
    is_bound: bool = False  # it may be any older than `first`, which only brought it to git
    is_edit: bool = False  # it is an older statement with a new value


@dataclass
class _Replay:
    texts: dict[str, str]  # by blob
    head: dict[str, str]  # the blob of each file in HEAD
    arrivals: dict[str, Arrival] = field(default_factory=dict)  # by wording
    copies: Counter[str] = field(default_factory=Counter)

    def difference(self, old_blob: str, new: str) -> _Difference:
        """Return the pieces that left a file and those that came, each by its wording."""
        before, after = _pieces(self.texts.get(old_blob, "")), _pieces(new)
        left, came = _worded(before - after), _worded(after - before)
        return _without(left, came), _without(came, left)

    def play(self, commit: Commit, touches: list[Touch], outside: list[Touch], first: bool) -> None:
        changes = [self._changed(touch) for touch in touches]
        brought = {wording for touch in outside for wording in self._changed(touch)[0]}
        fresh = [came.keys() - self.arrivals.keys() for _, came in changes]
        files = sum(t.status == "A" and bool(new) for t, new in zip(touches, fresh, strict=True))
        is_import = files >= IMPORTED_FILES or sum(map(len, fresh)) >= IMPORTED_PIECES
        is_bound = first or is_import or not commit.parents
        gone = {wording for left, _ in changes for wording in left}
        for wording in gone - self.arrivals.keys():  # from before the commits that were read
            self.arrivals[wording] = Arrival(commit, commit, is_bound=True)
        for left, came in changes:
            for wording, piece in came.items():
                if wording in gone:
                    continue
                if is_bound or wording in brought:
                    self.arrivals.setdefault(wording, Arrival(commit, commit, is_bound=True))
                elif wording not in self.arrivals or self.copies[wording] <= 0:
                    self.arrivals[wording] = self.arrival(commit, wording, piece, left)
        for left, came in changes:
            self.copies.update(came.keys())
            self.copies.subtract(left.keys())

    def arrival(self, at: Commit | None, wording: str, piece: str, left: dict[str, str]) -> Arrival:
        """Date a piece that came as those in `left` went. Only a new value makes an edit new."""
        if returned := self.arrivals.get(wording):
            return Arrival(returned.first, at, returned.is_bound)
        original = _closest(wording, left)
        if original is None:
            return Arrival(at, at)
        if _values(piece) != _values(left[original]):
            return Arrival(at, at, is_edit=True)
        earlier = self.arrivals.get(original, Arrival(at, at, is_bound=True))
        return Arrival(earlier.first, at, earlier.is_bound, is_edit=True)

    def _changed(self, touch: Touch) -> _Difference:
        return self.difference(touch.old_blob, self.texts.get(touch.new_blob, ""))


class History:
    """Nothing is read until it is asked for, and then once."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._top = repository_root(root)
        self._prefix = prefix_of(root)
        self._replay: _Replay | None = None
        self._unsaved: dict[tuple[str, bytes], _Difference] = {}

    def arrivals(self, snapshot: Snapshot, entry: Entry) -> list[Arrival]:
        """Return an arrival for each piece of the entry, or none unless git knows them all."""
        if entry.path not in self._unignored:
            return []
        replay = self._replay = self._replay or self._read(snapshot.layout)
        found = []
        for wording, piece in _worded(_pieces(entry.text)).items():
            if replay.head and wording not in self._committed:
                left, came = self._since_head(snapshot, entry.path)
                if wording not in came:  # the file cuts into other pieces than the entry does
                    return []
                found.append(replay.arrival(None, wording, piece, left))
            elif wording in replay.arrivals:
                found.append(replay.arrivals[wording])
            else:  # written while resolving a merge, or before the commits that were read
                return []
        return found

    def is_tracked(self, path: str) -> bool:
        return path in self._tracked

    def holds(self, text: str) -> bool:
        wanted = text.encode()
        return bool(wanted) and any(wanted in version for version in self._versions)

    def _read(self, layout: Layout) -> _Replay:
        options = ("--raw", "--no-renames", "--no-merges", "--full-diff", f"--max-count={DEPTH}")
        commits = plumbing.log(self._root, *options, "HEAD", paths=["."])[::-1]
        steps = [(commit, *self._sorted(commit, layout)) for commit in commits]
        steps = [step for step in steps if step[1]]
        head = {path: blob for path, blob in self._head() if _is_live(path, layout)}
        touches = [touch for _, inside, outside in steps for touch in (*inside, *outside)]
        wanted = [*head.values(), *(blob for t in touches for blob in (t.old_blob, t.new_blob))]
        contents = plumbing.blobs(self._root, wanted)
        if contents.keys() != set(wanted) - {""}:  # a partial clone: gaps would misdate the rest
            return _Replay({}, {})
        replay = _Replay({blob: t.decode(errors="replace") for blob, t in contents.items()}, head)
        for number, step in enumerate(steps):
            replay.play(*step, first=number == 0)
        return replay

    def _sorted(self, commit: Commit, layout: Layout) -> tuple[list[Touch], list[Touch]]:
        """Return a commit's touches of the store, and of files that text may have come from."""
        inside, outside = [], []
        for touch in commit.touches:
            path = touch.path.removeprefix(self._prefix)
            if touch.path.startswith(self._prefix) and _is_live(path, layout):
                inside.append(touch)
            elif is_markdown(path) and touch.old_blob and (touch.status == "D" or "/" not in path):
                outside.append(touch)
        return inside, outside

    def _head(self) -> Iterator[tuple[str, str]]:
        for row in self._list("ls-tree", "-r", "-z", "HEAD"):
            about, _, path = row.partition("\t")
            yield path, about.split()[-1]

    def _since_head(self, snapshot: Snapshot, path: str) -> _Difference:
        assert self._replay
        source = snapshot.files[path]
        if (path, source) not in self._unsaved:
            blob, text = self._replay.head.get(path, ""), source.decode(errors="replace")
            self._unsaved[path, source] = self._replay.difference(blob, text)
        return self._unsaved[path, source]

    def _list(self, *arguments: str) -> list[str]:
        return plumbing.names(plumbing.ask(self._root, *arguments)) if self._top else []

    @cached_property
    def _committed(self) -> set[str]:
        assert self._replay
        texts = (self._replay.texts[blob] for blob in self._replay.head.values())
        return {wording for text in texts for wording in _worded(_pieces(text))}

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return frozenset(self._list("ls-files", "-z"))

    @cached_property
    def _unignored(self) -> frozenset[str]:
        listing = ("ls-files", "-z", "--others", "--exclude-standard")
        return self._tracked.union(self._list(*listing) if self._tracked else ())

    @cached_property
    def _versions(self) -> list[bytes]:
        """Every version of every note, on any branch."""
        if not self._top:
            return []
        options = ("--raw", "--no-renames", "--diff-merges=separate", "--full-history", "--all")
        commits = plumbing.log(self._root, *options, paths=["."])
        ids = (t.new_blob for commit in commits for t in commit.touches if is_markdown(t.path))
        return list(plumbing.blobs(self._root, ids).values())


def _is_live(path: str, layout: Layout) -> bool:
    return is_markdown(path) and layout.includes(path) and not layout.is_archived(path)


def _pieces(text: str) -> set[str]:
    """Cut at blank lines, bullets and rows: parsing every version of a file would cost too much."""
    return set(map(str.strip, re.split(_BREAK, text)))


def _worded(pieces: Iterable[str]) -> dict[str, str]:
    return {wording: piece for piece in sorted(pieces) if (wording := _wording(piece))}


@lru_cache(maxsize=65536)
def _wording(piece: str) -> str:
    """Drop what a formatter or a move alters: marks, wrapping, case and the folder of a link."""
    return "".join(re.sub(_STYLE, "", piece).casefold().split()).rstrip(".。;")


def _without(pieces: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    return {wording: piece for wording, piece in pieces.items() if wording not in others}


def _closest(wording: str, among: dict[str, str]) -> str | None:
    if not among:
        return None
    from rapidfuzz import fuzz, process

    found = process.extractOne(wording, list(among), scorer=fuzz.ratio, score_cutoff=ALIKE)
    return found[0] if found else None


def _values(piece: str) -> list[str]:
    """The numbers that a piece states. Making a date absolute or mending a path alters none."""
    words = re.sub(f"(?m)^{_MARK}", "", replace_dates(piece, " ")).split()
    return re.findall(r"\d+", " ".join(word for word in words if "/" not in word))
