import pytest
from support import git, write

from nightfold.audit import audit
from nightfold.audit.sides import read_sides
from nightfold.errors import BadInput

FILES = {"MEMORY.md": "- Never open it hot\n- It is blue\n", "kiln/cones é.md": "Cone 6\n"}


def losses(before, after, **options):
    result = audit(*read_sides(str(before), str(after), **options))
    return [(each.kind, each.entry.text) for each in result.differences]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Two commits of `memory/`, of which the second drops a line."""
    git(tmp_path, "init")
    for files in (FILES, {"MEMORY.md": "- Never open it hot\n"}):
        write(tmp_path / "memory", files)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", "Remember")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_an_emptied_folder_is_a_total_loss(tmp_path, store):
    assert [kind for kind, _ in losses(write(tmp_path / "old", FILES), store)] == ["dropped"] * 3


def test_files_of_two_names_are_one_file_under_one_budget(tmp_path):
    write(tmp_path, {"a.md.bak": "- Never rush\n- Blue\n", "b.md": "- Blue\n- Never rush\n"})
    sides = tmp_path / "a.md.bak", tmp_path / "b.md"
    assert losses(*sides) == []
    assert losses(*sides, budget="1 lines") == [("unloaded", "- Never rush")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("HEAD~1", "memory"),
        ("HEAD~1:memory", "HEAD:memory"),
        ("HEAD~1:./memory/MEMORY.md", "memory/MEMORY.md"),
    ],
)
def test_a_revision_is_read_like_a_folder(repository, before, after):
    assert losses(before, after) == [("dropped", "- It is blue")]


def test_bare_revisions_mean_the_store_given(repository):
    assert losses("HEAD~1", "HEAD", store=repository / "memory") == [("dropped", "- It is blue")]


def test_a_committed_link_is_no_second_copy(repository):
    (repository / "memory/alias.md").symlink_to("MEMORY.md")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Link")
    assert losses("HEAD", "memory") == []
    assert losses("HEAD:memory/alias.md", "memory/MEMORY.md") == []


@pytest.mark.parametrize(
    "name", ["absent", "HEAD:absent", "HEAD:../out", "--all", "--output=x", "", "memory/MEMORY.md"]
)
def test_what_cannot_be_compared_is_bad_input(repository, name):
    with pytest.raises(BadInput):
        read_sides(name, "memory")


@pytest.fixture(params=[{}, {"README.md": "A kiln\n"}, {"package.json": "{}"}])
def project(request, tmp_path, monkeypatch):
    """Two commits of a project, of which the second drops a line of `.claude/memory`."""
    root = write(tmp_path / "kiln", {"glaze.txt": "", **request.param})
    git(root, "init")
    for files in (FILES, {"MEMORY.md": "- Never open it hot\n"}):
        write(root / ".claude/memory", files)
        git(root, "add", ".")
        git(root, "commit", "-m", "Remember")
    monkeypatch.chdir(root)
    return root


@pytest.mark.parametrize("given", [None, ".claude/memory"])
@pytest.mark.parametrize("sides", [("HEAD~1", "."), ("HEAD~1:.", "HEAD:.")])
def test_a_project_means_its_store_on_both_sides(project, sides, given):
    assert losses(*sides, store=given) == [("dropped", "- It is blue")]


def test_a_copy_of_a_project_whose_store_was_emptied_is_a_total_loss(tmp_path):
    write(tmp_path / "old/.claude/memory", FILES)
    write(tmp_path / "new/.claude/memory", {"MEMORY.md": ""})
    assert [kind for kind, _ in losses(tmp_path / "old", tmp_path / "new")] == ["dropped"] * 3


def test_two_empty_sides_are_no_pass(tmp_path, store):
    with pytest.raises(BadInput, match="nothing to compare"):
        losses(write(tmp_path / "old", {"MEMORY.md": "\n"}), store)
