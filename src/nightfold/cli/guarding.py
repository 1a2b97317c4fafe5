"""`snapshot`, `restore` and `fold`."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

import click

from nightfold import recovery
from nightfold.cli.auditing import show_difference
from nightfold.cli.options import (
    budget_option,
    invocation,
    json_option,
    layout_option,
    store_argument,
)
from nightfold.cli.reporting import document, report
from nightfold.cli.summary import show_omissions
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.memory.store import Store, open_store
from nightfold.opening import opened_store
from nightfold.planning import Dream
from nightfold.proposals.adoption import adopt
from nightfold.proposals.changes import counted, tally
from nightfold.proposals.guard import Loss
from nightfold.recovery.heirs import heir, left_behind

replace_option = click.option(
    "--replace", is_flag=True, help="Replace a pending proposal even if you accepted part of it."
)
adopt_option = click.option("--adopt", "at_once", is_flag=True, help="Adopt the proposal at once.")


@click.command()
@store_argument
@layout_option
@budget_option
@json_option
def snapshot(store: Store, as_json: bool) -> None:
    """Record a store, so that `audit` can name what it loses."""
    record = recovery.record(store)
    files, branch = len(record.saved.restore().paths), record.checkout.branch or None
    if as_json:
        emit(
            {"store": store.path, "when": record.when.isoformat(), "files": files, "branch": branch}
        )
    else:
        say(f"Recorded {counted(files, 'file')} of {brief(store.path)}.")
        say(f"  See what is lost from now on: {invocation('audit')}")


@click.command()
@click.argument("words", nargs=-1, metavar="[STORE] [ID]...")
@click.option("--rules", is_flag=True, help="Restore every lost rule.")
@click.option("--all", "everything", is_flag=True, help="Restore all that was lost.")
@adopt_option
@replace_option
@layout_option
@budget_option
@json_option
def restore(
    words: tuple[str, ...],
    rules: bool,
    everything: bool,
    at_once: bool,
    replace: bool,
    layout: str | None,
    budget: str | None,
    as_json: bool,
) -> None:
    """Propose to bring back entries that were lost.

    With no ID, --rules or --all, lists what can be restored.
    """
    named = words[0] if words and not _is_id(words[0]) else None
    click.get_current_context().meta["store"] = named
    store, ids = opened_store(named, layout, budget), set(words[bool(named) :])
    if rules or everything or not ids:
        losses = recovery.missing(store)
        ids |= {loss.id for loss in losses if everything or (rules and loss.difference.rule)}
        if not ids:
            _list([] if rules else losses, "rule" if rules else "entry", as_json)
            return
    result, left = recovery.restore(store, ids, replace_pending=replace)
    for loss in left:
        entry = loss.difference.entry
        say(f"Restore by hand, at {entry.path}:{entry.line}: {entry.key}", err=as_json, fg="yellow")
    _conclude(store, result, at_once, as_json)


@click.command()
@click.argument("source", required=False, type=click.Path(path_type=Path))
@click.option("--into", type=click.Path(path_type=Path), help="The live store. Found by default.")
@adopt_option
@replace_option
@json_option
def fold(
    source: Path | None, into: Path | None, at_once: bool, replace: bool, as_json: bool
) -> None:
    """Propose to fold a stranded store into the live one.

    SOURCE is only read. By default it is memory that the current project left behind when it
    was renamed or a worktree was removed.
    """
    old = open_store(source) if source else left_behind(into)
    live = heir(old, into)
    click.get_current_context().meta["store"] = live.path
    result = recovery.fold(old, live, replace_pending=replace)
    if live.is_empty() and not (at_once or as_json):
        again = shlex.join(["nightfold", "fold", str(old.path), "--into", str(live.path)])
        say(f"{brief(live.path)} is empty; folding would make {tally(result.proposal.changes)}.")
        say(f"  Apply them: {again} --adopt")
    else:
        _conclude(live, result, at_once, as_json)


def _is_id(word: str) -> bool:
    return re.fullmatch(r"[0-9a-f]{8}", word) is not None and not os.path.exists(word)


def _list(losses: list[Loss], noun: str, as_json: bool) -> None:
    if as_json:
        emit(
            [{"id": x.id, **x.difference.as_json(), "recorded": x.when.isoformat()} for x in losses]
        )
    elif not losses:
        say(f"No {noun} is known to be lost.")
    else:
        for loss in losses:
            show_difference(loss.difference, with_id=True)
        say(f"Bring them back: {invocation('restore')} ID..., or --rules, or --all", bold=True)


def _conclude(store: Store, result: Dream, at_once: bool, as_json: bool) -> None:
    if not (at_once and result.proposal.changes):
        report(store, result, as_json=as_json)
        return
    adoption = adopt(store)
    if as_json:
        emit({**document(store, result), **adoption.as_json(), "status": "adopted"})
        return
    show_omissions(result.proposal)
    for skipped in adoption.skipped:
        say(f"Left out {skipped.change.id}: {skipped.reason}", fg="yellow")
    say(f"Adopted {tally(adoption.changes)}. To take it back: {invocation('undo')}")
