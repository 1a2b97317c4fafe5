"""The command line. It only translates; each command's module is loaded when it is run."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from nightfold import __version__
from nightfold.cli.terminal import emit, printable
from nightfold.errors import NightfoldError

# Help section -> module -> its commands.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Every day": {
        "dreaming": ("dream",),
        "reviewing": ("show", "review"),
        "adopting": ("adopt", "undo"),
        "digest": ("digest",),
        "status": ("status",),
    },
    "Look": {
        "checking": ("check",),
        "stores": ("stores",),
        "adopting": ("history",),
        "entries": ("why",),
        "auditing": ("audit",),
        "recall": ("recall",),
        "rollups": ("rollup",),
        "insights": ("insights",),
        "instincts": ("instincts",),
    },
    "Now and then": {
        "reviewing": ("reject", "reconsider"),
        "entries": ("forget",),
        "signals": ("signal",),
        "guarding": ("snapshot", "restore", "fold"),
        "notes": ("note",),
        "wiki": ("wiki",),
        "curating": ("packet", "submit"),
        "mcp": ("mcp",),
        "team": ("team",),
        "serving": ("serve",),
        "workers": ("worker",),
        "installing": ("install", "uninstall"),
        "scheduling": ("tick", "hook"),
        "demo": ("demo",),
    },
}
_MODULES = {
    command: module
    for modules in SECTIONS.values()
    for module, commands in modules.items()
    for command in commands
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"{__name__}.{_MODULES[cmd_name]}")
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in SECTIONS.items():
            commands = (self.get_command(ctx, n) for names in modules.values() for n in names)
            with formatter.section(title):
                rows = [(f"{c.name:<10}", c.get_short_help_str(64)) for c in commands if c]
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NightfoldError as error:
            from nightfold.cli.options import runnable

            hint = runnable(error.hint)
            if ctx.meta.get("json"):
                emit({"error": error.message, "hint": hint})
            raise click.ClickException(printable(f"{error.message} {hint}")) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nightfold")
def commands() -> None:
    """Consolidate an agent's Markdown memory, with proof that nothing was lost."""


def main() -> None:
    # A dream makes many small objects and few cycles; collecting often would double its time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # nor is there any point in collecting them on the way out
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    commands(prog_name="nightfold")
