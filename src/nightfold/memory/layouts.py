"""Layouts: what each agent keeps where."""

from __future__ import annotations

import posixpath
from datetime import date
from fnmatch import fnmatchcase

import msgspec

from nightfold.memory.budget import Budget


class Layout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How one store is arranged. Paths and patterns are relative to the store."""

    name: str
    agent: str = "the agent"
    index: str | None = "MEMORY.md"  # spelled as on disk; None where the store has none
    budget: Budget = Budget()
    other_budgets: dict[str, Budget] = {}  # files besides the index that always load
    include: tuple[str, ...] = ("*",)
    logs: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()
    topics: str = ""  # the folder for new topic files
    archive: str = ".archive"
    indexed: bool = True  # the agent finds a file only through the index
    may_move: bool = True  # False for what people write, unless they ask
    separator: str | None = None  # the line between entries, where they are not Markdown
    rule_patterns: tuple[str, ...] = ()  # regular expressions from the settings

    def is_archived(self, path: str) -> bool:
        return path.startswith(self.archive + "/")

    def archive_path(self, path: str, today: date) -> str:
        """Where the entries retired from `path` go."""
        return posixpath.join(self.archive, f"{today:%Y-%m}", path)

    def is_log(self, path: str) -> bool:
        """Whether the file records what happened when, so that repeats and old values are right."""
        return _matches(path, self.logs)

    def is_read_only(self, path: str) -> bool:
        return _matches(path, self.read_only)


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path.lower(), pattern.lower()) for pattern in patterns)
