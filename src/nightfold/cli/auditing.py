"""`audit`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from nightfold import audit as auditing
from nightfold.audit.sides import read_sides
from nightfold.cli.options import budget_option, invocation, json_option, layout_option
from nightfold.cli.summary import show_missing
from nightfold.cli.terminal import emit, say
from nightfold.display import brief
from nightfold.errors import BadInput
from nightfold.memory.store import Store
from nightfold.opening import opened_store


@click.command()
@click.argument("before", required=False)
@click.argument("after", required=False)
@click.option(
    "--store", type=click.Path(path_type=Path), help="The store that a bare git revision means."
)
@layout_option
@budget_option
@json_option
def audit(
    before: str | None,
    after: str | None,
    store: Path | None,
    layout: str | None,
    budget: str | None,
    as_json: bool,
) -> None:
    """Name what was lost between two versions, whoever made them.

    BEFORE and AFTER are folders, files, or git revisions (REV, or REV:path). With one store, or
    none, its last record is compared with today. Exits 1 on a loss.
    """
    if before and after:
        sides = read_sides(before, after, store=store, layout=layout, budget=budget)
        result = auditing.audit(*sides)
        if as_json:
            emit(result.as_json())
        else:
            _show(result, with_ids=False)
    else:
        click.get_current_context().meta["store"] = before or store
        result = _since_record(opened_store(before or store, layout, budget), as_json)
    click.get_current_context().exit(0 if result.ok else 1)


def show_difference(difference: auditing.Difference, *, with_id: bool) -> None:
    entry, what = difference.entry, difference.kind + " rule" * difference.rule
    label = f"{difference.id if difference.is_loss else '':8}  " * with_id
    colour = "green" if difference.kind == "added" else "red"
    say(f"{label}{entry.path}:{entry.line}: {what}: {entry.key}", fg=colour)
    if became := difference.became:
        say(f"{' ' * len(label)}    now {became.path}:{became.line}: {became.key}")


def _since_record(store: Store, as_json: bool) -> auditing.Audit:
    from nightfold.proposals import guard
    from nightfold.proposals.journal import recovered

    state = recovered(store)
    record = guard.last_record(state)
    if record is None:
        where = " on this git branch" * guard.has_record(store)
        hint = "Run `nightfold snapshot` to take one, or name BEFORE and AFTER."
        raise BadInput(f"There is no record of {store.path}{where}.", hint=hint)
    result = guard.losses(state, store.snapshot())
    listed = {each.id for each in result.differences}
    missing = [rule for rule in guard.still_missing(state) if rule not in listed]
    if as_json:
        differences = [{"id": each.id, **each.as_json()} for each in result.differences]
        facts = {"ok": result.ok, "recorded": record.when.isoformat(), "missing_rules": missing}
        emit({**facts, "differences": differences})
        return result
    say(f"{brief(store.path)}, since its record of {record.when:%d %B %H:%M}")
    _show(result, with_ids=True)
    show_missing(missing)
    if not result.ok:
        say(f"  Bring entries back: {invocation('restore')} ID..., or --rules, or --all")
    return result


def _show(result: auditing.Audit, *, with_ids: bool) -> None:
    for difference in result.differences:
        show_difference(difference, with_id=with_ids)
    kinds = Counter(each.kind for each in result.differences if result.ok or each.is_loss)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    verdict = "Nothing was lost" if result.ok else "Something was lost"
    verdict += " since then" * with_ids
    say(f"{verdict}: {counts}." if counts else f"{verdict}.", bold=True)
