import subprocess
from datetime import UTC, datetime

import pytest
from support import TODAY, git, snapshot_of, write

from nightfold.memory.project import Project
from nightfold.memory.time.dating import Dating
from nightfold.planning import propose
from nightfold.proposals.draft import draft
from nightfold.tidy import links, repository
from nightfold.tidy.context import Context

NOW = datetime(2026, 6, 15, tzinfo=UTC)
FILES = ["src/cart.py", "src/tax.py", "src/keep.py", "jobs/mail.py", "docs/setup.md", "out/app.js"]


def commit(folder, files):
    git(write(folder, files), "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Work")
    return git(folder, "rev-parse", "HEAD")[:7]


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    git(root, "init")
    tasks = {"package.json": '{"scripts": {"lint": "a", "e2e": "b"}}', "Makefile": "seed all:\n"}
    commit(root, {path: f"{path}\n" * 9 for path in FILES} | tasks)
    git(root, "rm", "src/tax.py", "out/app.js")
    git(root, "mv", "jobs", "workers")
    git(root, "mv", "docs/setup.md", "docs/first steps.md")
    tasks = {"package.json": '{"scripts": {"lint": "a"}}', "Makefile": "all:\n"}
    commit(root, {".gitignore": "out/\n", **tasks})
    git(root, "tag", "cleanup")
    for old, new in [("cart", "bag"), ("bag", "trolley"), ("trolley", "tote"), ("tote", "basket")]:
        git(root, "mv", f"src/{old}.py", f"src/{new}.py")
        commit(root, {})
    for branch, how in [("feat/gone", "--no-ff"), ("feat/quick", "--ff"), ("feat/open", None)]:
        git(root, "switch", "-c", branch)
        commit(root, {f"{branch}.txt": branch})
        git(root, "switch", "main")
        if how:
            git(root, "merge", how, "--no-edit", branch)
    git(root, "branch", "-d", "feat/gone")
    git(root, "branch", "feat/fresh")
    return write(root, {"scratch.txt": "untracked"})


def dreamt(root, text, path="MEMORY.md"):
    snapshot = snapshot_of({path: text})
    context = Context(TODAY, Project(root, "memory"))
    proposal = propose(snapshot, context, NOW, passes=[links.find, repository.find])
    assert not proposal.withheld
    return proposal, draft(snapshot, proposal.changes, TODAY).snapshot.files[path].decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- See `src/cart.py:12`, not src/cart.pyi", "- See `src/basket.py:12`, not src/cart.pyi"),
        ("- 购物车在src/cart.py里", "- 购物车在src/basket.py里"),
        ("- Jobs go in `./jobs/`", "- Jobs go in `./workers/`"),
        ("- Read [this](../docs/setup.md#db)", "- Read [this](../docs/first%20steps.md#db)"),
    ],
)
def test_a_renamed_path_is_followed_to_where_it_is_now(repo, before, after):
    proposal, text = dreamt(repo, before)
    (change,) = proposal.changes
    assert (text, change.kind, change.safe, proposal.findings) == (after, "relink", False, ())
    assert git(repo, "cat-file", "-t", change.citations[0].source[4:]) == "commit"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("- Rates are in `src/tax.py`\n- Test src/tax.py first", "dead-path"),
        ("- Run `npm run e2e` before a release", "stale"),
        ("```\npnpm e2e\n```", "stale"),
        ("- Fill the database with `make seed`", "stale"),
    ],
)
def test_what_a_commit_removed_is_reported_once_with_the_commit(repo, text, kind):
    (finding,) = dreamt(repo, text)[0].findings
    assert finding.kind == kind
    assert git(repo, "rev-parse", "cleanup")[:7] in finding.message


@pytest.mark.parametrize(
    "text",
    [
        "- `src/keep.py` does not exist yet",
        "- There is no `package.json`.",
        "- Coupons: in progress on `feat/gone`",
        "## In progress\n- Coupons (branch feat/quick)",
    ],
)
def test_a_claim_that_the_repository_has_overtaken_is_stale(repo, text):
    assert [finding.kind for finding in dreamt(repo, text)[0].findings] == ["stale"]


@pytest.mark.parametrize(
    "text",
    [
        "- The bundle is `out/app.js`; `src/never.py` and `/etc/hosts` matter too",
        "- `src/tax.py` was deleted; do not look for it",
        "- `src/cart.py` → `src/basket.py`",
        "- `src/tax.py` 已删除",
        "## Changelog\n- 2026-01-02: rounded cents in `src/tax.py`",
        "- Upstream has https://example.com/src/tax.py and `vendor/src/tax.py`",
        "- Run `npm run lint`, `npm run unheard-of` and `make all`; make seed data small",
        "- If `src/keep.py` does not exist, stop",
        "- `src/keep.py` does not exist in the image",
        "- `scratch.txt` does not exist",
        "- In progress: `feat/open` and `feat/fresh`",
        "- Coupons came from `feat/gone`",
    ],
)
def test_nothing_is_raised_without_evidence_of_a_mistake(repo, text):
    proposal, _ = dreamt(repo, text)
    assert (proposal.changes, proposal.findings) == ((), ())


def test_a_log_keeps_the_paths_of_its_day(repo):
    proposal, _ = dreamt(repo, "- Look at `src/cart.py`, `src/tax.py`", "logs/monday.md")
    assert (proposal.changes, proposal.findings) == ((), ())


def test_git_is_asked_in_bulk_and_only_about_what_is_missing(repo, monkeypatch):
    calls, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: calls.append(a) or run(*a, **k))
    dreamt(repo, "- See `src/keep.py` and run `npm run lint`")
    assert calls == []
    dreamt(repo, "".join(f"- See `src/m{n}.py`\n" for n in range(50)) + "- See `src/cart.py`")
    assert 0 < len(calls) <= 5


def test_a_shallow_clone_or_no_git_raises_nothing(repo, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--depth=1", repo.as_uri(), "shallow")
    assert dreamt(tmp_path / "shallow", "- See `src/tax.py`")[0].findings == ()
    monkeypatch.setenv("PATH", "")
    assert dreamt(repo, "- See `src/tax.py`")[0].findings == ()


def test_a_repository_cannot_make_git_run_its_commands(tmp_path):
    root = write(tmp_path / "project", {"a/b.py": "b", ".gitattributes": "* diff=own"})
    git(root, "init")
    commit(root, {"MEMORY.md": "- See `a/b.py`"})
    git(root, "rm", "a/b.py")
    commit(root, {})
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv"):
        git(root, "config", key, f"touch {tmp_path / 'ran'} #")
    assert len(dreamt(root, "- See `a/b.py`")[0].findings) == 1
    assert Dating(root=root).is_tracked("MEMORY.md")
    assert not (tmp_path / "ran").exists()


def test_a_target_that_many_notes_miss_is_one_finding():
    files = {f"{name}.md": "- [Retries](retry-policy.md)" for name in "abc"}
    snapshot = snapshot_of({**files, "retry-policy-2.md": "Three times."})
    (finding,) = links.find(snapshot, Context(TODAY))
    assert [address.path for address in finding.entries] == list(files)
    assert "retry-policy-2.md" in finding.message
