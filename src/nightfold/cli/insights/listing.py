"""`insights list`, `show` and `save`, and the rulings: `retract`, `promote` and `reject`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, get_args

import click

from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.client import connected
from nightfold.errors import Refused

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight

id_argument = click.argument("insight_id", metavar="ID")
seat_option = click.option(
    "--as", "seat", metavar="SEAT", help="Act as this seat. By default you act as a person."
)


@click.command("list")
@click.option("--status", "statuses", multiple=True, metavar="STATUS", help="Only those with it.")
@click.option("--owner", metavar="NAME", help="Only this owner's, and those for anyone.")
@click.option("--limit", type=click.IntRange(0, 10**9), metavar="N", help="At most this many.")
@json_option
def list_insights(
    statuses: tuple[str, ...], owner: str | None, limit: int | None, as_json: bool
) -> None:
    """List insights, the newest first."""
    from nightfold import settings
    from nightfold.insights.insight import OPEN, Insight, Status, listed
    from nightfold.ledger import open_ledger

    statuses = tuple(one for name in statuses for one in (OPEN if name == "open" else [name]))
    if set(statuses) - set(get_args(Status)):
        choices = ", ".join(map(_plain, get_args(Status)))
        raise click.BadParameter(f"Give one of {choices}.", param_hint="--status")
    found = []
    if server := connected(owner):
        found = server.get("/v1/insights", list[Insight], status=statuses, limit=limit)
    elif settings.has_ledger():
        found = listed(open_ledger(), statuses=statuses, owner=owner, limit=limit)
    if as_json:
        emit([insight.as_json() for insight in found])
        return
    names = _short_names(insight.project for insight in found)
    for insight in found:
        say(_row(insight, names[insight.project]), clip=True)
    if limit == 0:
        say("None listed, since --limit is 0.")
    elif not found and (statuses or owner is not None):
        say("No insight matches. `nightfold insights list` shows them all.")
    elif not found:
        say("No insights. `nightfold signal` and `nightfold insights save` add them.")


@click.command()
@id_argument
@json_option
def show(insight_id: str, as_json: bool) -> None:
    """Show an insight, with its sightings."""
    from nightfold.insights.insight import Insight, one
    from nightfold.ledger import open_ledger

    if server := connected():
        insight = server.get(f"/v1/insights/{insight_id}", Insight)
    else:
        ledger = open_ledger()
        with ledger.reading() as connection:
            insight = one(connection, ledger, insight_id)
    if as_json:
        emit(insight.as_json())
        return
    say(_row(insight), bold=True)
    for line in insight.body.splitlines():
        say(line)
    facts = insight.as_json() | {"tags": ", ".join(insight.tags)}
    for name in ("kind", "scope", "project", "owner", "score", "tags", "action", "outcome"):
        if facts[name]:
            say(f"{name + ':':9}{facts[name]}")
    for name, text in (("topic", insight.topic), ("falsify", insight.falsifier)):
        if text:
            say(f"{name + ':':9}{text}")
    if insight.superseded_by or insight.annotation:
        say(insight.annotation or f"Superseded by {insight.superseded_by}.")
    for seen in insight.sightings:
        say(f"{seen.night}  {seen.source}: “{seen.quote}”", clip=True)


@click.command()
@click.argument("headline")
@click.argument("body")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Up to 8.")
@click.option("--supersedes", metavar="ID", help="The insight that this one replaces.")
@click.option("--kind", type=click.Choice(["lesson", "suggestion"]), default="lesson")
@click.option("--scope", type=click.Choice(["project", "user", "team"]), help="By default user.")
@click.option("--project", metavar="NAME", default="", help="Implies the scope project.")
@click.option("--cite", "cites", multiple=True, metavar="ACT", help="An act that shows it.")
@click.option("--topic", default="", help="Its page in the team's wiki.")
@click.option("--falsifier", default="", help="What would be seen if it were false.")
@click.option("--claim", type=click.Choice(["defect", "other"]), default="other")
@seat_option
@json_option
def save(seat: str | None, scope: Any, as_json: bool, **fields: Any) -> None:
    """Save a HEADLINE of up to 120 characters and a BODY of up to 2,048 bytes."""
    import msgspec

    from nightfold.fence import Caller
    from nightfold.insights import saving
    from nightfold.insights.curation import Actor
    from nightfold.insights.insight import Decision
    from nightfold.insights.reconcile import Door
    from nightfold.team import dreaming

    backing = {name: fields.pop(name) for name in ("cites", "topic", "falsifier", "claim")}
    draft = saving.Draft(scope=scope or ("project" if fields["project"] else "user"), **fields)
    if server := connected(seat):
        decision = server.call(
            "POST", "/v1/insights", Decision, msgspec.to_builtins(draft) | backing
        )
    else:
        door = Door.open()
        actor = Actor.named(door.ledger, seat)
        caller = Caller(door.ledger.team, actor.name, actor.is_person)
        decision = dreaming.save_insight(door, caller, draft, **backing)
    if not decision.insight_id:
        raise Refused(f"Not saved. {decision.reason}", hint="Save only what is new and lasting.")
    if as_json:
        emit(msgspec.to_builtins(decision))
    else:
        say(f"{decision.insight_id}  {_plain(decision.status)}  {decision.reason}")


def _ruling(name: str, summary: str) -> click.Command:
    @click.command(name, help=summary)
    @id_argument
    @seat_option
    @json_option
    def rule(insight_id: str, seat: str | None, as_json: bool) -> None:
        from nightfold.insights import curation
        from nightfold.ledger import open_ledger

        if server := connected(seat):
            insight = server.on_insight(insight_id, name)
        else:
            ledger = open_ledger()
            actor = curation.Actor.named(ledger, seat)
            insight = getattr(curation, name)(ledger, insight_id, actor)
        if as_json:
            emit(insight.as_json())
        else:
            say(_row(insight))

    return rule


retract = _ruling("retract", "Withdraw an insight from search, packets and digests.")
promote = _ruling("promote", "Vouch for an insight, such as one that needs review.")
reject = _ruling("reject", "Turn an insight down, in any wording.")


def _row(insight: Insight, project: str = "") -> str:
    title = f"[{project}] {insight.title}" if project else insight.title
    return f"{insight.id}  {_plain(insight.status):12}  {len(insight.sightings):>2}×  {title}"


def _plain(status: str) -> str:
    return "open" if status == "reconciled" else status


def _short_names(projects: Iterable[str]) -> dict[str, str]:
    """Name each project by its folder, or by its whole path where two folders share a name."""
    names = {project: PurePath(project).name for project in projects}
    uses = Counter(names.values())
    return {project: name if uses[name] == 1 else project for project, name in names.items()}
