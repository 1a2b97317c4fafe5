"""The conversation of `review`. Each answer is saved at once, so quitting loses nothing."""

from __future__ import annotations

import click

from nightfold import proposals
from nightfold.cli.options import runnable
from nightfold.cli.summary import place
from nightfold.cli.terminal import say
from nightfold.dream import dream
from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.store import Store
from nightfold.proposals import Change, Finding
from nightfold.proposals.overview import entries_of
from nightfold.proposals.review import wording

SHOWN = 12  # entries of a finding


def step_through(store: Store) -> None:
    """Ask about what needs a person first, then the safe changes, then the findings."""
    seen: set[str] = set()
    while True:
        proposal, snapshot = proposals.latest(store)
        changes = sorted(proposal.open_changes, key=lambda change: change.safe)
        decided = seen | proposal.accepted | proposal.rejected
        items: list[Change | Finding] = [*changes, *proposal.findings]
        waiting = [item for item in items if item.id not in decided]
        if not waiting:
            return
        item = waiting[0]
        seen.add(item.id)
        say()
        say(f"{item.kind} {item.id} ({len(waiting)} left)", bold=True)
        if isinstance(item, Change):
            answer = _decide_change(store, item, snapshot)
        else:
            answer = _decide_finding(store, item, snapshot)
        if answer == "quit":
            return


def _decide_change(store: Store, change: Change, snapshot: Snapshot) -> str:
    say(change.reason + (" Safe: adopted unless you reject it." if change.safe else ""))
    for number, address in enumerate(change.entries, start=1):
        _quote(f"{number:>3}", address, snapshot)
    if change.text:
        say(f"  + {change.text}", fg="green")
    for citation in change.citations:
        say(f"    from {citation.source}: “{citation.quote}”", dim=True)
    text = wording(change, snapshot)
    special = [*(["edit"] if text else []), *(["keep loaded"] if change.kind == "move" else [])]
    answer = _ask("accept", "reject", *special, "skip", "quit")
    if answer == "accept":
        proposals.accept(store, change.id)
    elif answer == "reject":
        proposals.reject(store, [change.id])
    elif answer == "edit" and (edited := click.edit(text or "", extension=".md")):
        proposals.edit_change(store, change.id, edited)
    elif answer == "keep loaded":
        proposals.keep_loaded(store, _pick(change, snapshot))
        dream(store.under(snapshot.layout), replace_pending=True)
        say("Pinned, and the index is fitted again around it.")
    return answer


def _decide_finding(store: Store, finding: Finding, snapshot: Snapshot) -> str:
    say(runnable(finding.message))
    for number, address in enumerate(finding.entries[:SHOWN], start=1):
        _quote(f"{number:>3}", address, snapshot)
    answer = _ask(*(["choose"] if finding.is_choice else []), "dismiss", "skip", "quit")
    if answer == "choose":
        numbers = click.IntRange(1, len(finding.entries))
        proposals.choose(store, finding.id, click.prompt("Which one holds", type=numbers))
    elif answer == "dismiss":
        proposals.reject(store, [finding.id])
    return answer


def _quote(label: str, address: Address, snapshot: Snapshot) -> None:
    entry = snapshot.find(address)
    say(f"{label} {place(address)}  {entry.body if entry else ''}", clip=True)


def _ask(*answers: str) -> str:
    by_letter = {answer[0]: answer for answer in answers}
    prompt = ", ".join(f"[{answer[0]}]{answer[1:]}" for answer in answers)
    letters = click.Choice(list(by_letter), case_sensitive=False)
    return by_letter[click.prompt(prompt, type=letters, default="s", show_choices=False)]


def _pick(change: Change, snapshot: Snapshot) -> tuple[Address, ...]:
    count = len(entries_of(change, snapshot))
    if count == 1:
        return change.entries
    number = click.prompt("Which entry (0 for all)", type=click.IntRange(0, count), default=0)
    return change.entries[number - 1 : number] if number else change.entries
