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
from nightfold.cli.terminal import emit
from nightfold.display import printable
from nightfold.errors import NightfoldError

# Help section -> module -> its commands. Only the first section has room for descriptions.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Every day": {
        "dreaming": ("dream",),
        "reviewing": ("show", "review"),
        "adopting": ("adopt", "undo"),
        "digest": ("digest",),
    },
    "Set up": {
        "demo": ("demo",),
        "installing": ("install", "uninstall"),
        "status": ("status",),
        "stores": ("stores",),
        "scheduling": ("tick", "hook"),
        "mcp": ("mcp",),
    },
    "Look": {
        "checking": ("check",),
        "recall": ("recall",),
        "entries": ("why",),
        "adopting": ("history",),
        "rollups": ("rollup",),
        "instincts": ("instincts",),
    },
    "Decide": {"reviewing": ("reject", "reconsider"), "entries": ("forget",)},
    "Guard": {"auditing": ("audit",), "guarding": ("snapshot", "restore", "fold")},
    "Feed": {
        "signals": ("signal",),
        "insights": ("insights",),
        "notes": ("note",),
        "curating": ("packet", "submit"),
    },
    "Teams": {
        "serving": ("serve",),
        "workers": ("worker",),
        "team": ("team",),
        "syncing": ("push", "pull"),
        "wiki": ("wiki",),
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
        (daily, names), *others = (
            (title, [name for names in modules.values() for name in names])
            for title, modules in SECTIONS.items()
        )
        commands = filter(None, (self.get_command(ctx, name) for name in names))
        with formatter.section(daily):
            formatter.write_dl([(str(c.name), c.get_short_help_str(66)) for c in commands])
        with formatter.section("More (nightfold COMMAND --help)"):
            formatter.write_dl([(title, "  ".join(names)) for title, names in others])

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
