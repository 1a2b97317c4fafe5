"""The year's figures as a Markdown table, with a column for each method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import mean, median

Nights = list[dict[str, float]]


def _last(values: Sequence[float]) -> float:
    return values[-1]


def _nights_with_any(values: Sequence[float]) -> float:
    return sum(map(bool, values))


# One night's time is noisy, and depends on whether the index overflowed, so two weeks stand for it.
ROWS: tuple[tuple[str, str, Callable[[Sequence[float]], float]], ...] = (
    ("Entries lost, most on any night", "lost", max),
    ("Nights over budget", "over", _nights_with_any),
    ("Rules that load, worst night (%)", "rules", min),
    ("Rules that load, last night (%)", "rules", _last),
    ("Repeated corrections that load, last night (%)", "corrections", _last),
    ("Current facts within one pointer, last night (%)", "facts", _last),
    ("Current facts that load, mean", "facts loaded", mean),
    ("Outdated facts that load, mean", "outdated", mean),
    ("Junk, mean (%)", "junk", mean),
    ("Junk lines: one-off remarks, mean", "remarks", mean),
    ("Junk lines: repeats, mean", "repeats", mean),
    ("Junk lines: old work logs, mean", "old logs", mean),
    ("Tokens loaded, mean", "tokens", mean),
    ("Changes to review, median", "review", median),
    ("Changes to review, most", "review", max),
    ("Changes not shown before, median", "new", median),
    ("Findings, median", "findings", median),
    ("Topic files made, last night", "topics", _last),
    ("CPU ms a night, nights 24 to 37", "cpu", lambda cpu: 1000 * mean(cpu[23:37] or cpu)),
    ("CPU ms a night, last 14 nights", "cpu", lambda cpu: 1000 * mean(cpu[-14:])),
)


def table(results: dict[str, Nights]) -> str:
    rows = [["", *results], ["---"] * (len(results) + 1)]
    for title, key, summary in ROWS:
        figures = (summary([night[key] for night in nights]) for nights in results.values())
        rows.append([title, *(f"{round(figure, 1):g}" for figure in figures)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
