"""`push` and `pull`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from nightfold.cli.options import invocation, json_option, store_argument
from nightfold.cli.terminal import emit, say
from nightfold.client import Client, connected
from nightfold.errors import BadInput, NightfoldError
from nightfold.memory.locating import places
from nightfold.memory.store import Store, open_store
from nightfold.opening import opened_store
from nightfold.proposals.changes import counted

if TYPE_CHECKING:
    from nightfold.syncing import Outcome

_overwrite_option = click.option(
    "--overwrite", multiple=True, metavar="PATH", help="Copy this file despite a conflict."
)


@click.command()
@store_argument
@click.option("--to", metavar="STORE_ID", help="By default the last one used, or else a new one.")
@_overwrite_option
@json_option
def push(store: Store, to: str | None, overwrite: tuple[str, ...], as_json: bool) -> None:
    """Send a store's edits to a server.

    NIGHTFOLD_URL and NIGHTFOLD_TOKEN name the server. A file with a secret stays here.
    """
    from nightfold import syncing

    outcome = syncing.push(store, _client(), to, overwrite=overwrite)
    _report(outcome, "Pushed to", "on the server, to pull", as_json=as_json)


@click.command()
@click.argument("store_id")
@click.argument("folder", required=False, type=click.Path(path_type=Path, readable=False))
@_overwrite_option
@json_option
def pull(store_id: str, folder: Path | None, overwrite: tuple[str, ...], as_json: bool) -> None:
    """Bring a server's edits into a folder.

    FOLDER is made if need be, and is by default the current project's store. `undo` reverts it.
    """
    from nightfold import syncing

    client = _client()
    click.get_current_context().meta["store"] = folder
    is_new = folder is not None and _made(places.absolute(folder))
    store = open_store(folder, may_be_empty=bool) if folder else opened_store()
    try:
        outcome = syncing.pull(store, client, store_id, overwrite=overwrite)
    except NightfoldError:
        if is_new:
            with suppress(OSError):
                store.root.rmdir()
        raise
    undo = f"To take it back: {invocation('undo')}"
    _report(outcome, "Pulled from", "here, to push", undo, as_json=as_json)


def _client() -> Client:
    if client := connected():
        return client
    raise BadInput("No server is named.", hint="Set NIGHTFOLD_URL and NIGHTFOLD_TOKEN.")


def _made(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True)
    except FileExistsError:
        return False
    except OSError as error:
        message = f"Cannot make {folder}: {error.strerror}."
        raise BadInput(message, hint="Check the path and its permissions.") from error
    return True


def _report(outcome: Outcome, did: str, where: str, then: str = "", *, as_json: bool) -> None:
    if as_json:
        emit(msgspec.to_builtins(outcome))
    else:
        written, deleted = counted(len(outcome.written), "file"), len(outcome.deleted)
        say(f"{did} {outcome.store_id}: {written} written, {deleted:,} deleted.")
        if then and (outcome.written or outcome.deleted):
            say(then)
        if outcome.waiting:
            say(f"Changed {where}: {counted(len(outcome.waiting), 'file')}.")
        for path, reason in outcome.held.items():
            say(f"Held back {path}: {reason}", fg="yellow")
        for path in outcome.conflicts:
            say(f"Changed on both sides: {path}", fg="red")
        if outcome.conflicts:
            say("Make the two the same, or choose: push or pull with --overwrite PATH.")
    if not outcome.ok:
        click.get_current_context().exit(1)
