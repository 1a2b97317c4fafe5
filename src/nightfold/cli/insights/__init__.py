"""`insights`: the commands about the ledger, from the modules of this package."""

from __future__ import annotations

import pkgutil
from importlib import import_module

import click


@click.group()
def insights() -> None:
    """List, save, review and surface what was noticed."""


for _found in pkgutil.iter_modules(__path__):
    for _value in vars(import_module(f"{__name__}.{_found.name}")).values():
        if isinstance(_value, click.Command):
            insights.add_command(_value)
