"""Find the phrases of cues.toml in a text.

Phrases are looked up word by word: a regular expression for each cue would take longer to compile
than a whole index takes to read.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache, lru_cache
from pathlib import Path

import msgspec


class Cue(StrEnum):
    # What a heading or label says of the text under it.
    LESSON = auto()
    CUSTOM = auto()  # how things are done here, and who the user is
    UNFINISHED = auto()  # open until someone says otherwise
    PLAN = auto()  # open until a later log replaces it
    UNDERWAY = auto()
    UPDATED = auto()  # the date beside it says how fresh the text is
    BASICS = auto()
    TASK = auto()  # what an everyday command is for
    REFERENCE = auto()
    DONE = auto()
    LOG = auto()
    EPISODE = auto()  # a log, if it has a date
    SERIAL = auto()  # a log, if a number follows
    HISTORY = auto()
    RECEIPT = auto()
    TALLY = auto()  # a receipt, if it is inside a log

    # What a sentence does.
    REPORT = auto()  # tells of work done
    RESOLVE = auto()  # tells of something decided or learned
    FACT = auto()  # tells how things are

    # A program depends on the text: it READS what is HERE, or the label says MACHINE.
    READS = auto()
    HERE = auto()
    MACHINE = auto()

    # How an entry bears on the one before it.
    REASON = auto()
    PROBLEM = auto()
    SEQUEL = auto()  # a later part of the account of a PROBLEM


_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # here each character counts as a word
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+|[✅✔✓☑🚧⏳]"
_ASCII_WORD = re.compile("[a-z0-9]+")  # the same for most text, and several times faster
_CLAUSE_END = re.compile(r"[:,;|&+()\[\]—–：，；、。（）【】]|[.!?](?:\s|$)|\s[-/]\s")
# `Rules for tests` is about rules; `rules engine` is not.
_AFTER_A_HEAD = frozenset({"of", "for", "from", "and", "de", "del", "du", "des", "für", "und"})


class _Node(msgspec.Struct):
    """A trie of words. Each meaning is a cue, and whether it must start and end its clause."""

    following: dict[str, _Node] = {}
    meanings: list[tuple[Cue, bool, bool]] = []


@lru_cache(maxsize=1 << 15)
def cues(text: str) -> frozenset[Cue]:
    """Return what the phrases in `text` suggest. Code and link targets say nothing."""
    return frozenset(cue for clause in clauses(text) for cue in _cues(words(clause)))


def clauses(text: str) -> list[str]:
    if "](" in text:
        text = re.sub(r"\]\([^()]*\)", "]", text)
    if "`" in text:
        text = re.sub(r"`[^`]*`", " code ", text)
    return [clause for clause in _CLAUSE_END.split(text) if clause.strip(" *_")]


def words(text: str) -> list[str]:
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else re.findall(_WORD, text.lower())


def _cues(clause: list[str]) -> Iterator[Cue]:
    openers, end = _phrases().following, 0
    for start, word in enumerate(clause):
        if word in openers and start >= end:
            found, end = _longest_phrase(clause, start)
            yield from found


def _longest_phrase(clause: list[str], start: int) -> tuple[list[Cue], int]:
    """Return the cues of the longest phrase at `start`, and where to look next."""
    longest: tuple[list[Cue], int] = [], start + 1
    node, end = _phrases(), start
    while end < len(clause) and clause[end] in node.following:
        node, end = node.following[clause[end]], end + 1
        is_last = end == len(clause) or clause[end] in _AFTER_A_HEAD or not clause[end].isalnum()
        is_first = start == 0 or (start == 1 and not clause[0].isalpha())
        found = [cue for cue, first, last in node.meanings if is_first >= first and is_last >= last]
        if found:
            longest = found, end
    return longest


@cache
def _phrases() -> _Node:
    import tomllib

    root = _Node()
    languages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for language in languages.values():
        for name, listed in language.items():
            for phrase in _spelled_out(listed):
                node = root
                for word in words(phrase):
                    node = node.following.setdefault(word, _Node())
                node.meanings.append((Cue(name), phrase[0] == "^", phrase[-1] == "$"))
    return root


def _spelled_out(listed: str) -> Iterator[str]:
    for phrase in map(str.strip, listed.split(",")):
        if "(" in phrase:
            yield re.sub(r"\(\w+\)", "", phrase)
        yield phrase.replace("(", "").replace(")", "")
