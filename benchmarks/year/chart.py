"""The year, night by night."""

from __future__ import annotations

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.year.report import Nights

PANELS = {
    "rules": "Rules that load (%)",
    "facts": "Current facts within one pointer (%)",
    "outdated": "Outdated facts that load",
    "junk": "Junk among the entries that load (%)",
    "lost": "Entries lost",
    "tokens": "Tokens loaded",
    "review": "Changes waiting for review",
    "topics": "Topic files made",
}
LINES = {  # methods often coincide, so the earlier ones are wider
    "nothing": ("Doing nothing", "#c4c4c4", 4),
    "evict": ("Evicting the oldest", "#e69f00", 1.3),
    "sleepsweet": ("sleepsweet", "#b0548a", 1.3),
    "safe": ("Nightfold, safe changes", "#56b4e9", 2.2),
    "everything": ("Nightfold, everything", "#08306b", 1.1),
}


def draw(results: dict[str, Nights], path: Path) -> None:
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "year", "font.size": 9})
    figure = Figure(figsize=(9, 8.5), layout="constrained")
    panels = figure.subplots(4, 2, sharex=True)
    for axes, (key, title) in zip(panels.flat, PANELS.items(), strict=True):
        for name, nights in results.items():
            label, colour, width = LINES[name]
            values = [night[key] for night in nights]
            axes.plot(range(1, len(values) + 1), values, label=label, color=colour, lw=width)
        axes.set_title(title, loc="left")
        axes.update_datalim([(1, 0)])
        axes.spines[["top", "right"]].set_visible(False)
    for axes in panels[-1]:
        axes.set_xlabel("Night of a simulated year")
    handles, labels = panels[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
