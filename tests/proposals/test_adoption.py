import os
import stat
from datetime import UTC, datetime

import pytest
from support import git, read, work_log, write

from nightfold import proposals
from nightfold.dream import dream
from nightfold.errors import Refused
from nightfold.memory.store import open_store
from nightfold.proposals import adopt, undo
from nightfold.proposals.state import State

NOW = datetime(2026, 6, 15, 3, tzinfo=UTC)
CROWDED = "# Memory\n\n" + work_log(40) + "## Preferences\n- Never push to main\n"


def dreamed(folder, files, **options):
    store = open_store(write(folder, files), **options)
    return store, dream(store, now=NOW).proposal


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_repeat_goes_to_the_archive_with_its_reason_and_successor(store):
    memory, _ = dreamed(store, {"MEMORY.md": "\ufeff## Tools\r\n- Use pnpm\r\n* Use pnpm\r\n"})
    adopt(memory, now=NOW)
    assert read(store) == {
        "MEMORY.md": "\ufeff## Tools\r\n- Use pnpm\r\n".encode(),
        ".archive/2026-06/MEMORY.md": b"## Tools\r\n* Use pnpm\r\n<!-- Retired 2026-06-15. The same"
        b" entry stands 2 times under one heading. Successor, in MEMORY.md: - Use pnpm -->\r\n",
    }


def test_undo_removes_the_folders_that_adoption_made_and_a_second_undo_adopts_again(store):
    memory, _ = dreamed(store, {"MEMORY.md": "- Use pnpm\n- Use pnpm\n"})
    adopt(memory)
    adopted = read(store)
    undo(memory)
    assert os.listdir(store) == ["MEMORY.md"]
    undo(memory)
    assert read(store) == adopted


