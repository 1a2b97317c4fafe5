"""Instincts: a trigger and an action, learned from commands that fail and are then fixed."""

from nightfold.learning.instincts.fixes import Fix, fixes, signal_of

__all__ = ["Fix", "fixes", "signal_of"]
