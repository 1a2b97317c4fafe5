import os
import sys

import pytest
from support import git, read, write

from nightfold import settings
from nightfold.errors import BadInput
from nightfold.memory.budget import Budget
from nightfold.memory.locating import listing
from nightfold.memory.project import Project
from nightfold.memory.store import open_store

NOTE = b"- The kiln is fired on Fridays\n"


def notes(*paths):
    return dict.fromkeys(paths, NOTE)


def test_a_snapshot_holds_the_markdown_and_names_the_rest(store):
    memory = notes("MEMORY.md", "a/B.MD", "c.markdown", ".archive/2026-01/MEMORY.md")
    others = notes("state.json", ".cache/brief.md", "._MEMORY.md")
    before = read(write(store, memory | others | notes("node_modules/a.md", ".trash/a.md")))
    snapshot = open_store(store).snapshot()
    assert (snapshot.files, snapshot.others) == (memory, set(others))
    assert read(store) == before


def test_an_archive_inside_the_cache_is_read(tmp_path):
    files = notes("MEMORY.md", ".cache/archive/2026-01/a.md", ".cache/scratch/b.md")
    snapshot = open_store(write(tmp_path / ".claude/memory", files)).snapshot()
    assert snapshot.others == {".cache/scratch/b.md"}
    assert ".cache/archive/2026-01/a.md" in snapshot.files


def test_a_single_file_comes_with_its_own_folder_only(store):
    memory = notes("n[1].md", "n[1].d/kiln.md", "n[1].d/.archive/2026-01/n[1].md")
    write(store, memory | notes("README.md", "docs/a.md"))
    opened = open_store(store / "n[1].md")
    assert (opened.root, opened.layout.topics) == (store, "n[1].d")
    assert (opened.snapshot().files, opened.snapshot().others) == (memory, {"README.md"})


def test_naming_the_index_of_an_agents_store_opens_the_store(home):
    folder = write(home / ".claude/projects/-w/memory", notes("MEMORY.md", "a.md"))
    assert open_store(folder / "MEMORY.md") == open_store(folder)


def test_a_projects_root_is_never_read_as_a_folder(tmp_path):
    write(tmp_path, notes("pyproject.toml", "README.md"))
    with pytest.raises(BadInput, match="no memory store"):
        open_store(tmp_path)
    write(tmp_path, notes(".claude/memory/MEMORY.md"))
    assert open_store(tmp_path).path == tmp_path / ".claude/memory"
    write(tmp_path, notes("MEMORY.md"))
    assert open_store(tmp_path, layout="folder").snapshot().paths == ("MEMORY.md",)


def test_a_repository_of_notes_is_a_folder(store):
    git(write(store, notes("MEMORY.md", "a.md")), "init")
    assert open_store(store).snapshot().paths == ("MEMORY.md", "a.md")


def test_arguments_win_over_settings_and_settings_over_detection(home):
    text = "rule_patterns = ['LAW']\n[stores.'~/a']\nlayout = 'gemini'\nbudget = '50, 3kb'"
    write(settings.home(), {"config.toml": text})
    layout = open_store(write(home / "a", notes("MEMORY.md"))).layout
    assert (layout.name, layout.budget) == ("gemini", Budget(50, 3_000))
    assert layout.rule_patterns == ("LAW",)
    layout = open_store("~/a", layout="folder", budget="70").layout
    assert (layout.name, layout.budget) == ("folder", Budget(70, 3_000))


def test_the_project_is_the_one_given_or_else_the_repository(tmp_path, home):
    opened = open_store(write(tmp_path / "docs/notes", notes("a.md")))
    assert opened.project() is None
    git(tmp_path, "init")
    assert opened.project() == Project(tmp_path, "docs/notes")
    assert opened.project(opened.root) == Project(opened.root, "")
    assert opened.project(home) == Project(home, None)
    with pytest.raises(BadInput, match="no folder"):
        opened.project(home / "gone")


@pytest.mark.parametrize(
    ("files", "named", "layout", "cause"),
    [
        ({}, "gone", None, "no store"),
        ({}, "", None, "empty"),
        ({"MEMORY.md": "\ufeff \r\n", "a.json": "1"}, "", None, "empty"),
        (notes("a.txt"), "a.txt", None, "not a Markdown file"),
        (notes("a.md"), "", "attic", "no layout"),
        (notes("a.md"), "", "file", "for one file"),
        ({"a.md": b"x" * 10_000_001}, "", None, "10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(store, files, named, layout, cause):
    with pytest.raises(BadInput, match=cause):
        open_store(write(store, files) / named, layout=layout)


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 2), ("MAX_TOTAL_BYTES", 2 * len(NOTE))])
def test_a_store_that_outgrows_a_limit_is_refused(store, monkeypatch, limit, value):
    monkeypatch.setattr(listing, limit, value)
    opened = open_store(write(store, notes("a.md", "b.md")))
    write(store, notes("c.md"))
    with pytest.raises(BadInput, match="limit"):
        opened.snapshot()


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs file modes that bind")
def test_an_unreadable_file_is_named_and_an_unreadable_folder_refused(store):
    (write(store, notes("a.md", "b.md")) / "b.md").chmod(0)
    assert open_store(store).snapshot().others == {"b.md"}
    store.chmod(0)
    with pytest.raises(BadInput, match="Cannot read"):
        open_store(store)
    store.chmod(0o700)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_pipes_broken_links_and_undecodable_names_are_only_named(store):
    write(store, notes("MEMORY.md", os.fsdecode(b"caf\xe9.md")))
    os.mkfifo(store / "pipe.md")
    (store / "self.md").symlink_to("self.md")
    (store / "gone.md").symlink_to("nowhere")
    snapshot = open_store(store).snapshot()
    assert snapshot.paths == ("MEMORY.md",)
    assert snapshot.others == {"caf\\udce9.md", "pipe.md", "self.md", "gone.md"}


def test_links_that_lead_out_are_read_but_sealed(store, tmp_path):
    write(tmp_path, notes("memory/MEMORY.md", "one.md", "team/two.md"))
    (store / "one.md").symlink_to("../one.md")
    (store / "team").symlink_to("../team")
    (store / "up").symlink_to("..")
    (tmp_path / "team/again").symlink_to(".")
    snapshot = open_store(store).snapshot()
    assert snapshot.paths == ("MEMORY.md", "one.md", "team/two.md")
    assert snapshot.sealed == {"one.md", "team", "team/two.md", "team/again", "up"}


def test_two_names_of_one_file_give_one_document(store):
    write(store, notes("index.md", "real/b.md"))
    for link, target in {"MEMORY.md": "index.md", "a.md": "real/b.md", "alias": "real"}.items():
        (store / link).symlink_to(target)
    snapshot = open_store(store).snapshot()
    assert list(filter(snapshot.is_writable, snapshot.paths)) == ["MEMORY.md", "real/b.md"]
    assert snapshot.others == {"index.md", "a.md", "alias/b.md"}


def test_a_link_does_not_make_an_instruction_file_writable(store):
    (write(store, notes("CLAUDE.md")) / "MEMORY.md").symlink_to("CLAUDE.md")
    assert open_store(store).snapshot().sealed == {"MEMORY.md"}


def test_a_link_named_as_the_store_is_writable(store, tmp_path):
    (store / "CLAUDE.md").symlink_to(write(tmp_path, notes("shared.md")) / "shared.md")
    opened = open_store(store / "CLAUDE.md")
    assert (opened.path, opened.root) == (store / "CLAUDE.md", store)
    assert opened.snapshot().files == notes("CLAUDE.md")
    assert opened.snapshot().is_writable("CLAUDE.md")
