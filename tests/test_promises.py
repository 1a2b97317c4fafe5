"""The promises, on generated stores, for any subset of changes, with an agent writing meanwhile."""

import itertools
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support import SUBJECTS, read, write

from nightfold.dream import dream
from nightfold.memory.budget import Budget
from nightfold.memory.store import open_store
from nightfold.proposals import adopt, undo

HEADINGS = [
    "2026-03-{day:02}: {subject}, done",
    "Setup",
    "Lessons",
    "The {subject} module",
    "Notes",
]
FORMS = {
    "fact": "{b} The {subject} queue has shard {n}",
    "wrapped": "{b} The {subject} cache holds\n  batch {n} for an hour",
    "nested": "{b} Parts of {subject} {n}\n\t{b} reader {n}\n\t{b} writer {n}",
    "rule": "{b} Never restart {subject} {n} by hand",
    "reasoned": "{b} Always back up {subject} {n} first\n{b} Why: restore {n} took a day",
    "chinese": "{b} 禁止直接修改第 {n} 号配置",
    "paragraph": "\nThe {subject} job number {n} runs at night.\n",
    "code": "\nOutput of run {n}:\n\n```\n# not a heading {n}\n\nok {n}\n```\n",
    "table": "\n| Key {n} | Value |\n|---|---|\n| a{n} | 1 |\n| b{n} | 2 |\n",
    "labelled": "\n**Files {n}:**\n1. first-{n}.py\n2. Never edit second-{n}.py\n3. third-{n}.py\n",
    "repeat": "{b} The {subject} port is {n}\n{b} The {subject} port is {n}",
    "pointer": "{b} [Topic {n}](topic-{n}.md) — about {subject}",
    "divider": "\n---\n",
}


@dataclass
class Sample:
    files: dict
    budget: int


@st.composite
def samples(draw):
    numbers, bullet = itertools.count(100), draw(st.sampled_from("-*+"))
    blocks, files = ["# Memory\n"] if draw(st.booleans()) else [], {}
    for day in range(1, draw(st.integers(2, 12))):
        subject, level = draw(st.sampled_from(SUBJECTS)), draw(st.sampled_from(["##", "##", "###"]))
        heading = draw(st.sampled_from(HEADINGS)).format(day=day, subject=subject)
        blocks.append(f"\n{level} {heading}")
        for form in draw(
            st.lists(st.sampled_from([*FORMS, *["fact"] * 6]), min_size=1, max_size=8)
        ):
            n = next(numbers)
            blocks.append(FORMS[form].format(b=bullet, subject=subject, n=n))
            if form == "pointer":
                files[f"topic-{n}.md"] = f"# Topic {n}\n\nAbout {subject}.\n"
    if draw(st.booleans()):
        files["stray.md"] = "# Stray\n\nNo pointer leads here.\n"
    index = "\n".join(blocks) + draw(st.sampled_from(["\n", ""]))
    lines = index.count("\n")
    index = draw(st.sampled_from(["", "\ufeff"])) + index
    files["MEMORY.md"] = index.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return Sample(files, max(12, int(lines * draw(st.sampled_from([0.4, 0.6, 0.8, 1.5])))))


@contextmanager
def opened(sample):
    with tempfile.TemporaryDirectory() as folder:
        yield open_store(write(Path(folder), sample.files), budget=Budget(sample.budget))


def lines_of(*sources):
    lines = (line.strip() for s in sources for line in s.decode("utf-8-sig").splitlines())
    return set(lines) - {"", "---"}


def loaded(store):
    lines = (store.root / "MEMORY.md").read_bytes().splitlines(keepends=True)
    return lines_of(*lines[: store.layout.budget.lines])


def rules(lines):
    return {line for line in lines if any(w in line for w in ("Never", "Always", "Why:", "禁止"))}


def agent_writes(store, data, text):
    """Add a line at the end of some file, or before one of its headings."""
    path = store.root / data.draw(st.sampled_from(sorted(read(store.root))))
    lines = path.read_bytes().splitlines(keepends=True)
    spots = [n for n, line in enumerate(lines) if line.startswith(b"##")]
    spot = data.draw(st.sampled_from([len(lines), *spots]))
    opening = b"" if spot == 0 or lines[spot - 1].endswith(b"\n") else b"\n"
    lines.insert(spot, opening + text.encode() + b"\n")
    path.write_bytes(b"".join(lines))
    return text


def some(data, proposal):
    return [change.id for change in proposal.changes if change.safe and data.draw(st.booleans())]


@settings(max_examples=80)
@given(samples())
def test_the_safe_changes_fit_the_index_lose_nothing_and_settle(sample):
    with opened(sample) as store:
        before, rules_before = read(store.root), rules(loaded(store))
        proposal = dream(store).proposal
        assert read(store.root) == before
        assert not proposal.withheld

        adoption = adopt(store)
        after = read(store.root)
        assert not adoption.skipped
        assert lines_of(*before.values()) <= lines_of(*after.values())
        assert rules_before <= loaded(store)
        assert all(after[path] == before[path] for path in before if path != "MEMORY.md")
        if len(after["MEMORY.md"].rstrip().splitlines()) > sample.budget:
            assert any("cannot make it fit" in finding.message for finding in proposal.findings)
            assert rules(lines_of(after["MEMORY.md"]))

        assert not [change for change in dream(store).proposal.changes if change.safe]
        if adoption.written:
            undo(store)
        assert read(store.root) == before


@settings(max_examples=60)
@given(samples(), st.data())
def test_any_subset_then_the_rest_loses_nothing(sample, data):
    with opened(sample) as store:
        before, rules_before = read(store.root), rules(loaded(store))
        proposal = dream(store).proposal
        for only in (some(data, proposal), []):
            # A repeat whose first copy has moved away is no longer a repeat.
            assert {s.change.kind for s in adopt(store, only=only).skipped} <= {"merge"}
            assert lines_of(*before.values()) <= lines_of(*read(store.root).values())
            assert rules_before <= loaded(store)


@settings(max_examples=80)
@given(samples(), st.data())
def test_live_edits_survive_adopt_and_undo(sample, data):
    with opened(sample) as store:
        original = lines_of(read(store.root)["MEMORY.md"])
        proposal = dream(store).proposal
        first = agent_writes(store, data, "- Written after the dream")
        everything = lines_of(*read(store.root).values())

        adoption = adopt(store, only=some(data, proposal))
        assert everything <= lines_of(*read(store.root).values())
        second = agent_writes(store, data, "- Written after the adoption")

        if adoption.written:
            assert not undo(store).skipped
        assert everything | {first, second} <= lines_of(*read(store.root).values())
        assert lines_of(read(store.root)["MEMORY.md"]) - {first, second} == original
