"""Each agent's hooks, MCP server and skills."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nightfold.errors import BadInput
from nightfold.install import documents
from nightfold.install.launcher import Launcher, Shell, is_hook
from nightfold.install.plan import Plan
from nightfold.memory.locating.places import claude_home, codex_home, gemini_home

SKILLS = Path(__file__).with_name("plugin") / "skills"
_OURS = "<!-- Written by `nightfold install`. Delete this line to keep your edits. -->"
_HOOKS = ("session-start", "stop", "pre-compact", "session-end", "pre-tool-use")


@dataclass(frozen=True, slots=True, kw_only=True)
class Agent:
    name: str
    title: str
    folder: Path
    settings_file: Path
    hooks_file: Path
    servers_file: Path
    # In the order of `_HOOKS`.
    events: tuple[str, ...] = ("SessionStart", "Stop", "PreCompact", "SessionEnd", "PreToolUse")
    timeouts: tuple[int, ...] = (10,) * 5
    windows_shell: Shell = "powershell"
    own_dream: str  # the setting that has it rework memory by itself
    hooks_switch: tuple[str, bool]  # the setting and value that turn hooks off
    advice: str = ""

    @property
    def shell(self) -> Shell:
        return self.windows_shell if sys.platform == "win32" else "sh"

    def is_present(self) -> bool:
        return self.folder.is_dir() or shutil.which(self.name) is not None

    def setting(self, dotted: str) -> Any:
        return _at(documents.load(self.settings_file), *dotted.split("."))

    def has_plugin(self) -> bool:
        return self.setting("enabledPlugins.nightfold@nightfold") is True

    def is_connected(self) -> bool:
        groups = _at(documents.load(self.hooks_file), "hooks", self.events[_HOOKS.index("stop")])
        return self.has_plugin() or (isinstance(groups, list) and any(map(_our_hooks, groups)))


def known() -> list[Agent]:
    claude, codex, gemini = claude_home(), codex_home(), gemini_home()
    beside_claude = claude if os.environ.get("CLAUDE_CONFIG_DIR") else claude.parent
    return [
        Agent(
            name="claude",
            title="Claude Code",
            folder=claude,
            settings_file=claude / "settings.json",
            hooks_file=claude / "settings.json",
            servers_file=beside_claude / ".claude.json",
            windows_shell="sh",  # Git Bash
            own_dream="autoDreamEnabled",
            hooks_switch=("disableAllHooks", True),
        ),
        Agent(
            name="codex",
            title="Codex",
            folder=codex,
            settings_file=codex / "config.toml",
            hooks_file=codex / "hooks.json",
            servers_file=codex / "config.toml",
            timeouts=(10, 10, 10, 3, 10),  # it allows no more at the end
            own_dream="features.memories",
            hooks_switch=("features.hooks", False),
            advice="Codex runs new hooks only once you trust them: type /hooks in it.",
        ),
        Agent(
            name="gemini",
            title="Gemini CLI",
            folder=gemini,
            settings_file=gemini / "settings.json",
            hooks_file=gemini / "settings.json",
            servers_file=gemini / "settings.json",
            events=("SessionStart", "AfterAgent", "PreCompress", "SessionEnd", "BeforeTool"),
            timeouts=(10_000,) * 5,  # milliseconds
            own_dream="experimental.autoMemory",
            hooks_switch=("hooksConfig.enabled", False),
        ),
    ]


def named(names: Iterable[str]) -> list[Agent]:
    agents = {agent.name: agent for agent in known()}
    try:
        return [agents[name] for name in dict.fromkeys(names)]
    except KeyError as error:
        hint = f"Choose from {', '.join(agents)}; any other needs only plain `nightfold install`."
        raise BadInput(f"There is no agent named {error}.", hint=hint) from error


def connect(plan: Plan, agent: Agent, launcher: Launcher) -> None:
    if agent.has_plugin():
        _arrange(plan, agent, None)  # or every hook would fire twice
        plan.notes.append(f"{agent.title} gets its hooks, server and skills from the plugin.")
    else:
        _arrange(plan, agent, launcher)
    if agent.setting(agent.own_dream) is True:
        plan.notes.append(
            f"{agent.title}'s own dream is on ({agent.own_dream} in {agent.settings_file}). "
            "`nightfold audit` names what a rewrite of memory loses."
        )
    switch, off = agent.hooks_switch
    if agent.setting(switch) is off:
        plan.notes.append(f"{agent.title}'s hooks are off ({switch} in {agent.settings_file}).")


def disconnect(plan: Plan, agent: Agent) -> None:
    _arrange(plan, agent, None)
    if agent.has_plugin():
        plan.notes.append("To remove the plugin: claude plugin uninstall nightfold@nightfold")


def _arrange(plan: Plan, agent: Agent, launcher: Launcher | None) -> None:
    """Make the agent start Nightfold with `launcher`, or with None, not at all."""
    steps = len(plan.steps)
    _set_hooks(plan, agent, launcher)
    if launcher and agent.advice and len(plan.steps) > steps:
        plan.notes.append(agent.advice)
    _set_server(plan, agent, launcher)
    for source in sorted(SKILLS.glob("*/SKILL.md")):
        _set_skill(plan, agent, source, launcher)


def _set_hooks(plan: Plan, agent: Agent, launcher: Launcher | None) -> None:
    path, what = agent.hooks_file, f"hooks {', '.join(agent.events)}"
    with plan.editing(path, what) as document, plan.inside(path, document, "hooks", {}) as hooks:
        for event, hook, timeout in zip(agent.events, _HOOKS, agent.timeouts, strict=True):
            with plan.inside(path, hooks, event, []) as groups:
                if not launcher:
                    _drop_hooks(groups)
                    continue
                command = launcher.running("hook", hook).line(agent.shell)
                _put_hook(groups, {"type": "command", "command": command, "timeout": timeout})


def _put_hook(groups: list[Any], hook: dict[str, Any]) -> None:
    ours = [found for group in groups for found in _our_hooks(group)]
    for found in ours:
        found["command"] = hook["command"]  # in place: the rest may have been tuned
    if not ours:
        groups.append({"hooks": [hook]})


def _drop_hooks(groups: list[Any]) -> None:
    for group in list(groups):
        for hook in _our_hooks(group):
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)


def _our_hooks(group: object) -> list[dict[str, Any]]:
    hooks = _at(group, "hooks")
    return [h for h in hooks if is_hook(_at(h, "command"))] if isinstance(hooks, list) else []


def _set_server(plan: Plan, agent: Agent, launcher: Launcher | None) -> None:
    path = agent.servers_file
    key = "mcp_servers" if path.suffix == ".toml" else "mcpServers"
    with plan.editing(path, "MCP server") as file, plan.inside(path, file, key, {}) as servers:
        if not launcher:
            servers.pop("nightfold", None)
            return
        command, *arguments = launcher.running("mcp").words
        wanted = {"command": command, "args": arguments, "env": launcher.environment}
        if not isinstance(server := servers.get("nightfold"), dict):
            servers["nightfold"] = wanted
            return
        if isinstance(server.get("env"), dict):  # keys that the user added stay
            server["env"].update(wanted.pop("env"))
        server.update(wanted)


def _set_skill(plan: Plan, agent: Agent, source: Path, launcher: Launcher | None) -> None:
    path, what = agent.folder / "skills" / source.parent.name / source.name, "skill"
    if (present := plan.text(path)) is not None and _OURS not in present:
        if launcher:
            plan.notes.append(f"{path} is your own skill, and stays as it is.")
    elif launcher:
        how = f"If `nightfold` is not found, run it as:\n\n    {launcher.line(agent.shell)}"
        plan.write(path, f"{source.read_text(encoding='utf-8')}\n{how}\n\n{_OURS}\n", what)
    else:
        plan.write(path, None, what)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
