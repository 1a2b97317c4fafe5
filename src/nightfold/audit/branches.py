"""Tell a switch of git branch from an edit."""

from __future__ import annotations

from pathlib import Path

import msgspec

from nightfold.memory.git import repository_root
from nightfold.memory.store import Store


class Checkout(msgspec.Struct, frozen=True):
    """Both are empty outside git, and before the first commit."""

    branch: str = ""  # on a detached head, the commit
    commit: str = ""


def checkout_of(folder: Path) -> Checkout:
    said = repository_root(folder) and _git(folder, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")
    if not said:
        return Checkout()
    commit, branch = said.strip().split("\n")
    return Checkout(commit if branch == "HEAD" else branch, commit)


def is_same_at(store: Store, one: Checkout, other: Checkout) -> bool:
    """Whether going from one checkout to the other leaves the store's files as they are."""
    if one.commit == other.commit or not (one.commit and other.commit):
        return True
    options = ("diff-tree", "-r", "-z", "--name-only", "--relative")
    changed = _git(store.root, *options, one.commit, other.commit)
    paths = changed.split("\0")[:-1] if changed else ()
    return changed is not None and not any(map(store.layout.includes, paths))


def _git(folder: Path, *arguments: str) -> str | None:
    """Return what git prints, or `None` if it fails or is not installed."""
    import subprocess

    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        return None
    return None if done.returncode else done.stdout.decode(errors="replace")
