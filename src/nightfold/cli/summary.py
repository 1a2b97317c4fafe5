"""A proposal on one screen: what loads today, what would load after, and the changes in groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from nightfold.cli.options import invocation, runnable
from nightfold.cli.terminal import say
from nightfold.display import brief
from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.memory.wording.rules import is_rule
from nightfold.proposals.changes import Change, Finding, counted, tally
from nightfold.proposals.overview import Loading, after_adoption, entries_of, grouped
from nightfold.proposals.proposal import Proposal

SHOWN = 3  # of each group, unless all are asked for


def show_store(store: Store, snapshot: Snapshot) -> None:
    layout = snapshot.layout
    budget = f"{layout.index} loads up to {layout.budget}" if layout.index else "no index"
    if layout.index and layout.budget.lines is layout.budget.size is None:
        budget = f"{layout.index} loads whole"
    say(brief(store.path), bold=True)
    say(f"Layout {layout.name}, {counted(len(snapshot.paths), 'file')}; {budget}.")


def show_proposal(proposal: Proposal, snapshot: Snapshot, *, everything: bool = False) -> None:
    limit = None if everything else SHOWN
    changes = [change for change in proposal.changes if change.id not in proposal.rejected]
    _loading(snapshot, after_adoption(proposal, snapshot))
    if changes:
        say()
    for group in grouped(changes):
        label, colour = ("needs review", "yellow") if group.needs_review else ("safe", "green")
        say(f"{group.title}: {_extent(group.changes, snapshot)}, {label}", fg=colour)
        _changes(group.changes, snapshot, limit)
    _findings([f for f in proposal.findings if f.id not in proposal.rejected], limit)
    show_omissions(proposal)


def show_omissions(proposal: Proposal) -> None:
    for skipped in proposal.withheld:
        say(f"Withheld {skipped.change.id}: {skipped.change.reason} {skipped.reason}", fg="red")
    for refusal in proposal.refused:
        say(f"Refused: {refusal}", fg="red")
    for note in proposal.notes:
        say(runnable(note), dim=True)
    if proposal.failure:
        say(proposal.failure, fg="red")
    for attempt in proposal.attempts:
        say(f"  {_attempt(attempt)}", dim=True)


def show_missing(rules: Sequence[str]) -> None:
    if rules:
        lost = f"{counted(len(rules), 'rule')} lost earlier {'are' if rules[1:] else 'is'}"
        say(f"{lost} still missing. See: {invocation('restore')}", fg="yellow")


def show_next_step(proposal: Proposal, missing: Sequence[str] = ()) -> None:
    say()
    show_missing(missing)
    if not proposal.changes:
        if proposal.findings:
            say("No change is proposed; see the findings.")
        elif proposal.refused or proposal.failure:
            say("No change is proposed.")
        else:
            say("No change is proposed." if missing else "Nothing to change: the store is tidy.")
    elif proposal.status == "rejected" or not proposal.open_changes:
        say(f"Proposal {proposal.id} was {proposal.status}. For a new one: {invocation('dream')}")
    else:
        untouched = "" if proposal.adopted else " Nothing has been changed yet."
        say(f"Proposal {proposal.id}: {tally(proposal.open_changes)}.{untouched}", bold=True)
        if proposal.approved:
            say(f"  Apply {counted(len(proposal.approved), 'change')}: {invocation('adopt')}")
        say(f"  Decide one by one: {invocation('review')}")


def place(address: Address) -> str:
    return f"{address.path}:{address.line}"


def _attempt(attempt: Mapping[str, Any]) -> str:
    """Tell one call to a model: who was asked, how it ended, and what it cost."""
    key = f" with {attempt['key']}" if attempt["key"] else ""
    costs = [f"{attempt['seconds']:.1f} s"]
    if tokens := attempt["input_tokens"] + attempt["output_tokens"]:
        costs.append(counted(tokens, "token"))
    if attempt["dollars"]:
        costs.append(f"${attempt['dollars']:.4f}")
    told = f"Asked {attempt['model']}{key}: {attempt['outcome']} ({', '.join(costs)})."
    return f"{told} {attempt['error']}".rstrip()


def _loading(before: Snapshot, after: Snapshot) -> None:
    old, new = Loading.of(before), Loading.of(after)
    if not (old and new):
        return
    columns = [
        [
            f"{side.usage.lines:,}",
            f"{side.usage.size:,}",
            f"{len(side.loaded):,} of {len(side.index.entries):,}",
            f"{side.loaded_rules:,} of {len(side.rules):,}",
        ]
        for side in (old, new)
    ]
    say()
    say(f"{old.index.path:<20}{'today':>16}{'after adopt':>16}", bold=True)
    labels = ("lines", before.layout.budget.unit, "entries that load", "rules that load")
    for label, today, later in zip(labels, *columns, strict=True):
        say(f"  {label:<18}{today:>16}{later:>16}")
    unseen = {entry.digest for entry in old.index.entries} - {entry.digest for entry in old.loaded}
    if gained := [entry for entry in new.loaded if entry.digest in unseen]:
        rules = [entry for entry in gained if is_rule(after, entry)]
        for entry in (rules or gained)[:SHOWN]:
            say(f"  starts to load: {entry.body}", clip=True)


def _extent(group: Sequence[Change], snapshot: Snapshot) -> str:
    if group[0].kind != "move":
        return counted(len(group), "change")
    lines = sum(
        entry.end - entry.start for change in group for entry in entries_of(change, snapshot)
    )
    return f"{counted(lines, 'line')} in {counted(len(group), 'change')}"


def _changes(group: Sequence[Change], snapshot: Snapshot, limit: int | None) -> None:
    is_move = group[0].kind == "move"
    if is_move and group[0].text:
        say(f"  + {group[0].text}", clip=limit is not None)
    if is_move and limit:
        return
    for change in group[:limit]:
        # Name what goes: these two kinds list their survivor first.
        subject = -1 if change.kind in ("merge", "supersede") else 0
        where = f"{place(change.entries[subject])} " if change.entries else ""
        say(f"  {change.id}  {where}{change.reason}", clip=limit is not None)
    _more(len(group), limit)


def _findings(findings: Sequence[Finding], limit: int | None) -> None:
    by_kind: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_kind[finding.kind].append(finding)
    if findings:
        say()
    for kind, group in by_kind.items():
        for finding in group[:limit]:
            where = f" {place(finding.entries[0])}" if finding.entries else ""
            name = "" if limit else f"{finding.id}  "
            say(f"{name}{kind}{where}: {runnable(finding.message)}", fg="yellow")
        _more(len(group), limit)


def _more(count: int, limit: int | None) -> None:
    if limit and count > limit:
        say(f"  … and {count - limit:,} more ({invocation('show --all')})", dim=True)
