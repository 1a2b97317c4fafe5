"""Report what the repository has overtaken: "X does not exist", and work since merged."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from nightfold.memory.entries import Entry, Kind
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.time.dates import stated_date
from nightfold.proposals.changes import Finding
from nightfold.tidy.repository.paths import written_paths
from nightfold.tidy.repository.tense import entries_with, is_history

# A denial ends its clause: "does not exist in the image" is about somewhere else.
_ENDS = (
    r"(?: yet| any ?more| (?:in|from) (?:the|this) (?:repo|repository|project))*"
    r"(?:\W*$|[.,;:]| [-—–(])"
)
_DENIED_AFTER = (
    r"(?i)[`*]*(?: (?:file|folder|directory))? ?(?:(?:still )?(?:(?:does|do) ?n[o']t (?:yet )?exist"
    r"|is missing|no longer exists|(?:has ?n[o']t been|is ?n[o']t|not)(?: yet)? (?:created|written)"
    rf"|(?:aún |todavía )?no existe|n'existe pas(?: encore)?|existiert (?:noch )?nicht){_ENDS}"
    r"|[还尚]?不存在(?![时時则的])|は(?:まだ)?存在し(?:ない|ません)(?![場とな])"
    r"|[은는이가] (?:아직 )?없[다음습])"
)
_DENIED_BEFORE = r"(?i)(?:there(?: is|'s)(?: still)?|we have|has|^\W*) ?\bno [`*]*$"
_DENIAL_SIGNS = ("no ", "exist", "missing", "created", "written", "存在", "없")
_SUPPOSES = (
    r"(?i)\b(?:if|when|whenever|unless|until|where|whether|case|errors?|fails?|says?|si|wenn|falls)\b"
    r"|如果|若|もし|만약|[\"“]"
)
_UNDERWAY = (
    r"\b(?:in[ -](?:progress|flight|review)|wip|underway|ongoing|working on|unmerged"
    r"|not (?:yet )?merged|(?:awaiting|pending) (?:review|merge)|en curso|en progreso|en cours"
    r"|in arbeit)\b|进行中|開発中|作業中|進行中|未合并|진행 ?중|작업 ?중"
)
_SETTLED = r"(?i)(?<!not )(?<!yet )\b(?:merged|landed|shipped)\b|已合并|マージ済"
_BRANCH = (
    r"(?ai)(?:branch|rama|branche|分支|ブランチ|브랜치)[:：* `]*+([\w./-]*\w)"
    r"|`([\w./-]+)` ?(?:branch|分支|ブランチ|브랜치)|\bon `([\w.-]+-[\w.-]+)`"
    r"|(?<![\w./-])([\w-]++/[\w./-]*\w)"
)
_LONG_LIVED = r"main|master|trunk|dev|develop|development|staging|production|next|release.*"


def find(snapshot: Snapshot, project: Project) -> Iterator[Finding]:
    underway: list[tuple[Entry, list[str]]] = []
    for entry in entries_with(snapshot, b"/", b"`", b"ranch", b"ama "):
        if entry.kind is not Kind.CODE:
            yield from _now_exists(snapshot, project, entry)
            if branches := _branches_underway(project, entry):
                underway.append((entry, branches))
    merged = project.repository.merged() if underway else {}
    for entry, branches in underway:
        for branch in filter(merged.__contains__, branches):
            commit, day = merged[branch], stated_date(entry)
            if not is_history(snapshot, entry) and not (
                commit and day and day > commit.written.date()
            ):
                how = f"was merged by {commit.label}" if commit else "has been merged"
                message = f"This is given as in progress, but {branch} {how}. Update or archive it."
                yield Finding.of("stale", message, [snapshot.address(entry)], about=branch)


def _now_exists(snapshot: Snapshot, project: Project, entry: Entry) -> Iterator[Finding]:
    if not any(sign in entry.key.lower() for sign in _DENIAL_SIGNS):
        return
    denied = (m[0] for m in written_paths(entry.key) if _is_denied(entry.key, *m.span()))
    for path in dict.fromkeys(map(posixpath.normpath, denied)):
        if (
            project.has(path)
            and not is_history(snapshot, entry)
            and project.repository.tracks(path)
        ):
            message = f"This says that there is no {path}, but git tracks one. Update or remove it."
            yield Finding.of("stale", message, [snapshot.address(entry)], about=path)


def _is_denied(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 80, 0) : start], text[end : end + 80]
    is_denied = re.match(_DENIED_AFTER, after) or (
        re.match(rf"[`*]*(?: file| folder)?{_ENDS}", after) and re.search(_DENIED_BEFORE, before)
    )
    return bool(is_denied) and not re.search(_SUPPOSES, re.split(r"[.;] |。", before)[-1])


def _branches_underway(project: Project, entry: Entry) -> list[str]:
    if not any(sign in entry.text for sign in ("/", "`", "ranch", "ama ")):
        return []
    labels = [parent.body for parent in entry.parents[-2:]]
    if not any(map(_says_underway, (entry.key, *labels))):
        return []
    if re.search(_SETTLED, entry.key):
        return []
    names = dict.fromkeys("".join(groups) for groups in re.findall(_BRANCH, entry.key))
    names = dict.fromkeys(name.removeprefix("origin/") for name in names)
    return [name for name in names if not re.fullmatch(_LONG_LIVED, name) and not project.has(name)]


@lru_cache(maxsize=64)  # a heading is asked about for each entry under it
def _says_underway(text: str) -> bool:
    return re.search(_UNDERWAY, text.lower()) is not None
