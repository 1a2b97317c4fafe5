"""The index's size at each dream, adoption and undo, as points for an SVG chart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from nightfold.memory.budget import Budget, Usage
from nightfold.proposals.records import Event

SHOWN = 60  # the latest events


@dataclass(frozen=True, slots=True)
class Point:
    x: float  # this and `y` are percentages, from the top left
    y: float
    value: int
    is_over: bool
    event: Event


@dataclass(frozen=True, slots=True)
class Chart:
    unit: str
    points: list[Point]
    limit: int | None
    limit_y: float


def chart(history: Sequence[Event], budget: Budget) -> Chart | None:
    """Plot the measure that comes nearest its limit. Events are evenly spaced."""
    sized = [(event, event.index) for event in history if event.index][-SHOWN:]
    if not sized:
        return None
    lines, size = max(usage.lines for _, usage in sized), max(usage.size for _, usage in sized)
    by_lines = budget.share(Usage(lines, 0)) >= budget.share(Usage(0, size))
    limit = budget.lines if by_lines else budget.size
    top = max(lines if by_lines else size, limit or 1)
    points = []
    for number, (event, usage) in enumerate(sized):
        value = usage.lines if by_lines else usage.size
        x = 100 * number / (len(sized) - 1) if sized[1:] else 50
        points.append(Point(x, 100 - 100 * value / top, value, budget.share(usage) > 1, event))
    return Chart(
        "lines" if by_lines else budget.unit, points, limit, 100 - 100 * (limit or 0) / top
    )
