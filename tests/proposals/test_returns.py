"""What Nightfold itself brings back is not newly written."""

from datetime import date, timedelta

import pytest
from support import git, write

from nightfold.memory.store import open_store
from nightfold.proposals import story

OLD, NEW = "- The API port is 8080\n", "- The API port is 9090\n"
TITLE = "# Shop\n- Invoices are sent as PDF\n"


def commit(store, day):
    git(store, "add", ".")
    git(store, "commit", "-m", "Notes", day=day)


def retired(cli, store):
    lines = (store / "MEMORY.md").read_text().splitlines(keepends=True)
    proposal = cli("dream", store, "--replace", "--json")
    assert proposal["changes"] or proposal["findings"]
    return [lines[change["entries"][-1]["line"] - 1] for change in proposal["changes"]]


@pytest.mark.parametrize("commits", [0, 1, 2])
def test_a_folded_entry_supersedes_nothing(cli, store, tmp_path, commits):
    write(store, {"MEMORY.md": TITLE + NEW})
    if commits:
        git(store, "init")
        commit(store, "2026-01-01")
    cli("dream", store)
    cli("fold", write(tmp_path / "old", {"MEMORY.md": TITLE + OLD}), "--into", store, "--adopt")
    if commits == 2:
        commit(store, "2026-02-01")
    assert retired(cli, store) == []


def test_a_restored_entry_that_no_dream_saw_supersedes_nothing(cli, store):
    cli("snapshot", write(store, {"MEMORY.md": TITLE + OLD + NEW}))
    cli("dream", write(store, {"MEMORY.md": TITLE + NEW}))
    cli("restore", store, "--all", "--adopt")
    assert retired(cli, store) == []


def test_an_undone_entry_keeps_its_date_though_git_first_sees_it_now(cli, store):
    cli("dream", write(store, {"MEMORY.md": TITLE + OLD}))
    cli("dream", write(store, {"MEMORY.md": TITLE + OLD + NEW}))
    cli("adopt", store, "--all")
    git(store, "init")
    commit(store, date.today() + timedelta(2))
    cli("undo", store)
    assert retired(cli, store) == [OLD]


def test_a_story_names_the_first_commit(store):
    git(write(store, {"MEMORY.md": TITLE}), "init")
    commit(store, "2026-01-01")
    commit(write(store, {"MEMORY.md": TITLE + NEW}), "2026-02-01")
    memory = open_store(store)
    told = story.why(memory, story.entry_at(memory, "MEMORY.md", 3))
    assert told.first_commit.sha == git(store, "rev-parse", "HEAD")


def test_a_relink_may_cite_a_commit_that_also_dates_an_entry(cli, tmp_path):
    notes = TITLE + "- Login is handled in `src/auth.py`.\n" + OLD
    project = write(tmp_path / "shop", {"src/auth.py": "TRIES = 3\n", "mem/MEMORY.md": notes})
    git(project, "init")
    commit(project, "2026-01-01")
    git(project, "mv", "src/auth.py", "src/login.py")
    commit(write(project, {"mem/MEMORY.md": notes + NEW}), "2026-02-01")
    proposal = cli("dream", project / "mem", "--json")
    assert proposal["refused"] == []
    assert {change["kind"] for change in proposal["changes"]} == {"relink", "supersede"}
