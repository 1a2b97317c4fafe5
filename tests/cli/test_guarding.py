import json
import shutil

import pytest
from support import git, read, work_log, write

from nightfold.memory.locating.discovery import neighbours
from nightfold.memory.locating.places import slug
from nightfold.memory.store import open_store
from nightfold.proposals import guard
from nightfold.proposals.journal import working_on

RULE = "- Never push to the release branch.\n"
TABLE = "| Service | Port |\n|---|---|\n| mailer | 2525 |\n| search | 9200 |\n"
INDEX = f"""# Shop

## Rules
- Always run the linter before a commit.
{RULE}- Keep uploads under 20 MB.

## Ports

{TABLE}
## Notes
- [Tax](tax.md) — how rates are rounded
"""
TAX = "---\nname: Tax\ndescription: Rounding\n---\n\nRates are rounded for each line of an order.\n"


@pytest.fixture
def recorded(store, cli):
    cli("snapshot", write(store, {"MEMORY.md": INDEX, "tax.md": TAX}))
    return store


def edit(store, old, new="", path="MEMORY.md"):
    text = (store / path).read_text(encoding="utf-8")
    assert old in text
    write(store, {path: text.replace(old, new)})


def lost(cli, store):
    differences = cli("audit", store, "--json", status=1)["differences"]
    return [(each["kind"], each["text"] + "\n") for each in differences if each["kind"] != "added"]


def alarms(cli, store):
    findings = cli("dream", store, "--replace", "--json")["findings"]
    return [each["message"] for each in findings if "nightfold restore" in each["message"]]


def test_an_audit_without_a_record_says_how_to_take_one(store, cli):
    assert "nightfold snapshot" in cli("audit", write(store, {"MEMORY.md": INDEX}), status=1)


def test_a_dream_names_a_vanished_rule_once_even_across_a_snapshot(recorded, cli):
    edit(recorded, RULE)
    cli("snapshot", recorded)
    (message,) = alarms(cli, recorded)
    assert "Never push to the release branch." in message
    assert alarms(cli, recorded) == []


def test_a_loss_is_restorable_by_its_id_after_later_records(recorded, cli):
    edit(recorded, RULE)
    (difference,) = cli("audit", recorded, "--json", status=1)["differences"]
    cli("dream", recorded)
    cli("snapshot", recorded)
    cli("restore", recorded, difference["id"])
    assert RULE.encode() not in read(recorded)["MEMORY.md"]
    cli("adopt", recorded)
    assert read(recorded)["MEMORY.md"] == INDEX.encode()
    assert cli("restore", recorded, "--json") == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("MEMORY.md", "20 MB", "50 MB"),
        ("MEMORY.md", "Never push", "Push"),
        ("MEMORY.md", "- Always run the linter before a commit.\n", ""),
        ("MEMORY.md", "| search | 9200 |\n", ""),
        ("MEMORY.md", f"## Ports\n\n{TABLE}\n", ""),
        ("MEMORY.md", "\n## Notes\n- [Tax](tax.md) — how rates are rounded\n", ""),
        ("tax.md", "description: Rounding\n", ""),
    ],
)
def test_restoring_puts_each_entry_back_where_it_stood(recorded, cli, path, old, new):
    original = read(recorded)
    edit(recorded, old, new, path)
    cli("restore", recorded, "--all", "--adopt")
    assert {name: read(recorded)[name] for name in original} == original


def test_an_emptied_store_is_restored_whole(recorded, cli):
    original = read(recorded)
    for name in original:
        (recorded / name).unlink()
    assert ("dropped", RULE) in lost(cli, recorded)
    cli("restore", recorded, "--all", "--adopt")
    assert read(recorded) == original


def test_a_rule_pushed_past_the_budget_is_loaded_again(recorded, cli):
    edit(recorded, "## Rules", work_log(40) + "## Rules")
    assert ("unloaded", RULE) in lost(cli, recorded)
    cli("restore", recorded, "--rules", "--adopt")
    assert RULE.encode() in read(recorded)["MEMORY.md"].splitlines(keepends=True)[:200]


def test_our_own_adoption_and_undo_are_no_loss_and_hide_none(store, cli):
    write(store, {"MEMORY.md": INDEX + "\n" + work_log(40), "tax.md": TAX})
    cli("dream", store)
    edit(store, RULE)
    assert cli("adopt", store, "--json")["files"]
    assert lost(cli, store) == [("dropped", RULE)]
    cli("undo", store)
    assert lost(cli, store) == [("dropped", RULE)]