def test_a_change_whose_entry_was_edited_is_skipped_and_named(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    edit(store / "MEMORY.md", "helper 0-1 and", "helper 0-1, badly, and")
    adoption = adopt(memory)
    assert [s.reason for s in adoption.skipped] == [
        "MEMORY.md:5 was edited or moved after the dream."
    ]
    assert "badly" in (store / "MEMORY.md").read_text()
    assert "helper 1-1" in (store / "work-log.md").read_text()


def test_undo_leaves_a_move_whose_entry_was_edited_in_its_new_place(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    adopt(memory)
    edit(store / "work-log.md", "helper 0-1 and", "helper 0-1, badly, and")
    assert len(undo(memory).skipped) == 1
    index, log = (store / "MEMORY.md").read_text(), (store / "work-log.md").read_text()
    assert ("helper 0-1" in index, "helper 1-1" in index, "work-log.md" in index) == (0, 1, 1)
    assert ("badly" in log, "helper 1-1" in log) == (True, False)


def test_undo_puts_the_old_index_before_what_was_appended_since(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    adopt(memory)
    with (store / "MEMORY.md").open("a") as index:
        index.write("- The cache is warm\n")
    undo(memory)
    assert read(store) == {"MEMORY.md": (CROWDED + "- The cache is warm\n").encode()}


def test_undo_keeps_moved_text_when_the_index_is_gone(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    adopt(memory)
    (store / "MEMORY.md").unlink()
    before = read(store)
    assert undo(memory).skipped
    assert read(store) == before


def test_synced_copies_agree_and_what_is_applied_already_is_a_no_op(tmp_path):
    files = {"MEMORY.md": CROWDED + "- Never push to main\n"}
    (here, ours), (there, theirs) = (dreamed(tmp_path / name, files) for name in ("a", "b"))
    assert ours.changes == theirs.changes
    adopt(here, now=NOW)
    write(there.root, read(here.root))
    second = adopt(there, now=NOW)
    assert (second.written, second.skipped) == ([], ())
    assert read(there.root) == read(here.root)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")
def test_modes_and_links_stay_and_new_files_are_as_private_as_the_index(store):
    write(store, {"real.md": CROWDED})
    (store / "real.md").chmod(0o640)
    (store / "MEMORY.md").symlink_to("real.md")
    memory, _ = dreamed(store, {})
    adopt(memory)
    assert (store / "MEMORY.md").is_symlink()
    modes = {stat.S_IMODE((store / name).stat().st_mode) for name in ("real.md", "work-log.md")}
    assert modes == {0o640}


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("link", ["notes.md", ".archive"])
def test_no_write_lands_outside_the_store(store, tmp_path, link):
    repeats = "- Use pnpm\n- Use pnpm\n"
    outside = write(tmp_path / "outside", {"notes.md": repeats})
    write(store, {"MEMORY.md": "- [Notes](notes.md) — tools\n"})
    (store / link).symlink_to(outside / link if link == "notes.md" else outside)
    memory, _ = dreamed(store, {} if link == "notes.md" else {"notes.md": repeats})
    assert adopt(memory, everything=True).written == []
    assert read(outside) == {"notes.md": repeats.encode()}


def test_adoption_stages_nothing_and_waits_for_a_merge_to_end(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    git(store, "init")
    git(store, "add", ".")
    git(store, "commit", "-m", "Start")
    git(store, "checkout", "-b", "side")
    git(store, "commit", "--allow-empty", "-m", "Side")
    git(store, "checkout", "main")
    git(store, "merge", "--no-ff", "--no-commit", "side")
    with pytest.raises(Refused, match="git merge is in progress"):
        adopt(memory)
    git(store, "merge", "--abort")
    adopt(memory)
    assert git(store, "diff", "--cached") == ""
    assert git(store, "diff", "--name-only") == "MEMORY.md"


def test_a_pending_proposal_is_kept_unless_replaced(store):
    memory, first = dreamed(store, {"MEMORY.md": CROWDED})
    kept = dream(memory, now=NOW)
    assert (kept.was_pending, kept.proposal.id) == (True, first.id)
    assert dream(memory, replace_pending=True).proposal.id != first.id


def test_a_rejected_change_is_not_proposed_again_until_reconsidered(store):
    memory, first = dreamed(store, {"MEMORY.md": "- Use pnpm\n- Use pnpm\n"})
    proposals.reject(memory)
    write(store, {"MEMORY.md": "- The port is 80\n- Use pnpm\n- Use pnpm\n"})
    second = dream(memory).proposal
    assert second.changes == ()
    assert "1 item that you declined" in second.notes[0]
    proposals.reconsider(memory)
    assert [change.id for change in dream(memory).proposal.changes] == [first.changes[0].id]


def test_naming_a_rejected_change_does_not_adopt_it(store):
    memory, proposal = dreamed(store, {"MEMORY.md": CROWDED})
    proposals.reject(memory, [proposal.changes[0].id])
    with pytest.raises(Refused, match="was rejected"):
        adopt(memory, only=[proposal.changes[0].id])


def test_a_dismissed_finding_stays_away_until_its_entry_changes(store):
    memory, first = dreamed(store, {"MEMORY.md": "- [Gone](gone.md) — old\n"})
    proposals.reject(memory, [first.findings[0].id])
    assert dream(memory).proposal.findings == ()
    edit(store / "MEMORY.md", "old", "older")
    assert [finding.kind for finding in dream(memory).proposal.findings] == ["dead-link"]


@pytest.mark.parametrize("cut_from_topic", [True, False])
def test_what_the_owner_puts_back_stays(store, cut_from_topic):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    adopt(memory)
    line = "- Renamed helper 0-1 and tidied its tests\n"
    if cut_from_topic:
        edit(store / "work-log.md", line, "")
    section = "## 2026-01-01: checkout rework, done\n" + line
    later = work_log(80).removeprefix(work_log(70))
    edit(store / "MEMORY.md", "## Preferences", section + later + "## Preferences")
    dream(memory)
    assert adopt(memory).written
    assert line in (store / "MEMORY.md").read_text()


def test_an_index_that_a_tool_restored_is_fitted_again_without_a_second_copy(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    adopt(memory)
    fitted = read(store)
    write(store, {"MEMORY.md": CROWDED})
    dream(memory)
    adopt(memory)
    assert read(store) == fitted


def test_eight_proposals_are_kept_and_undo_outlives_them(store):
    memory, _ = dreamed(store, {"MEMORY.md": CROWDED})
    adopt(memory)
    for _ in range(10):
        dream(memory, replace_pending=True)
    assert len(State(memory).proposal_ids()) == 8
    undo(memory)
    assert read(store) == {"MEMORY.md": CROWDED.encode()}
    assert [event.kind for event in proposals.history(memory)] == [
        *("dream", "adopt"),
        *["dream"] * 10,
        "undo",
    ]


def test_the_proposal_folder_holds_the_draft_and_a_patch_that_applies(store):
    memory = open_store(write(store, {"MEMORY.md": CROWDED.rstrip()}))
    folder = dream(memory).folder
    git(store, "apply", str(folder / "changes.diff"))
    assert read(store) == read(folder / "draft")
    assert "0 dropped, 0 altered, 0 unloaded" in (folder / "CHANGELOG.md").read_text()


def test_files_with_long_and_nearly_equal_names_are_each_written(store):
    names = [f"{'long-' * 12}{letter}.md" for letter in "ab"]
    memory, _ = dreamed(store, {name: f"- Fact about {name}\n" * 2 for name in names})
    adopt(memory)
    assert [read(store)[name] for name in names] == [f"- Fact about {n}\n".encode() for n in names]
