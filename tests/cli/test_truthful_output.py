"""What a command prints is so, and what it says to run works."""

import re
import shlex

from support import write

from nightfold.memory.locating.places import slug

RULE = "- Never push to the release branch.\n"
INDEX = "# Shop\n\n## Rules\n- Always run the linter before a commit.\n"
PORT = "# Shop\n- The API port is 8080\n"


def hinted(output):
    return shlex.split(re.search(r"`nightfold ([^`]+)`", output)[1])


def test_hints_work_as_printed_on_a_named_store(cli, tmp_path):
    store = write(tmp_path / "my notes", {"MEMORY.md": INDEX + RULE})
    cli(*hinted(cli("audit", store, status=1)))
    cli(*hinted(cli("adopt", store, status=1)))
    cli(*hinted(cli("undo", store, status=1)))
    write(store, {"MEMORY.md": INDEX})
    cli(*hinted(cli("dream", store)), "--adopt")
    assert RULE in (store / "MEMORY.md").read_text()


def test_a_command_in_a_quoted_rule_is_left_as_written(cli, store):
    cli("dream", write(store, {"MEMORY.md": INDEX + "- Never run `nightfold adopt` in CI.\n"}))
    assert "`nightfold adopt` in CI" in cli("dream", write(store, {"MEMORY.md": INDEX}))


def test_a_rule_that_is_still_missing_gets_one_line_until_it_is_back(cli, store):
    cli("dream", write(store, {"MEMORY.md": INDEX + RULE}))
    assert "still missing" not in cli("dream", write(store, {"MEMORY.md": INDEX}))
    for output in (cli("dream", store), cli("audit", store)):
        assert output.count("1 rule lost earlier is still missing") == 1
        assert "tidy" not in output
        assert "release branch" not in output
    cli("restore", store, "--rules", "--adopt")
    assert "still missing" not in cli("dream", store) + cli("audit", store)


def test_check_show_and_adopt_on_a_change_that_rests_on_snapshots(cli, store):
    cli("dream", write(store, {"MEMORY.md": PORT}))
    write(store, {"MEMORY.md": PORT + "- The API port is 9090\n"})
    checked = cli("check", store)
    assert "a first dream would propose no changes" in checked
    assert "also has earlier snapshots" in checked
    assert "  MEMORY.md:2 " in cli("dream", store)
    assert "no open change is safe or accepted.\nStill open: 1 change" in cli("adopt", store)


def test_a_conflict_that_two_passes_find_is_listed_once(cli, tmp_path):
    record = "# {0}. 备份保留{1}天\n\n## Status\nAccepted\n\n## Decision\n备份保留{1}天。\n"
    files = {f"000{n}-backups.md": record.format(n, days) for n, days in ((1, 14), (2, 60))}
    findings = cli("dream", write(tmp_path / "adr", files), "--json")["findings"]
    assert [finding["kind"] for finding in findings] == ["conflict"]


def test_stores_asks_for_a_fold_only_while_there_is_something_to_fold(cli, home, store):
    old = home / ".claude/projects" / slug(home / "gone") / "memory"
    write(old, {"MEMORY.md": PORT + "- [Tax](tax.md) — rates\n", "tax.md": "Rates are rounded.\n"})
    assert "nightfold fold" in cli("stores")
    cli("fold", old, "--into", write(store, {"MEMORY.md": INDEX}), "--adopt")
    assert "nightfold fold" not in cli("stores")
    assert f"folded into {store}" in cli("stores")
    cli("undo", store)
    assert "nightfold fold" in cli("stores")
