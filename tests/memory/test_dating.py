from datetime import UTC, date, datetime

import pytest
from support import git, read, snapshot_of, write

from nightfold.memory.time.dating import Dating, FirstSeen

OLD, NEW = "- The queue runs on port 7001\n", "- Workers reach the broker at 7002\n"


def commit(folder, day, files):
    if not (folder / ".git").exists():
        git(folder, "init")
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Notes", day=day)


class Asked:
    """Asks about entries by a word in them, and checks every proof as the gate would."""

    def __init__(self, files, **evidence):
        self.snapshot, self.dating = snapshot_of(files), Dating(**evidence)

    def entry(self, word):
        return next(e for d in self.snapshot.documents() for e in d.entries if word in e.text)

    def day(self, word):
        found = self.dating.day(self.snapshot, self.entry(word))
        return found and self.checked([found.proof]) and str(found.day)

    def newer(self, one="7001", other="7002"):
        found = self.dating.order(self.snapshot, self.entry(one), self.entry(other))
        return found and self.checked(found.proofs) and (one if one in found.newer.text else other)

    def checked(self, proofs):
        for source, quote in proofs:
            text = self.dating.evidence(source) or self.snapshot.files[source].decode()
            assert quote in " ".join(text.split())
        return True


def asked(folder):
    return Asked(read(folder), root=folder)


@pytest.mark.parametrize(
    ("path", "text", "day"),
    [
        ("a.md", "- 2026-03-01: port 7001\n", "2026-03-01"),
        ("a.md", "## 4 March 2026\n" + OLD, "2026-03-04"),
        ("a.md", "## March 2026\n" + OLD, None),
        ("a.md", "## 2026-01\n" + OLD, None),
        ("a.md", "# Notes (updated 2026-03-04)\n" + OLD, None),
        ("2026-03-04.md", OLD, "2026-03-04"),
        ("2026-03.md", OLD, None),
        ("a.md", "---\nmodified: 2026-03-04T10:00:00Z\n---\n" + OLD, "2026-03-04"),
        ("a.md", "---\nmodified: 2026-03-04\n---\n" + OLD + NEW, None),
        ("a.md", "---\ncreated: 2026-03-04\n---\n" + OLD + NEW, None),
    ],
)
def test_only_a_stamp_of_one_day_dates_an_entry(path, text, day):
    assert Asked({path: text}).day("7001") == day


def test_a_date_orders_only_against_other_evidence():
    dated = {"2026-05-01.md": NEW}
    assert Asked({**dated, "a.md": OLD}).newer() is None
    bounded = "---\nupdated: {}\n---\n- Use tabs\n" + OLD
    assert Asked({**dated, "a.md": bounded.format("2026-04-01")}).newer() == "7002"
    assert Asked({**dated, "a.md": bounded.format("2026-06-01")}).newer() is None


def test_the_first_commit_is_only_an_upper_bound(store):
    commit(store, "2026-01-05", {"a.md": OLD})
    commit(store, "2026-02-06", {"a.md": NEW + OLD})
    found = asked(store)
    assert (found.day("7001"), found.day("7002"), found.newer()) == (None, "2026-02-06", "7002")


def test_an_entry_keeps_its_date_through_moves_and_reformatting(tmp_path):
    commit(tmp_path, "2026-01-01", {"memory/a.md": "# Notes\n"})
    commit(tmp_path, "2026-01-05", {"memory/a.md": "# Notes\n" + OLD})
    commit(tmp_path, "2026-02-06", {"memory/a.md": "# Notes\n" + OLD + NEW})
    moved = {"memory/a.md": NEW, "memory/ops/b.md": "* The **queue** runs\r\n  on port `7001`.\r\n"}
    commit(tmp_path, "2026-03-07", moved)
    found = asked(tmp_path / "memory")
    assert (found.day("7001"), found.newer()) == ("2026-01-05", "7002")
    first = found.dating.first_commit(found.snapshot, found.entry("7001"))
    assert first.written.date() == date(2026, 1, 5)


