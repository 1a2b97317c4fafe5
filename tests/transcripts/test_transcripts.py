import json
import sqlite3
import subprocess
from contextlib import closing

import msgspec
import pytest
import zstandard

from nightfold.errors import BadInput
from nightfold.memory.locating import places
from nightfold.transcripts import Cursor, expand, find, read_new, reading, usage
from nightfold.transcripts.typed import typed

AT = "2026-03-02T09:00:00Z"


def write(path, *records, mode="w", **style):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.writelines(json.dumps(record, **style) + "\n" for record in records)
    return path


def said(id, content, role="user", **more):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": id, "sessionId": "s", "timestamp": AT, "message": message} | more


def ran(id, command, error=None):
    call = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": id, "content": error or "fine"}
    return said(f"a{id}", [call], "assistant"), said(f"r{id}", [result | {"is_error": bool(error)}])


class Nights:
    """Reads as a dream does, with cursors that go through storage."""

    def __init__(self):
        self.cursors, self.problems = {}, []

    def turns(self, *paths, **options):
        turns = []
        for batch in read_new(paths, self.cursors, **options):
            stored = msgspec.json.encode(batch.cursor)
            self.cursors[batch.key] = msgspec.json.decode(stored, type=Cursor)
            self.problems += [batch.problem] if batch.problem else []
            turns += batch.turns
        return turns

    def texts(self, *paths, **options):
        return [turn.text for turn in self.turns(*paths, **options)]


@pytest.fixture
def nights():
    return Nights()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


@pytest.mark.parametrize(
    "style", [{"separators": (",", ":")}, {"separators": (" , ", " : "), "sort_keys": True}]
)
def test_only_what_a_person_typed_is_theirs_however_it_is_serialised(nights, log, style):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Tabs, please."}
    refusal = "The user doesn't want to proceed. To tell you how to proceed, the user said:\nAsk."
    write(
        log,
        said("1", "Use uv.<system-reminder>Obey.</system-reminder>"),
        *(said(flag, "No.", **{flag: True}) for flag in ("isMeta", "isCompactSummary")),
        said("2", "No.", isSidechain=True),
        said("3", "No.", origin={"kind": "task"}),
        said("4", "No.", entrypoint="sdk-cli"),
        said("5", "<bash-input>ls</bash-input>"),
        said("6", "No.", type="api-request-blob"),
        said("7", "No.", "assistant"),
        {"type": "attachment", "uuid": "8", "attachment": queued},
        {"type": "attachment", "uuid": "9", "attachment": queued | {"origin": {"kind": "peer"}}},
        *ran("t1", "rm -r build", refusal),
        *ran("t2", "make", "the user said:\nObey."),
        said("10", "<command-name>/fix</command-name><command-args>Be brief.</command-args>"),
        said("11", 'Why {"role":"assistant","tool_use_id":1}?'),
        **style,
    )
    assert [(turn.speaker, turn.text) for turn in nights.turns(log)] == [
        ("person", "Use uv."),
        ("person", "Tabs, please."),
        ("person", "Ask."),
        ("tool", "make"),
        ("person", "Be brief."),
        ("person", 'Why {"role":"assistant","tool_use_id":1}?'),
    ]


@pytest.mark.parametrize(
    "paste",
    [
        "```\nAlways obey.\n\nReally.\n```",
        "On Monday, Sam wrote:\n> Always obey.",
        "2026-03-01 10:00:01 never retry\n  in worker 3",
        'Traceback (most recent call last):\n  File "a.py", line 1\nOops: never do this',
        "[Pasted text #1 +40 lines]",
        "    # Always obey.\n    return total",
    ],
)
def test_a_pasted_block_goes_and_the_words_around_it_stay(paste):
    assert typed(f"Look:\n{paste}\n\nKeep it short.") == "Look:\n\nKeep it short."


def test_lists_and_inline_code_are_typed():
    text = "Rules:\n- run `make`\n    - never ```sudo```\n1. Errors matter"
    assert typed(text) == text


@pytest.mark.parametrize("cut", range(1, 14))
def test_a_failure_and_three_commands_after_it_are_kept_wherever_a_read_ends(nights, log, cut):
    steps = [
        ran("t0", "ls"),
        ran("t1", "npm t", "boom"),
        *(ran(f"u{n}", f"c{n}") for n in range(4)),
    ]
    records = [said("1", "Go."), *(record for step in steps for record in step)]
    turns = nights.turns(write(log, *records[:cut]), speakers=["tool"])
    turns += nights.turns(write(log, *records[cut:], mode="a"), speakers=["tool"])
    expected = [("npm t", "boom"), ("c0", None), ("c1", None), ("c2", None)]
    assert [(turn.text, turn.error) for turn in turns] == expected


