"""Read decision records: Nygard's form, MADR, frontmatter keys and labelled lines."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

import msgspec

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.layouts import Layout
from nightfold.memory.time.dates import dates_in

_FOLDER = r"(?i)(?:^|/)(?:adrs?|(?:\w+[-_])?decisions?(?:[-_]records)?)/"
_PREFIX = r"(?:m?adr|dr?|dec|decision)[-_ #]{0,2}"
_NUMBERED = rf"(?i)(?:{_PREFIX})?(?!(?:19|20)\d\d)(\d{{1,5}}+)(?![\w.])"
# `ADR-12`, `0012`, or a field that holds only `12`.
_REFERENCE = rf"(?i)(?:\b{_PREFIX}|(?<![\w.:-])(?=0\d\d)|^(?:\w+:)?\W*(?=\d+\W*$))(\d{{1,5}})\b"
_LABELLED = (
    r"(?m)^[-*+>#| \t]*+(?P<name>[^\W\d][\w -]{0,24}?)[*_]{0,2} ?[:：|][*_]{0,2}[ \t]*+"
    r"(?P<value>.*(?:\n[ \t]++\S.*)*)"
)
_NAMES = {
    "status": "status,state,estado,statut,状态,ステータス,상태",
    "decision": "decision,decision outcome,decisión,décision,entscheidung,决策,决定,決定,결정",
    "subsystem": "subsystem",
    "title": "title",
    "supersedes": "supersedes,replaces",
    "superseded by": "superseded by,replaced by",
    "last verified": "last verified",
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names.split(",")}
_REVISES = r"(?i)\b(?:super[sc]ed|amend|replac|overrid|overrul|revers|revis|refin|exception to)"
_SUPERSEDES = r"(?im)(?:^[-*> \t]*|accepted\W+|\bthis (?:adr|record|decision) )super[sc]edes\b(.*)"
_IN_PART = r"(?i)\b(?:partial\w*|partly|in part|parts?|only|specifically|sections?|for)\b|§"


class Status(Enum):
    ACCEPTED = auto()
    OPEN = auto()  # proposed, or with no status that we know
    RETIRED = auto()


class Field(NamedTuple):
    value: str
    entry: Entry
    line: int


class Record(msgspec.Struct, frozen=True, eq=False):
    document: Document
    number: int | None
    title: str  # without the number
    fields: dict[str, Field]  # by the keys of `_NAMES`; "decision" is always there

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def series(self) -> str:
        """The folder whose records number and refer to each other."""
        return posixpath.dirname(self.path)

    @property
    def decision(self) -> Field:
        return self.fields["decision"]

    @property
    def is_formal(self) -> bool:
        """Whether it has both a status and a decision that is more than its title."""
        return "status" in self.fields and self.decision is not self.fields.get("title")

    @property
    def status(self) -> Status:
        said = self.said("status").lower()
        if re.match(
            r"\W*(?:super[sc]eded|deprecated|rejected|withdrawn|obsolete|replaced|retired|reverted"
            r"|abandoned|cancel|declined|archived|rechazad|reemplazad|rejeté|remplacé|abgelehnt"
            r"|ersetzt|veraltet|已?(?:废弃|取代|拒绝)|廃止|却下|폐기)",
            re.sub(r"~~.*?~~", "", said),
        ):
            return Status.RETIRED
        accepted = (
            r"\W*(?:accept|active|approved|adopted|decided|acepta|angenommen|已?接受|承認|승인)"
        )
        return Status.ACCEPTED if re.match(accepted, said) else Status.OPEN

    @property
    def last_verified(self) -> date | None:
        return max(dates_in(self.said("last verified")), default=None)

    def said(self, field: str) -> str:
        return self.fields[field].value if field in self.fields else ""

    def successors(self) -> set[str]:
        """Return the names of the records that, by its own account, replace all of this one."""
        in_status = re.findall(r"(?i)(.*)super[sc]eded by(.*)", self.said("status"))
        return _wholly([self.said("superseded by"), *map(" ".join, in_status)])

    def predecessors(self) -> set[str]:
        """Return the names of the records that this one replaces entirely."""
        text = "\n".join(block.text for block in self.document.blocks)
        return _wholly([self.said("supersedes"), *re.findall(_SUPERSEDES, text)])

    def revised(self) -> set[str]:
        """Return the names of the records that it supersedes or amends, or that do so to it."""
        blocks = (b for b in self.document.blocks if b.kind is not Kind.FRONTMATTER)
        header = self.document.frontmatter.text if self.document.frontmatter else ""
        passages = [f"{' '.join(b.headings[1:])} {b.key}" for b in blocks]
        passages += re.split(r"\n(?=\w)", header)
        named = (_names_in(text) for text in passages if re.search(_REVISES, text))
        return self.predecessors().union(self.successors(), *named)

    @property
    def names(self) -> set[str]:
        """What other records call this one."""
        return {_stem(self.path).lower()} | (set() if self.number is None else {str(self.number)})


def is_among_records(layout: Layout, path: str) -> bool:
    return layout.name == "decisions" or re.search(_FOLDER, path) is not None


def read_record(document: Document) -> Record | None:
    """Return `None` for an index, a template, or a note that decides nothing."""
    fields = dict(reversed(list(_fields(document))))  # the first of each name counts
    heading = next((b for b in document.blocks if b.kind is Kind.HEADING), None)
    if heading and heading.level == 1:
        fields.setdefault("title", Field(heading.body, heading, heading.line))
    stem = _stem(document.path)
    title = fields["title"].value if "title" in fields else re.sub("[-_]", " ", stem)
    if "decision" not in fields and {"status", "title"} <= fields.keys():
        fields["decision"] = fields["title"]
    if "decision" not in fields or re.fullmatch(r"(?i)readme|index|(?:.*[-_\d])?template", stem):
        return None
    number = re.match(_NUMBERED, stem.replace("_", "-"))
    title = re.sub(rf"(?i)^(?:{_PREFIX})?\d+\b\W*", "", title)
    return Record(document, int(number[1]) if number else None, title, fields)


def _fields(document: Document) -> Iterator[tuple[str, Field]]:
    for block in document.blocks:
        if block.kind in (Kind.CODE, Kind.COMMENT):
            continue
        for match in re.finditer(_LABELLED, block.text):
            if (name := _field_name(match["name"])) and (value := _value(match["value"])):
                line = block.line + block.text.count("\n", 0, match.start())
                yield name, Field(value, block, line)
        if block.kind is not Kind.HEADING:
            for label in block.parents:
                if name := _field_name(label.body):
                    yield name, Field(block.body, block, block.line)


def _field_name(label: str) -> str | None:
    return _FIELDS.get(re.sub("[-_]", " ", label.lower()).strip(" *:：.0123456789"))


def _value(raw: str) -> str:
    value = " ".join(re.sub(r"(?<=\s)# .*", "", raw).split()).strip("\"'|>[]—–- ")
    return "" if value.lower() in ("none", "null", "n/a", "~") else value


def _wholly(references: list[str]) -> set[str]:
    texts = (re.sub(r"\[([^\]]*?\d)\W[^\]]*\]\(", r"[\1](", text) for text in references)
    plain = (text for text in texts if not re.search(_IN_PART, re.sub(r"\S+\.md|: .*", "", text)))
    return {name for text in plain for name in _names_in(re.split(r"[.;] |: (?=\D+ )", text)[0])}


def _names_in(text: str) -> set[str]:
    numbers = re.findall(_REFERENCE, text)
    stems = re.findall(r"(?<![\w-])\w++(?:-\w++)++|\b\w++(?=\.md)", text.lower())
    return {*(str(int(number)) for number in numbers), *stems}


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
