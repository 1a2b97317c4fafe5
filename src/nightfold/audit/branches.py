"""Tell a switch of git branch from an edit."""

from __future__ import annotations

from pathlib import Path

import msgspec

from nightfold.errors import BadInput
from nightfold.memory.git import repository_root
from nightfold.memory.git.plumbing import ask, run
from nightfold.memory.store import Store


class Checkout(msgspec.Struct, frozen=True):
    """Both are empty outside git, and before the first commit."""

    branch: str = ""  # on a detached head, the commit
    commit: str = ""


def checkout_of(folder: Path) -> Checkout:
    said = repository_root(folder) and ask(folder, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")
    match said.decode(errors="replace").split("\n") if said else None:
        case [commit, branch, ""]:
            return Checkout(commit if branch == "HEAD" else branch, commit)
    return Checkout()


def is_same_at(store: Store, one: Checkout, other: Checkout) -> bool:
    """Whether going from one checkout to the other leaves the store's files as they are."""
    if one.commit == other.commit or not (one.commit and other.commit):
        return True
    options = ("diff-tree", "-r", "-z", "--name-only", "--relative")
    try:
        changed = run(store.root, *options, one.commit, other.commit)
    except BadInput:  # the commit is gone
        return False
    return not any(map(store.layout.includes, changed.decode(errors="replace").split("\0")[:-1]))
