import pytest
from support import TODAY, write

from nightfold.memory.budget import Budget
from nightfold.memory.locating.detection import layout_named, layout_names
from nightfold.memory.store import open_store

NOTE = "- The kiln is fired on Fridays\n"
TYPED = "---\nname: glaze\nmetadata:\n  type: feedback\n---\nSieve it twice.\n"


def notes(*paths):
    return dict.fromkeys(paths, NOTE)


@pytest.mark.parametrize(
    ("place", "name"),
    [
        (".claude/projects/-w-kiln/memory", "claude"),
        ("kiln/.claude/agent-memory-local/tester", "claude-agent"),
        ("kiln/.claude/memory", "claude-repo"),
        (".openclaw/workspace", "openclaw"),
        (".codex/memories", "codex"),
        (".gemini/tmp/kiln/memory", "gemini"),
        (".hermes/memories", "hermes"),
        ("kiln/.serena/memories", "serena"),
        ("kiln/.cursor/rules", "rules"),
        ("kiln/.claude/memory/deeper", "folder"),
    ],
)
def test_a_store_is_known_by_its_place(home, place, name):
    assert open_store(write(home / place, notes("MEMORY.md"))).layout.name == name


@pytest.mark.parametrize(
    ("files", "name", "index"),
    [
        ({"MEMORY.md": NOTE, "glaze.md": TYPED}, "claude", "MEMORY.md"),
        (notes("MEMORY.md", ".cache/archive/a.md"), "claude-repo", "MEMORY.md"),
        (notes("MEMORY.md", "memory/2026-01-05.md"), "openclaw", "MEMORY.md"),
        (notes("MEMORY.md", "SOUL.md", "package.json"), "openclaw", "MEMORY.md"),
        (notes("MEMORY.md", "memory_summary.md"), "codex", "memory_summary.md"),
        ({"MEMORY.md": "Clay\r\n§\r\nGlaze"}, "hermes", "MEMORY.md"),
        (notes("projectbrief.md", "progress.md"), "cline", None),
        (notes("suggested_commands.md"), "serena", None),
        (notes("0001-gas.md", "0002-wood.md", "README.md"), "decisions", None),
        (notes("style.mdc"), "rules", None),
        (notes("Memory.md", "identity.md"), "folder", "Memory.md"),
        (notes("2026-01-05.md", "2026-01-06.md"), "folder", None),
    ],
)
def test_a_copied_store_is_known_by_its_content(tmp_path, files, name, index):
    layout = open_store(write(tmp_path, files)).layout
    assert (layout.name, layout.index) == (name, index)


def test_a_store_of_unknown_owner_gets_the_default_budget(store):
    assert open_store(write(store, notes("MEMORY.md"))).layout.budget == Budget(200, 25_000)


def test_instruction_files_in_a_folder_are_read_only(store):
    files = notes("MEMORY.md", "CLAUDE.md", "a/AGENTS.md", "GEMINI.md", "a/b.mdc")
    snapshot = open_store(write(store, files)).snapshot()
    assert list(filter(snapshot.is_writable, snapshot.paths)) == ["MEMORY.md"]


@pytest.mark.parametrize(
    ("name", "size"), [("CLAUDE.md", None), ("AGENTS.md", 32_768), (".cursorrules", None)]
)
def test_a_named_instruction_file_is_writable_but_keeps_its_entries(store, name, size):
    opened = open_store(write(store, notes(name)) / name)
    assert opened.snapshot().is_writable(name)
    assert (opened.layout.budget, opened.layout.may_move) == (Budget(None, size), False)
    assert open_store(store / name, budget="40").layout.may_move


def test_cursor_rules_are_writable_when_named_and_their_archive_does_not_load(tmp_path):
    snapshot = open_store(write(tmp_path / ".cursor/rules", notes("a.mdc"))).snapshot()
    assert snapshot.is_writable("a.mdc")
    assert snapshot.layout.archive_path("a.mdc", TODAY) == ".archive/2026-06/a.mdc.markdown"


def test_an_openclaw_workspace_gives_only_its_memory(store):
    archived = layout_named("openclaw").archive_path("MEMORY.md", TODAY)
    memory = ["MEMORY.md", archived, "memory/dreaming/a.md", "memory/kiln.md"]
    snapshot = open_store(write(store, notes(*memory, "SOUL.md", "skills/a.md"))).snapshot()
    assert list(snapshot.files) == memory
    assert archived == "memory/.archive/2026-06/MEMORY.md.markdown"
    assert not any(map(snapshot.is_writable, ["SOUL.md", "memory/dreaming/a.md"]))


@pytest.mark.parametrize("named", ["", "MEMORY.md", "memory_summary.md", "skills/a/SKILL.md"])
def test_what_codex_regenerates_is_read_only_however_it_is_named(home, named):
    files = notes("MEMORY.md", "memory_summary.md", "skills/a/SKILL.md")
    snapshot = open_store(write(home / ".codex/memories", files) / named, budget="9").snapshot()
    assert snapshot.paths
    assert not any(map(snapshot.is_writable, snapshot.paths))


@pytest.mark.parametrize(
    "path",
    [
        *("2026-03-05.md", "standup_20260305.md", "2026/03/kiln.md", "2026-W09.md"),
        *("2026年3月5日.md", "05.03.2026.md", "march-2026.md", "logs/a.md", "a/Journal/b.md"),
        *("sessions/a.md", "CHANGELOG.md", "work_log.md", "work-log-2.md", "firing-history.md"),
        *(
            "工作日志.md",
            "作業ログ.md",
            "작업일지.md",
            "bitácora.md",
            "historique.md",
            "Verlauf.md",
        ),
    ],
)
def test_every_layout_knows_a_log(path):
    assert all(layout_named(name).is_log(path) for name in layout_names() if name != "decisions")


@pytest.mark.parametrize(
    "path",
    [
        *("MEMORY.md", "catalog.md", "blog.md", "ブログ.md", "log-rotation.md", "port-20481.md"),
        *("feedback_changelog.md", "feedback_2026-03-05.md", "lessons-2026-03.md"),
        *("decisions/2026-03-05-gas.md", "ADR-004-2026-03-05.md", "0007-audit-log.md"),
    ],
)
def test_lasting_notes_are_no_logs(path):
    assert not layout_named("folder").is_log(path)


def test_a_dated_decision_record_is_no_log():
    assert not layout_named("decisions").is_log("2026-03-05-use-gas.md")
    assert layout_named("decisions").is_log("CHANGELOG.md")