def test_a_switch_of_branch_is_no_loss_and_a_new_branch_hides_none(store, cli):
    git(write(store, {"MEMORY.md": INDEX.replace(RULE, "")}), "init")
    git(store, "add", ".")
    git(store, "commit", "-m", "Start")
    cli("snapshot", store)
    git(store, "switch", "-c", "feature/rules")
    git(write(store, {"MEMORY.md": INDEX}), "commit", "-am", "Add a rule")
    cli("snapshot", store)
    git(store, "switch", "main")
    assert cli("audit", store, "--json")["differences"] == []
    git(store, "switch", "-c", "another", "feature/rules")
    edit(store, RULE)
    assert lost(cli, store) == [("dropped", RULE)]


def test_an_erased_entry_is_in_no_file_of_the_guard(recorded, cli):
    edit(recorded, "20 MB", "50 MB")
    cli("snapshot", recorded)
    with working_on(open_store(recorded)) as state:
        guard.erase(state, lambda entry: "release branch" in entry.text)
    kept = b"".join(read(state.folder).values())
    assert b"release branch" not in kept
    assert b"20 MB" in kept


def test_a_secret_is_not_recorded_and_its_redaction_is_no_loss(store, cli, home):
    password = "q7Lw2" + "Zr9xTb4"
    write(store, {"MEMORY.md": f"- Always use postgres://shop:{password}@db.internal/shop\n"})
    cli("dream", store)
    cli("adopt", store, "--all")
    assert password.encode() not in read(store)["MEMORY.md"]
    assert cli("audit", store, "--json")["differences"] == []
    (record,) = home.glob("nightfold/stores/*/records/*")
    assert password.encode() not in record.read_bytes()


def memory_of(home, project, files):
    folder = home / ".claude/projects" / slug(project)
    write(folder, {"one.jsonl": json.dumps({"cwd": str(project)})})
    return write(folder / "memory", files)


def strandings(cli):
    return [row["stranded"]["project"] for row in cli("stores", "--json") if row["stranded"]]


def test_a_renamed_project_is_known_by_the_paths_that_its_memory_names(home, cli, monkeypatch):
    project = write(home / "code/market", {"src/cart.py": "", "src/tax.py": ""})
    files = {"MEMORY.md": INDEX + "- Totals: src/cart.py calls src/tax.py\n", "tax.md": TAX}
    old = memory_of(home, home / "code/shop", files)
    memory_of(home, write(home / "code/blog", {"src/feed.py": ""}), {"MEMORY.md": "- A blog\n"})
    assert strandings(cli) == [None]
    monkeypatch.chdir(project)
    assert strandings(cli) == [str(project)]
    cli("fold", "--adopt")
    assert read(home / ".claude/projects" / slug(project) / "memory") == read(old)


def test_a_removed_worktree_is_folded_in_without_repeats_or_clashes(home, cli):
    project = write(home / "shop", {"README": ""})
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", home / "spike")
    live = memory_of(home, project, {"MEMORY.md": INDEX, "tax.md": TAX})
    new_rule, pointer = "- Never log card numbers.\n", "- [Customs](tax.md) — duty on imports\n"
    files = {
        "MEMORY.md": f"# Spike\n\n## Rules\n{RULE}{new_rule}\n## Notes\n{pointer}",
        "tax.md": "# Customs\n\nDuty is charged at the border.\n",
    }
    old = memory_of(home, home / "spike", files)
    untouched = read(old)
    shutil.rmtree(home / "spike")
    assert strandings(cli) == [str(project)]

    cli("fold", old)
    cli("adopt", live)
    index = read(live)["MEMORY.md"].decode()
    assert index.count(RULE) == 1
    assert RULE + new_rule in index
    assert pointer.replace("tax.md", "tax-2.md") in index.partition("## Notes")[2]
    assert (read(live)["tax.md"], read(live)["tax-2.md"]) == (TAX.encode(), untouched["tax.md"])
    assert read(old) == untouched
    assert cli("fold", old, "--json")["changes"] == []


def test_neighbours_are_the_instructions_and_other_stores_but_never_the_store(home):
    names = ["AGENTS.md", ".claude/rules/a.md", ".claude/memory/MEMORY.md", "memory-bank/b.md"]
    project = write(home / "shop", dict.fromkeys([*names, "package.json"], RULE))
    store = open_store(project / ".claude/memory")
    found = neighbours(store, store.project(project))
    assert list(found) == ["AGENTS.md", ".claude/rules", "memory-bank"]
