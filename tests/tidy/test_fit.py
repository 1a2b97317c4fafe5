import re
from datetime import datetime

import pytest
from support import SUBJECTS, TODAY, snapshot_of, work_log

from nightfold.memory.budget import Budget
from nightfold.planning import propose
from nightfold.proposals.changes import Add, Change, Citation, Retire
from nightfold.proposals.draft import draft
from nightfold.tidy.context import Context

LASTING = "## Commands\n- Test: `make check`\n\n## Preferences\n- Never push to main\n"


def fitted(files, **layout):
    """Return the proposal and the files after its safe changes, which a second dream leaves be."""
    snapshot = snapshot_of({"MEMORY.md": files} if isinstance(files, str) else files, **layout)
    proposal = propose(snapshot, Context(TODAY), datetime.min)
    assert not proposal.withheld
    after = draft(snapshot, proposal.approved, TODAY).snapshot
    assert not propose(after, Context(TODAY), datetime.min).approved
    return proposal, {path: source.decode() for path, source in after.files.items()}


def test_an_index_that_just_fits_is_left_alone():
    index = "".join(work_log(40).splitlines(keepends=True)[:200])
    assert fitted(index)[0].approved == []


def test_the_oldest_work_goes_first_and_a_tenth_is_left_free():
    _, files = fitted("# Memory\n\n" + work_log(40) + LASTING)
    assert 170 <= files["MEMORY.md"].count("\n") <= 180
    assert files["MEMORY.md"].startswith("# Memory\n\n## 2026-01-13: export rework, done\n")
    assert files["MEMORY.md"].endswith(
        LASTING + "\n## More\n- [Work log](work-log.md) — login rework, billing rework, search "
        "rework, checkout rework, basket rework, mailer rework, catalogue rework; open before "
        "redoing or changing this work\n"
    )
    assert files["work-log.md"].endswith("# Work log\n\n" + work_log(12).removesuffix("\n"))


def test_the_index_is_fitted_by_bytes_too():
    _, files = fitted(work_log(10).replace("its tests", "é" * 400) + LASTING)
    assert 18_000 < len(files["MEMORY.md"].encode()) <= 22_500


def test_a_buried_rule_stays_with_its_heading_reason_and_remedy():
    rule = "- Never replay live webhooks.\n  Use `make fake-hook`.\n- Why: it charges twice\n"
    _, files = fitted("## 2025-12-01: payments, done\n- Renamed 14 files\n" + rule + work_log(60))
    assert files["MEMORY.md"].startswith("## 2025-12-01: payments, done\n" + rule)
    assert "## 2025-12-01: payments, done\n- Renamed 14 files\n" in files["work-log.md"]


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("Database is now Postgres 16", "Database: Postgres 14"),
        ("Switched CI from Travis to Buildkite", "Builds run on Travis"),
        ("Upgraded Node to 22", "Runtime: Node 18"),
    ],
)
def test_a_newer_value_never_leaves_while_the_older_one_loads(newer, older):
    log = f"## 2025-12-01: platform, done\n- Renamed 14 files\n- {newer}\n" + work_log(60)
    _, files = fitted(f"{log}## Setup\n- {older}\n")
    assert newer in files["MEMORY.md"]
    assert "Renamed 14 files" in files["work-log.md"]


def test_a_table_keeps_its_head_in_both_files_and_no_divider_strays():
    head = "| Date | Release |\n|---|---|\n"
    rows = "".join(f"| {2000 + n // 12}-{n % 12 + 1:02}-01 | v{n} |\n" for n in range(220))
    _, files = fitted(f"# M\n\n---\n\n{work_log(1)}---\n\n## History\n\n{head}{rows}")
    assert files["MEMORY.md"].startswith(f"# M\n\n---\n\n## History\n\n{head}| 2004")
    assert f"## History\n\n{head}| 2000-01-01 | v0 |\n" in files["work-log.md"]


def test_relative_links_keep_working_from_another_folder():
    log = "## 2025-12-01: docs, done\n- Drew ![it](img/a.png) for [the spec][s] today\n\n"
    _, files = fitted(log + work_log(60) + "[s]: docs/spec.txt\n", topics="memory")
    assert "![it](../img/a.png)" in files["memory/work-log.md"]
    assert "[s]: ../docs/spec.txt" in files["memory/work-log.md"]
    assert "(memory/work-log.md)" in files["MEMORY.md"]


def test_later_dreams_add_to_the_same_file_under_one_pointer():
    _, files = fitted(work_log(40) + LASTING)
    growth = work_log(50).removeprefix(work_log(40))
    files["MEMORY.md"] = files["MEMORY.md"].replace("## Commands", growth + "## Commands")
    _, later = fitted(files)
    assert later["work-log.md"].startswith(files["work-log.md"])
    assert later["MEMORY.md"].count("work-log.md") == 1
    assert [path for path in later if "/" not in path] == ["MEMORY.md", "work-log.md"]


def test_a_file_of_the_owners_is_not_added_to():
    _, files = fitted({"MEMORY.md": work_log(40), "Work-Log.md": "Mine.\n"})
    assert files["Work-Log.md"] == "Mine.\n"
    assert "helper 0-0" in files["work-log-2.md"]