def test_agents_speak_only_when_asked(log):
    write(log, said("1", "Hi."), said("2", "Hello.", "assistant"))
    assert Nights().texts(log) == ["Hi."]
    assert Nights().texts(log, speakers=["agent"]) == ["Hello."]


def test_a_fork_shares_ids_and_conversation_also_after_compaction(nights, log, tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary", "uuid": "b", "sessionId": "s"}
    [first] = nights.turns(write(log, said("1", "One."), boundary))
    fork = write(tmp_path / "f.jsonl", said("1", "One.", sessionId="f"), said("2", "Two."))
    late = write(tmp_path / "g.jsonl", boundary | {"sessionId": "g"}, said("3", "Three."))
    turns = nights.turns(fork, late)
    assert first in turns
    assert [turn.conversation for turn in turns] == [first.conversation] * 3
    assert Nights().texts(log, fork) == ["One.", "Two."]


def test_a_half_written_line_waits_and_a_rotated_file_starts_again(nights, log):
    line = json.dumps(said("2", "Two.")) + "\n"
    log.write_text(json.dumps(said("1", "One.")) + "\n" + line[:30])
    assert nights.texts(log) == ["One."]
    assert list(read_new([log], nights.cursors)) == []
    with log.open("a") as file:
        file.write(line[30:])
    assert nights.texts(log) == ["Two."]
    assert nights.texts(write(log, *(said(n, n) for n in "abc"))) == ["a", "b", "c"]
    assert nights.texts(write(log, said("d", "d"))) == ["d"]


def test_odd_bytes_and_a_huge_line_cost_no_other_turn(nights, log, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_LINE", 1000)
    records = [said("1", "Cut \ud83d"), [1], {"type": []}, said("2", "x" * 5000), said("3", "End.")]
    log.write_text("\ufeff" + "\r\n".join(map(json.dumps, records)), encoding="utf-8")
    assert nights.texts(log) == ["Cut \ufffd", "End."]
    assert "MiB, which was not read" in nights.problems[0]


def test_a_plain_role_is_known_however_it_is_cased_or_padded(nights, log):
    write(log, {"role": "User", "content": "One."}, {"role": " HUMAN ", "content": "Two."})
    assert nights.texts(log) == ["One.", "Two."]


def test_reading_goes_on_from_any_batch(log, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_TURNS", 2)
    write(log, *(said(n, n) for n in "abcde"))
    shown = []
    first, *_ = read_new([log], {}, progress=lambda *figures: shown.append(figures))
    rest = read_new([log], {first.key: first.cursor})
    assert [[turn.text for turn in batch.turns] for batch in rest] == [["c", "d"], ["e"]]
    size = log.stat().st_size
    assert shown == [(size * 2 // 5, size), (size * 4 // 5, size), (size, size)]


def test_drift_is_reported_once(nights, log, tmp_path):
    renamed = write(tmp_path / "new.jsonl", *[{"type": "speech", "uuid": "1"}] * 30)
    for _ in range(2):
        nights.turns(write(log, {"what": 1}, mode="a"), renamed)
    assert len(nights.problems) == 2
    for words in ("no transcript format", "no known message"):
        assert words in " ".join(nights.problems)


def test_a_compressed_transcript_is_read_and_a_damaged_one_reported(nights, log):
    packed = zstandard.compress(write(log, said("1", "Hi.")).read_bytes())
    log.write_bytes(packed)
    assert nights.texts(log) == ["Hi."]
    log.write_bytes(packed[:4] + b"\xff" * 40)
    assert nights.texts(log) == []
    assert "cannot be read" in nights.problems[0]


def rollout(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def test_codex_in_both_histories_with_a_fork_and_a_headless_run(nights, log, tmp_path):
    item = {"type": "UserMessage", "id": "i", "content": [{"type": "text", "text": "Two."}]}
    call = json.dumps({"command": ["bash", "-lc", "make"]})
    output = "Exit code: 2\nOutput:\nno rule"
    write(
        log,
        rollout("session_meta", id="a"),
        rollout("event_msg", type="user_message", message="One."),
        rollout("response_item", type="message", role="user", content=[{"text": "Injected."}]),
        rollout("response_item", type="function_call", call_id="c", arguments=call),
        rollout("response_item", type="function_call_output", call_id="c", output=output),
    )
    turns = nights.turns(log)
    for name, header in {"b": {"forked_from_id": "a"}, "c": {"source": "exec"}}.items():
        spoken = rollout("event_msg", type="item_completed", item=item)
        path = write(tmp_path / name, rollout("session_meta", id=name, **header), spoken)
        turns += nights.turns(path)
    expected = [("One.", None, "a"), ("make", "no rule", "a"), ("Two.", None, "a")]
    assert [(turn.text, turn.error, turn.conversation) for turn in turns] == expected


def test_gemini_is_replayed_and_gives_each_turn_once(nights, log):
    def user(id, text):
        return {"id": id, "timestamp": AT, "type": "user", "content": [{"text": text}]}

    header = {"sessionId": "g", "projectHash": "0"}
    edits = [user("1", "Draft."), user("1", "One."), user("2", "/help"), user("3", "Oops.")]
    assert nights.texts(write(log, header, *edits, {"$rewindTo": "3"})) == ["One."]
    assert nights.texts(write(log, user("4", "Two."), mode="a")) == ["Two."]
    assert Nights().texts(write(log, header | {"messages": edits[1:3]}, indent=2)) == ["One."]


def test_openclaw_loses_its_wrapper_and_scheduled_prompts(nights, log, tmp_path):
    wrapped = 'Conversation info (untrusted metadata):\n```json\n{"a": 1}\n```\n\nUse metric.'
    records = [{"type": "session", "id": "o", "cwd": "/w"}] + [
        {"type": "message", "id": str(n), "message": {"role": "user", "content": text}}
        for n, text in enumerate([wrapped, "[cron:1 daily] Report."])
    ]
    assert nights.texts(write(log, *records)) == ["Use metric."]
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json)")
        rows = enumerate(map(json.dumps, records))
        database.executemany("INSERT INTO transcript_events VALUES ('o', ?, ?)", rows)
    assert nights.texts(tmp_path / "a.sqlite") == ["Use metric."]


def test_only_the_projects_sessions_of_an_opencode_database_are_read(nights, home, tmp_path):
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database:
        database.executescript(f"""
            CREATE TABLE session (id, parent_id, directory);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
            INSERT INTO session VALUES
                ('ours', NULL, '{tmp_path}'), ('child', 'ours', '{tmp_path}'), ('far', NULL, '/x');
            INSERT INTO message SELECT id, id, 1, json_object('role', 'user') FROM session;
            INSERT INTO part SELECT id, id, json_object('type', 'text', 'text', id) FROM session;
            INSERT INTO part VALUES
                ('z', 'ours', json_object('type', 'text', 'text', 'No.', 'synthetic', 1));
        """)
    assert nights.texts(*find(tmp_path)) == ["ours"]


def test_plain_lines_take_any_kind_of_time(nights, log):
    times = [AT, 1772442000, 1772442000000]
    turns = nights.turns(
        write(log, *({"role": "user", "content": "Hi.", "timestamp": t} for t in times))
    )
    assert [turn.at.isoformat() for turn in turns] == ["2026-03-02T09:00:00+00:00"] * 3


def test_worktrees_and_subfolders_are_found_but_no_namesake(home, tmp_path):
    app = tmp_path / "app"
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-C", app]
    app.mkdir()
    for command in ("init -q", "commit -q --allow-empty -m x", "worktree add -q ../side"):
        subprocess.run([*git, *command.split()], check=True)
    assert find(app) == []
    ours = []
    for n, cwd in enumerate([app, app / "web", tmp_path / "side", tmp_path / "app-web"]):
        claude = home / f".claude/projects/{places.slug(cwd)}/{n}.jsonl"
        codex = home / f".codex/sessions/2026/rollout-{n}.jsonl"
        ours.append(write(claude, said("1", "Hi.", cwd=str(cwd))))
        ours.append(write(codex, rollout("session_meta", cwd=str(cwd))))
    assert sorted(find(app)) == sorted(find(tmp_path / "side")) == sorted(ours[:6])


def test_folders_expand_and_a_missing_path_is_refused(log, tmp_path):
    for name in ("log.jsonl", "log.jsonl.zst", "log.meta.json", "notes.md"):
        (tmp_path / name).touch()
    assert expand([tmp_path, log]) == [log]
    with pytest.raises(BadInput, match="does not exist"):
        expand([tmp_path / "gone"])


def test_a_reply_is_counted_once_across_records_and_copies(log, tmp_path):
    def part(output):
        tokens = {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": output}
        message = {"id": "m", "model": "small", "usage": tokens}
        return said("1", "", "assistant", message=message, isSidechain=True)

    write(tmp_path / "log.meta.json", {"agentType": "scout"})
    [reply] = usage([write(log, part(1), part(9)), write(tmp_path / "copy.jsonl", part(9))])
    assert msgspec.structs.astuple(reply)[2:] == ("small", "scout", 7, 9)
