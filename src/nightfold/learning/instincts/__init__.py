"""Instincts: a trigger and an action, learned from commands that fail and are then fixed."""

from nightfold.learning.instincts.active import keep_current
from nightfold.learning.instincts.fixes import Fix, fixes, signal_of
from nightfold.learning.instincts.strength import confidence, fade, top

__all__ = ["Fix", "confidence", "fade", "fixes", "keep_current", "signal_of", "top"]
