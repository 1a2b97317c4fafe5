from datetime import datetime

import pytest
from support import TODAY, snapshot_of

from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.tidy import expired
from nightfold.tidy.context import Context

FACT = "# Shop\n\n## Setup\n\n- The shop listens on port 8100\n\n"
DONE = "## Basket rework, done (2026-02-10)\n\n- Renamed the basket helpers\n"


def found(text, path="MEMORY.md", kept=frozenset(), **layout):
    snapshot = snapshot_of({path: FACT + text}, **layout)
    return list(expired.find(snapshot, Context(TODAY, kept=kept)))


def archived(text, path="MEMORY.md"):
    lines = (FACT + text).splitlines()
    changes = (item for item in found(text, path) if item.kind == "archive")
    return [lines[address.line - 1] for change in changes for address in change.entries]


def test_a_done_checklist_is_one_change_that_passes_the_gate_and_settles():
    checklist = "## Move to the new host (2026-03-02)\n\n- [x] Copy the data\n- [x] Switch DNS\n"
    snapshot = snapshot_of({"MEMORY.md": FACT + checklist})
    proposal = propose(snapshot, Context(TODAY), datetime(2026, 6, 15), passes=[expired.find])
    [change] = proposal.changes
    assert (change.kind, change.safe, len(change.entries)) == ("archive", False, 2)
    assert "2026-03-02" in change.citations[0].quote
    after = draft(snapshot, [change], TODAY).snapshot
    assert after.files["MEMORY.md"].decode().strip() == FACT.strip()
    assert b"- [x] Switch DNS" in after.files[".archive/2026-06/MEMORY.md"]
    assert list(expired.find(after, Context(TODAY))) == []


@pytest.mark.parametrize(
    "line",
    [
        "- [x] Renew the certificate, due 2026-03-01",
        "- DONE (2026-03-04): moved the images to the CDN",
        "- PR #41 merged 2026-03-04",
        "- Merge freeze until 2026-04-10",
        "- Waiting on the bank for sandbox keys (2026-01-12)",
        "- In progress (2026-01-12): the new mailer",
        "- 2026-03-04 已完成：迁移图片",
    ],
)
def test_status_that_is_long_over_is_archived(line):
    assert archived(f"## Notes\n\n{line}\n") == [line]


@pytest.mark.parametrize(
    "line",
    [
        "- [x] Renew the certificate (2026-06-01)",
        "- [x] Started 2026-01-05, shipped 2026-06-10",
        "- Merge freeze until 2026-07-10",
        "- Merge freeze until June 2026",
        "- Waiting on the bank for sandbox keys (2026-05-02)",
        "- Waiting on the bank for sandbox keys",
        "- Resizing is done by the proxy (2026-01-05)",
        "- Prices were in dollars until 2026-01-05",
        "- [ ] Rename the mailer (2026-01-05)",
    ],
)
def test_recent_open_and_lasting_entries_stay(line):
    assert found(f"## Notes\n\n{line}\n") == []


@pytest.mark.parametrize(
    "line",
    [
        "- Never round a price twice",
        "- Gotcha: the basket caches totals",
        "- Fixed the totals; root cause was a float",
        "- [ ] Delete the old helpers",
        "- [Basket](basket.md): how totals add up",
        "- The basket lives in `shop/basket`",
        "- Reopened the ticket on 2026-06-09",
        "\n<!-- begin totals -->\n- Added 14 baskets\n<!-- end totals -->",
    ],
)
def test_what_outlasts_finished_work_stays_behind(line):
    assert archived(f"{DONE}{line}\n") == ["- Renamed the basket helpers"]


def test_an_undated_checklist_goes_only_when_all_of_it_is_ticked():
    assert len(archived("## Move\n\n- [x] Copy the data\n- [x] Switch DNS\n")) == 2
    assert found("## Move\n\n- [x] Copy the data\n- [x] Switch DNS\n- [ ] Tell Ana\n") == []


@pytest.mark.parametrize(
    "line",
    [
        "- [ ] Renew the certificate by 2026-04-10",
        "- Tax report due 2026-04-10",
        "- Never merge during the freeze, until 2026-04-10",
    ],
)
def test_an_unmet_deadline_or_a_lapsed_rule_is_reported_and_stays(line):
    [finding] = found(f"## Notes\n\n{line}\n")
    assert finding.kind == "stale"
    assert "2026-04-10" in finding.message


def test_a_topic_file_loses_ticked_tasks_but_not_its_account_of_the_work():
    task = "- [x] Switch DNS (2026-03-02)"
    assert archived(f"{DONE}\n## Tasks\n\n{task}\n", "basket.md") == [task]


@pytest.mark.parametrize(
    "path",
    ["2026-03-02.md", "adr/0001-dns.md", "plan.md", "templates/move.md", ".archive/a.md", "ro.md"],
)
def test_files_whose_ticks_are_a_record_are_left_alone(path):
    assert found("## Tasks\n\n- [x] Switch DNS (2026-03-02)\n", path, read_only=("ro.md",)) == []


def test_an_entry_that_the_owner_kept_stays():
    entry = snapshot_of({"MEMORY.md": DONE}).index.entries[0]
    assert found(DONE, kept=frozenset({entry.content_id})) == []


@pytest.mark.parametrize(
    "lasting",
    [
        "- Rollback command: `./ops/rollback basket`",
        "- Way back: `git revert 4be91c7`",
        "- Old baskets live in the cold bucket",
        "\n```sh\nmake reindex\n```",
    ],
)
def test_commands_and_lasting_remarks_outlast_finished_work(lasting):
    gone = archived(f"{DONE}- Ran `make reindex`\n{lasting}\n")
    assert gone == ["- Renamed the basket helpers", "- Ran `make reindex`"]
