"""Tell that a rule has been said before, in other words.

The door compares statements of every kind, so it must let few words differ. A rule is known to be
an order, and the words that only give the order or stress it can be set aside.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from nightfold.insights.gist import Gist, gist, say_the_same

_PLAINLY = (
    (r"^(?:(?:please|remember(?: to| that)?|make sure(?: to| that)?|be sure to|you|we) )+", ""),
    (r"^i(?: want| need| expect|['’]d like) you to ", ""),
    (r", i (?:really )?(?:hate|can['’]?t stand) (?:that|it|them)\b", ""),
    (r"\b(?:in (?:this|our) (?:repo(?:sitory)?|project|code ?base)|at all|anymore)\b", ""),
    (r"\b(?:always|ever|really|here)\b", ""),
    (r"^\s*(?:(?:stop|quit)(?= \w+ing\b)|avoid|no more|no|don['’]?t|do not)\b", "never"),
    (r"^\s*(never\s+)?(?:us(?:e|ing)|add(?:ing)?|put(?:ting)?|writ(?:e|ing))\b", r"\1"),
    (r"\bindentation\b", "indent"),
)
_CONTRAST = r", (?:not|never) \S+$"


def is_same_rule(one: str, other: str) -> bool:
    """A correction, "port 90, not 80", repeats the bare rule, but no other correction."""
    return _agree(_bare(one), other) or _agree(one, _bare(other)) or _agree(one, other)


def _bare(statement: str) -> str:
    return re.sub(_CONTRAST, "", statement)


def _agree(one: str, other: str) -> bool:
    a, b = _plain(one), _plain(other)
    return len(a.terms) > 1 and a.terms == b.terms and say_the_same(a, b)


class Heard:
    """The rules of one project, each in the words in which it was first heard."""

    def __init__(self, statements: Iterable[str]) -> None:
        self._by_terms: defaultdict[frozenset[str], list[str]] = defaultdict(list)
        for statement in statements:
            self._by_terms[_plain(_bare(statement)).terms].append(statement)

    def first_wording(self, statement: str) -> str:
        """Return the rule that a statement repeats. A new one is kept, and returned as it is."""
        alike = self._by_terms[_plain(_bare(statement)).terms]
        for known in alike:
            if known == statement or is_same_rule(known, statement):
                return known
        alike.append(statement)
        return statement


def _plain(statement: str) -> Gist:
    for words, plainer in _PLAINLY:
        statement = re.sub(words, plainer, statement, flags=re.IGNORECASE)
    return gist(statement.strip(" ,.!"))
