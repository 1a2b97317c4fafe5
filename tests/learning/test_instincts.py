import json
from datetime import UTC, date, datetime, timedelta

import pytest
import yaml
from click.testing import CliRunner
from support import TODAY, git, read, snapshot_of, write

from nightfold.audit import audit
from nightfold.cli import commands
from nightfold.dream import dream
from nightfold.insights.insight import listed
from nightfold.insights.reconcile import Door
from nightfold.learning.everywhere import global_lessons, is_global
from nightfold.learning.instincts import (
    confidence,
    fade,
    fixes,
    keep_current,
    signal_of,
    top,
)
from nightfold.learning.promotion import Promotion
from nightfold.ledger import open_ledger
from nightfold.memory.project import Project
from nightfold.memory.store import open_store
from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.tidy import patterns
from nightfold.tidy.context import Context
from nightfold.transcripts.turns import Turn

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)
ACTIVE = "instincts/active.yml"
THEIRS = """\
# Kept by the team
- id: quiet-logs
  trigger: when: the log is noisy
  confidence: 0.7  # agreed
  evidence:
    - confidence: 0.1
  last_seen: 2026-02-01

- id: old-habit
  confidence: 0.3
  last_seen: "2026-03-01T09:00:00Z"
"""


def see(ledger, *days_ago, project="/shop", wrong="npm test", right="pnpm test", now=NOW):
    for days in days_ago:
        at, talk = now - timedelta(days), f"{project}{days}"
        pair = ((wrong, "not found"), (right, None))
        [fix] = fixes(Turn(c, "tool", c, at, talk, str(project), "claude", e) for c, e in pair)
        signal, provenance = signal_of(fix, str(project))
        Door(ledger).reconcile(signal, provenance=provenance, now=now)


def dreamed(snapshot, find, today=TODAY, **context):
    proposal = propose(snapshot, Context(today, **context), NOW, passes=[find])
    assert not proposal.withheld
    return draft(snapshot, proposal.changes, today).snapshot


def repository(folder, *paths):
    folder.mkdir()
    git(folder, "init")
    for path in paths:
        git(write(folder, {path: folder.name}), "add", ".")
        git(folder, "commit", "-m", path)
    return folder


def test_confidence_grows_with_conversations_and_falls_with_time(ledger):
    see(ledger, 1)
    assert top(ledger, "/shop", TODAY, 5) == []
    see(ledger, 0, 0)
    [instinct] = top(ledger, "/shop", TODAY, 5)
    later = [confidence(instinct, TODAY + timedelta(days)) for days in (0, 59, 60, 180)]
    assert later == [0.5, 0.5, 0.4, 0.2]
    assert top(ledger, "/blog", TODAY, 5) == []


def test_different_fixes_stay_different_instincts(ledger):
    pairs = [
        ("npm test", "pnpm test"), ("pnpm test", "npm test"), ("npm test", "yarn test"),
        ("npm install", "pnpm install"), ("python", "python3"), ("pytest", "uv run pytest"),
        ("pytest", "python -m pytest"), ("pytest", "pytest --no-cov"),
    ]  # fmt: skip
    for wrong, right in pairs:
        see(ledger, 1, 2, wrong=wrong, right=right)
    assert [len(x.sightings) for x in top(ledger, "/shop", TODAY, None)] == [2] * len(pairs)


def test_a_faded_instinct_is_revived_by_a_sighting(ledger):
    see(ledger, 200, 201)
    assert fade(ledger, NOW) == [x.id for x in listed(ledger, statuses=["stale"], limit=None)] != []
    see(ledger, 1)
    assert fade(ledger, NOW) == []
    assert [confidence(x, TODAY) for x in top(ledger, "/shop", TODAY, 5)] == [0.6]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_list_decays_once_and_keeps_its_other_bytes(newline):
    before = snapshot_of({ACTIVE: THEIRS.replace("\n", newline)})
    after = dreamed(before, keep_current([]))
    kept = THEIRS.partition("- id: old")[0].replace("0.7", "0.5")
    kept = kept.replace("02-01\n", "02-01\n  decayed: 2026-06-01\n")
    assert after.files[ACTIVE].decode() == kept.replace("\n", newline)
    [archived] = yaml.safe_load(after.files[f".archive/2026-06/{ACTIVE}"])
    assert (archived["id"], archived["confidence"]) == ("old-habit", 0.2)
    assert dreamed(after, keep_current([]), date(2026, 7, 30)).files == after.files
    assert b"0.4  # agreed" in dreamed(after, keep_current([]), date(2026, 7, 31)).files[ACTIVE]


@pytest.mark.parametrize("start", ["", "# None yet\n[]\n", "instincts: []", "- id: a"])
def test_an_instinct_is_appended_and_then_reinforced(ledger, start):
    snapshot = snapshot_of({ACTIVE: start})
    for days in ((3, 4), (1,)):
        see(ledger, *days)
        known = top(ledger, "/shop", TODAY, 5)
        snapshot = dreamed(snapshot, keep_current(known), records=Promotion(known).evidence)
    loaded = yaml.safe_load(snapshot.files[ACTIVE])
    [item] = [
        x for x in (loaded["instincts"] if isinstance(loaded, dict) else loaded) if "action" in x
    ]
    assert (item["action"], item["confidence"]) == ("run `pnpm test` instead", 0.6)


