"""Print memory as text: nothing in it may move the cursor or retitle the window."""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

WORTH_A_BAR = 20_000_000  # bytes

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\n", " "))


def say(text: str = "", *, clip: bool = False, **style: Any) -> None:
    """Print one line. With `clip`, it is cut to the terminal's width."""
    text, width = printable(text), max(shutil.get_terminal_size((120, 24)).columns, 60)
    if clip and len(text) > width:
        text = text[: width - 1] + "…"
    click.secho(text, **style)


def emit(document: object, *, indent: int | None = 2) -> None:
    click.echo(json.dumps(document, indent=indent, default=str))


def brief(path: Path) -> str:
    """Return the shortest familiar spelling of a path."""
    if path.is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback for bytes done and due. A bar shows on a terminal, if much is due."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def report(done: int, total: int) -> None:
            if not bars and total >= WORTH_A_BAR and sys.stderr.isatty():
                bar = click.progressbar(length=total, label=label, file=sys.stderr)
                bars.append(stack.enter_context(bar))
            for bar in bars:
                bar.update(done - bar.pos)

        yield report
