import pytest
from support import TODAY, snapshot_of

from nightfold.memory.budget import Budget
from nightfold.proposals.changes import Add, Change, Citation, Move, Retire, RetireFile, Rewrite
from nightfold.proposals.gate import Gate

SNAPSHOT = snapshot_of(
    {"MEMORY.md": "- The port is 80\n- The cache is warm\n- Never push to main\n"}, budget=Budget(3)
)
PORT, CACHE, RULE = map(SNAPSHOT.address, SNAPSHOT.index.entries)
GOOD = Change.of("add", "Good.", [Add("notes.md", "- Port 80")], safe=False, citations=[
    Citation("MEMORY.md", "port is 80")
])  # fmt: skip


def change(kind, edit, *, safe=True, citations=()):
    return Change.of(kind, "Because.", [edit], safe=safe, citations=citations)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (change("move", Move((RULE,), "rules.md")), "a rule unloaded"),
        (change("index", Add("MEMORY.md", "- [A](a.md)", after=PORT)), "a rule unloaded"),
        (change("merge", Retire(CACHE, PORT)), "only a person may"),
        (change("date", Rewrite(RULE, "Never", "Always")), "only a person may"),
        (change("add", Add("new.md", "- The sky is green"), safe=False), "cites nothing"),
        (
            change("add", Add("new.md", "- Port 81"), citations=[Citation("MEMORY.md", "is 81")]),
            "does not occur",
        ),
    ],
)
def test_a_change_that_fails_is_withheld_and_the_rest_go_on(bad, reason):
    result = Gate(SNAPSHOT, SNAPSHOT, TODAY).admit([bad, GOOD])
    assert result.applied == (GOOD,)
    assert [(s.change, reason in s.reason) for s in result.skipped] == [(bad, True)]
    assert result.snapshot.changed_paths(SNAPSHOT) == ["notes.md"]


def test_a_person_may_unload_a_rule():
    accepted = change("move", Move((RULE,), "rules.md"), safe=False)
    assert Gate(SNAPSHOT, SNAPSHOT, TODAY).admit([accepted]).applied == (accepted,)


def test_a_file_is_retired_whole_unless_it_was_edited():
    base = snapshot_of({"a.md": "# Tax\n\nRates differ.\n", "b.md": "Rates differ.\n"})
    retire = change("merge", RetireFile("a.md", base.document("a.md").digest, "b.md"), safe=False)
    assert Gate(base, base, TODAY).admit([retire]).snapshot.files == {
        "b.md": b"Rates differ.\n",
        ".archive/2026-06/a.md": b"# Tax\n\nRates differ.\n\n"
        b"<!-- Retired 2026-06-15. Because. Successor: b.md -->\n",
    }
    edited = base.with_files({"a.md": b"Rates are flat.\n"})
    assert Gate(edited, base, TODAY).admit([retire]).applied == ()
