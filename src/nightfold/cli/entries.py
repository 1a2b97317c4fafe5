"""`why` and `forget`: the commands about one entry."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from nightfold import settings
from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.errors import BadInput
from nightfold.memory.entries import SOURCE, Entry
from nightfold.memory.secrets import mask
from nightfold.memory.store import Store, open_store, store_at
from nightfold.proposals import forgetting, story
from nightfold.proposals.state import State

if TYPE_CHECKING:
    from nightfold.insights.insight import Sighting

place_argument = click.argument("place", metavar="FILE:LINE")
named_store = click.argument("store", required=False, type=click.Path(path_type=Path))


@click.command()
@place_argument
@named_store
@json_option
def why(place: str, store: Path | None, as_json: bool) -> None:
    """Tell an entry's story: first seen, moves, merges, sources."""
    told = story.why(*_locate(place, store))
    entry, seen = told.entry, told.first_seen
    commit, sightings = told.first_commit, _sightings(entry)
    if as_json:
        facts = {
            "first_commit": commit and commit.sha,
            "sightings": msgspec.to_builtins(sightings),
            "written": told.written and told.written.day,
            "first_seen": seen and seen.at,
        }
        steps = [
            {k: v for k, v in msgspec.to_builtins(s).items() if k != "links"} for s in told.steps
        ]
        emit({"path": entry.path, "line": entry.line, "text": entry.text, **facts, "steps": steps})
        return
    say(f"{entry.path}:{entry.line}  {entry.body}", bold=True)
    if told.written:
        say(f"{told.written.day}  written, by the evidence of {told.written.proof.source}")
    for sighting in sightings:
        say(f"{sighting.night}  heard in {sighting.source}: “{sighting.quote}”")
    if commit:
        say(f"{commit.written:%Y-%m-%d}  committed in {commit.sha[:7]}: {mask(commit.subject)}")
    say(f"{seen.at:%Y-%m-%d}  first seen" if seen else "No dream has seen it yet.")
    for step in told.steps:
        say(f"{step.when:%Y-%m-%d}  {'undid ' * step.undone}{step.kind}: {step.reason}")
        for text in step.replaced:
            say(f"{'':12}replaced: {text}")
        for citation in step.citations:
            say(f"{'':12}from {citation.source}: “{citation.quote}”")


@click.command()
@place_argument
@named_store
@click.option("--yes", is_flag=True, help="Do not ask, even in a terminal.")
def forget(place: str, store: Path | None, yes: bool) -> None:
    """Erase an entry everywhere, for good.

    It goes from the store, the archive and Nightfold's records, and is not learned again.
    """
    from nightfold.insights.erasing import erase
    from nightfold.ledger import open_ledger

    memory, entry = _locate(place, store)
    if sys.stdin.isatty() and not yes:
        say(entry.body)
        click.confirm("Erase this for good?", abort=True)
    paths = forgetting.forget(memory, entry, elsewhere=lambda texts: erase(open_ledger(), texts))
    say(f"Erased from {', '.join(paths)} and from Nightfold's records.")
    say("Git history, backups and your agent's transcripts may still hold it.")


def _sightings(entry: Entry) -> Sequence[Sighting]:
    """The quotes behind an entry's `[src: …]`, which outlive their transcripts."""
    if not ((source := SOURCE.search(entry.text)) and settings.has_ledger()):
        return ()
    from nightfold.learning.lessons import with_id
    from nightfold.ledger import open_ledger

    lesson = with_id(open_ledger(), source[1])
    return lesson.sightings if lesson else ()


def _locate(place: str, named: Path | None) -> tuple[Store, Entry]:
    click.get_current_context().meta["store"] = named
    name, _, line = place.rpartition(":")
    if not (name and line.isdecimal()):
        raise click.BadParameter(
            "Give a file and a line, as in MEMORY.md:12.", param_hint="FILE:LINE"
        )
    file = Path(name).expanduser().absolute()
    file = file.parent.resolve() / file.name
    store = open_store(named) if named or not file.is_file() else _store_of(file)
    is_inside = file.is_file() and file.is_relative_to(store.root)
    path = file.relative_to(store.root) if is_inside else Path(name)
    return store, story.entry_at(store, path.as_posix(), int(line))


def _store_of(file: Path) -> Store:
    """The nearest store around the file that has been dreamed on, or else the nearest."""
    around = list(_around(file))
    known = (store for store in around if State(store).folder.exists())
    return next(known, next((s for s in around if s.layout.index), None)) or open_store(file)


def _around(file: Path) -> Iterator[Store]:
    sibling = [folder.with_suffix(".md") for folder in file.parents if folder.suffix == ".d"]
    for path in (*sibling, *file.parents[:4], file):
        with suppress(BadInput):
            store = store_at(path)
            if store and store.layout.includes(file.relative_to(store.root).as_posix()):
                yield store
