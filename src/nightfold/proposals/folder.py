"""A proposal as files that anyone can read. All of it comes from the real difference."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from difflib import unified_diff

from nightfold import __version__
from nightfold.audit import audit
from nightfold.memory.entries import Address
from nightfold.memory.markdown import split_lines
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, tally
from nightfold.proposals.draft import Draft, draft
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.state import State, save


def write_folder(state: State, proposal: Proposal, snapshot: Snapshot) -> None:
    """Write the store as it would be with every change that is not rejected, and the reports."""
    folder = state.proposal_folder(proposal.id)
    standing = [change for change in proposal.changes if change.id not in proposal.rejected]
    result = draft(snapshot, standing, proposal.created.date())
    shutil.rmtree(folder / "draft", ignore_errors=True)
    files = {f"draft/{path}": source for path, source in result.snapshot.files.items()}
    files["CHANGELOG.md"] = "\n".join(_changelog(proposal, snapshot, result)).encode()
    files["changes.diff"] = "".join(diff(snapshot, result.snapshot)).encode()
    if any(finding.kind == "conflict" for finding in proposal.findings):
        files["CONTRADICTIONS.md"] = "\n".join(_contradictions(proposal, snapshot)).encode()
    for parent in {(folder / path).parent for path in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (folder / path).write_bytes(content)
    save(folder / "run.json", _run(state, proposal, snapshot))


def diff(before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Yield the lines of a patch that `git apply` takes."""
    for path in before.changed_paths(after):
        old, new = (split_lines(side.files.get(path, b"").decode()) for side in (before, after))
        old_name, new_name = [
            f"{prefix}/{path}" if path in side.files else "/dev/null"
            for prefix, side in (("a", before), ("b", after))
        ]
        for line in unified_diff(old, new, old_name, new_name):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _run(state: State, proposal: Proposal, snapshot: Snapshot) -> dict[str, object]:
    return {
        "proposal": proposal.id,
        "created": proposal.created,
        "nightfold": __version__,
        "store": ascii(str(state.store.path))[1:-1],
        "snapshot": snapshot.digest,
        "files": len(snapshot.paths),
        "layout": snapshot.layout,
    }


def _changelog(proposal: Proposal, snapshot: Snapshot, result: Draft) -> Iterator[str]:
    yield f"# Proposal {proposal.id}\n"
    yield f"Made {proposal.created:%Y-%m-%d %H:%M}: {tally(result.applied)}.\n"
    if paths := snapshot.changed_paths(result.snapshot):
        yield "| File | Lines before | Lines after |\n|---|--:|--:|"
        for path in paths:
            old, new = (
                len(s.files.get(path, b"").splitlines()) for s in (snapshot, result.snapshot)
            )
            yield f"| {_cell(path)} | {old} | {new} |"
        kinds = [difference.kind for difference in audit(snapshot, result.snapshot).differences]
        counts = (f"{kinds.count(k)} {k}" for k in ("dropped", "altered", "unloaded", "added"))
        yield f"\nAudit of the draft: {', '.join(counts)}.\n"
    for change in result.applied:
        yield from _described(change, snapshot)
    sections = {
        "Findings": [f"{finding.kind}: {finding.message}" for finding in proposal.findings],
        "Withheld by the gate": [f"{s.change.reason} {s.reason}" for s in proposal.withheld],
        "Refused operations": list(map(str, proposal.refused)),
        "Notes": [*filter(None, [proposal.failure]), *proposal.notes],
    }
    for title, lines in sections.items():
        if lines:
            yield "\n".join([f"## {title}\n", *(f"- {_cell(line)}" for line in lines), ""])


def _described(change: Change, snapshot: Snapshot) -> Iterator[str]:
    yield f"## {change.kind} {change.id} ({'safe' if change.safe else 'needs review'})\n"
    yield f"{_cell(change.reason)}\n"
    yield from (f"- {_quoted(address, snapshot)}" for address in change.entries)
    if change.text:
        yield f"- Writes: {_cell(change.text)}"
    yield from (f"- Cites {_cell(c.source)}: {_cell(c.quote)}" for c in change.citations)
    yield ""


def _contradictions(proposal: Proposal, snapshot: Snapshot) -> Iterator[str]:
    yield "# Contradictions\n\nNightfold never settles these by itself.\n"
    yield "| Id | Conflict | One says | The other says |\n|---|---|---|---|"
    for finding in proposal.findings:
        if finding.kind == "conflict":
            first, *others = [_quoted(address, snapshot) for address in finding.entries]
            yield f"| {finding.id} | {_cell(finding.message)} | {first} | {'; '.join(others)} |"
    yield ""


def _quoted(address: Address, snapshot: Snapshot) -> str:
    entry = snapshot.find(address)
    return _cell(f"{address.path}:{address.line} {entry.body if entry else ''}")


def _cell(text: str) -> str:
    """Memory stays text, on one line: it opens no tag, loads no image and splits no table."""
    return " ".join(text.split()).replace("|", "\\|").replace("<", "\\<").replace("![", "!\\[")
