"""`audit`."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from nightfold import audit as auditing
from nightfold.audit.sides import read_sides
from nightfold.cli.options import budget_option, json_option, layout_option
from nightfold.cli.terminal import emit, say


@click.command()
@click.argument("before")
@click.argument("after")
@click.option(
    "--store", type=click.Path(path_type=Path), help="The store that a bare git revision means."
)
@layout_option
@budget_option
@json_option
def audit(
    before: str,
    after: str,
    store: Path | None,
    layout: str | None,
    budget: str | None,
    as_json: bool,
) -> None:
    """Name what was lost between two versions, whoever made them.

    BEFORE and AFTER are folders, files, or git revisions (REV, or REV:path). Exits 1 on a loss.
    """
    result = auditing.audit(*read_sides(before, after, store=store, layout=layout, budget=budget))
    if as_json:
        emit(result.as_json())
    else:
        _show(result)
    click.get_current_context().exit(0 if result.ok else 1)


def _show(result: auditing.Audit) -> None:
    for difference in result.differences:
        entry, what = difference.entry, difference.kind + " rule" * difference.rule
        colour = "green" if difference.kind == "added" else "red"
        say(f"{entry.path}:{entry.line}: {what}: {entry.key}", fg=colour)
        if became := difference.became:
            say(f"    now {became.path}:{became.line}: {became.key}")
    kinds = Counter(each.kind for each in result.differences if result.ok or each.is_loss)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    verdict = "Nothing was lost" if result.ok else "Something was lost"
    say(f"{verdict}: {counts}." if counts else f"{verdict}.", bold=True)
