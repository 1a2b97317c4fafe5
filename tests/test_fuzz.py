"""Generated input for each parser of ours. FUZZ_EXAMPLES makes a run longer."""

import io
import json
import os
from collections import Counter
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st
from support import snapshot_of

from nightfold.curator.checks.judging import judge
from nightfold.curator.checks.reply import operations_in
from nightfold.curator.shapes import Evidence, entry_id
from nightfold.errors import BadInput
from nightfold.insights.stream import batches
from nightfold.memory.budget import Budget
from nightfold.memory.masking import masked
from nightfold.planning import propose
from nightfold.proposals.gate import Gate
from nightfold.proposals.merge import merge
from nightfold.tidy.context import Context
from nightfold.transcripts import read_new, usage

NOW = datetime(2026, 6, 15, tzinfo=UTC)
fuzzed = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))

OPENINGS = ["", "- ", "- ", "  - ", "1. ", "# ", "## ", "> ", "\t", "| ", "- [x] ", "---", "```"]
PIECES = [
    *"[]()`*_|\\<>:#\"'\ufeff\u2028\x0c\x85İ²٣ ",
    *("Use pnpm", "Never push to main", "the port is 80", "the port is 81", "now", "not", "done"),
    *("yesterday", "next Friday", "99999999999 days ago", "until 2026-02-30", "9999-12-31"),
    *("0001-01-01", "2026-01-05", "昨天", "v1.2", "<!--", "-->", "name:", "[[a]]", "@a.md"),
    *("[a](a.md)", "[b](../b.md#x)", "[c](%00)", "[d](//[)", "[e]: a.md", "password=", "1e999"),
]
prose = st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join) | st.text(max_size=8)
line = st.tuples(st.sampled_from(OPENINGS), prose, st.sampled_from(["\n", "\n\n", "\r\n", ""]))
markdown = st.lists(line.map("".join), min_size=3, max_size=25).map("".join)

ODD = [None, True, 0, -1, 10**30, 1e308, float("nan"), "", "\0", "\ud83d", [], {}, [[]], [{}]]
ODD += ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", {"type": []}, [None], "text"]


