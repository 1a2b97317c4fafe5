import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import select, update
from support import git, read, signal, write

from nightfold.fence import Caller
from nightfold.insights.curation import Actor, supersede
from nightfold.insights.insight import listed
from nightfold.insights.reconcile import Door
from nightfold.insights.signals import Provenance
from nightfold.ledger import tables
from nightfold.team.wiki import Promoted, promote

NOW = datetime(2026, 6, 20, 23, tzinfo=UTC)
CLAIM = "The nightly export drops rows that hold a tab"
FALSIFIER = "a file with every input line present"
GH = """#!/bin/sh
case "$2" in
  create) echo create >> "$HOME/requests"; echo https://forge.example/pull/1;;
  list) if [ -f "$HOME/requests" ]; then echo https://forge.example/pull/1; fi;;
esac
"""


@pytest.fixture
def door(ledger, tmp_path, monkeypatch):
    write(tmp_path, {"bin/gh": GH, "author/README.md": "# Shop\n"})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    git(tmp_path, "init", "--bare", "remote")
    git(tmp_path / "author", "init")
    publish(tmp_path, {})
    git(tmp_path, "clone", "remote", "clone")
    with ledger.writing() as connection:
        row = {"team": ledger.team, "wiki": str(tmp_path / "clone")}
        connection.execute(tables.teams.insert(), row)
    return Door(ledger)


def publish(tmp_path, files, author="bo", day="2026-05-01"):
    folder = write(tmp_path / "author", files)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Edit", f"--author={author} <{author}@example.com>", day=day)
    git(folder, "push", "../remote", "main")


def learn(door, title=CLAIM, days=(1, 2), supersedes="", **fields):
    fields = {"topic": "Exports", "falsifier": FALSIFIER, "claim": "defect", **fields}
    for day in days:
        given = signal(title, day=day, kind="lesson", scope="team", **fields)
        told = Provenance(conversation=f"talk-{day}", supersedes=supersedes)
        at = datetime(2026, 6, day, 12, tzinfo=UTC)
        decision = door.reconcile(given, provenance=told, now=at)
    return decision.insight_id


def dream(door, seat="ana"):
    return promote(door, Caller(door.ledger.team, seat, lease="night"), now=NOW)


def branches(tmp_path):
    return git(tmp_path / "remote", "branch", "--list", "nightfold/*").split()


def statuses(door):
    return [insight.status for insight in listed(door.ledger, limit=None)]


def test_a_claim_lands_as_one_commit_by_the_seat_and_leaves_the_clone_alone(door, tmp_path, home):
    clone, remote = tmp_path / "clone", tmp_path / "remote"
    for hook in ("pre-commit", "pre-push", "post-checkout"):
        write(clone, {f".git/hooks/{hook}": "#!/bin/sh\nexit 1\n"})
        (clone / ".git/hooks" / hook).chmod(0o755)
    before = read(write(clone, {"README.md": "half an edit"}))
    learn(door)
    done = dream(door)
    url = "https://forge.example/pull/1"
    assert done == Promoted(["docs/wiki/exports.md"], [], *branches(tmp_path), url)
    log = git(remote, "log", "--format=%an", "--name-only", f"main..{done.branch}")
    assert log.split() == ["ana", "docs/wiki/INDEX.md", "docs/wiki/exports.md"]
    page = git(remote, "show", f"{done.branch}:docs/wiki/exports.md")
    assert page.endswith(f"- {CLAIM} (2026-06-02; falsify: {FALSIFIER}) <!-- claim: defect -->")
    assert "local dates" in page
    assert read(clone) == before
    assert len(git(clone, "worktree", "list").splitlines()) == 1
    assert statuses(door) == ["promoted"]


