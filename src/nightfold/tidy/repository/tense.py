"""Tell what speaks of the project as it is from what records how it was."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nightfold.memory.entries import Entry
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.genre import Genre, genres
from nightfold.tidy.roles import is_template

REACH = 200  # characters on either side of a name that can say it is gone

_RECORDS = r"(?i)(?:^|/)(?:adrs?|decisions|_?archived?|retrospectives?|post-?mortems?)/"
_GONE = (
    r"(?i)\b(?:(?:re)?moved|deleted|renamed|replac(?:ed|es)|dropped|retired|merged into|split into"
    r"|gone|no longer|no more|any ?more|former(?:ly)?|previously|used to|was|were|obsolete"
    r"|superseded|migrated|there(?: is|'s) no|(?:not|n't|never) (?:re-?create|restore)"
    r"|eliminad\w+|borrad\w+|renombrad\w+|movid\w+|ya no|no existe|supprimée?s?|renommée?s?"
    r"|déplacée?s?|n'existe|gelöscht|entfernt|umbenannt|verschoben|nicht mehr)\b"
    r"|(?:not|n't) exist|~~|删除|刪除|移除|重命名|改名|不存在|不再|已迁移|已移|废弃"
    r"|削除|廃止|移動|存在しない"
    r"|삭제|제거|이동|더 이상"
)
_DISOWNS = r"(?i)\b(?:old|legacy|no|not|instead of)\W{1,4}$"


def entries_with(snapshot: Snapshot, *signs: bytes) -> Iterator[Entry]:
    """Yield the entries of each file that has one of the signs and is no log or template."""
    for path in snapshot.paths:
        if any(sign in snapshot.files[path] for sign in signs) and not is_record(snapshot, path):
            document = snapshot.document(path)
            yield from document.entries if document else ()


def is_history(snapshot: Snapshot, entry: Entry) -> bool:
    """Whether the entry reports finished work. This is costly: ask it last."""
    document = snapshot.document(entry.path)
    return document is not None and genres(document).get(entry, Genre.DETAIL) <= Genre.HISTORY


def knows_it_is_gone(entry: Entry, start: int, end: int) -> bool:
    """Whether the words around characters `start:end`, or above the entry, put them in the past."""
    before, after = entry.text[max(start - REACH, 0) : start], entry.text[end : end + REACH]
    said = " ".join([*(parent.body for parent in entry.parents[-1:]), before, after])
    prose = " ".join(re.sub(r"[\w.-]*+/[\w./-]*+", " ", said).split())
    return bool(re.search(_GONE, prose) or re.search(_DISOWNS, before))


def is_record(snapshot: Snapshot, path: str) -> bool:
    return snapshot.layout.is_log(path) or is_template(path) or bool(re.search(_RECORDS, path))
