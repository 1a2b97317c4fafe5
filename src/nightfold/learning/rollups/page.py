"""A rollup as Markdown. The same facts give the same bytes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from nightfold.learning.rollups.facts import Facts
from nightfold.learning.rollups.periods import Period
from nightfold.learning.rollups.tasks import STATES
from nightfold.memory.secrets import mask
from nightfold.proposals.changes import counted
from nightfold.tidy.summaries import clipped

LINES = 100
WIDTH = 140  # characters of someone's text
NARRATIVE = "## Narrative"
_TITLES = ("Commits", "Tasks", "Memory", "Tokens", "Subagents")

Standing = Literal["open", "finished", "foreign"]


def standing(text: str) -> Standing:
    """Tell from its frontmatter whether Nightfold wrote a rollup, and may write it again."""
    head = re.match(r"---\r?\n((?:.+\n)+?)---", text.removeprefix("\ufeff"))
    said = head[1].splitlines() if head else []
    if "generated_by: nightfold" not in said:
        return "foreign"
    return "open" if "status: open" in said else "finished"


def narrative_of(text: str) -> list[str]:
    """Return the lines of the narrative, with any sections that its writer added below."""
    ours = "|".join(_TITLES)
    found = re.search(rf"(?ms)^{NARRATIVE}[ \t]*\r?$(.*?)(?=^## (?:{ours})\r?$|\Z)", text)
    return re.split(r"\r?\n", found[1].rstrip())[1:] if found else []


def render(period: Period, facts: Facts, narrative: list[str], *, is_finished: bool) -> str | None:
    """Return `None` if the narrative leaves no room: it is never cut."""
    head = [
        "---",
        "generated_by: nightfold",
        f"status: {'finished' if is_finished else 'open'}",
        "---",
        "",
        f"# {period.name}: {period.first} to {period.last}",
    ]
    tail = ["", NARRATIVE, *narrative] if narrative or not is_finished else []
    parts = (_commits, _tasks, _memory, _tokens, _subagents)
    sections = {title: list(part(facts)) for title, part in zip(_TITLES, parts, strict=True)}
    for most in range(LINES, 1, -1):
        body = [line for item in sections.items() for line in _section(*item, most)]
        if len(lines := [*head, *body, *tail]) <= LINES:
            return "\n".join(lines) + "\n"
    return None


def _section(title: str, items: list[str], most: int) -> list[str]:
    if len(items) > most:
        items = [*items[: most - 1], f"… and {len(items) - most + 1:,} more in this period"]
    return ["", f"## {title}", "", *(f"- {item}" for item in items)] if items else []


def _commits(facts: Facts) -> Iterator[str]:
    if facts.commits:
        days = {commit.written.date() for commit in facts.commits}
        yield f"{counted(len(facts.commits), 'commit')} on {counted(len(days), 'day')}"
    # Where not all fit, the upkeep is left out first.
    upkeep = r"(?i)(?:chore|docs|style|tests?|ci|build|bump|wip|fixup)\b"
    ranked = sorted(
        facts.commits, key=lambda c: (bool(re.match(upkeep, c.subject)), c.written, c.sha)
    )
    for commit in ranked[:LINES]:
        yield f"{commit.written.date()} {commit.sha[:7]} {_inert(commit.subject)}"
    yield from ("" for _ in ranked[LINES:])  # only ever counted


def _tasks(facts: Facts) -> Iterator[str]:
    if facts.tasks:
        yield _tally(Counter(task.state for task in facts.tasks))
    order = list(STATES.values())
    for task in sorted(facts.tasks, key=lambda task: (order.index(task.state), task)):
        yield f"{task.day} {task.state}: {_inert(f'{task.name} {task.summary}')}"


def _memory(facts: Facts) -> Iterator[str]:
    for deed in sorted({deed.what for deed in facts.deeds}):
        kinds = (done.kind for done in facts.deeds if done.what == deed)
        yield f"{deed}: {_tally(Counter(kinds))}"


def _tokens(facts: Facts) -> Iterator[str]:
    for model, who in sorted({(spent.model, spent.subagent) for spent in facts.spending}):
        same = [s for s in facts.spending if (s.model, s.subagent) == (model, who)]
        read, written = sum(s.read for s in same), sum(s.written for s in same)
        yield f"{_inert(model)}, {_inert(who) or 'main agent'}: {read:,} in, {written:,} out"


def _subagents(facts: Facts) -> Iterator[str]:
    for who, model in sorted({(run.subagent, run.model) for run in facts.outcomes}):
        results = (
            run.result for run in facts.outcomes if (run.subagent, run.model) == (who, model)
        )
        yield f"{_inert(who)} on {_inert(model) or 'an unknown model'}: {_tally(Counter(results))}"


def _tally(counts: Counter[str]) -> str:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{count:,} {name}" for name, count in ranked)


def _inert(text: str) -> str:
    """Someone's words stay words: they open no link, comment or code span, and import no file."""
    words = "".join(c if c.isprintable() else " " for c in mask(text)).split()
    return re.sub(r"[\\`*\[\]<@]|^[#>+-]", r"\\\g<0>", clipped(" ".join(words), WIDTH))
