"""Keep a store's `instincts/active.yml` current: add, reinforce, lower and archive."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from textwrap import dedent
from typing import TYPE_CHECKING

from msgspec.structs import replace

from nightfold.learning.instincts import strength
from nightfold.learning.promotion import cited, is_earned
from nightfold.memory.items import Item, Items, ended
from nightfold.memory.layouts import INSTINCTS
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Regenerate
from nightfold.tidy.context import Context, Pass

if TYPE_CHECKING:
    from nightfold.insights.insight import Insight


def keep_current(instincts: Sequence[Insight]) -> Pass:
    """Return a pass for stores that have the file. `instincts` are those of its project.

    New items are cited, so the context needs `Promotion(instincts).evidence` among its records.
    """
    return partial(_find, instincts)


def _find(instincts: Sequence[Insight], snapshot: Snapshot, context: Context) -> Iterator[Change]:
    archive = snapshot.layout.archive_path(INSTINCTS, context.today)
    text, archived = _text(snapshot, INSTINCTS), _text(snapshot, archive)
    if INSTINCTS not in snapshot.files or text is None or archived is None:
        return
    listed, today = Items.read(text), context.today
    earned = [x for x in instincts if strength.is_active(x, today) and is_earned(x)]
    entered = [(_enter(listed, instinct), instinct) for instinct in earned]
    steps = [(step, instinct.title) for step, instinct in entered]
    for item in listed.items:
        steps.append((step := _decay(item, today), item.get("id")))
        if step == "archived":
            archived = ended(archived) + ended(dedent(item.text))
            item.text = ""
    tally = Counter(step for step, _ in steps if step)
    if not tally:
        return
    texts = {INSTINCTS: listed.render(), **({archive: archived} if tally["archived"] else {})}
    change = Change.of(
        "add" if tally["added"] else "date",
        f"Instincts: {', '.join(f'{count} {step}' for step, count in tally.items())}.",
        [Regenerate(path, snapshot.fingerprint(path), new) for path, new in texts.items()],
        safe=False,
        text="\n".join(f"{step}: {name}" for step, name in steps if step),
        citations=[quote for step, x in entered if step == "added" for quote in cited(x)],
    )
    yield replace(change, by_itself=bool(tally["added"]) and context.dating.is_tracked(INSTINCTS))


def _text(snapshot: Snapshot, path: str) -> str | None:
    """A file with a secret is seen masked, so it waits until the secret is gone."""
    if not snapshot.is_writable(path) or any(x.path == path for x in snapshot.exposures):
        return None
    try:
        return snapshot.files.get(path, b"").decode()
    except UnicodeDecodeError:
        return None


def _enter(listed: Items, instinct: Insight) -> str | None:
    """Write an instinct as it stood when last seen. From there it decays like any other."""
    seen, name = strength.last_seen(instinct), f"nightfold-{instinct.id}"
    about = strength.described(instinct, seen)
    counts = {"confidence": about["confidence"], "reinforced": about["conversations"]}
    item = next((item for item in listed.items if item.get("id") == name), None)
    if item and (_day(item, "last_seen") or date.min) < seen:
        for key, value in {**counts, "last_seen": seen}.items():
            item.set(key, value)
        return "reinforced"
    if item or not listed.is_list or any(x.get("action") == about["action"] for x in listed.items):
        return None
    words = {key: json.dumps(about[key], ensure_ascii=False) for key in ("trigger", "action")}
    origin = {"domain": "tooling", "evidence": f'"[src: {instinct.id}]"', "status": "project"}
    days = {"created": instinct.created_at.date(), "last_seen": seen}
    listed.append({"id": name, **words, **counts, **origin, **days})
    return "added"


def _decay(item: Item, today: date) -> str | None:
    """`decayed` records the day up to which an item has paid, so no period is charged twice."""
    seen, written = _day(item, "last_seen"), item.get("confidence")
    if not re.fullmatch(r"[01]?\.\d+|[01]", written):
        return None
    since = max(seen, _day(item, "decayed") or seen) if seen else today
    tenths = strength.periods(since, today)
    value = strength.lowered(float(written), tenths)
    if tenths:
        item.set("confidence", value)
        item.set("decayed", since + timedelta(tenths * strength.PERIOD))
    return "archived" if value < strength.LEAST else "lowered" if tenths else None


def _day(item: Item, key: str) -> date | None:
    try:
        return date.fromisoformat(item.get(key)[:10])
    except ValueError:
        return None
