"""Layouts: what each agent keeps where."""

from __future__ import annotations

import glob
import posixpath
from datetime import date
from fnmatch import fnmatchcase
from functools import lru_cache

import msgspec

from nightfold.memory.budget import Budget
from nightfold.memory.logs import has_log_name, is_dated

INSTINCTS = "instincts/active.yml"


class Layout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How one store is arranged. Paths and patterns are relative to the store."""

    name: str
    agent: str = "the agent"
    index: str | None = "MEMORY.md"  # spelled as on disk; None where the store has none
    budget: Budget = Budget()
    other_budgets: dict[str, Budget] = {}  # files besides the index that always load
    include: tuple[str, ...] = ("*",)
    logs: tuple[str, ...] = ()  # besides those that any layout knows by their names
    dated_logs: bool = True  # False where a date in a name only orders the files
    read_only: tuple[str, ...] = ()
    generated: tuple[str, ...] = ("rollups/*",)  # Nightfold writes these whole, and tidies none
    topics: str = ""  # the folder for new topic files
    archive: str = ".archive"
    checkpoints: str = ""  # the folder of briefs that are read once, then archived
    archive_suffix: str = ""  # hides archived files from an agent that reads every `*.md`
    indexed: bool = True  # the agent finds a file only through the index
    may_move: bool = True  # False for what people write, unless they ask
    separator: str | None = None  # the line between entries, where they are not Markdown
    rule_patterns: tuple[str, ...] = ()  # regular expressions from the settings

    def includes(self, path: str) -> bool:
        """Whether the file is part of the store, which may share its folder with other things."""
        return path == self.index or any(fnmatchcase(path, pattern) for pattern in self.include)

    def confined_to(self, name: str) -> Layout:
        """Return this layout for the one file `name`, whose topics go in a folder beside it."""
        topics = posixpath.splitext(name)[0].lstrip(".") + ".d"
        return msgspec.structs.replace(
            self,
            index=name,
            other_budgets={},
            include=(glob.escape(name), glob.escape(topics) + "/*"),
            topics=topics,
            archive=f"{topics}/.archive",
        )

    def is_archived(self, path: str) -> bool:
        """Whether the file is no live memory: it is in the archive, or waits to go there."""
        return path.startswith(self.archive + "/") or self.is_checkpoint(path)

    def is_checkpoint(self, path: str) -> bool:
        return bool(self.checkpoints) and path.startswith(self.checkpoints + "/")

    def archive_path(self, path: str, today: date) -> str:
        """Where the entries retired from `path` go."""
        return posixpath.join(self.archive, f"{today:%Y-%m}", path + self.archive_suffix)

    def is_log(self, path: str) -> bool:
        """Whether the file records what happened when, so that repeats and old values are right."""
        return (
            _matches(path, self.logs) or has_log_name(path) or (self.dated_logs and is_dated(path))
        )

    def is_generated(self, path: str) -> bool:
        return self.is_data(path) or _matches(path, self.generated)

    def is_data(self, path: str) -> bool:
        """Whether it is the list of instincts or its archive: kept as bytes, and never parsed."""
        is_retired = path.endswith(f"/{INSTINCTS}{self.archive_suffix}") and self.is_archived(path)
        return is_retired or (path == INSTINCTS and self.includes(path))

    def is_read_only(self, path: str) -> bool:
        return _matches(path, self.read_only)


@lru_cache(maxsize=1 << 14)  # every pass asks about every file
def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path.lower(), pattern.lower()) for pattern in patterns)
