import json
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from support import git, read, work_log, write

from nightfold.dream import dream
from nightfold.memory.locating.places import slug
from nightfold.memory.store import open_store
from nightfold.overnight.facts import facts_of
from nightfold.overnight.tick import tick, when
from nightfold.proposals import review
from nightfold.proposals.adoption import adopt
from nightfold.proposals.reversal import undo
from nightfold.proposals.state import State
from nightfold.schedule.activity import last_fired
from nightfold.schedule.leases import lease

INDEX = "# Memory\n\n- Never deploy on Fridays.\n\n" + work_log(45)


def later(days):
    return datetime.now().astimezone() + timedelta(days)


def configure(home, text):
    write(home / "nightfold", {"config.toml": text})


def project(home, name="app", inside=False):
    root = write(home / name, {"README.md": "An app.\n"})
    git(root, "init")
    folder = root / ".claude/memory" if inside else home / f".claude/projects/{slug(root)}/memory"
    return open_store(write(folder, {"MEMORY.md": INDEX}))


def converse(home, name, at, turns=1, text="What does this function return?"):
    said = {
        "type": "user",
        "sessionId": name,
        "cwd": str(home / "app"),
        "timestamp": at.isoformat(),
    }
    message = {"role": "user", "content": text}
    lines = (json.dumps({**said, "uuid": f"{name}-{n}", "message": message}) for n in range(turns))
    write(
        home / ".claude/projects" / slug(home / "app"), {f"{name}.jsonl": "\n".join(lines) + "\n"}
    )


def test_conversations_not_turns_are_counted_without_any_hook(home):
    store = project(home)
    converse(home, "long", later(-1), turns=9)
    converse(home, "going", later(0))
    facts = facts_of(store, later(0))
    assert (facts.conversations, facts.live) == (2, 1)
    assert not (home / "nightfold").exists()


def test_one_store_that_fails_does_not_stop_the_rest(home, cli):
    broken, sound = project(home, "a"), project(home, "b")
    write(State(broken).folder, {"history.json": "{"})
    configure(home, "[schedule]\nmin_conversations = 0")
    told = {x["store"]: x["status"] for x in cli("tick", "--json", status=1)["stores"]}
    assert told == {str(broken.path): "failed", str(sound.path): "dreamed"}
    assert cli("tick", sound.path) == ""
    assert "timer" in last_fired()


def test_a_deferred_run_costs_nothing(home, monkeypatch):
    store, now = project(home), later(2)
    monkeypatch.setattr("nightfold.overnight.tick.LEASE_WAIT", 0)
    with lease(State(store).folder.name, wait=0):
        assert tick([store], now)[0].status == "deferred"
    assert tick([store], now)[0].status == "dreamed"


