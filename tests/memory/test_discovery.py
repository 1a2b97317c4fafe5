import json

import pytest
from support import git, write

from nightfold.errors import BadInput
from nightfold.memory.locating.discovery import all_stores, stores_of
from nightfold.memory.locating.places import slug
from nightfold.memory.store import open_store

INDEX = {"MEMORY.md": "- The kiln is fired on Fridays\n"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = write(tmp_path / "kiln_app.v2", {"src/a.py": ""})
    git(root, "init")
    monkeypatch.chdir(root / "src")
    return root


def auto_memory(home, project):
    return write(home / ".claude/projects" / slug(project) / "memory", INDEX)


def test_a_slug_has_a_dash_for_each_utf16_unit():
    assert slug("/w/é_🔥.v2") == "-w------v2"


def test_a_long_slug_ends_in_the_size_of_a_signed_checksum():
    # NUL adds nothing to the checksum, and this word's is known to be the lowest 32-bit integer.
    name, checksum = slug("\0" * 200 + "polygenelubricants").rsplit("-", 1)
    assert (name, int(checksum, 36)) == ("-" * 200, 2**31)
    assert slug("a" * 200) == "a" * 200


def test_auto_memory_is_found_from_a_subfolder_and_knows_its_project(home, project):
    folder = auto_memory(home, project)
    write(project / ".claude/memory", INDEX)
    assert open_store().path == folder
    assert open_store().project().root == project


def test_a_transcript_tells_the_project_of_any_slug(home, project):
    record = json.dumps({"cwd": str(project / "src")})
    folder = write(home / ".claude/projects/renamed", {"a.jsonl": "{}\n" + record})
    assert open_store(write(folder / "memory", INDEX)).project().root == project


def test_a_worktree_shares_the_main_roots_memory(home, project, tmp_path, monkeypatch):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", str(tmp_path / "side"))
    monkeypatch.chdir(tmp_path / "side")
    folder = auto_memory(home, project)
    assert open_store().path == folder


@pytest.mark.parametrize("scope", ["user", "project"])
def test_relocated_memory_wins(home, project, scope):
    auto_memory(home, project)
    moved = write(home / "moved", INDEX)
    setting = {".claude/settings.json": '{"autoMemoryDirectory": "~/moved"}'}
    write(home if scope == "user" else project, setting)
    assert (open_store().path, open_store().layout.name) == (moved, "claude")


def test_the_environment_moves_claude_codes_folder(home, project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "kiln")
    folder = write(home / "work/projects/kiln/memory", INDEX)
    assert (open_store().path, open_store().layout.name) == (folder, "claude")


def test_gemini_memory_is_found_and_knows_its_project(home, project):
    write(home, {".gemini/projects.json": json.dumps({"projects": {str(project): "kiln"}})})
    folder = write(home / ".gemini/tmp/kiln/memory", INDEX)
    assert (open_store().path, open_store().project().root) == (folder, project)


def test_an_empty_store_and_broken_agent_settings_are_passed_over(home, project):
    write(auto_memory(home, project), {"MEMORY.md": "\n"})
    write(home, {".claude/settings.json": "{", ".gemini/projects.json": "[]"})
    folder = write(project / ".serena/memories", INDEX)
    assert open_store().path == folder


def test_the_current_folder_may_be_the_store(store, monkeypatch):
    monkeypatch.chdir(write(store, INDEX))
    assert open_store().path == store


def test_instruction_files_and_documentation_are_never_picked(project, monkeypatch):
    monkeypatch.chdir(write(project, {"CLAUDE.md": "Hello", "README.md": "Hello"}))
    with pytest.raises(BadInput, match="no memory store"):
        open_store()


def test_every_store_is_listed_once(home, project, monkeypatch):
    own = [auto_memory(home, project), write(project / ".claude/agent-memory/tester", INDEX)]
    elsewhere = [write(home / place, INDEX) for place in (".hermes/memories", "claw")]
    write(home, {".openclaw/openclaw.json": "{agents: {defaults: {workspace: '~/claw',},},}"})
    monkeypatch.chdir(home)
    assert [store.path for store in stores_of(project)] == own
    assert sorted(store.path for store in all_stores()) == sorted(own + elsewhere)
