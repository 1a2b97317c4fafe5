"""The page as one HTML document, with its style and script inside, and the policy that fits it."""

from __future__ import annotations

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from nightfold.memory.snapshot import Snapshot
from nightfold.proposals import Proposal
from nightfold.proposals.changes import counted
from nightfold.proposals.overview import Loading, after_adoption
from nightfold.proposals.records import Event
from nightfold.proposals.review import is_revisable
from nightfold.web.cards import notices, ranked
from nightfold.web.chart import chart
from nightfold.web.subjects import Subject

# Controls, overrides of direction and tag characters: a model reads them, and a person would not.
_UNSEEN = "[\0-\b\v\f\x0e-\x1f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\U000e0000-\U000e007f]"


class Line(NamedTuple):
    text: str
    differs: bool  # the other side lacks it


def render(subject: Subject) -> str:
    values: dict[str, Any] = {"title": subject.title, "proposal": None, "is_open": False}
    values["insights"] = subject.inbox.waiting() if subject.inbox else []
    if subject.memory and (latest := subject.memory.latest()):
        values |= _about(*latest, subject.memory.history())
    return _template().render(values, style=_asset("page.css"), script=_asset("page.js"))


@cache
def policy() -> str:
    """The page's own style and script run, by their hashes, and nothing else does."""
    style, script = (
        base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()
        for name in ("page.css", "page.js")
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )


def _about(proposal: Proposal, snapshot: Snapshot, history: list[Event]) -> dict[str, Any]:
    before, after = Loading.of(snapshot), Loading.of(after_adoption(proposal, snapshot))
    writes = [event for event in history if event.kind in ("adopt", "undo")]
    return {
        "proposal": proposal,
        "is_open": is_revisable(proposal, history),
        "budget": snapshot.layout.budget,
        "before": before,
        "after": after,
        "lines": (_lines(before, after), _lines(after, before)) if before and after else None,
        "groups": ranked(proposal, snapshot),
        "notices": notices(proposal, snapshot),
        "chart": chart(history, snapshot.layout.budget),
        "undoable": writes[-1] if writes and writes[-1].kind == "adopt" else None,
    }


def _lines(side: Loading, other: Loading) -> Iterator[Line]:
    left = Counter(line.rstrip() for line in other.index.lines)
    for line in map(str.rstrip, side.index.lines):
        left[line] -= 1
        yield Line(line, bool(line) and left[line] < 0)


def _visible(text: str) -> str:
    return re.sub(_UNSEEN, lambda found: f"‹U+{ord(found[0]):04X}›", text)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: _visible(value) if type(value) is str else value,
    )
    environment.filters.update(counted=counted, number="{:,}".format)
    return environment.from_string(_asset("page.html"))


@cache
def _asset(name: str) -> str:
    return files("nightfold.web").joinpath("assets", name).read_text(encoding="utf-8")
