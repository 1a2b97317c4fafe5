"""`rollup`."""

from __future__ import annotations

import os
from datetime import date
from pathlib import Path

import click

from nightfold.cli.options import json_option, layout_option, repo_option
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.errors import BadInput, Refused
from nightfold.learning.rollups import folder_of, periods, proposing
from nightfold.memory.store import Store
from nightfold.opening import opened_store
from nightfold.proposals.state import State

_PERIODS = "Write a week as 2026-W23, a month as 2026-06, or a quarter as 2026-Q2."


@click.command()
@click.argument("named", metavar="[STORE]", required=False)
@click.argument("period", required=False)
@repo_option
@layout_option
@click.option("--backfill", is_flag=True, help="Propose every rollup that is missing.")
@json_option
def rollup(
    named: str | None,
    period: str | None,
    repo: Path | None,
    layout: str | None,
    backfill: bool,
    as_json: bool,
) -> None:
    """Show what happened in a week, a month or a quarter.

    PERIOD is like 2026-W23, 2026-06 or 2026-Q2, by default this week.
    """
    if named and not period and named[:4].isdigit() and not os.path.exists(named):
        named, period = None, named
    if backfill and period:
        raise click.UsageError("--backfill covers every period, so name none.")
    click.get_current_context().meta["store"] = named
    store = opened_store(named, layout, None)
    if backfill:
        _backfill(store, repo, as_json)
    else:
        _show(store, repo, period, as_json)


def _show(store: Store, repo: Path | None, name: str | None, as_json: bool) -> None:
    from nightfold.learning.rollups.shelf import Shelf

    today = date.today()
    period = periods.named(name) if name else periods.around(today)[0]
    if period is None:
        raise BadInput(f"{name} is no period.", hint=_PERIODS)
    shelf = Shelf(State(store), store.project(repo), store.snapshot(), today)
    text = shelf.text(period)
    if as_json:
        saved = shelf.path(period) if text and text == shelf.written(period) else None
        emit(
            {
                "period": period.name,
                "first": period.first,
                "last": period.last,
                "path": saved,
                "text": text,
            }
        )
        return
    for line in text.splitlines() or [f"Nothing is on record for {period.name}."]:
        say(line)


def _backfill(store: Store, repo: Path | None, as_json: bool) -> None:
    from nightfold.cli.reporting import report
    from nightfold.dream import dream

    if not folder_of(store.layout):
        message = f"{brief(store.path)} is one file, and has no place for rollups."
        raise BadInput(message, hint="Name a store that is a folder.")
    find = proposing(State(store), store.project(repo), backfill=True)
    result = dream(store, repo=repo, passes=[find])
    if result.was_pending:
        hint = "Settle it first, with `nightfold adopt` or `nightfold reject`."
        raise Refused(f"Proposal {result.proposal.id} is pending.", hint=hint)
    report(store, result, as_json=as_json)
