"""A claim: one statement, read far enough to be compared. Each reading is made on first use."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

from nightfold.memory.compare import identity, lexicon
from nightfold.memory.compare.words import CONTENT, Role, Word, stems, terms_of, words_of
from nightfold.memory.entries import BULLET, Entry, normalise
from nightfold.memory.time.dates import replace_dates

LONGEST_SUBJECT = 6  # terms

_DATE_AS_VALUE = r"(?i)(?<!ed)(?<!ed:) (?:on|by|until|is|due) \d{4}-\d\d-\d\d"
_STAMP = r"(?i)\b(?:as of|since|(?:last )?(?:updated|added|noted|verified)(?: on)?):? *\0|\0"


class Claim:
    """`terms` are its normalised content words: enough to index it, never to judge it."""

    def __init__(self, text: str, headings: Sequence[str] = (), entry: Entry | None = None) -> None:
        self.text = text
        self.entry = entry
        self.terms = frozenset(chain.from_iterable(map(terms_of, text.split())))
        self._headings = tuple(headings)

    @classmethod
    def of(cls, entry: Entry) -> Claim:
        return cls(entry.body, entry=entry)

    @classmethod
    def of_text(cls, text: str, headings: Sequence[str] = ()) -> Claim:
        return cls(BULLET.sub("", normalise(text), count=1), headings)

    def __repr__(self) -> str:
        return f"Claim({self.text!r})"

    @cached_property
    def scope(self) -> frozenset[str]:
        """The terms by which its headings, lead and file name narrow what it is about."""
        if not self.entry:
            return _scope(self._headings)
        name = posixpath.splitext(self.entry.path)[0]
        above = (parent.body for parent in self.entry.parents if not parent.key.startswith("|"))
        return _scope((re.sub(r"[_/-]|(?<=[a-z])(?=[A-Z])", " ", name), *above))

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """Its words in order, without the date on which it was written."""
        text = self.text.strip("| ")
        if re.search(r"20\d\d", text) and not re.search(_DATE_AS_VALUE, text):
            text = re.sub(_STAMP, " ", replace_dates(text, "\0"))
        return tuple(chain.from_iterable(map(words_of, text.split())))

    @cached_property
    def content(self) -> dict[str, Word]:
        """The words that say something, by stem, in the order in which they first occur."""
        return {word.stem: word for word in self.words if word.role in CONTENT}

    @cached_property
    def literals(self) -> frozenset[str]:
        """Numbers, identifiers and paths: no rewording changes these."""
        return frozenset(w.stem for w in self.words if w.role in (Role.NAME, Role.NUMBER))

    @cached_property
    def anchors(self) -> frozenset[str]:
        """The paths and commands that it quotes."""
        quoted = self.text.split("`")[1::2]
        return frozenset(code for code in quoted if "/" in code or " " in code)

    @cached_property
    def denied(self) -> frozenset[str]:
        """The terms that it only ever mentions under a negation."""
        denied: set[str] = set()
        affirmed: set[str] = set()
        clause: list[str] = []
        is_denying = False
        for word in self.words:
            if word.role in CONTENT:
                (denied.add if is_denying else clause.append)(word.stem)
            elif word.role is Role.LATE_NEGATION:
                denied.update(clause)
                clause, is_denying = [], True
            elif word.role is Role.NEGATION:
                is_denying = True
            elif word.role in (Role.STOP, Role.CONDITION):
                affirmed.update(clause)
                clause, is_denying = [], False
        if re.search(r"(?i):\W*(?:no|none|never)\W*$", self.text):
            return frozenset(self.content)
        return frozenset(denied - affirmed - set(clause))

    @cached_property
    def subject(self) -> frozenset[str]:
        """What it gives a value to: the terms before a colon or a verb such as "is"."""
        before: list[str] = []
        for word in self.words:
            if before and (word.role is Role.COLON or word.stem in _stating()):
                return frozenset(before)
            # "Node 18 is required" gives a value to Node; "Worker 2 is full" gives one to Worker 2.
            is_value = (
                word.role is Role.NUMBER and bool(before) and word.stem not in self.identifiers
            )
            if word.role in CONTENT and not is_value:
                before.append(word.stem)
            if len(before) > LONGEST_SUBJECT or (before and word.role is Role.STOP):
                break
        return frozenset()

    @cached_property
    def identifiers(self) -> dict[str, str]:
        """The numbers that say which thing is meant, each with the kind of thing."""
        return identity.identifiers(self.words)

    @cached_property
    def is_event(self) -> bool:
        return identity.is_event(self.words)

    @cached_property
    def announces(self) -> bool:
        """Whether it says that something has changed."""
        changes = {word.stem for word in self.words if word.role is Role.CHANGE}
        return bool(changes - {"longer"}) or "no longer" in self.text.lower()

    @cached_property
    def conditions(self) -> frozenset[str]:
        return frozenset(word.stem for word in self.words if word.role is Role.CONDITION)

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """All that it says, sign for sign, but for emphasis, articles and opening capitals."""
        pieces = self.text.replace("’", "'").split("`")
        return tuple(
            chain.from_iterable(
                _signs(piece) if n % 2 else _prose(piece) for n, piece in enumerate(pieces)
            )
        )

    @cached_property
    def parts(self) -> tuple[Claim, ...]:
        """Each item of a nested list, or each field of a block of fields; else the claim itself."""
        pieces = re.split(r"\n(?=[ \t]*(?:[-*+] |\*\*))", self.entry.text) if self.entry else []
        return tuple(map(Claim.of_text, pieces)) if len(pieces) > 1 else (self,)

    def spelled(self, terms: Iterable[str]) -> str:
        """Return some of its terms as it writes them."""
        wanted = set(terms)
        return " ".join(word.written for term, word in self.content.items() if term in wanted)


def _prose(text: str) -> list[str]:
    text = re.sub(r"\*\*(?=\w|$)|(?<![/*])\*\*(?!/)|[.。]\s*$", "", text)
    text = re.sub(r"(?i)\b(?:do not|don't)\b", "never", text)
    signs = (sign.lower() if sign.istitle() and len(sign) > 1 else sign for sign in _signs(text))
    return [sign for sign in signs if sign not in ("a", "an", "the", "please")]


def _signs(text: str) -> list[str]:
    return re.findall(r"\w+(?:[./,-]\w+)*|\S", text)


@lru_cache(maxsize=1)
def _stating() -> frozenset[str]:
    return frozenset(lexicon.STATING.split())


@lru_cache(maxsize=4096)
def _scope(headings: tuple[str, ...]) -> frozenset[str]:
    chunks = (chunk for heading in headings for chunk in replace_dates(heading, " ").split())
    return frozenset(chain.from_iterable(map(terms_of, chunks))) - stems(lexicon.PLAIN_HEADINGS)
