from datetime import datetime

from support import TODAY, snapshot_of

from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.tidy import conflicts, duplicates, repeats
from nightfold.tidy.context import Context

FACT = "Thumbnails are cached on the local disk"
NOTE = "Refunds above 500 euros need a second signature.\n\nThe ledger keeps both names.\n"


def dreamed(files, **context):
    """Return the proposal, and the files once all of it is adopted."""
    snapshot = snapshot_of({"MEMORY.md": files} if isinstance(files, str) else files)
    passes = [repeats.find, duplicates.find, conflicts.find]
    proposal = propose(snapshot, Context(TODAY, **context), datetime(2026, 6, 15), passes=passes)
    assert not proposal.withheld
    after = draft(snapshot, proposal.changes, TODAY).snapshot
    return proposal, {path: source.decode() for path, source in after.files.items()}


def kinds(proposal):
    return [item.kind for item in (*proposal.changes, *proposal.findings)]


def test_the_fullest_copy_survives_with_no_chain():
    proposal, files = dreamed(f"- {FACT}\n- **{FACT}**.\n- {FACT}, and purged at boot\n")
    [change] = proposal.changes
    assert (change.kind, change.safe, change.entries[0].line) == ("merge", False, 3)
    assert files["MEMORY.md"] == f"- {FACT}, and purged at boot\n"


def test_a_rewording_is_only_reported():
    proposal, _ = dreamed(f"- {FACT}\n- We cache thumbnails on local disk\n")
    assert kinds(proposal) == ["duplicate"]


def test_what_loads_is_never_retired_for_what_does_not():
    index = f"- {FACT}\n"
    proposal, files = dreamed({"MEMORY.md": index, "notes.md": f"- {FACT}, and purged at boot\n"})
    assert files["MEMORY.md"] == index
    assert kinds(proposal) == ["duplicate"]


def test_an_index_line_may_summarise_its_own_file():
    files = {"MEMORY.md": f"- [Notes](notes.md) — {FACT}\n", "notes.md": f"- {FACT}\n- Lunch\n"}
    assert kinds(dreamed(files)[0]) == []


def test_logs_may_repeat_but_a_pasted_section_is_reported():
    assert (
        kinds(dreamed({"2026-01-05.md": f"- {FACT}\n", "2026-01-06.md": f"- {FACT}.\n"})[0]) == []
    )
    section = (
        f"## Afternoon\n- {FACT}\n- Moved the purge to boot time, after a long hunt for the leak\n"
    )
    [finding] = dreamed({"2026-01-05.md": section * 2})[0].findings
    assert finding.message == "The section “Afternoon” stands 2 times in 2026-01-05.md."


def test_twin_files_merge_with_their_pointers():
    index = "- [Refunds](refunds.md) — signatures\n- [Approvals](approvals.md) — signatures\n"
    proposal, files = dreamed({"MEMORY.md": index, "refunds.md": NOTE, "approvals.md": NOTE})
    assert kinds(proposal) == ["merge"]
    assert files["MEMORY.md"] == "- [Approvals](approvals.md) — signatures\n"
    assert "refunds.md" not in files


def test_a_pointer_with_a_cue_of_its_own_is_repointed():
    index = "- [A](approvals.md) — signatures\n- [R](refunds.md) — before a chargeback\n"
    _, files = dreamed({"MEMORY.md": index, "refunds.md": NOTE, "approvals.md": NOTE})
    assert files["MEMORY.md"] == index.replace("refunds.md", "approvals.md")


def test_files_for_different_environments_stay_apart():
    assert not dreamed({"staging.md": NOTE, "production.md": NOTE})[0].changes


OLD, NEW = "The upload limit is 20 MB", "The upload limit is 50 MB"


def test_a_dated_value_supersedes_an_older_one_wherever_it_stands():
    proposal, files = dreamed(f"- {NEW} (2026-04-02)\n- {OLD} (2026-01-10)\n")
    [change] = proposal.changes
    assert (change.kind, change.safe, change.entries[0].line) == ("supersede", False, 1)
    assert len(change.citations) == 2
    assert files["MEMORY.md"] == f"- {NEW} (2026-04-02)\n"


def test_without_evidence_of_order_the_owner_chooses():
    proposal, _ = dreamed(f"- {OLD}\n- {NEW}\n")
    assert kinds(proposal) == ["conflict"]
    assert proposal.findings[0].is_choice


def test_an_older_entry_that_says_more_is_not_superseded():
    proposal, _ = dreamed(f"- {OLD}, set by the proxy (2026-01-10)\n- {NEW} (2026-04-02)\n")
    assert kinds(proposal) == ["conflict"]


