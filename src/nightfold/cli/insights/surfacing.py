"""`insights surface`, `outcome` and `stats`."""

from __future__ import annotations

import click

from nightfold.cli.options import json_option
from nightfold.cli.terminal import emit, say
from nightfold.client import connected


@click.command()
@click.option("--owner", required=True, metavar="NAME", help="Whose insights.")
@click.option("--channel", default="cli", show_default=True, help="Where they are shown.")
@click.option(
    "--limit", type=click.IntRange(min=0), default=3, show_default=True, help="How many, at most."
)
@json_option
def surface(owner: str, channel: str, limit: int, as_json: bool) -> None:
    """Hand out an owner's best suggestions, and start their cooldown."""
    from nightfold.insights.insight import Insight
    from nightfold.insights.surfacing import surface_candidates

    if server := connected(owner):
        wish = {"channel": channel, "limit": limit}
        found = server.call("POST", "/v1/surface", list[Insight], wish)
    else:
        found = surface_candidates(owner, channel, limit)
    if as_json:
        emit([insight.as_json() for insight in found])
        return
    for insight in found:
        say(f"{insight.id}  {insight.title}", bold=True)
        for detail in filter(None, (insight.body, insight.action)):
            say(f"{'':14}{detail}", clip=True)
    answer = "Answer with: nightfold insights outcome ID accepted|dismissed|snoozed"
    nothing = f"Nothing is waiting for {owner}." if limit else "None surfaced, since --limit is 0."
    say(answer if found else nothing)


@click.command()
@click.argument("insight_id", metavar="ID")
@click.argument(
    "answer", type=click.Choice(["accepted", "dismissed", "snoozed"], case_sensitive=False)
)
@click.option("--note", default="", help="Why, for the record.")
@json_option
def outcome(insight_id: str, answer: str, note: str, as_json: bool) -> None:
    """Record what a person made of an insight."""
    from nightfold.insights.outcomes import record_outcome

    if server := connected():
        insight = server.on_insight(insight_id, "outcome", {"outcome": answer, "note": note})
    else:
        insight = record_outcome(insight_id, answer, note)
    if as_json:
        emit(insight.as_json())
    else:
        until = insight.quiet_until and f" until {insight.quiet_until.astimezone():%Y-%m-%d %H:%M}"
        say(f"{answer.capitalize()}{until or ''}: {insight.title}")


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Show each producer's acceptance rate, and its weight in ranking."""
    from nightfold.insights.outcomes import Producer, producers
    from nightfold.ledger import open_ledger

    server = connected()
    records = server.get("/v1/producers", list[Producer]) if server else producers(open_ledger())
    if as_json:
        emit([record.as_json() for record in records])
    elif not records:
        say("No signal has become an insight yet.")
    else:
        say("accepted  dismissed  snoozed  rate  weight  producer", bold=True)
        for each in records:
            rate = "-" if each.acceptance_rate is None else f"{each.acceptance_rate:.0%}"
            counts = f"{each.accepted:>8,}  {each.dismissed:>9,}  {each.snoozed:>7,}"
            say(f"{counts}  {rate:>4}  {each.weight:>6.2f}  {each.source}")
