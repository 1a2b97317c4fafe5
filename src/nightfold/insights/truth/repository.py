"""A project's repository: which files it has, which it lost, and which branches are merged."""

from __future__ import annotations

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from nightfold.insights.signals import Signal
from nightfold.insights.truth.fresh import Fresh
from nightfold.insights.truth.source import Answer, Declaration, settled
from nightfold.memory.git import plumbing
from nightfold.memory.git.repository import Repository

_NOUN = r"(?:(?:an?|the) )?(?:(?:file|folder|directory|branch) )?"
_NAME = rf"{_NOUN}`?(?P<name>[\w./@-]+?)`?(?: (?:file|folder|directory|branch))?"
# "Add tests" is not done because a folder has that name: a path has a dot, a slash or a capital.
_FILE = _NAME.replace("(?P<name>", r"(?P<name>(?=[\w@-]*(?:/|\.\w|(?-i:[A-Z]))|(?<=`))")
_HERE = r"(?: (?:to|in|from) (?:the|this) (?:repo|repository|project))?(?: yet)?\.?"
# Each is a whole title, and the claim that it makes. A task is confirmed once it is done,
# and is never contradicted by not being done yet.
_TASKS: tuple[tuple[str, str, dict[str, bool]], ...] = (
    (rf"(?:add|create|write) {_FILE}", "path", {"exists": True}),
    (rf"(?:delete|remove) {_FILE}", "path", {"exists": False}),
    (rf"(?:review and )?merge {_NAME}(?: into (?:main|master))?", "branch", {"merged": True}),
)
_DENIALS = (rf"{_FILE} (?:is missing|does ?n[o']t exist)", rf"there is no {_FILE}")
_EDITS = r"(?i)(?:fix|update|edit|refactor|review|test|document|tidy|clean up|split)\b"
_PATH = r"(?<![\w./:@~-])[\w-]++(?:[./][\w-]++)++"


class _Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str


class _History(Repository):
    @cached_property
    def merges(self) -> dict[str, plumbing.Commit | None]:
        return self.merged()


class Checkout:
    def __init__(self, declaration: Declaration) -> None:
        self.name = declaration.name
        self._root = declaration.path(declaration.read(_Options).path)
        self._history = Fresh(self._tips, lambda: _History(self._root.resolve()))

    def ask(self, signal: Signal) -> Answer | None:
        if not is_about(signal, self._root):
            return None
        if not Repository(self._root.resolve()).is_present or not self._root.is_dir():
            raise FileNotFoundError(f"there is no git repository at {self._root}")
        claims = [claim for claim in signal.claims if isinstance(claim, dict)]
        if answer := settled(map(self._checked, claims)):
            return answer
        return self._by_title(signal.title) if signal.kind == "suggestion" else None

    def _by_title(self, title: str) -> Answer | None:
        for pattern, subject, outcome in _TASKS:
            if task := re.fullmatch(pattern + _HERE, title, re.IGNORECASE):
                name = task["name"]
                if outcome == {"exists": False}:  # a file that never was has not been deleted
                    return self._gone([name], confirms=True)
                answer = self._checked({subject: name, **outcome})
                return answer if answer and answer.confirms else None
        for pattern in _DENIALS:
            if denial := re.fullmatch(pattern + _HERE, title, re.IGNORECASE):
                answer = self._checked({"path": denial["name"], "exists": False})
                return answer if answer and not answer.confirms else None
        paths = re.findall(_PATH, title) if re.match(_EDITS, title) else []
        is_sole_object = len(paths) == 1 and not re.search(
            r"(?i)\b(?:link|ref|import|mention)", title
        )
        return self._gone(paths, confirms=False) if is_sole_object else None

    def _checked(self, claim: dict[str, Any]) -> Answer | None:
        match claim:
            case {"path": str(written), "exists": bool(claimed)} if path := _inside(written):
                exists = os.path.lexists(self._root / path)
                return Answer(exists == claimed, f"{path} {'exists' if exists else 'is missing'}")
            case {"branch": str(name), "merged": bool(claimed)} if name in self._history().merges:
                return Answer(claimed, f"{name} is merged")
        return None

    def _gone(self, written: list[str], *, confirms: bool) -> Answer | None:
        missing = [p for p in map(_inside, written) if p and not os.path.lexists(self._root / p)]
        for trail in self._history().fates(missing).values() if missing else ():
            if trail[-1].to is None:  # a file that was renamed still needs the work
                return Answer(confirms, trail[-1].record)
        return None

    def _tips(self) -> bytes:
        return plumbing.ask(self._root, "show-ref", "--head")


def is_about(signal: Signal, root: Path) -> bool:
    """Whether a signal names no project, or the one at `root`, by its path or its folder's name."""
    if not os.path.isabs(signal.project):
        return not signal.project or Path(signal.project).name.casefold() == root.name.casefold()
    return Path(os.path.realpath(signal.project)).is_relative_to(os.path.realpath(root))


def _inside(written: str) -> str | None:
    path = posixpath.normpath(written.replace("\\", "/"))
    return None if os.path.isabs(path) or path.split("/")[0] in (".", "..") else path