def places(value):
    """Yield each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def spoiled(draw, sound):
    """A sound value, in which a few parts have been replaced."""
    value = json.loads(json.dumps(sound))
    for _ in range(draw(st.integers(1, 3))):
        found = list(places(value))
        holder, key = found[draw(st.integers(0, len(found) - 1))]
        holder[key] = json.loads(json.dumps(draw(st.sampled_from(ODD) | prose)))
    return value


@fuzzed
@given(markdown, markdown)
def test_any_text_gives_a_proposal_that_the_gate_admits_whole(index, topic):

    files = {"MEMORY.md": index, "a.md": topic}
    snapshot = masked(snapshot_of(files, index="MEMORY.md", budget=Budget(lines=8)))
    context = Context(NOW.date())
    changes = propose(snapshot, context, NOW).changes
    assert Gate(snapshot, snapshot, NOW.date(), context.evidence).admit(changes).applied == changes


AT = "2026-03-02T09:00:00Z"
TEXT = [{"type": "text", "text": "Use pnpm"}]
CALL = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}}
RESULT = {"type": "tool_result", "tool_use_id": "c", "content": "No rule", "is_error": True}
COST = {"usage": {"input_tokens": 1, "output_tokens": 2}, "model": "m", "id": "r"}
EXCHANGE = [("user", TEXT), ("assistant", [CALL]), ("user", [RESULT])]
TRANSCRIPTS = [
    [{"role": "user", "content": TEXT, "timestamp": AT, "session": "s", "cwd": "/shop"}],
    [
        {"type": role, "uuid": f"u{n}", "sessionId": "s", "timestamp": AT, "message": message}
        for n, (role, blocks) in enumerate(EXCHANGE)
        for message in [{"role": role, "content": blocks, **COST}]
    ],
    [
        {"type": "session_meta", "timestamp": AT, "payload": {"id": "s", "source": "cli"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Use pnpm"}},
        {"type": "response_item", "payload": {"type": "message", "role": "user", "content": TEXT}},
    ],
    [
        {"type": "session", "version": 3, "id": "s", "timestamp": AT, "cwd": "/shop"},
        {"type": "message", "id": "m", "message": {"role": "user", "content": TEXT, **COST}},
    ],
    [
        {"sessionId": "s", "projectHash": "h", "startTime": AT, "kind": "main"},
        {"id": "m", "type": "user", "timestamp": AT, "content": TEXT, "tokens": {"input": 1}},
    ],
]  # fmt: skip


@fuzzed
@given(st.sampled_from(TRANSCRIPTS).flatmap(spoiled), st.binary(max_size=20))
def test_a_spoiled_transcript_is_read_once(home, records, rest):
    path = home / "session.jsonl"
    path.write_bytes("".join(json.dumps(record) + "\n" for record in records).encode() + rest)
    read = list(read_new([path], {}, speakers=("person", "agent", "tool")))
    assert all(turn.text.encode() and turn.at.tzinfo for batch in read for turn in batch.turns)
    assert all(isinstance(reply.input_tokens, int) for reply in usage([path]))
    assert not list(read_new([path], {batch.key: batch.cursor for batch in read}))


STORE = snapshot_of({"MEMORY.md": "- The port is 80\n- The port is 81 now\n"}, index="MEMORY.md")
IDS = [entry_id(STORE.address(entry)) for entry in STORE.index.entries]
SAID = Evidence("v1", "The port is 81 now, always.", "person", "claude", "s", NOW)
CITES = [{"id": "v1", "quote": "The port is 81 now"}]
ENTRIES = {"add": 0, "reword": 1, "merge": 2, "supersede": 2, "archive": 1, "flag": 1, "observe": 0}
OPERATIONS = [
    {"op": op, "entries": IDS[:n], "text": "The port is 81 now", "reason": "Said", "cites": CITES}
    for op, n in ENTRIES.items()
]


@fuzzed
@given(st.sampled_from(OPERATIONS).flatmap(spoiled), st.integers(0, 300))
def test_a_spoiled_operation_is_judged_and_a_cut_one_costs_no_other(operation, cut):
    whole = json.dumps(operation)
    operations, problem = operations_in(f'{{"operations": [{whole}, {whole[:-1][:cut]}')
    assert (len(operations), "cut off" in problem) == (1, True)
    judged = judge(operations, STORE, {"v1": SAID}, project_key="shop", now=NOW)
    assert len([*judged.changes, *judged.findings, *judged.signals, *judged.refused]) == 1


CONTEXT = {"kind": "note", "title": "Renew the domain", "score": 0.5, "expires_at": AT}
SIGNAL = {"signal_id": "1", "source": "mail", "actor": "ana", "created_at": AT, "scope": "user"}
SIGNAL |= {"raw_context": CONTEXT, "domain_hints": ["ops"], "claims": [{"text": "Due"}]}


@fuzzed
@given(spoiled(SIGNAL), st.none() | st.integers(1, 300))
def test_a_spoiled_signal_is_read_or_refused_and_costs_no_other(fields, cut):
    stream = io.BytesIO(f"{json.dumps(fields)[:cut]}\n{json.dumps(SIGNAL)}\n".encode())
    first, second = (record.read(NOW) for batch in batches(stream) for record in batch)
    assert isinstance(first, BadInput) or first.title
    assert second.title == "Renew the domain"


lines = st.lists(st.sampled_from([b"- a\n", b"- b\n", b"# c\n", b"\n"]), max_size=8).map(b"".join)


@fuzzed
@given(lines, lines, lines, lines)
def test_a_merge_keeps_a_line_that_only_the_live_file_has(base, wanted, above, below):
    merged = merge(base, wanted, above + b"- new\n" + below)
    assert Counter(merged.splitlines())[b"- new"] == 1
