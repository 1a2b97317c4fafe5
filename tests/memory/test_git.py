import subprocess

import pytest
from support import git, write

from nightfold.memory.git import main_root, operation_in_progress, repository_root


@pytest.fixture
def trees(tmp_path):
    """A repository and its worktree, on branches that conflict."""
    main, side = write(tmp_path / "main", {"notes/a.md": "start\n"}), tmp_path / "side"
    git(main, "init")
    git(main, "add", ".")
    git(main, "commit", "-m", "Start")
    git(main, "worktree", "add", "-b", "side", str(side))
    for tree in (main, side):
        git(write(tree, {"notes/a.md": tree.name}), "commit", "-am", "Differ")
    return main, side


def test_a_worktree_has_its_own_root_and_shares_the_main_one(trees):
    main, side = trees
    assert repository_root(side / "notes/a.md") == side
    assert main_root(side / "notes") == main_root(main) == main


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
@pytest.mark.parametrize("where", [0, 1], ids=["main", "worktree"])
def test_an_operation_shows_in_its_own_tree_until_it_ends(trees, operation, where):
    here, other = trees[where], trees[1 - where]
    with pytest.raises(subprocess.CalledProcessError):
        git(here, operation, other.name)
    assert operation_in_progress(here / "notes") == operation
    assert operation_in_progress(other) is None
    git(here, operation, "--abort")
    assert operation_in_progress(here) is None


def test_outside_a_repository_there_is_nothing(store):
    assert repository_root(store) is main_root(store) is operation_in_progress(store) is None
