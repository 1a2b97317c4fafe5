"""Wire Nightfold into agents and the system's timer, and take it out again."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from nightfold import settings
from nightfold.errors import NightfoldError
from nightfold.install import agents, timers
from nightfold.install.launcher import Launcher
from nightfold.install.plan import Plan

__all__ = ["Plan", "installation", "installed", "removal"]


def installation(names: Iterable[str] = (), *, timer: bool, adopt_safe: bool = False) -> Plan:
    """Plan to set up these agents, or else those that are present. Nothing is written."""
    plan, launcher = Plan(), Launcher.current()
    chosen = agents.named(names) or [agent for agent in agents.known() if agent.is_present()]
    if not chosen:
        plan.notes.append("Found no Claude Code, Codex or Gemini CLI. Name one to set it up.")
    for agent in chosen:
        agents.connect(plan, agent, launcher)
    if timer:
        timers.start(plan, launcher)
    if adopt_safe:
        _adopt_safely(plan)
    return plan


def removal(names: Iterable[str] = (), *, timer: bool) -> Plan:
    """Plan to leave these agents. With none named, all go, and so does `adopt_safe`."""
    plan, chosen = Plan(), agents.named(names)
    for agent in chosen or agents.known():
        agents.disconnect(plan, agent)
    if timer:
        timers.stop(plan)
    if not chosen:
        _adopt_as_before(plan)
    return plan


def installed() -> dict[str, bool]:
    """Whether each agent's hooks, and the "timer", are set up. What cannot be read is not."""
    checks = {agent.name: agent.is_connected for agent in agents.known()}
    found = dict.fromkeys([*checks, "timer"], False)
    for name, check in (checks | {"timer": timers.is_set}).items():
        with suppress(NightfoldError):
            found[name] = check()
    return found


def _adopt_safely(plan: Plan) -> None:
    with plan.editing(settings.home() / "config.toml", 'adopt = "safe"') as config:
        if config.get("adopt") != "safe":
            plan.receipt["adopt"] = str(config.get("adopt", ""))
            config["adopt"] = "safe"


def _adopt_as_before(plan: Plan) -> None:
    if (earlier := plan.receipt.pop("adopt", None)) is None:
        return
    with plan.editing(settings.home() / "config.toml", "unattended adoption") as config:
        if config.get("adopt") == "safe" and earlier:
            config["adopt"] = earlier
        elif config.get("adopt") == "safe":
            del config["adopt"]
