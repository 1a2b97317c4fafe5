"""Real processes, stopped dead or starved of disk at each step of a write."""

import itertools
import os
import shutil
import signal
import sys
import threading
from functools import partial

import pytest
from support import read, work_log, write

from nightfold.dream import dream
from nightfold.errors import BadInput, Refused
from nightfold.memory.store import open_store
from nightfold.proposals import adopt, history, undo
from nightfold.proposals.state import State
from nightfold.tidy import repeats

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

FILES = {"MEMORY.md": "# Memory\n\n" + work_log(5) + "## Tools\n- Use pnpm\n- Use pnpm\n"}
WRITES = ("os.rename", "os.remove", "os.rmdir", "os.link", "open")


@pytest.fixture(autouse=True)
def _without_waiting_for_the_disk(monkeypatch):
    """A killed process loses nothing that the kernel holds, so syncing would only be slow."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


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


def attempts(tmp_path, action):
    """Yield each step's number with the same store, put back as it was before the action."""
    store = ready(tmp_path / "memory", action)
    kept = {folder: read(folder) for folder in (store.root, State(store).folder)}
    action(store)  # so that no child has to import or compile anything
    for step in itertools.count():
        for folder, files in kept.items():
            shutil.rmtree(folder)
            write(folder, files)
        yield step, store


@pytest.mark.parametrize("action", [adopt, undo])
def test_a_kill_at_any_step_leaves_before_or_after(tmp_path, action):
    outcomes = []
    for step, store in attempts(tmp_path, action):
        before = read(store.root)
        code = in_child(partial(action, store), at_step(step, die))
        history(store)
        outcomes.append(read(store.root))
        if code >= 0:
            break
    order = [[before, outcomes[-1]].index(files) for files in outcomes]
    assert (code, order, set(order)) == (0, sorted(order), {0, 1})


def append(path, line="- Written at the worst moment\n"):
    with path.open("a") as file:
        file.write(line)


def prepend(path):
    path.write_text("- Written at the worst moment\n" + path.read_text())


def assert_whole(store):
    files = read(store.root)
    everything = b"".join(files.values())
    assert everything.count(b"worst moment") == 1
    assert everything.count(b"Renamed helper") == 5 * 4
    assert all(path.endswith(".md") for path in files)


@pytest.mark.parametrize(("action", "edit"), [(adopt, append), (undo, prepend)])
def test_a_line_written_at_any_step_survives(tmp_path, action, edit):
    for step, store in attempts(tmp_path, action):
        index = store.root / "MEMORY.md"
        assert in_child(partial(action, store), at_step(step, partial(edit, index))) == 0
        if b"worst moment" not in b"".join(read(store.root).values()):
            break
        assert_whole(store)
    assert step > 20


@pytest.mark.parametrize(("action", "edit"), [(adopt, append), (adopt, prepend), (undo, append)])
def test_a_line_written_just_before_the_rename_survives_any_kill_after_it(tmp_path, action, edit):
    def write_then_die(path, step):
        wrote = []

        def hook(event, arguments):
            if event == "os.rename" and str(path) in arguments[:2] and not wrote:
                wrote.append(edit(path))
                at_step(step, die)()

        sys.addaudithook(hook)

    for step, store in itertools.islice(attempts(tmp_path, action), 24):
        # An undo removes the topic file, where an adoption replaces the index.
        name = "MEMORY.md" if action is adopt else min(read(store.root).keys() - {"MEMORY.md"})
        assert (
            in_child(partial(action, store), partial(write_then_die, store.root / name, step)) < 0
        )
        history(store)
        assert_whole(store)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_an_agent_that_opened_the_old_file_is_waited_for(store):
    memory = ready(store, adopt)
    file = (store / "MEMORY.md").open("a")
    file.write("- Written at the worst moment\n")
    flushing = threading.Timer(0.4, file.close)
    flushing.start()
    adopt(memory)
    flushing.join()
    assert_whole(memory)


def test_a_state_file_with_bytes_that_are_no_text_is_named(store):
    memory = ready(store, undo)
    path = State(memory).folder / "history.json"
    path.write_bytes(path.read_bytes().replace(b'"summary": "', b'"summary": "\xff'))
    with pytest.raises(BadInput, match=r"history\.json is damaged"):
        history(memory)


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
