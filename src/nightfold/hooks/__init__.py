"""What an agent's hooks run, on every turn: note the event, and leave the work to a detached job.

This package may import only what a bare interpreter has loaded, `json`, `zlib` and `select`.
"""

from __future__ import annotations

import os
import sys


def is_dreaming() -> bool:
    """Whether this process was started by a dream, which must never lead to another."""
    return os.environ.get("NIGHTFOLD_DREAMING") == "1"


def run(arguments: list[str]) -> int:
    """Handle the event that `arguments` name, and return the exit status.

    That is 0 whatever goes wrong. Only a handler's own verdict can make it anything else.
    """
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
