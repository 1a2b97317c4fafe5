"""What a sentence can show, and how each language shows it. The words are in `languages/`.

A file gives a regular expression for each `Cue` that its language has. Line breaks in it do not
count, and `{name}` stands for an entry of `[terms]`. A cue sees one statement in lower case, with
`X` for code and quotations, and is compiled when first asked for. `lead_in` and `tail` match what
is said around a statement, and `common` lists the words that tell a language in Latin script.
"""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from nightfold.memory.wording.vocabulary import SPACED, unspaced_language


class Cue(StrEnum):
    # Grounds for taking a sentence for a lesson
    STANDING = "standing"  # "from now on", "remember that"
    ABSOLUTE = "absolute"  # "always use", "never push"
    TASTE = "taste"  # "I prefer"
    CONVENTION = "convention"  # "we use", "this repo follows"
    CHOICE = "choice"  # "use uv instead of pip", and other set forms that settle one way
    NORM = "norm"  # how a kind of code is to be: "helpers go last", "no shims needed"
    FACT = "fact"  # "is read-only", "lives in"
    BAN = "ban"  # "don't", "stop adding"
    POLICY = "policy"  # "we should", "our tests must", "is responsible for"
    DUTY = "duty"  # "should", "make sure"
    MANNER = "manner"  # an order about how to work: "keep", "use", "ask"
    CHORE = "chore"  # "run", "commit": a lesson only where it says when to

    # Signs that it reaches beyond the task
    SCOPE = "scope"  # "in this repo", "before you commit"
    GENERIC = "generic"  # a kind of thing: "nested classes", "every file"
    PRACTICE = "practice"  # what conventions are about: commits, comments, tools
    REASON = "reason"  # people explain what they mean to last: "because", "in case"
    REPEAT = "repeat"  # "I told you", looked for in the lead-in too

    # Signs that it does not
    POINTING = "pointing"  # "this function", "here", "line 40"
    PRODUCT = "product"  # what the program under work should do or show
    EVENT = "event"  # something that happened or is broken
    WORK = "work"  # an order to do something once

    # What is never a lesson
    PASSING = "passing"  # "for now", "yet"
    QUESTION = "question"
    DANGLING = "dangling"  # "don't do that": it means nothing by itself
    IDIOM = "idiom"  # "never mind", "don't worry"

    REQUEST = "request"  # a lead-in that words an order as a question: "could you"
    REMEDY = "remedy"  # it completes the ban before it: "Use the logger instead"
    RELAYED = "relayed"  # someone else's words follow: "the page says:"
    BRIEF = "brief"  # the turn is a prompt written for a model: "You are a"


def language_of(plain: str) -> str:
    """Tell the language of a sentence in lower case, taking English when in doubt."""
    if language := unspaced_language(plain):
        return language
    common = _common_words()
    votes = [name for word in re.findall(r"\w+", plain) for name in common.get(word, ())]
    if votes.count("english") * 2 >= len(votes):
        return "english"
    return Counter(votes).most_common(1)[0][0]


def is_tool(word: str) -> bool:
    """Whether a word in lower case names a well-known program."""
    return re.fullmatch(_table("english")["terms"]["tool"].replace("\n", ""), word) is not None


@cache
def pattern(language: str, cue: Cue) -> re.Pattern[str]:
    return re.compile(_source(language, cue))


@cache
def edges(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return what matches one lead-in, and what finds one tail. English ones occur everywhere."""
    lead_in, tail = (
        "|".join(_source(each, key) for each in dict.fromkeys((language, "english")))
        for key in ("lead_in", "tail")
    )
    return (
        re.compile(rf"(?:{lead_in})[\s,，、:：;!.…—–]*(?:- )?", re.IGNORECASE),
        re.compile(rf"(?:{tail})(?=[.!。！]*$)", re.IGNORECASE),
    )


def _source(language: str, key: str) -> str:
    table = _table(language)
    source: str = table.get(key, "(?!)")
    terms = table.get("terms", {})
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{terms[name[1]]})", source).replace("\n", "")


@cache
def _common_words() -> dict[str, list[str]]:
    common: dict[str, list[str]] = {}
    for language in SPACED:
        for word in _table(language)["common"].split():
            common.setdefault(word, []).append(language)
    return common


@cache
def _table(language: str) -> dict[str, Any]:
    path = Path(__file__).with_name("languages") / f"{language}.toml"
    return tomllib.loads(path.read_text("utf-8"))
