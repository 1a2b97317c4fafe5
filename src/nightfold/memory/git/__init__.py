"""What a repository's own files say about it. Starting `git` would cost more than a dream."""

from __future__ import annotations

import os
from pathlib import Path

# In order: a rebase that stopped at a conflict leaves the marks of other operations too.
_MARKS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer/todo": "cherry-pick or revert",
}


def repository_root(path: Path) -> Path | None:
    """Return the top of the working tree that holds `path`."""
    real = Path(os.path.realpath(path))
    return next((top for top in (real, *real.parents) if os.path.exists(top / ".git")), None)


def prefix_of(folder: Path) -> str:
    """Return what git puts before the paths in `folder`, such as `docs/notes/`."""
    top = repository_root(folder)
    parts = Path(os.path.realpath(folder)).relative_to(top).parts if top else ()
    return "".join(f"{part}/" for part in parts)


def main_root(path: Path) -> Path | None:
    """As `repository_root`, but from a linked worktree, return the main one."""
    root = repository_root(path)
    shared = root and _follow(_git_folder(root) / "commondir")
    return shared.parent if shared and shared.name == ".git" else root


def operation_in_progress(path: Path) -> str | None:
    """Name the merge, rebase or the like that is under way where `path` lies."""
    root = repository_root(path)
    if root is None:
        return None
    folder = _git_folder(root)
    return next((name for mark, name in _MARKS.items() if os.path.exists(folder / mark)), None)


def was_committed_to(root: Path, branch: str) -> bool:
    """Whether the reflog shows work on a local branch. A new branch also looks merged."""
    folder = _follow(_git_folder(root) / "commondir") or _git_folder(root)
    try:
        return b"\tcommit" in (folder / "logs/refs/heads" / branch).read_bytes()
    except OSError:
        return False


def _git_folder(root: Path) -> Path:
    """In a worktree or submodule, `.git` is a file that names the folder."""
    return _follow(root / ".git") or root / ".git"


def _follow(pointer: Path) -> Path | None:
    try:
        target = os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()
        return Path(os.path.realpath(pointer.parent / target))
    except (OSError, ValueError):
        return None
