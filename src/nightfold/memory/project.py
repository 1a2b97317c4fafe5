"""The project that a store is about."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

import msgspec

from nightfold.memory import git
from nightfold.memory.git.repository import Repository


class Project(msgspec.Struct, frozen=True, dict=True):
    root: Path
    store_prefix: str | None  # the store's path from `root`, if it lies inside; "" at the root

    @property
    def key(self) -> str:
        """Names the project in the ledger. Every worktree of a repository has the same one."""
        return str(git.main_root(self.root) or self.root)

    def has(self, path: str) -> bool:
        """Whether a file or folder exists at `path`, taken from the root."""
        return os.path.exists(os.path.normpath(self.root / path))

    def evidence(self, source: str) -> str | None:
        """Return the text of a record of the repository that a change may cite."""
        return self.repository.records.get(source)

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.root)
