"""What a hook leaves to a detached process. Nobody sees its output; a failed dream is on record."""

from __future__ import annotations

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from nightfold.errors import Refused
from nightfold.hooks import board
from nightfold.schedule.leases import FOR_EVER, lease


def run(event: str, folder: str, transcript: str) -> None:
    """Jobs that are alike take turns. While one waits, another adds nothing, save a transcript."""
    with suppress(OSError):
        os.chdir(folder)  # a project's own settings may move its memory
    name = f"{event}-{board.key(folder)}"
    with suppress(Refused), ExitStack() as turn:
        with lease(f"{name}.next", wait=FOR_EVER if transcript else 0):
            turn.enter_context(lease(name, wait=FOR_EVER))
        from nightfold.overnight.jobs.work import handle  # slow, so only the one that runs pays

        handle(event, Path(folder), transcript)
