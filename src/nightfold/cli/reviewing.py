"""`show`, `review`, `reject` and `reconsider`."""

from __future__ import annotations

import sys
from contextlib import suppress

import click

from nightfold import proposals
from nightfold.cli.options import invocation, json_option, store_argument
from nightfold.cli.reporting import report
from nightfold.cli.stepping import step_through
from nightfold.cli.summary import show_next_step
from nightfold.cli.terminal import say
from nightfold.errors import Refused, Unavailable, extra_hint
from nightfold.memory.store import Store
from nightfold.planning import Dream
from nightfold.proposals.changes import counted
from nightfold.proposals.state import State


@click.command()
@store_argument
@click.option("--all", "everything", is_flag=True, help="Every change and finding, with its id.")
@click.option("--diff", is_flag=True, help="The patch of every change that is not rejected.")
@json_option
def show(store: Store, everything: bool, diff: bool, as_json: bool) -> None:
    """Show what loads today, what would after, and the changes."""
    proposal, snapshot = proposals.latest(store)
    folder = State(store).proposal_folder(proposal.id)
    if not diff or as_json:
        report(store, Dream(proposal, snapshot, folder), as_json=as_json, everything=everything)
    elif not sys.stdout.isatty():
        click.echo((folder / "changes.diff").read_bytes(), nl=False)
    else:
        for line in (folder / "changes.diff").read_text(encoding="utf-8").split("\n"):
            say(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


@click.command()
@store_argument
@click.option("--accept", multiple=True, metavar="ID", help="Accept this change without asking.")
@click.option(
    "--choose",
    type=(str, int),
    multiple=True,
    metavar="ID N",
    help="Settle this conflict for its Nth entry.",
)
@click.option("--web", is_flag=True, help="Review in a browser, on a page served on loopback.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="By default a free one.")
@click.option("--no-open", is_flag=True, help="Print the page's address, and open no browser.")
def review(
    store: Store,
    accept: tuple[str, ...],
    choose: tuple[tuple[str, int], ...],
    web: bool,
    port: int | None,
    no_open: bool,
) -> None:
    """Decide change by change: accept, reject, edit or keep loaded."""
    if not web and (no_open or port is not None):
        raise click.UsageError("--port and --no-open go with --web.")
    for change_id in accept:
        proposals.accept(store, change_id)
    for finding_id, number in choose:
        proposals.choose(store, finding_id, number)
    if web:
        _serve_page(store, port or 0, opens=not no_open)
        return
    if not (accept or choose):
        if not sys.stdin.isatty():
            hint = "Use `nightfold review --accept ID` or `nightfold reject --only ID` instead."
            raise Refused("Review asks questions, and there is no terminal.", hint=hint)
        step_through(store)
    show_next_step(proposals.latest(store)[0])


def _serve_page(store: Store, port: int, *, opens: bool) -> None:
    import threading
    import webbrowser

    try:
        from nightfold.web.local import LocalPage
    except ModuleNotFoundError as error:
        raise Unavailable(f"The review page needs {error.name}.", hint=extra_hint("web")) from error
    page = LocalPage(store, port)
    say(f"Review at {page.address}")
    say("Each decision is saved at once. Ctrl-C stops the page.", dim=True)
    if opens:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[page.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        page.serve()


@click.command()
@store_argument
@click.option("--only", multiple=True, metavar="ID", help="Just this change or finding.")
def reject(store: Store, only: tuple[str, ...]) -> None:
    """Drop the proposal; its changes are not proposed again."""
    proposal = proposals.reject(store, only)
    what = counted(len(set(only)), "item") if only else f"proposal {proposal.id}"
    say(f"Rejected {what}. To have it proposed again: {invocation('reconsider')}")


@click.command()
@store_argument
def reconsider(store: Store) -> None:
    """Forget what you rejected, dismissed or kept loaded in review."""
    forgotten = counted(proposals.reconsider(store), "decision")
    say(f"Forgot {forgotten}. For a new proposal: {invocation('dream --replace')}")
