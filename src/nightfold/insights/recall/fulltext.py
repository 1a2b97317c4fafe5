"""Full text. A query has no syntax: it is cut into terms exactly as a statement is."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from nightfold.memory.compare import Claim

LONGEST = 2_000  # characters of a query
MOST_TERMS = 32
ENOUGH = 3  # shared terms, however long the query is
SHARE = 0.3  # of the query's weight

_ASKING = "what which who whom whose when where why how did does do about tell me my know"
_UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"


@dataclass(frozen=True)
class Query:
    text: str

    @classmethod
    def of(cls, typed: str) -> Query:
        text = typed[:LONGEST].replace("\0", " ").encode(errors="replace").decode()
        return cls(" ".join(text.split()))

    @cached_property
    def terms(self) -> frozenset[str]:
        terms = Claim(self.text).terms - Claim(_ASKING).terms
        return frozenset(sorted(terms, key=lambda term: (-len(term), term))[:MOST_TERMS])

    @cached_property
    def characters(self) -> frozenset[str]:
        """Its words of one CJK character. The terms of a text are pairs, which hide them."""
        return frozenset(term for term in self.terms if re.fullmatch(_UNSPACED, term))

    def shared_with(self, text: str) -> frozenset[str]:
        """Return its terms that `text` has, also as part of a path or an identifier."""
        terms = Claim(f"{text} {re.sub(r'[_/.:@#=-]', ' ', text)}").terms
        return (self.terms & terms) | {one for one in self.characters if one in text}

    def is_quoted_in(self, text: str) -> bool:
        return bool(self._phrase and self._phrase.search(_folded(text)))

    @cached_property
    def _phrase(self) -> re.Pattern[str] | None:
        """Dates and kana have no terms, but can be looked for. Filler and punctuation cannot."""
        phrase = _folded(self.text).strip("\"'?")
        if not self.terms and not re.search(rf"\d|{_UNSPACED}", phrase):
            return None
        return re.compile(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])")


@dataclass(frozen=True)
class Scorer:
    query: Query
    holders: Mapping[str, int]  # how many texts have each term
    is_strict: bool = False  # whether half of the query is too little

    def score(self, text: str, shared: frozenset[str]) -> float:
        """Return 0 for a text that shares too little with the query to be about it."""
        share = sum(self._weights[term] for term in sorted(shared))
        is_quoted = self.query.is_quoted_in(text)
        is_about = len(shared) >= min(len(self.query.terms) / 2, ENOUGH) and share >= SHARE
        if self.is_strict and len(shared) < ENOUGH and share <= 0.5:
            is_about = False
        if not (is_about or is_quoted):
            return 0.0
        # Of two texts with the same terms, the shorter is more about them.
        return (share + 0.25 * is_quoted) / (1 + 0.1 * math.log1p(len(text) / 100))

    @cached_property
    def _weights(self) -> dict[str, float]:
        """Rarer terms weigh more. This needs no count of all texts, which would take a scan."""
        rarity = {t: 1 / math.log(4 + self.holders.get(t, 0)) for t in sorted(self.query.terms)}
        return {term: weight / sum(rarity.values()) for term, weight in rarity.items()}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
