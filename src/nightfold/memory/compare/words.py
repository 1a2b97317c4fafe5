"""Cut text into words, each with its stem and the part that it plays."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from nightfold.memory.compare import lexicon


class Role(Enum):
    PLAIN = auto()
    NAME = auto()  # an identifier, a path, or a word in backticks
    NUMBER = auto()
    FILLER = auto()
    LINK = auto()
    NEGATION = auto()
    LATE_NEGATION = auto()
    CHANGE = auto()
    CONDITION = auto()
    COLON = auto()
    STOP = auto()  # the end of a clause


class Word(NamedTuple):
    stem: str
    role: Role
    written: str


CONTENT = (Role.PLAIN, Role.NAME, Role.NUMBER)

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PARTICLES = "的|了|[\u3040-\u309f]|(?:에서|으로|입니다|합니다|한다|[은는이가을를에의로])$"
_MARKS = {
    **dict.fromkeys(":=", Role.COLON),
    **dict.fromkeys(",;.!?()|—–。、", Role.STOP),
    "→": Role.LINK,
}


@lru_cache(maxsize=1 << 14)
def words_of(chunk: str) -> tuple[Word, ...]:
    """Return the words of some text without spaces. Stores repeat such chunks, hence the cache."""
    plain = chunk if chunk.isascii() else unicodedata.normalize("NFKC", chunk).replace("’", "'")
    plain = plain.replace("can't", "cannot").replace("won't", "not").replace("n't", " not")
    is_code = "`" in chunk
    has_cjk = not plain.isascii() and any("\u3040" <= char <= "\ud7af" for char in plain)
    return tuple(word for part in _pattern(has_cjk).findall(plain) for word in _read(part, is_code))


@lru_cache(maxsize=1 << 17)
def terms_of(chunk: str) -> tuple[str, ...]:
    """Return the stems of the content words in a chunk. A date is no subject, so it has none."""
    bare = chunk.strip('*`.,:;()[]"|-')
    if not bare or (len(bare) == 10 and bare[4] == bare[7] == "-" and bare[:4].isdigit()):
        return ()
    if bare != chunk and bare[0].isalpha():
        return terms_of(bare)
    if bare.isascii() and bare.isalpha():  # most chunks, so worth a short cut
        lower = bare.lower()
        return () if lower in _roles() else (stem(lower),)
    return tuple(word.stem for word in words_of(chunk) if word.role in CONTENT)


@cache
def stems(table: str) -> frozenset[str]:
    """Return the stems of a table of the lexicon."""
    return frozenset(map(stem, table.split()))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    root = _without_ending(word) if word.isalpha() else word
    return _synonyms().get(root, root)


def _without_ending(word: str) -> str:
    if len(word) <= 3:
        return word
    if word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    if word.endswith(("ing", "ed", "er", "ment")):
        root = word[: -{"g": 3, "t": 4}.get(word[-1], 2)]
        if len(root) >= (5 if word[-1] in "rt" else 3) and not word.endswith("eed"):
            word = root[:-1] if root[-1] == root[-2] and root[-1] not in "lsfd" else root
    return word.removesuffix("e") if len(word) > 3 else word


def _read(part: str, is_code: bool) -> Iterator[Word]:
    lower = part.lower()
    if role := _roles().get(lower):
        yield Word(lower, role, part)
    elif "\u3040" <= part[0] <= "\ud7af":
        yield from _read_cjk(part)
    elif part.isalpha():
        is_name = is_code or len(part) == 1 or not (part[1:].islower() or part.isupper())
        yield Word(stem(lower), Role.NAME if is_name else Role.PLAIN, part)
    elif amount := re.fullmatch(r"v?(\d[\d.,:-]*)(%|[a-z]{1,7})?", lower):
        yield Word(amount[1].replace(",", ""), Role.NUMBER, part)
        if unit := amount[2]:
            yield Word(stem("second" if unit == "s" else unit), Role.PLAIN, unit)
    elif part.replace("-", "").isalpha():
        for piece in filter(None, part.split("-")):
            yield Word(stem(piece.lower()), Role.NAME if is_code else Role.PLAIN, piece)
    else:
        yield Word(stem(lower), Role.NAME, part)


def _read_cjk(run: str) -> Iterator[Word]:
    """These scripts put no spaces between words, so pairs of characters stand in for them."""
    for piece in filter(None, _cjk_breaks().split(run)):
        if role := _roles().get(piece):
            yield Word(piece, role, piece)
        else:
            pairs = (piece[n : n + 2] for n in range(max(len(piece) - 1, 1)))
            yield from (Word(pair, Role.PLAIN, pair) for pair in pairs)


@cache
def _pattern(has_cjk: bool) -> re.Pattern[str]:
    """The CJK classes take milliseconds to compile, so other text does without them."""
    run, letters = (f"[{_CJK}]++|", rf"[^\W{_CJK}]++") if has_cjk else ("", r"\w++")
    joint = r"(?:[./@-]{1,2}|(?<=\d)[:,](?=\d)|://)"
    return re.compile(rf"{run}#?{letters}(?:{joint}{letters})*+%?|[:=,;.!?()|—–。、→]")


@cache
def _cjk_breaks() -> re.Pattern[str]:
    known = sorted((word for word in _roles() if "\u3040" <= word[0] <= "\ud7af"), key=len)
    return re.compile(f"({'|'.join(reversed(known))})|{_PARTICLES}")


@cache
def _roles() -> dict[str, Role]:
    tables = {
        lexicon.ARTICLES + lexicon.FILLERS: Role.FILLER,
        lexicon.LINKS: Role.LINK,
        lexicon.NEGATIONS: Role.NEGATION,
        lexicon.LATE_NEGATIONS: Role.LATE_NEGATION,
        lexicon.CHANGES: Role.CHANGE,
        lexicon.CONDITIONS: Role.CONDITION,
    }
    return _MARKS | {word: role for table, role in tables.items() for word in table.split()}


@cache
def _synonyms() -> dict[str, str]:
    groups = ([_without_ending(word) for word in group.split()] for group in lexicon.SYNONYMS)
    return {word: group[0] for group in groups for word in group}
