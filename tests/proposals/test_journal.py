"""Real processes, stopped dead or starved of disk at each step of a write."""

import itertools
import os
import signal

import pytest
from support import read, work_log, write

from nightfold.dream import dream
from nightfold.errors import Refused
from nightfold.memory.store import open_store
from nightfold.proposals import adopt, history, undo
from nightfold.proposals.state import State
from nightfold.tidy import repeats

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

FILES = {"MEMORY.md": "# Memory\n\n" + work_log(5) + "## Tools\n- Use pnpm\n- Use pnpm\n"}
WRITES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "open")


def in_child(action, prepare):
    """Return the exit code of a process that runs `action`; 2 if that was refused."""
    if (child := os.fork()) == 0:
        code = 1
        try:
            prepare()
            action()
            code = 0
        except Refused:
            code = 2
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def at_step(step, effect):
    """Run `effect` just before the process's nth change to the file system."""
    import sys

    steps = itertools.count()

    def hook(event, arguments):
        writes = event in WRITES and (event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and next(steps) == step:
            effect()

    return lambda: sys.addaudithook(hook)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def ready(folder, action):
    store = open_store(write(folder, FILES), budget="20")
    dream(store, passes=[repeats.find])
    if action is undo:
        adopt(store)
    return store


@pytest.mark.parametrize("action", [adopt, undo])
def test_a_kill_at_any_step_leaves_before_or_after(tmp_path, action):
    model = ready(tmp_path / "model", action)
    before = read(model.root)
    action(model)
    after, outcomes = read(model.root), []
    for step in itertools.count():
        store = ready(tmp_path / str(step), action)
        if in_child(lambda store=store: action(store), at_step(step, die)) == 0:
            break
        history(store)
        outcomes.append([before, after].index(read(store.root)))
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


@pytest.mark.parametrize("then_die", [False, True])
def test_a_line_appended_at_any_step_survives(tmp_path, then_die):
    for step in itertools.count():
        store = ready(tmp_path / str(step), adopt)

        def append(store=store):
            with (store.root / "MEMORY.md").open("a") as index:
                index.write("- Written at the worst moment\n")
            (store.root.parent / f"{store.root.name}.wrote").touch()
            if then_die:
                die()

        in_child(lambda store=store: adopt(store), at_step(step, append))
        if not (tmp_path / f"{step}.wrote").exists():
            break
        history(store)
        everything = b"".join(read(store.root).values())
        assert everything.count(b"worst moment") == 1
        assert everything.count(b"Renamed helper") == 5 * 4
    assert step > 10


@pytest.mark.parametrize("limit", [0, 500, 2_000])
def test_running_out_of_space_changes_nothing(store, limit):
    import resource

    memory = ready(store, adopt)
    before = read(store)

    def starve():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert in_child(lambda: adopt(memory), starve) == 2
    assert (read(store), os.listdir(store)) == (before, ["MEMORY.md"])
    assert adopt(memory).written


def test_one_command_at_a_time_under_a_lock_that_dies_with_its_process(store, monkeypatch):
    monkeypatch.setattr("nightfold.proposals.state.LOCK_WAIT", 0.05)
    memory = open_store(write(store, FILES))
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        with State(memory).locked():
            os.write(writing, b"!")
            signal.pause()
    os.read(reading, 1)
    with pytest.raises(Refused, match="Another Nightfold command"):
        dream(memory)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    assert dream(memory).proposal.changes


def test_a_dream_that_is_killed_or_fails_shows_in_the_history(store):
    memory = open_store(write(store, FILES))
    in_child(lambda: dream(memory, passes=[lambda *_: die()]), lambda: None)
    [state] = State.known()
    assert state.was_cut_short()
    with pytest.raises(ZeroDivisionError):
        dream(memory, passes=[lambda *_: [1 / 0]])
    assert not state.was_cut_short()
    assert [event.summary for event in state.history()] == [
        "It was stopped before its end.",
        "division by zero",
    ]