def test_the_list_is_adopted_and_undone_and_no_pass_reads_it(tmp_path):
    folder = write(tmp_path / ".claude/memory", {"MEMORY.md": "- Use pnpm\n", ACTIVE: THEIRS})
    before, store = read(folder), open_store(folder)
    plain = dream(store, now=NOW).proposal
    assert (plain.changes, plain.findings) == ((), ())
    dream(store, passes=[keep_current([])], now=NOW)
    CliRunner().invoke(commands, ["adopt", str(folder), "--all"], catch_exceptions=False)
    assert b"old-habit" in read(folder)[f".cache/archive/2026-06/{ACTIVE}"]
    CliRunner().invoke(commands, ["undo", str(folder)], catch_exceptions=False)
    assert read(folder) == before


def test_a_refresh_is_no_loss_but_a_deleted_rollup_is():
    before = snapshot_of({"rollups/2026-W24.md": "- Nine commits\n", ACTIVE: THEIRS})
    assert not audit(before, before.with_files(dict.fromkeys(before.files, b"- x\n"))).differences
    assert [x.kind for x in audit(before, snapshot_of({})).differences] == ["dropped"]


@pytest.mark.parametrize(
    "form",
    [
        "---\nstatus: {}\nverified_in_commits: [{}]\nrecurred_anti: {}\n---\n# Retry\n",
        "- **Status**: {}\n- **verified_in_commits**: [{}]\n- **recurred_anti:** {} # x\n",
    ],
)
def test_a_pattern_gets_the_status_that_its_record_earns(tmp_path, form):
    root = repository(tmp_path / "shop", "src/pay/a", "src/pay/b", "src/pay/c", "src/mail/d")
    a, b, c, d = git(root, "log", "--reverse", "--format=%h").split()
    for commits, violations, status in [
        ((a, b, d), 2, "established"),
        ((a, b, c), 0, "emerging"),
        ((a, a, d, "abcdef1"), 0, "emerging"),
        ((a, b, d), 3, "quarantined"),
    ]:
        old, new = (form.format(s, ", ".join(commits), violations) for s in ("emerging", status))
        snapshot = snapshot_of({"patterns/retry.md": old})
        after = dreamed(snapshot, patterns.find, project=Project(root, None))
        assert after.files["patterns/retry.md"].decode() == new


def test_two_projects_make_a_lesson_global_and_two_clones_do_not(ledger, tmp_path):
    shop, blog = repository(tmp_path / "shop", "a", "b"), repository(tmp_path / "blog", "a")
    git(tmp_path, "clone", "shop", "copy")
    git(tmp_path, "clone", "--depth=1", shop.as_uri(), "shallow")
    for name in ("shop", "copy", "shallow"):
        see(ledger, 1, 2, 3, 4, 5, project=tmp_path / name)
    see(ledger, 1, 2, 3, 4, project=blog)
    assert global_lessons(ledger, TODAY) == []
    see(ledger, 5, project=blog)
    promotion = Promotion(global_lessons(ledger, TODAY))
    after = dreamed(snapshot_of({"MEMORY.md": ""}), promotion.find, records=promotion.evidence)
    assert after.files["MEMORY.md"].count(b"Run `pnpm test`, not `npm test`.") == 1


def test_only_what_loads_in_every_project_is_global(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "mine"))
    write(tmp_path, {"mine/CLAUDE.md": "- Be brief\n", "shop/.claude/CLAUDE.md": "- Be brief\n"})
    assert is_global(open_store(tmp_path / "mine/CLAUDE.md"))
    assert not is_global(open_store(tmp_path / "shop/.claude/CLAUDE.md"))


def test_the_command_lists_the_instincts_of_the_stores_project(tmp_path):
    root = repository(tmp_path / "shop", ".claude/memory/MEMORY.md")
    see(open_ledger(), 1, 2, project=root, now=datetime.now(UTC))
    shown = CliRunner().invoke(commands, ["instincts", str(root / ".claude/memory"), "--json"])
    [row] = json.loads(shown.stdout)["instincts"]
    assert (row["trigger"], row["confidence"]) == ("about to run `npm test`", 0.5)


def test_an_addition_to_a_tracked_list_is_accepted_by_itself(ledger, tmp_path):
    root = repository(tmp_path / "shop", ".claude/memory/MEMORY.md")
    git(write(root / ".claude/memory", {ACTIVE: "[]\n"}), "add", ".")
    git(root, "commit", "-m", "Start the list")
    see(ledger, 1, 2)
    known, store = top(ledger, "/shop", TODAY, 5), open_store(root / ".claude/memory")
    night = dream(store, passes=[keep_current(known)], evidence=Promotion(known).evidence, now=NOW)
    assert [(x.kind, x.by_itself) for x in night.proposal.changes] == [("add", True)]


def test_no_pass_tidies_a_rollup():
    page = "# Week\n\n- Shipped [the basket](gone.md) yesterday\n- Nine commits\n- Nine commits\n"
    files = {"MEMORY.md": "- [Tools](tools.md)\n", "tools.md": "Use pnpm.\n"}
    snapshot = snapshot_of({**files, "rollups/2026-W24.md": page, "rollups/2026-Q2.md": page})
    proposal = propose(snapshot, Context(TODAY), NOW)
    assert (proposal.changes, proposal.findings, proposal.withheld) == ((), (), ())
