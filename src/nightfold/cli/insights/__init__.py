"""`insights`: the commands about the ledger."""

from __future__ import annotations

import click

from nightfold.cli.insights.listing import list_insights, promote, reject, retract, save, show
from nightfold.cli.insights.surfacing import outcome, stats, surface


@click.group(
    commands=[list_insights, show, save, retract, promote, reject, surface, outcome, stats]
)
def insights() -> None:
    """List, save, review and surface what was noticed."""
