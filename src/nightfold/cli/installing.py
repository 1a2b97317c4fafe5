"""`install` and `uninstall`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nightfold import settings
from nightfold.cli.terminal import say
from nightfold.errors import extra_hint

if TYPE_CHECKING:
    from nightfold.install import Plan

agents_argument = click.argument("agents", nargs=-1, metavar="[AGENT]...")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would change.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Ask nothing.")


@click.command()
@agents_argument
@click.option("--timer/--no-timer", default=True, help="Set up the timer too, as by default.")
@click.option("--adopt-safe", is_flag=True, help="Let dreams adopt their safe changes unattended.")
@dry_run_option
@yes_option
def install(
    agents: tuple[str, ...], timer: bool, adopt_safe: bool, dry_run: bool, yes: bool
) -> None:
    """Set up hooks, the MCP server, skills and the timer.

    AGENT is claude, codex or gemini; by default, those on this machine. Other settings are kept.
    """
    from importlib.util import find_spec

    from nightfold.install import installation
    from nightfold.install.launcher import Launcher

    asking = _may_ask(dry_run, yes)
    offer = not adopt_safe and settings.load().adopt != "safe"
    if offer and asking:
        adopt_safe = click.confirm("Adopt safe changes unattended? `undo` takes them back.")
    say(f"Nightfold will be started as: {Launcher.current().line()}")
    _settle(lambda: installation(agents, timer=timer, adopt_safe=adopt_safe), dry_run, asking)
    if not find_spec("mcp"):
        say(f"The MCP server cannot start yet. {extra_hint('mcp')}")
    if offer and not asking:
        say("Changes wait for `nightfold adopt`. With --adopt-safe, the safe ones do not.")


@click.command()
@agents_argument
@click.option("--timer/--no-timer", default=None, help="By default it goes if no AGENT is named.")
@dry_run_option
@yes_option
def uninstall(agents: tuple[str, ...], timer: bool | None, dry_run: bool, yes: bool) -> None:
    """Take out what `install` set up. Memory and history stay.

    AGENT is claude, codex or gemini; by default, all.
    """
    from nightfold.install import removal

    with_timer = not agents if timer is None else timer
    _settle(lambda: removal(agents, timer=with_timer), dry_run, _may_ask(dry_run, yes))


def _may_ask(dry_run: bool, yes: bool) -> bool:
    return not (dry_run or yes) and sys.stdin.isatty() and sys.stdout.isatty()


def _settle(planning: Callable[[], Plan], dry_run: bool, asking: bool) -> None:
    _show(plan := planning())
    if not plan.steps:
        say("Nothing to change.")
    elif dry_run:
        say("A dry run: nothing was changed.")
    else:
        if asking:
            click.confirm("Go ahead?", default=True, abort=True)
            plan = planning()  # a running agent may have saved its settings meanwhile
        plan.carry_out()
        say("Done.")


def _show(plan: Plan) -> None:
    from nightfold.install.plan import Call

    for step in plan.steps:
        if isinstance(step, Call):
            verb, subject = "run", shlex.join(step.words)
        else:
            verb = "create" if step.before is None else "delete" if step.after is None else "edit"
            at_home = step.path.is_relative_to(Path.home())
            subject = str("~" / step.path.relative_to(Path.home()) if at_home else step.path)
        say(f"  {verb:<7}{subject:<44} {step.what}".rstrip())
    for note in plan.notes:
        say(note)