def test_two_seats_at_once_and_a_third_after_a_crash_make_one_request(door, tmp_path, home):
    learn(door)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seat: dream(door, seat), ["ana", "bo"]))
    (branch,) = branches(tmp_path)
    tip = git(tmp_path / "remote", "rev-parse", branch)
    with door.ledger.writing() as connection:
        connection.execute(update(tables.insights).values(status="reconciled"))
    assert dream(door, "cy").url == "https://forge.example/pull/1"
    assert git(tmp_path / "remote", "rev-parse", branch) == tip
    assert (home / "requests").read_text() == "create\n"
    assert statuses(door) == ["promoted"]


def test_a_correction_strikes_the_old_claim_and_dates_the_new(door, tmp_path):
    old = learn(door)
    git(tmp_path / "remote", "branch", "--force", "main", dream(door).branch)
    new = learn(door, "The loader, not the exporter, loses tabbed rows", (4, 5), supersedes=old)
    supersede(door.ledger, old, new, Actor("ana", False), now=NOW)
    done = dream(door)
    changed = git(tmp_path / "remote", "diff", "--name-only", "main", done.branch)
    assert changed == "docs/wiki/exports.md"
    struck, fresh = git(tmp_path / "remote", "show", f"{done.branch}:{changed}").splitlines()[-2:]
    assert struck == f"- ~~{CLAIM} (2026-06-02; falsify: {FALSIFIER})~~ <!-- claim: defect -->"
    assert fresh.startswith("- The loader, not the exporter, loses tabbed rows (2026-06-05;")


def test_what_stays_an_insight_says_what_it_lacks(door, tmp_path):
    learn(door, falsifier="")
    learn(door, "Search takes 9 seconds on Mondays", days=[1])
    learn(door, "Billing retries a charge twice", falsifier="billing retries the charge twice.")
    left = {note.split("“")[1].split()[0]: note for note in dream(door).left}
    assert "lacks a falsifier:" in left["The"]
    assert "lacks a second sighting" in left["Search"]
    assert "more than repeat" in left["Billing"]
    assert branches(tmp_path) == []


@pytest.mark.parametrize(
    ("author", "day", "pages"),
    [("bo", "2026-05-01", 1), ("Ana", "2026-05-01", 0), ("bo", "2026-06-01", 0)],
)
def test_a_page_is_a_sighting_if_another_wrote_it_another_night(door, tmp_path, author, day, pages):
    publish(tmp_path, {"docs/wiki/ops.md": f"# Ops\n\nOn call.\n\n- {CLAIM}.\n"}, author, day)
    learn(door, days=[1])
    assert len(dream(door).pages) == len(branches(tmp_path)) == pages


def test_a_remote_that_is_down_leaves_the_claim_for_the_next_dream(door, tmp_path):
    learn(door)
    (tmp_path / "remote").rename(tmp_path / "away")
    assert "has to wait" in dream(door).left[0]
    assert statuses(door) == ["reconciled"]
    (tmp_path / "away").rename(tmp_path / "remote")
    assert dream(door).pages == ["docs/wiki/exports.md"]


def test_a_wiki_that_is_a_link_is_refused_and_audited(door, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "author/docs").symlink_to(tmp_path / "elsewhere")
    publish(tmp_path, {})
    learn(door)
    assert dream(door).pages == []
    assert list((tmp_path / "elsewhere").iterdir()) == []
    with door.ledger.reading() as connection:
        assert connection.scalar(select(tables.refusals.c.action)) == "write-file"


def test_with_no_wiki_nothing_happens(ledger):
    learn(Door(ledger))
    assert dream(Door(ledger)) == Promoted()


def test_a_request_that_gh_failed_to_open_is_opened_by_the_next_dream(door, tmp_path, home):
    learn(door)
    write(tmp_path, {"bin/gh": "#!/bin/sh\necho rate limited >&2; exit 1\n"})
    failed = dream(door)
    assert (failed.pages, statuses(door)) == ([], ["reconciled"])
    assert "is pushed, but gh failed: rate limited" in failed.left[0]
    write(tmp_path, {"bin/gh": GH})
    assert dream(door).url == "https://forge.example/pull/1"
    assert branches(tmp_path) == [failed.branch]
    assert ((home / "requests").read_text(), statuses(door)) == ("create\n", ["promoted"])
