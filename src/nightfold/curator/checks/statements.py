"""New text is one inert statement, and says only what its sources do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from nightfold.curator.checks.grounds import Quoted, Refusal
from nightfold.curator.checks.phrasing import Term, clauses_of, keys_of
from nightfold.curator.checks.support import unsupported
from nightfold.memory.compare.words import Role, Word, words_of
from nightfold.memory.entries import BULLET
from nightfold.memory.secrets import REDACTED, secrets_in
from nightfold.memory.wording.clauses import without_code

LONGEST = 1_000  # characters
SHOWN = 12  # words, in a list for the review

_LIVE = {
    r"^(?:#{1,6}(?:\s|$)|>|[-=*_ ]{3,}$|\[[^\]]*\]:|[-*+] )|```|~~~": "a heading or other block",
    r"<!--|-->|</?(?:script|img|iframe|a|system[\w-]*)\b": "a comment or HTML",
    r"(?<!\S)@[\w~./]": "an import",
}
# These are compared sign for sign: links, addresses, options, paths and marks with a meaning.
_EXACT = (
    r"!?\[\[[^\[\]]*\]\]|!\[|\]\([^()]*\)|\[src: \w+\]|\w++://[^\s<>()`]*[\w/]|</?\w[^<>]*>|🚨"
    r"|(?<![\w-])--?[a-zA-Z][\w-]*|(?<![\w/.~*])(?:~|\.\.?)?/[\w./-]*\w|(?<![\w-])-\d+"
)


def statement(given: str) -> str:
    """Return the text without a bullet, or refuse it."""
    text = BULLET.sub("", given.strip(), count=1)
    if not text:
        raise Refusal("It has no text.")
    if len(text) > LONGEST:
        raise Refusal(f"Its text is over {LONGEST:,} characters.")
    if not " ".join(text.split()).isprintable() or len(text.splitlines()) > 1:
        raise Refusal("Its text is not one line of visible characters.")
    if REDACTED in text or secrets_in(text):
        raise Refusal("Its text holds a secret.")
    for pattern, what in _LIVE.items():
        if re.search(pattern, without_code(text)) or "```" in text:
            raise Refusal(f"Its text holds {what}.")
    return text


def require_support(text: str, sources: Sequence[Quoted]) -> None:
    if not sources:
        raise Refusal("It says something new and cites nothing.")
    said = " ".join(" ".join(f"{s.passage.text} {s.passage.setting}".split()) for s in sources)
    for literal in _literals(text):
        if not re.search(rf"{re.escape(literal)}(?!(?<=\w)\w)", said):
            raise Refusal(f"Its sources do not have {literal}.")
    for name in _names(text):
        if name.written.lower() not in said.lower() and name.stem not in _stems(said):
            raise Refusal(f"Its sources do not have {name.written}.")
    if why := unsupported(text, [source.passage for source in sources]):
        raise Refusal(why)
    keys = keys_of(text)
    if not any(keys & keys_of(source.quote) for source in sources):
        raise Refusal("Its text is not about what it quotes.")


def dropped(text: str, originals: Iterable[str]) -> str:
    """Return a sentence for the review on the values and negations that the text leaves out."""
    kept = _terms([text])
    keys, denied = {t.key for t in kept}, {t.key for t in kept if t.denials}
    terms = _terms(originals)
    values = [t.written for t in terms if t.kind in ("number", "name") and t.key not in keys]
    negations = [f"not {t.written}" for t in terms if t.denials and t.key not in denied]
    return _listed("Left to the archive", [*values, *negations])


def brought(text: str, sources: Iterable[Quoted]) -> str:
    """Return a sentence for the review on the words that no check could vouch for."""
    known = {key for source in sources for key in source.passage.known}
    return _listed(
        "The curator's own words", [t.written for t in _terms([text]) if t.key not in known]
    )


def _literals(text: str) -> Iterator[str]:
    yield from re.findall(_EXACT, text)
    yield from (" ".join(code.split()) for code in text.split("`")[1::2])


def _names(text: str) -> Iterator[Word]:
    """Clauses compare words by their roots, which `UserCache` and `UserCatalogue` share."""
    return (word for chunk in text.split() for word in words_of(chunk) if word.role is Role.NAME)


def _stems(text: str) -> set[str]:
    return {word.stem for chunk in text.split() for word in words_of(chunk)}


def _terms(texts: Iterable[str]) -> list[Term]:
    return [term for text in texts for clause in clauses_of(text) for term in clause.terms]


def _listed(label: str, words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = f" and {len(distinct) - SHOWN} more" if len(distinct) > SHOWN else ""
    return f" {label}: {', '.join(distinct[:SHOWN])}{more}." if distinct else ""