@pytest.mark.parametrize(
    ("edited", "newer"),
    [(OLD.replace("runs", "still runs"), None), (OLD.replace("7001", "70015"), "7001")],
)
def test_only_a_new_value_makes_an_edited_line_new(store, edited, newer):
    commit(store, "2026-01-05", {"a.md": OLD})
    commit(store, "2026-02-06", {"a.md": OLD + NEW})
    write(store, {"a.md": edited + NEW})
    assert asked(store).newer() == newer
    commit(store, "2026-03-07", {})
    assert (asked(store).newer(), asked(store).day("7001")) == (newer, None)


def test_a_statement_that_came_back_is_not_taken_for_the_older(store):
    for day, text in [("2026-01-05", OLD), ("2026-02-06", NEW), ("2026-03-07", OLD + NEW)]:
        commit(store, day, {"a.md": text})
    assert asked(store).newer() is None


def test_imported_text_has_no_day(tmp_path):
    commit(tmp_path, "2026-01-05", {"memory/a.md": "- Use tabs\n", "AGENTS.md": OLD})
    commit(tmp_path, "2026-02-06", {"memory/b.md": OLD, "AGENTS.md": ""})
    commit(tmp_path, "2026-03-07", {f"memory/{n}.md": f"- Fact {n}\n" for n in range(12)})
    found = asked(tmp_path / "memory")
    assert (found.day("7001"), found.day("Fact 3")) == (None, None)


def test_a_shallow_clone_dates_nothing_by_its_boundary(store, tmp_path):
    commit(store, "2026-01-05", {"a.md": OLD})
    commit(store, "2026-02-06", {"a.md": OLD + NEW})
    git(tmp_path, "clone", "--depth=1", store.as_uri(), "shallow")
    found = asked(tmp_path / "shallow")
    assert (found.day("7002"), found.newer()) == (None, None)


def test_an_uncommitted_line_is_newer_unless_its_file_is_ignored(store):
    commit(store, "2026-01-05", {"a.md": OLD, ".gitignore": "local.md\n"})
    found = asked(write(store, {"a.md": NEW + OLD, "local.md": "- Mine is on 7003\n"}))
    assert (found.day("7002"), found.newer(), found.newer("7001", "7003")) == (None, "7002", None)


def test_a_stamp_outranks_the_commit_that_brought_it(store):
    commit(store, "2026-01-05", {"a.md": OLD})
    commit(store, "2026-02-06", {"b.md": "## 2025-06-02\n" + NEW})
    assert (asked(store).day("7002"), asked(store).newer()) == ("2025-06-02", None)


def test_snapshots_order_entries_and_date_those_seen_within_a_day():
    files = {"a.md": OLD + NEW}
    old, new = (Asked(files).entry(word).content_id for word in ("7001", "7002"))
    dawn, dusk = (datetime(2026, 3, 4, hour, tzinfo=UTC) for hour in (6, 20))
    found = Asked(files, first_seen={old: FirstSeen(None, dawn), new: FirstSeen(dawn, dusk)})
    assert (found.day("7001"), found.day("7002"), found.newer()) == (None, "2026-03-04", "7002")


def test_history_holds_text_that_was_since_removed(store):
    commit(store, "2026-01-05", {"a.md": OLD})
    commit(store, "2026-02-06", {"a.md": NEW})
    dating = asked(write(store, {"b.md": "- Unsaved\n"})).dating
    assert (dating.holds("port 7001"), dating.holds("Unsaved")) == (True, False)
    assert (dating.is_tracked("a.md"), dating.is_tracked("b.md")) == (True, False)


def test_no_commits_or_no_git_is_no_evidence(store, monkeypatch):
    git(write(store, {"a.md": OLD + NEW}), "init")
    git(store, "add", "-A")
    assert asked(store).newer() is None
    commit(store, "2026-01-05", {"a.md": OLD})
    write(store, {"a.md": OLD + NEW})
    monkeypatch.setenv("PATH", "")
    assert (asked(store).newer(), asked(store).dating.holds("7001")) == (None, False)