def test_a_thousand_pointers_get_sub_indexes():
    notes = {f"note-{n}.md": f"About {SUBJECTS[n // 125]} {n}.\n" for n in range(1000)}
    pointers = [f"- [Note {n}](note-{n}.md) — {SUBJECTS[n // 125]}\n" for n in range(1000)]
    _, files = fitted({"MEMORY.md": "".join(pointers), **notes})
    indexes = ["MEMORY.md", *re.findall(r"\((index-\d\.md)\)", files["MEMORY.md"])]
    assert len(indexes) == 7
    assert all(
        files["MEMORY.md"].count("\n") > 100 and files[x].count("\n") <= 180 for x in indexes
    )
    assert all(sum(pointer in files[path] for path in indexes) == 1 for pointer in pointers)


def test_when_rules_alone_overflow_none_that_loads_is_moved_unasked():
    rules = [f"- Never restart service {n}\n" for n in range(260)]
    index = work_log(5) + "## Rules\n" + "".join(rules) + "- 🚨 The vault is in the cellar\n"
    proposal, files = fitted(index)
    kept = files["MEMORY.md"]
    assert kept.count("\n") <= 200
    assert all(rule in kept for rule in [*rules[:169], "🚨"])
    assert rules[-1] in files["more-rules.md"]
    assert "## More\n- [More rules](more-rules.md)" in kept
    assert any("rules alone overflow" in finding.message for finding in proposal.findings)


def test_making_room_for_the_pointer_among_loaded_rules_needs_a_person():
    rules = [f"- Never restart service {n}\n" for n in range(260)]
    proposal, files = fitted("".join(rules))
    assert files["MEMORY.md"].startswith("".join(rules[:200]))
    assert [len(change.entries) for change in proposal.changes if not change.safe] == [1]


def test_a_pointer_that_no_move_can_make_room_for_needs_a_person():
    files = {"MEMORY.md": "- Never push to main\n", "tax.md": "Rates are per country.\n"}
    proposal, _ = fitted(files, budget=Budget(1))
    assert [(change.kind, change.safe) for change in proposal.changes] == [("index", False)]


def test_nothing_is_moved_out_of_an_instruction_file_unasked():
    proposal, _ = fitted(work_log(60), may_move=False)
    assert "move" not in {change.kind for change in proposal.changes}
    assert "unless you ask" in proposal.findings[0].message


def test_the_finding_names_exactly_what_does_not_load():
    proposal, _ = fitted("- a1\n- b2\n- c3\n  wrapped\n- d4\n", budget=Budget(3))
    assert [address.line for address in proposal.findings[0].entries] == [3, 5]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n- ", "\n* "),
        lambda text: text.replace("\n- ", "\n-\t"),
        lambda text: text.rstrip(),
        lambda text: text + "\n" * 9,
    ],
)
def test_a_file_gets_the_same_changes_however_it_was_saved(saved):
    index = "# Memory\n\n" + work_log(40) + LASTING + "- Never push to main\n"
    ids = [[change.id for change in fitted(text)[0].changes] for text in (index, saved(index))]
    assert ids[0] == ids[1]


@pytest.mark.parametrize(
    "index",
    [
        "## Staging\n- Port: 80\n## Production\n- Port: 80\n",
        "**Before:**\n- Port: 80\n\n**After:**\n- Port: 80\n",
        "1. Run the tests\n1. Edit\n1. Run the tests\n",
        "## 2026-03-04: deploys, done\n- Deployed the shop\n- Deployed the shop\n",
    ],
)
def test_a_repeat_that_means_something_stays(index):
    assert "merge" not in {change.kind for change in fitted(index)[0].changes}


def test_an_addition_to_a_full_index_requires_the_moves_that_make_room():
    snapshot = snapshot_of({"MEMORY.md": "".join(work_log(40).splitlines(True)[:200])})
    cited = [Citation("MEMORY.md", "Renamed helper")]
    add = Add("MEMORY.md", "- Helpers get renamed")
    addition = Change.of("add", "New.", [add], safe=False, citations=cited)
    proposal = propose(snapshot, Context(TODAY), datetime.min, passes=[lambda *_: [addition]])
    *moves, needy = proposal.changes
    assert (proposal.approved, needy.requires) == ([], tuple(move.id for move in moves))
    assert len(draft(snapshot, proposal.changes, TODAY).snapshot.index.lines) <= 180


def test_reports_that_landed_under_a_heading_of_rules_leave_before_the_rules():
    reports = "".join(f"- Reviewed screen {n}, PR #{100 + n}\n" for n in range(220))
    _, files = fitted(f"## Rules\n{reports}- Prices are kept in cents\n")
    assert "Prices are kept in cents" in files["MEMORY.md"]
    assert "Reviewed screen 0," in files["work-log.md"]


def test_the_index_fits_although_a_change_that_would_have_made_room_is_withheld():
    snapshot = snapshot_of({"MEMORY.md": "".join(work_log(40).splitlines(True)[:201])})
    last = snapshot.address(snapshot.index.entries[-1])
    unfounded = Change.of("merge", "No repeat.", [Retire(last)], safe=True)
    proposal = propose(snapshot, Context(TODAY), datetime.min, passes=[lambda *_: [unfounded]])
    assert [skipped.change for skipped in proposal.withheld] == [unfounded]
    assert len(draft(snapshot, proposal.approved, TODAY).snapshot.index.lines) <= 180
