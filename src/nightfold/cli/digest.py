"""`digest`."""

from __future__ import annotations

from datetime import datetime

import click

from nightfold.cli.options import json_option, read_moment
from nightfold.cli.terminal import emit, say
from nightfold.client import connected
from nightfold.morning import digest as morning
from nightfold.morning.digest import HEADINGS, Digest
from nightfold.morning.wording import NOTHING, markdown, sections, title


@click.command()
@click.option("--owner", metavar="NAME", help="Whose insights. Everyone's by default.")
@click.option(
    "--since",
    callback=read_moment,
    metavar="WHEN",
    help="A date, a time, or 12h, 3d or 2w. By default the last working day, or 24 hours.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["terminal", "markdown", "json"]),
    default="terminal",
    show_default=True,
)
@click.option("--team", is_flag=True, help="The team's last morning digest, from its server.")
@json_option
def digest(owner: str | None, since: datetime | None, form: str, team: bool, as_json: bool) -> None:
    """Show the morning's page: what is new, waiting or wrong."""
    if server := connected(owner):
        path = "/v1/team/digest" if team else "/v1/digest"
        page = server.get(path, Digest, since=since and since.isoformat())
    elif team:
        raise click.UsageError("--team needs NIGHTFOLD_URL and NIGHTFOLD_TOKEN.")
    else:
        page = morning.digest(owner, since)
    if as_json or form == "json":
        emit(page.as_json())
    elif form == "markdown":
        click.echo("\n".join(markdown(page)))
    else:
        _show(page)


def _show(page: Digest) -> None:
    say(title(page), bold=True)
    for heading, lines in sections(page):
        say()
        say(heading, bold=True, fg="red" if heading == HEADINGS["problems"] else None)
        for line, command in lines:
            say(f"  {line}")
            if command:
                say(f"    {command}", dim=True)
    if not any(page.sections.values()):
        say(NOTHING)
