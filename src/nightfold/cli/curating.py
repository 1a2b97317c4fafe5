"""`packet` and `submit`, with which the agent in the conversation acts as the curator."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from nightfold import dream as engine
from nightfold.cli.dreaming import transcripts_option, view_options
from nightfold.cli.options import (
    budget_option,
    invocation,
    json_option,
    layout_option,
    repo_option,
    store_argument,
)
from nightfold.cli.reporting import report
from nightfold.cli.terminal import say
from nightfold.errors import BadInput
from nightfold.memory.store import Store


@click.command()
@store_argument
@repo_option
@layout_option
@budget_option
@transcripts_option
@view_options
@click.option("--prompt", is_flag=True, help="Print the curator's instructions instead.")
@json_option
def packet(
    store: Store,
    repo: Path | None,
    transcripts: tuple[Path, ...],
    view: dict[str, Any],
    prompt: bool,
    as_json: bool,
) -> None:
    """Print what a curator gets to see, as JSON.

    It holds what no curator has judged yet. After a submit, the next packet goes on from there.
    """
    from nightfold.curator import prompting, run
    from nightfold.curator.packet import View

    if prompt:
        click.echo(prompting.instructions())
        return
    with engine.looking(store, repo=repo, transcripts=transcripts) as (night, keyless):
        packed = run.show(night, keyless, View(**view))
    # No line end follows in a pipe, so that `used_bytes` is the size of the output.
    click.echo(packed.packet.text.encode(), nl=sys.stdout.isatty())
    if not packed.marks:
        again = invocation("packet --again")
        more = "Nothing fits: raise --limit." if packed.packet.truncated else ""
        say(more or f"All has been judged. To start over: {again}", err=True)


@click.command()
@store_argument
@repo_option
@layout_option
@budget_option
@transcripts_option
@json_option
def submit(store: Store, repo: Path | None, transcripts: tuple[Path, ...], as_json: bool) -> None:
    """Turn a curator's operations into a proposal.

    They are read as JSON from standard input. Each is checked alone, and refused with its reason.
    """
    from nightfold.curator.run import LARGEST_REPLY, Submission

    if sys.stdin.isatty():
        raise BadInput("There are no operations on standard input.", hint="Pipe them in.")
    curator = Submission(sys.stdin.buffer.read(LARGEST_REPLY + 1))
    result = engine.dream(
        store, repo=repo, transcripts=transcripts, replace_pending=True, curator=curator
    )
    report(store, result, as_json=as_json)