def test_a_killed_dream_counts_for_its_own_night_and_blocks_no_other(home):
    store, now = project(home), later(2)
    script = (
        "import os, sys, datetime, nightfold.dream as d, nightfold.overnight.tick as t\n"
        "d.learn = lambda *_: os.kill(os.getpid(), 9)\n"
        "t.tick(t.every_store(), datetime.datetime.fromisoformat(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, now.isoformat()]).returncode == -9
    assert "budget" in when(store, now).reason
    assert tick([store], later(3))[0].status == "dreamed"
    assert [event.kind for event in review.history(store)] == ["failed", "dream"]


def test_a_week_old_proposal_is_replaced_and_its_decisions_stand(home):
    store = project(home)
    first = dream(store).proposal
    kept, dropped = [change.id for change in first.changes if change.kind == "archive"][:2]
    review.accept(store, kept)
    review.reject(store, [dropped])
    grown = "".join(f"- Port {8000 + n} serves tenant {n}.\n" for n in range(30))
    write(store.root, {"MEMORY.md": f"{INDEX}## Ports\n{grown}"})  # so the fit has to move more
    assert dream(store, now=later(6)).was_pending
    assert tick([store], later(6))[0].reason == "A proposal is pending."
    assert tick([store], later(9))[0].status == "dreamed"
    fresh = State(store).proposal()
    assert fresh.id != first.id
    assert kept in fresh.accepted
    assert dropped not in {change.id for change in fresh.changes}
    adoption = adopt(store)
    assert kept in {change.id for change in adoption.changes}
    assert not adoption.skipped


def test_nothing_is_adopted_unless_chosen_and_a_tracked_store_must_be_named(home):
    store = project(home, inside=True)
    git(home / "app", "add", "-f", ".")
    git(home / "app", "commit", "-m", "Add memory")
    configure(home, 'adopt = "safe"')
    assert tick([store], later(2))[0].status == "dreamed"
    assert read(store.root) == {"MEMORY.md": INDEX.encode()}
    configure(home, f"[schedule]\nmin_conversations = 0\n[stores.'{store.path}']\nadopt = 'safe'")
    assert tick([store], later(4))[0].adopted
    assert len((store.root / "MEMORY.md").read_text().splitlines()) <= 200


@pytest.mark.parametrize("curator", ["", "[curator]\nmodels = ['claude']\nprompt = 'gone.md'"])
def test_safe_adoption_refits_even_if_the_curator_fails(home, curator):
    store = project(home)
    configure(home, f'adopt = "safe"\n{curator}')
    assert tick([store], later(2))[0].status == ("failed" if curator else "dreamed")
    assert len((store.root / "MEMORY.md").read_text().splitlines()) <= 200
    assert when(store, later(5)).reason == "Nothing is new since the last dream."


def test_what_the_owner_undid_is_not_adopted_again_unattended(home):
    store = project(home)
    configure(home, 'adopt = "safe"\n[schedule]\nmin_conversations = 0')
    assert tick([store], later(2))[0].adopted
    undo(store)
    assert tick([store], later(4))[0].status == "dreamed"
    assert read(store.root) == {"MEMORY.md": INDEX.encode()}


def test_a_dream_never_starts_a_dream(home, monkeypatch):
    store = project(home)
    monkeypatch.setenv("NIGHTFOLD_DREAMING", "1")
    assert tick([store], later(2))[0].status == "deferred"
    assert review.history(store) == []


@pytest.mark.parametrize("files", [{}, {"docs/adr/0001-queue.md": "# Use a queue\n\nAccepted.\n"}])
@pytest.mark.parametrize("by", ["tick", "hook", "dream", "dream ."])
def test_a_project_with_no_memory_yet_gets_its_first_lesson(home, cli, monkeypatch, by, files):
    from nightfold.overnight.jobs.work import handle

    root = write(home / "app", {"README.md": "An app.\n", "package.json": "{}", **files})
    git(root, "init")
    configure(home, "[schedule]\nmin_conversations = 2")
    for days in (1, 2):
        converse(home, f"s{days}", later(-days), text="No, always use pnpm here, never npm.")
    memory = home / f".claude/projects/{slug(root)}/memory"
    cli("status")
    assert not memory.exists()
    if by.startswith("dream"):
        monkeypatch.chdir(root)
    handle("stop", root, "") if by == "hook" else cli(*by.split())
    assert not list(memory.iterdir())
    monkeypatch.chdir(root)
    cli("adopt", "--all")
    assert "pnpm" in (memory / "MEMORY.md").read_text()


def test_a_project_that_keeps_its_memory_elsewhere_gets_no_second_store(home, cli):
    store = project(home, inside=True)
    converse(home, "s", later(-1))
    assert [x["store"] for x in cli("tick", "--json")["stores"]] == [str(store.path)]
    assert not list(home.glob(".claude/projects/*/memory"))


def test_a_folder_that_holds_only_a_store_names_that_store(home, cli):
    dream(open_store(write(home / "bare/.claude/memory", {"MEMORY.md": INDEX})))
    assert [event["kind"] for event in cli("history", home / "bare", "--json")] == ["dream"]
    (home / "bare/notes").mkdir()
    assert "is empty" in cli("history", home / "bare/notes", status=1)


def test_a_tick_says_what_it_could_not_send(home, cli):
    store = project(home)
    with (
        pytest.raises(OSError, match="Disk"),
        State(store).locked(),
        State(store).dreaming(later(0)),
    ):
        raise OSError("Disk full")
    configure(home, '[notify]\nfailures = ["tulip-door"]')
    [line] = cli("tick", "--json")["unsent"]
    assert "Target 1 of `notify.failures`" in line


def test_a_named_folder_of_notes_is_the_store_and_gets_no_other(home, cli):
    root = write(home / "app", {"notes.md": "- Use pnpm\n"})
    converse(home, "s1", later(-1))
    assert cli("dream", root, "--json")["store"] == str(root)
    assert not (home / f".claude/projects/{slug(root)}/memory").exists()
