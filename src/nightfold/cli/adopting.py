"""`adopt`, `undo` and `history`."""

from __future__ import annotations

import click
import msgspec

from nightfold import proposals, settings
from nightfold.cli.options import invocation, json_option, store_argument
from nightfold.cli.terminal import emit, say
from nightfold.memory.entries import SOURCE
from nightfold.memory.store import Store
from nightfold.proposals.changes import counted, tally
from nightfold.proposals.state import State


@click.command()
@store_argument
@click.option("--all", "everything", is_flag=True, help="Also what needs review, unless rejected.")
@click.option("--only", multiple=True, metavar="ID", help="This change and what it requires.")
@json_option
def adopt(store: Store, everything: bool, only: tuple[str, ...], as_json: bool) -> None:
    """Apply the safe changes, and those accepted in review.

    What was written since the dream stays. A change to an entry that was edited is skipped.
    """
    if everything and only:
        raise click.UsageError("Give --all or --only, not both.")
    adoption = proposals.adopt(store, everything=everything, only=only)
    left = [] if as_json else proposals.latest(store)[0].open_changes
    if left and not (adoption.changes or adoption.skipped or only):
        say("Nothing was changed: no open change is safe or accepted.")
    else:
        report(store, adoption, as_json=as_json)
    if left:
        say(f"Still open: {tally(left)}. Decide with: {invocation('review')}")


@click.command()
@store_argument
@click.option("--adoption", type=int, metavar="N", help="An earlier one, as `history` numbers it.")
@click.option("--with-secrets", is_flag=True, help="Also bring back what was redacted.")
@json_option
def undo(store: Store, adoption: int | None, with_secrets: bool, as_json: bool) -> None:
    """Revert the last adoption, keeping what was written since.

    The undo is itself an adoption, so a second undo brings the changes back.
    """
    result = proposals.undo(store, adoption, with_secrets=with_secrets)
    report(store, result, as_json=as_json)
    if result.skipped and not result.changes:
        click.get_current_context().exit(1)


@click.command()
@store_argument
@json_option
def history(store: Store, as_json: bool) -> None:
    """List a store's dreams and adoptions."""
    events = proposals.history(store)
    if as_json:
        emit(msgspec.to_builtins(events))
    elif not events:
        say(f"Nothing has happened yet. Start with: {invocation('dream')}")
    else:
        for event in events:
            say(f"{event.when:%Y-%m-%d %H:%M}  {event.kind:<8}{event.id:<12}{event.summary}")


def report(store: Store, adoption: proposals.Adoption, *, as_json: bool) -> None:
    if settings.has_ledger() and any(SOURCE.search(change.text) for change in adoption.changes):
        from nightfold.learning.lessons import note_promotions
        from nightfold.ledger import open_ledger

        note_promotions(State(store), open_ledger())
    if as_json:
        emit(adoption.as_json())
        return
    for skipped in adoption.skipped:
        say(f"Skipped {skipped.change.kind} {skipped.change.id}: {skipped.reason}", fg="yellow")
    if not adoption.written:
        why = "every change was skipped" if adoption.skipped else "there is nothing to apply"
        why = "it is all in place already" if adoption.changes else why
        say(f"Nothing was changed: {why}.")
        return
    verb = "Took back" if adoption.reverses else "Adopted"
    say(f"{verb} {adoption.summary} in {counted(len(adoption.written), 'file')}.", fg="green")
    for document, budget in store.under(adoption.after.layout).snapshot().budgeted():
        usage, state = budget.usage(document), "all of it loads"
        if not budget.fits(document):
            state = f"it is over its budget; {invocation('check')} shows what does not load"
        say(f"{document.path} has {usage.lines:,} lines and {usage.size:,} {budget.unit}: {state}.")
    say(f"To {'bring them back' if adoption.reverses else 'take it back'}: {invocation('undo')}")
