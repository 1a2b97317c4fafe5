"""`digest`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import click

from nightfold import digest as morning
from nightfold.cli.options import json_option
from nightfold.cli.terminal import brief, emit, printable, say
from nightfold.digest import HEADINGS, Digest, Item

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}
_NOTHING = "Nothing is new, and nothing is waiting."
# Inline markup, what starts a block inside a list item, and what makes a bare address a link.
_MARKUP = r"[\\`*_\[\]<>&|~#$@]|^[-+]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\."


def _moment(_: click.Context, __: click.Parameter, value: str | None) -> datetime | None:
    if value is None:
        return None
    try:
        if span := re.fullmatch(r"(\d+)([hdw])", value):
            return (datetime.now() - timedelta(**{_UNITS[span[2]]: int(span[1])})).astimezone()
        return datetime.fromisoformat(value).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        raise click.BadParameter("Give a date, an ISO 8601 time, or 12h, 3d or 2w.") from error


@click.command()
@click.option("--owner", metavar="NAME", help="Whose insights. Everyone's by default.")
@click.option(
    "--since",
    callback=_moment,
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
@json_option
def digest(owner: str | None, since: datetime | None, form: str, as_json: bool) -> None:
    """Show the morning's page: what is new, waiting or wrong."""
    page = morning.digest(owner, since)
    if as_json or form == "json":
        emit(page.as_json())
    elif form == "markdown":
        click.echo("\n".join(markdown(page)))
    else:
        _show(page)


def markdown(page: Digest) -> Iterator[str]:
    yield f"# {_escaped(_title(page))}"
    for heading, lines in _sections(page):
        yield from ("", f"## {heading}", "")
        yield from (f"- {_escaped(line)}" for line, _ in lines)
    if not any(page.sections.values()):
        yield from ("", _NOTHING)


def _show(page: Digest) -> None:
    say(_title(page), bold=True)
    for heading, lines in _sections(page):
        say()
        say(heading, bold=True, fg="red" if heading == HEADINGS["problems"] else None)
        for line, command in lines:
            say(f"  {line}")
            if command:
                say(f"    {command}", dim=True)
    if not any(page.sections.values()):
        say(_NOTHING)


def _title(page: Digest) -> str:
    whose = f" for {page.owner}" if page.owner else ""
    return f"Digest{whose} since {page.since.astimezone():%Y-%m-%d %H:%M}"


def _sections(page: Digest) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield each heading that has something under it, with its lines and their commands."""
    for section, items in page.sections.items():
        lines = [(_line(item), item.command) for item in items]
        if more := page.more.get(section):
            lines.append((f"and {more:,} more", "nightfold insights list"))
        if lines:
            yield HEADINGS[section], lines


def _line(item: Item) -> str:
    if item.store:
        return f"{brief(Path(item.store))}: {item.title}"
    return f"{item.title} ({item.id})" if item.id else item.title


def _escaped(text: str) -> str:
    return re.sub(_MARKUP, r"\\\g<0>", printable(" ".join(text.split())), flags=re.IGNORECASE)
