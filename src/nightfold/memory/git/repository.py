"""What became of a project's files and branches. Each question is asked in bulk, and once."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nightfold.memory.git import plumbing, prefix_of, repository_root, was_committed_to
from nightfold.memory.git.plumbing import Commit, Touch

NARROW_ROUNDS = 2  # renames that are followed by path, before the whole history is read
VERSIONS = 300  # of a file, newest first
MERGES = 3000

_DEPARTURES = ("--raw", "--find-renames", "--diff-filter=DR", "--full-diff", "--full-history")
_TRUNKS = ("refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD")
_MERGE = (
    r"Merge (?:branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)'"
    r"|pull request #\d+ from [^/\s]+/(\S+))|Merged in (\S+)"
)


class Step(NamedTuple):
    """`commit` took away the file or folder `path`: to `to`, or for `None`, to no one place."""

    commit: Commit
    path: str
    to: str | None

    @property
    def record(self) -> str:
        deed = f"renamed {self.path} to {self.to}" if self.to else f"removed {self.path}"
        return f"{self.commit.label} {deed}"


class Repository:
    """Paths are from the project's root. Without git, every answer is empty."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.records: dict[str, str] = {}  # the citable text of each commit that an answer names
        self._fates: dict[str, tuple[Step, ...]] = {}

    @property
    def is_present(self) -> bool:
        return self._top is not None

    @cached_property
    def files(self) -> frozenset[str]:
        """The files of HEAD."""
        return frozenset(plumbing.names(self._ask("ls-tree", "-r", "-z", "--name-only", "HEAD")))

    def tracks(self, path: str) -> bool:
        return path in self._paths

    def tracks_ending(self, path: str) -> bool:
        """Whether some file or folder of HEAD could be called `path` for short."""
        return any(f"/{p}".endswith(f"/{path}") for p in self._by_name[posixpath.basename(path)])

    def fates(self, missing: Collection[str]) -> dict[str, tuple[Step, ...]]:
        """Return the steps by which each path that git once tracked came to be missing.

        The last step leads to a path that exists, or nowhere. Ignored paths are left out.
        """
        if new := [path for path in missing if path not in self._fates]:
            self._fates |= dict.fromkeys(new, ()) | self._trace(new)
        return {path: self._fates[path] for path in missing if self._fates[path]}

    def past(self, paths: Collection[str]) -> Iterator[tuple[Commit, str, str]]:
        """Yield each commit that changed one of the files, newest first, with it as it was."""
        options = ("--raw", "--no-renames", f"--max-count={VERSIONS}", "HEAD")
        touches = [(c, touch) for c in self._log(*options, paths=paths) for touch in c.touches]
        texts = plumbing.blobs(self.root, (touch.old_blob for _, touch in touches))
        for commit, touch in touches:
            text = texts.get(touch.old_blob, b"").decode(errors="replace")
            yield commit, touch.path.removeprefix(self._prefix), text

    def merged(self) -> dict[str, Commit | None]:
        """Return the branches with no work left to merge, each with its merge commit, if any."""
        rows = self._ask("for-each-ref", "--format=%(objectname) %(refname)")
        tips = {ref: sha for sha, ref in map(str.split, os.fsdecode(rows).splitlines())}
        trunk = next((ref for ref in _TRUNKS if ref in tips), "HEAD")
        rows = self._ask("for-each-ref", f"--merged={trunk}", "--format=%(refname)")
        absorbed = set(os.fsdecode(rows).splitlines())
        merges = self._log("--merges", f"--max-count={MERGES}", trunk)[::-1]
        by_tip = {tip: commit for commit in merges for tip in commit.parents[1:]}
        found: dict[str, Commit | None] = {
            named[named.lastindex or 0]: commit
            for commit in merges
            if (named := re.match(_MERGE, commit.subject))
        }
        for ref in absorbed:
            if tips.get(ref) in by_tip:
                found.setdefault(_branch(ref), by_tip[tips[ref]])
            elif self._top and was_committed_to(self._top, _branch(ref)):
                found.setdefault(_branch(ref), None)
        unmerged = {_branch(ref) for ref in tips.keys() - absorbed}
        return {branch: commit for branch, commit in found.items() if branch not in unmerged}

    def _trace(self, missing: list[str]) -> dict[str, tuple[Step, ...]]:
        trails: dict[str, tuple[Step, ...]] = {}
        heads = {path: path for path in missing}  # where each was last seen
        for number in range(NARROW_ROUNDS + 1):
            paths = heads.values() if number < NARROW_ROUNDS else ["."]
            departures = self._departures(self._log(*_DEPARTURES, "HEAD", paths=paths))
            for start, head in list(heads.items()):
                trails[start] = trail = self._follow(trails.get(start, ()), head, departures)
                if trail and trail[-1].to and not self._exists(trail[-1].to):
                    heads[start] = trail[-1].to
                else:
                    del heads[start]
            if not heads:
                break
        # A path that HEAD has is missing from the working tree alone.
        found = {p: t for p, t in trails.items() if t and p not in heads and not self.tracks(p)}
        for path in self._ignored(found):
            found.pop(path, None)
        for step in (step for trail in found.values() for step in trail):
            source = step.commit.source
            self.records[source] = f"{self.records.get(source, '')}{step.record}\n"
        return found

    def _follow(
        self, trail: tuple[Step, ...], head: str, departures: dict[str, Step]
    ) -> tuple[Step, ...]:
        """Extend `trail` from `head`. A file that was renamed and then deleted ends nowhere."""
        while (step := departures.get(head)) and step not in trail:
            trail += (step,)
            if step.to is None or self._exists(step.to):
                break
            head = step.to
        return trail

    def _departures(self, commits: list[Commit]) -> dict[str, Step]:
        """Return the last step that took something from each path, a folder's too."""
        steps: dict[str, Step] = {}
        for commit in commits:
            homes: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
            for touch in commit.touches:
                for path, home in self._moves(touch):
                    homes[path][home] += 1
            for path, votes in homes.items():
                home, count = votes.most_common(1)[0]
                steps.setdefault(
                    path, Step(commit, path, home if 2 * count > votes.total() else None)
                )
        return steps

    def _moves(self, touch: Touch) -> Iterator[tuple[str, str | None]]:
        """Yield where a file went, and where that suggests that each folder above it did."""
        if not touch.old_path.startswith(self._prefix):
            return
        old, new = (path.removeprefix(self._prefix) for path in (touch.old_path, touch.path))
        # Git pairs empty files at random.
        is_move = touch.status == "R" and not touch.old_blob.startswith(("e69de29b", "473a0f4c"))
        stays = is_move and touch.path.startswith(self._prefix)
        for path in _with_folders(old):
            rest = old[len(path) :]
            yield path, new.removesuffix(rest) if stays and new.endswith(rest) else None

    def _ignored(self, paths: Collection[str]) -> list[str]:
        asked = b"".join(os.fsencode(f"./{path}\0./{path}/\0") for path in paths)
        question = ("check-ignore", "--no-index", "-z", "--stdin")
        answer = plumbing.ask(self.root, *question, given=asked) if asked else b""
        return list(map(posixpath.normpath, plumbing.names(answer)))

    def _exists(self, path: str) -> bool:
        return os.path.exists(self.root / path)

    def _ask(self, *arguments: str) -> bytes:
        return plumbing.ask(self.root, *arguments) if self._top else b""

    def _log(self, *arguments: str, paths: Collection[str] = ()) -> list[Commit]:
        return plumbing.log(self.root, *arguments, paths=paths) if self._top else []

    @cached_property
    def _top(self) -> Path | None:
        return repository_root(self.root)

    @cached_property
    def _prefix(self) -> str:
        return prefix_of(self.root)

    @cached_property
    def _paths(self) -> frozenset[str]:
        return frozenset(path for file in self.files for path in _with_folders(file))

    @cached_property
    def _by_name(self) -> defaultdict[str, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            found[posixpath.basename(path)].append(path)
        return found


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = posixpath.dirname(path)


def _branch(ref: str) -> str:
    return re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref)
