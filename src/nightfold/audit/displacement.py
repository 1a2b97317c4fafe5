"""Moves that change what a statement means, although its words stay."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from nightfold.audit.pairing import pair_up
from nightfold.audit.statements import LABELS, Place, Statement

Pair = tuple[Statement, Statement]

_LONGEST_TAIL = 2  # words after "never" in a label; with more, it is a whole order by itself


def displaced(pairs: Sequence[Pair]) -> Iterator[Pair]:
    """Yield each statement whose move changed its meaning, with what stands for it now."""
    moves = [(old, new) for old, new in pairs if old.place != new.place]
    moves = [(old, new) for old, new in moves if old.entry.kind not in LABELS]
    yield from ((old, new) for old, new in moves if _turned(old, new) or _changed_owner(old, new))
    yield from _exchanged(moves)


def _exchanged(moves: Sequence[Pair]) -> Iterator[Pair]:
    """Find statements that took the place of a look-alike, and gave their own to one."""
    left: dict[Place, list[Statement]] = defaultdict(list)
    came: dict[Place, list[Statement]] = defaultdict(list)
    for old, new in moves:
        left[old.place].append(old)
        came[new.place].append(new)
    replaced: dict[Statement, Statement] = {}
    for place, olds in left.items():
        replaced |= pair_up(olds, came.get(place, ()))
    replacing = set(replaced.values())
    for old, new in moves:
        if old in replaced and new in replacing and old.wording != replaced[old].wording:
            yield old, replaced[old]


def _changed_owner(old: Statement, new: Statement) -> bool:
    """Whether a child item or a code block now belongs to another entry."""
    if not (old.owner and new.owner) or old.owner in new.labels or new.owner in old.labels:
        return False
    return not (old.owner.endswith(new.owner) or new.owner.endswith(old.owner))


def _turned(old: Statement, new: Statement) -> bool:
    """Whether it went from under a prohibition to under anything else, or the reverse."""
    was, now = _stance(old), _stance(new)
    if "forbids" not in (was, now) or was == now:
        return False
    if was and now:
        return True
    # An entry that spells out its own stance needs no label for it.
    return not any(pattern.search(old.wording) for pattern in _stances().values())


def _stance(statement: Statement) -> str | None:
    for label in reversed(statement.labels):
        bare = re.sub(r"^[^\w❌✅🚫]+", "", label)
        for stance, pattern in _stances().items():
            order = pattern.match(bare)
            if order and len(re.findall(r"\w+", bare[order.end() :])) <= _LONGEST_TAIL:
                return stance
    return None


@cache
def _stances() -> dict[str, re.Pattern[str]]:
    forbids = (
        r"\b(?:(?:what |things )?(?:not to|to avoid)|never|(?:do|must|should) not|don['’]?ts?"
        r"|avoid|forbidden|prohibited|banned|not allowed|nunca|prohibido|evitar|jamais|ne pas"
        r"|ne jamais|interdit|à éviter|nie|niemals|verboten|vermeiden)\b"
        r"|禁 ?止|不 ?要|严 ?禁|금지|[❌🚫]"
    )
    demands = (
        r"\b(?:always|do|dos|must|allowed|required|prefer|preferred|siempre|permitido|toujours"
        r"|à faire|immer|erlaubt)\b|必 ?[须須]|总 ?是|常 ?に|항상|필수|✅"
    )
    return {"forbids": re.compile(forbids, re.I), "demands": re.compile(demands, re.I)}
