"""What an agent's hooks run, on every turn: note the event, and leave the work to a detached job.

This package may import only what a bare interpreter has loaded, `json`, `zlib` and `select`.
"""

from __future__ import annotations

import os
import sys


def is_dreaming() -> bool:
    """Whether this process was started by a dream, which must never lead to another."""
    return os.environ.get("NIGHTFOLD_DREAMING") == "1" or "NIGHTFOLD_DREAM_TOKEN" in os.environ


def run(arguments: list[str]) -> int:
    """Handle the event that `arguments` name, and return the exit status.

    That is 0 whatever goes wrong. Only `pre-tool-use`, during a dream, can make it anything else.
    """
    if arguments[:1] == ["pre-tool-use"]:
        return _guard() if is_dreaming() else 0
    if is_dreaming() or not arguments:
        return 0
    try:
        from nightfold.hooks.events import HANDLERS, Call

        handler = HANDLERS.get(arguments[0])
        return handler(Call(arguments[0])) if handler else 0
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 (no fault may reach the agent)
        if os.environ.get("NIGHTFOLD_DEBUG"):
            print(f"nightfold hook: {error!r}", file=sys.stderr)
        return 0


def _guard() -> int:
    """An agent takes any status but 2 as leave to go on, so every fault here must end in 2."""
    try:
        from nightfold.hooks.tools import refusal

        if (reason := refusal()) is None:
            return 0
    except BaseException as error:  # noqa: BLE001
        reason = f"The fence failed ({type(error).__name__}), so the tool is denied."
    try:
        os.write(2, f"{reason}\n".encode())
    except OSError:
        return 2  # nobody reads the reason, and the answer is the same
    return 2
