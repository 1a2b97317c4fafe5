"""`demo`."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

import click

from nightfold.cli.reporting import report
from nightfold.cli.terminal import say
from nightfold.dream import dream
from nightfold.memory.store import open_store
from nightfold.proposals.state import DEMO_PREFIX


@click.command()
def demo() -> None:
    """Dream on a scratch copy of a messy sample store."""
    folder = Path(tempfile.mkdtemp(prefix=DEMO_PREFIX), "memory")
    shutil.copytree(Path(__file__).with_name("demo_store"), folder, copy_function=shutil.copyfile)
    click.get_current_context().meta["store"] = folder
    say("The memory of an agent that works on a made-up web shop, copied to a scratch folder.")
    say()
    store = open_store(folder, layout="claude")
    report(store, dream(store), as_json=False)
