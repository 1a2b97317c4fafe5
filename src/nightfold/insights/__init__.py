"""Signals go in through one door; the residue becomes insights, and the best few surface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nightfold.insights.reconcile import reconcile_signal as reconcile_signal

# Loaded on first use, so that importing one submodule does not load the database's libraries.
_MODULES = {"reconcile_signal": "reconcile"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
