"""`pre-tool-use`: put a dreaming agent's tools through the fence. What is not listed is denied."""

from __future__ import annotations

import os

from nightfold.fence import Action, Caller, fence
from nightfold.hooks.events import Call

# As Claude Code, Gemini CLI and Codex name them.
HARMLESS = frozenset(
    {"Read", "Glob", "Grep", "LS", "Skill", "TodoWrite", "ToolSearch", "StructuredOutput"}
    | {"read_file", "read_many_files", "list_directory", "glob", "grep_search", "activate_skill"}
    | {"search_file_content", "update_plan"}
)
WRITING = frozenset({"Write", "Edit", "MultiEdit", "write_file", "replace"})
OURS: dict[str, Action] = {
    "recall": "read",
    "search_insights": "read",
    "packet": "read",
    "read_note": "read-note",
    "save_note": "write-note",
    "save_insight": "save-insight",
}
_SERVERS = ("mcp__nightfold__", "mcp__plugin_nightfold_nightfold__", "mcp_nightfold_")
_PATCHED = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
_DREAM = Caller(team="", seat="", lease="unknown")  # only the server knows whose


def refusal() -> str | None:
    """Return why the tool call on stdin may not run during a dream, or `None`."""
    call = Call("pre-tool-use")
    tool, given = call.text("tool_name"), call.fields.get("tool_input")
    if not (tool and isinstance(given, dict)):
        return "The tool call cannot be read."
    if tool in HARMLESS:
        return None
    if tool in WRITING:
        return _of_writing([given.get("file_path")], call)
    if tool == "apply_patch":
        lines = map(str.strip, str(given.get("command")).split("\n"))
        return _of_writing([x.partition(":")[2] for x in lines if x.startswith(_PATCHED)], call)
    name = next((tool.removeprefix(server) for server in _SERVERS if tool.startswith(server)), "")
    if name in OURS:
        return fence(_DREAM, OURS[name])
    return f"{tool[:80]!a} is not listed. {fence(_DREAM, 'use-tool')}"


def _of_writing(paths: list[object], call: Call) -> str | None:
    folder = call.text("cwd") or os.getcwd()
    root = os.environ.get("CLAUDE_PROJECT_DIR") or os.environ.get("GEMINI_PROJECT_DIR") or folder
    for path in paths or [None]:
        if not isinstance(path, str):
            return "The tool call names no file."
        # Agents differ on whether they trim a path, so both readings must pass.
        for name in {path.lstrip(), path.strip()}:
            target = os.path.join(folder, os.path.expanduser(name))
            if reason := fence(_DREAM, "write-file", target, root=root):
                return reason
    return None
