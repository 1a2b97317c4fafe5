"""Print memory as text: nothing in it may move the cursor or retitle the window."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from nightfold.display import printable, shortened

WORTH_A_BAR = 20_000_000  # bytes


def say(text: str = "", *, clip: bool = False, **style: Any) -> None:
    """Print one line. With `clip`, it is cut to the terminal's width."""
    text, width = printable(text), max(shutil.get_terminal_size((120, 24)).columns, 60)
    click.secho(shortened(text, width) if clip else text, **style)


def emit(document: object, *, indent: int | None = 2) -> None:
    click.echo(json.dumps(document, indent=indent, default=str))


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
