from datetime import UTC, datetime

from support import read, work_log, write

from nightfold.dream import dream
from nightfold.ledger import open_ledger
from nightfold.memory.store import open_store
from nightfold.proposals import adopt

CROWDED = "# Memory\n\n" + work_log(40, year=2099) + "## Preferences\n- Never push to main\n"


def night(store, day):
    now = datetime(2026, 6, day, 3, tzinfo=UTC)
    dream(memory := open_store(store), now=now, replace_pending=True)
    return adopt(memory, everything=True, now=now)


def line_of(store, path, text):
    lines = (store / path).read_text().splitlines()
    return f"{store / path}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


def test_why_tells_when_an_entry_was_first_seen_and_what_it_replaced(cli, store):
    night(write(store, {"MEMORY.md": "## Setup\n- The API port is 8080\n"}), 1)
    night(
        write(store, {"MEMORY.md": "## Setup\n- The API port is 9090\n- The API port is 8080\n"}), 2
    )
    assert read(store)["MEMORY.md"] == b"## Setup\n- The API port is 9090\n"
    told = cli("why", line_of(store, "MEMORY.md", "9090"), "--json")
    assert told["first_seen"].startswith("2026-06-02")
    assert [(s["kind"], s["replaced"]) for s in told["steps"]] == [
        ("supersede", ["- The API port is 8080"])
    ]


def test_why_follows_an_entry_through_a_move(cli, store):
    night(write(store, {"MEMORY.md": CROWDED}), 1)
    told = cli("why", line_of(store, "work-log.md", "helper 0-1"))
    assert "2026-06-01  first seen\n2026-06-01  move: Moves 4 lines" in told


def test_a_conflict_without_evidence_is_settled_by_choosing(cli, store):
    write(store, {"MEMORY.md": "## Setup\n- The API port is 8080\n- The API port is 9090\n"})
    proposal = cli("dream", store, "--json")
    assert proposal["changes"] == []
    cli("review", store, "--choose", proposal["findings"][0]["id"], 2)
    cli("review", store, "--choose", proposal["findings"][0]["id"], 1)
    cli("adopt", store)
    assert read(store)["MEMORY.md"] == b"## Setup\n- The API port is 8080\n"


def test_forget_leaves_no_copy_in_the_store_or_the_records_and_undo_still_works(cli, store, home):
    private = "- The landlord lives at Quince Street\n"
    night(write(store, {"MEMORY.md": CROWDED + "## People\n" + private * 2}), 1)
    night(store, 2)
    cli("forget", line_of(store, "MEMORY.md", "Quince"))
    assert b"Quince" not in b"".join([*read(store).values(), *read(home).values()])
    cli("undo", store)
    assert read(store)["MEMORY.md"] == CROWDED.encode()


def test_what_another_tool_reverted_twice_is_not_proposed_a_third_time(store):
    original = {"MEMORY.md": CROWDED + "- Never push to main\n"}
    kinds = [{c.kind for c in night(write(store, original), day).changes} for day in (1, 2, 3)]
    assert kinds == [{"move", "merge"}, {"move", "merge"}, set()]
    assert len(dream(open_store(store)).proposal.notes) == 2


def test_forget_erases_the_instinct_behind_an_entry_and_keeps_the_others(cli, store, home):
    active, archived = "instincts/active.yml", ".cache/archive/2026-01/instincts/active.yml"
    item = "- id: {}\r\n  action: {}\r\n  confidence: 0.9\r\n  last_seen: 2026-03-01\r\n"
    ours = item.format("a", "run quince instead") + '  evidence: "[src: 0a1b2c3d]"\r\n'
    files = {
        "MEMORY.md": "- Tabs are fine\n- Run `quince`, not `make`. [src: 0a1b2c3d]\n",
        active: "# Habits\r\n" + ours + item.format("b", "lint first"),
        archived: item.format("c", "run quince, not make") + item.format("d", "pull first"),
    }
    open_ledger()  # without one, a dream leaves instincts alone
    night(write(store, files), 1)  # lowers both, so the records hold the list too
    before = read(store)[active]
    assert b"decayed" in before
    cli("forget", line_of(store, "MEMORY.md", "quince"))
    assert b"quince" not in b"".join([*read(store).values(), *read(home).values()])
    assert read(store)[active] == b"# Habits\r\n" + before[before.index(b"- id: b") :]
    assert read(store)[archived] == item.format("d", "pull first").encode()
    cli("undo", store)
    assert read(store)[active] == b"# Habits\r\n" + item.format("b", "lint first").encode()