def test_two_days_of_a_log_never_conflict_but_a_later_day_outdates_a_fact():
    assert kinds(dreamed({"2026-01-05.md": f"- {OLD}\n", "2026-03-06.md": f"- {NEW}\n"})[0]) == []
    index = f"- {OLD} (2026-02-01)\n"
    assert kinds(dreamed({"MEMORY.md": index, "2026-03-06.md": f"- {NEW}\n"})[0]) == ["conflict"]
    assert kinds(dreamed({"MEMORY.md": index, "2026-01-05.md": f"- {NEW}\n"})[0]) == []


def test_a_list_of_like_things_is_no_conflict():
    assert kinds(dreamed("".join(f"- Open port {8000 + n}\n" for n in range(8)))[0]) == []


def test_figures_given_in_passing_conflict():
    index = "## Size\n- About 31 route handlers, untyped\n## Plan\n- Split the 44 route handlers\n"
    [finding] = dreamed(index)[0].findings
    assert finding.message.endswith("disagree: 31 against 44.")


def test_what_follows_a_superseded_rule_is_stale():
    old, new = (
        "Always use npm for installs (2026-01-10)",
        "Always use pnpm for installs (2026-04-02)",
    )
    _, files = dreamed(f"- {old}\n- {new}\n")
    files["release.md"] = "- Start with `npm ci` on a clean tree\n- Tag it\n"
    [finding] = dreamed(files)[0].findings
    assert (finding.kind, [(a.path, a.line) for a in finding.entries]) == (
        "stale",
        [("release.md", 1)],
    )


def test_a_merged_repeat_is_no_retired_rule():
    proposal, files = dreamed("- Never rotate the mail key\n- Do not rotate the mail key.\n")
    assert kinds(proposal) == ["merge"]
    assert kinds(dreamed(files)[0]) == []


def test_a_conflict_with_an_instruction_file_quotes_it_and_names_only_our_entry():
    theirs = snapshot_of({"AGENTS.md": f"# Agents\n\n- {NEW}\n"}, index="AGENTS.md")
    [finding] = dreamed(f"- {OLD}\n", neighbours={"AGENTS.md": theirs})[0].findings
    assert finding.message == f"“{OLD}” disagrees with AGENTS.md:3, which says “{NEW}”."
    assert [address.path for address in finding.entries] == ["MEMORY.md"]


def test_a_supersede_quotes_what_goes_and_what_wins():
    [change] = dreamed(f"- {OLD} (2026-01-10)\n- {NEW} (2026-04-02)\n")[0].changes
    assert change.reason == f"The newer “{NEW} (2026-04-02)” replaces “{OLD} (2026-01-10)”."


def test_a_later_date_supersedes_neither_another_subject_nor_an_event():
    index = (
        "- Worker 1 has 8 GB of RAM (2026-01-01).\n- Worker 2 has 8 GB of RAM (2026-02-01).\n"
        "- Acme paid 300 euros (2026-03-01).\n- Acme paid 450 euros (2026-04-01).\n"
    )
    assert kinds(dreamed(index)[0]) == []


def test_a_renaming_finds_the_old_name_in_another_file():
    files = {
        "MEMORY.md": "- Renamed `Courier` to `Dispatcher`\n",
        "mail.md": "- Every letter passes through `Courier.send`, which signs and logs it\n",
    }
    [finding] = dreamed(files)[0].findings
    assert finding.message.endswith("one renames Courier, which the other still names.")


def test_two_releases_of_a_platform_conflict_unless_each_has_its_place():
    index = "## Stack\n- React 18 with hooks\n## Forms\n- Actions come from React 19\n"
    [finding] = dreamed(index)[0].findings
    assert finding.message.endswith("disagree: React 18 against React 19.")
    assert kinds(dreamed(index.replace("Stack", "Mobile").replace("Forms", "Web"))[0]) == []


def test_what_is_ticked_off_conflicts_with_its_place_among_the_plans():
    index = (
        "## Parts\n- ✅ **Gift cards**: sold at the till\n## Planned\n- **Gift cards**: by May\n"
    )
    [finding] = dreamed(index)[0].findings
    assert finding.message.endswith("disagree: done against still to do.")


def test_each_numbered_case_may_carry_the_same_line():
    assert kinds(dreamed(f"## Case 1\n- {FACT}\n## Case 2\n- {FACT}\n")[0]) == []


def test_an_upgrade_finds_the_old_release_by_the_platform_alone():
    index = "- The shop runs Rails 6.1 behind a mail queue\n- Upgraded to Rails 7.2 at Easter\n"
    [finding] = dreamed(index)[0].findings
    assert finding.message.endswith("disagree: 6.1 against 7.2.")
