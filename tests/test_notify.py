import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from support import write

from nightfold.dream import dream
from nightfold.memory.store import open_store
from nightfold.morning.notify import after_tick
from nightfold.proposals.records import Event
from nightfold.proposals.state import State, save

DAY = timedelta(days=1)
KEY = "ghp_" + "k3Vq9ZpL2mXw7RtY5bNc8HdF4gJs6AeU1oQi"


def at(hour, minute=0):
    return datetime(2026, 6, 15, hour, minute).astimezone()  # a Monday


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_down = self.path in self.server.down
        if not is_down:
            self.server.got.setdefault(self.path, []).append(message["message"])
        self.send_response(503 if is_down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def inbox(home, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Inbox) as server:
        server.got, server.down = {}, set()

        def configure(more="", **topics):
            base = f"json://ana:tulip-door@127.0.0.1:{server.server_port}"
            keys = [f"{k} = {json.dumps([base + path for path in v])}" for k, v in topics.items()]
            write(home, {"nightfold/config.toml": "\n".join(["[notify]", *keys, more])})

        server.configure = configure
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def memory(store):
    return open_store(write(store, {"MEMORY.md": "- Use pnpm\n- Use pnpm\n"}))


def test_with_no_target_nothing_is_created(home):
    assert after_tick(at(10)) == []
    assert not (home / "nightfold").exists()


@pytest.mark.parametrize(
    ("hours", "ticks", "sent"),
    [
        ("", [at(3), at(8, 59), at(9), at(15), at(23) + DAY, at(11) + 2 * DAY], [0, 0, 1, 1, 1, 2]),
        (
            '[hours]\nstart = "07:00"',
            [at(6), at(7), at(9), at(9) + 5 * DAY, at(7) + 7 * DAY],
            [0, 1, 1, 1, 2],
        ),
    ],
)
def test_the_digest_comes_once_a_working_day_and_never_at_night(inbox, hours, ticks, sent):
    inbox.configure(hours, digest=["/a"])
    for now, count in zip(ticks, sent, strict=True):
        assert after_tick(now) == []
        assert len(inbox.got.get("/a", [])) == count


@pytest.mark.parametrize(("command", "status"), [("adopt", "adopted"), ("reject", "rejected")])
def test_ticks_at_once_send_one_digest_whose_commands_work(inbox, memory, cli, command, status):
    inbox.configure(digest=["/a"])
    dream(memory, now=at(3))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(after_tick, [at(9)] * 4)) == [[]] * 4
    [message] = inbox.got["/a"]
    [line] = [line for line in message.splitlines() if f"nightfold {command}" in line]
    cli(*shlex.split(line)[1:])
    assert State(memory).proposal().status == status


def test_only_the_target_that_failed_is_tried_again_and_no_url_shows(inbox, home, capfd):
    inbox.configure(digest=["/a", "/b"])
    inbox.down = {"/b"}
    assert after_tick(at(9)) == [
        "Target 2 of `notify.digest` took no message. The next tick tries again."
    ]
    assert "tulip" not in str(capfd.readouterr()) + (home / "nightfold/outbox.json").read_text()
    inbox.down = set()
    assert after_tick(at(10)) == []
    assert {path: len(got) for path, got in inbox.got.items()} == {"/a": 1, "/b": 1}


def test_a_malformed_target_is_named_by_its_place(home):
    write(home, {"nightfold/config.toml": '[notify]\ndigest = ["tulip-door"]'})
    assert after_tick(at(9)) == [
        "Target 1 of `notify.digest` is no Apprise URL. Correct it in the settings."
    ]


def test_a_run_of_failures_is_told_once_and_masked(inbox, memory):
    inbox.configure(digest=["/digest"], failures=["/failures"])
    state = State(memory)
    for night, fails in enumerate([True, True, False, True]):
        now = at(3) + night * DAY
        proposal = dream(memory, replace_pending=True, now=now).proposal
        if fails:
            state.record(Event(now, "failed", proposal.id, f"Refused {KEY} in round {night}"))
        after_tick(now)
    assert list(inbox.got) == ["/failures"]
    first, second = inbox.got["/failures"]
    assert "round 0" in first
    assert "round 3" in second
    assert KEY[4:] not in first


def test_a_killed_dream_is_told_once(inbox, memory):
    inbox.configure(failures=["/failures"])
    dream(memory, now=at(1))
    save(State(memory).folder / "dreaming.json", at(3))
    after_tick(at(4))
    after_tick(at(5))
    [message] = inbox.got["/failures"]
    assert "stopped before its end" in message
