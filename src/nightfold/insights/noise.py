"""What never becomes an insight."""

from __future__ import annotations

from nightfold.insights.signals import Signal

LEAST_SCORE = 0.45


def why_noise(signal: Signal) -> str | None:
    if signal.raw_context.score < LEAST_SCORE:
        return f"Its score of {signal.raw_context.score:g} is under {LEAST_SCORE}."
    return None
