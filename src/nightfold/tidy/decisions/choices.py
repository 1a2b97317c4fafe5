"""What a decision chooses, what it turns down, and for what purpose."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from nightfold.memory.decisions import Record
from nightfold.memory.wording.cues import words

_VERB = (
    r"\b(?:us(?:e[sd]?|ing)|adopt(?:s|ed|ing)?|cho(?:ose|se)|chosen option|select(?:ed)?"
    r"|pick(?:ed)?|prefer|(?:go|going|went) with|standardi[sz]ed? on|(?:switch|move|migrate)d? to"
    r"|usar(?:emos)?|usamos|utilis(?:er|ons)|verwenden|nutzen)\b"
)
_NAMED = (
    rf"(?i:{_VERB})[: ]+(?:the )?[\"`]?((?:[A-Z]|(?<=[\"`])|\w+[A-Z])[\w.+#-]*+(?: [A-Z]\w*+)*)"
)
_CHOOSING = rf"(?:^|{_VERB}|\b(?:in|into|on|to|with|via|through|by|is|be|are|as|and)\b|[:=]|[^ -ɏ])"
_REFUSING = (
    r"(?:\b(?:not|never|no|nor|instead of|rather than|from|drop|remove|avoid|reject|stop|ban"
    r"|retire|abandon|replac(?:e[sd]?|ing))|n't|\w over(?! https?))"
    r"(?: (?!with\b|to\b|by\b)[a-z]+){0,2}\W*$"
)
_REASON = r"(?i)(?<=[.!;])\s|[。；]|\b(?:because|since|so that|which|due to|given|as it)\b"
_FILLER = (
    "a an the we our it its this that will shall should must be is are was for as of in into on to "
    "with via by at and or all every new only primary main default single standard choice option "
    "decided decision selection data application app service system project layer engine tool "
    "library framework platform solution technology build built run live kept keep stored go now "
    "not no do never instead rather than over from replace switch move migrate everywhere "
    "using through based strategy approach record adr"
)
# A decision for one of these is an exception to a general one, and no rival of it.
_SCOPES = frozenset([
    "test", "testing", "local", "dev", "offline", "mobile", "cache", "analytic", "prototype",
    "internal", "legacy", "fallback", "staging", "desktop", "cli", "script", "reporting",
])  # fmt: skip


class Option(NamedTuple):
    name: str
    question: str = ""  # a table of alternatives.toml, if the option is listed there


class Choice(msgspec.Struct, frozen=True):
    subsystem: frozenset[str]
    sentence: str  # the decision, without its reasons
    chosen: frozenset[Option]
    refused: frozenset[Option]
    purposes: tuple[frozenset[str], ...]  # the other words of the sentence, and of the title

    @classmethod
    def of(cls, record: Record) -> Choice:
        said = record.decision
        text = record.title if said is record.fields.get("title") else said.value
        sentence, title = (_plain(wording) for wording in (text, record.title))
        options = _options(sentence) or _options(title)
        names = {
            word for spelling in _spellings(sentence + ". " + title) for word in _terms(spelling)
        }
        names |= {word for option in options for word in _terms(option.name)}
        return cls(
            _terms(record.said("subsystem")),
            sentence,
            frozenset(option for option, is_chosen in options.items() if is_chosen),
            frozenset(option for option, is_chosen in options.items() if not is_chosen),
            tuple(_terms(wording) - names for wording in (sentence, title)),
        )


def exclude_each_other(one: Choice, other: Choice) -> bool:
    """Whether the two answer one question differently."""
    if disputed := (one.chosen & other.refused) | (other.chosen & one.refused):
        return any(_same_purpose(one, other, option.question) for option in disputed)
    if not one.chosen or not other.chosen or one.chosen & other.chosen:
        return False
    ours, theirs = ({option.question for option in choice.chosen} for choice in (one, other))
    if shared := (ours & theirs) - {""}:
        return any(_same_purpose(one, other, question) for question in shared)
    # Of unlisted options we know nothing, so the records must spell out the very same purpose.
    return "" in ours | theirs and _spell_one_purpose(one, other)


def _spell_one_purpose(one: Choice, other: Choice) -> bool:
    return any(a and a == b for a, b in zip(one.purposes, other.purposes, strict=True))


def _same_purpose(one: Choice, other: Choice, question: str) -> bool:
    shared_subsystem = one.subsystem & other.subsystem
    given = _catalogue().about.get(question, frozenset()) | shared_subsystem
    ours, theirs = _narrowing(one, given), _narrowing(other, given)
    all_ours, all_theirs = set[str]().union(*ours), set[str]().union(*theirs)
    if (all_ours ^ all_theirs) & _SCOPES:
        return False
    if not ours or not theirs:  # a general decision; a title alone does not make the other special
        return bool(shared_subsystem) or one.purposes[0] | other.purposes[0] <= given
    if _spell_one_purpose(one, other) or (shared_subsystem and all_ours & all_theirs):
        return True
    return any(a <= b or b <= a or len(a & b) > len(a ^ b) for a in ours for b in theirs)


def _narrowing(choice: Choice, given: frozenset[str]) -> list[frozenset[str]]:
    """Return each wording of what the choice is for, without what the question implies."""
    return [rest for purpose in (*choice.purposes, choice.subsystem) if (rest := purpose - given)]


def _plain(text: str) -> str:
    return re.split(_REASON, re.sub(r"\*+|\]\([^()]*\)|\[", "", text[:600]))[0].strip(" ,.")


def _options(sentence: str) -> dict[Option, bool]:
    """Return the options that a sentence takes a stand on, and whether it chooses each."""
    catalogue = _catalogue()
    listed = list(catalogue.pattern.finditer(sentence))
    found = [(match.start(), catalogue.options[match[0].lower()]) for match in listed]
    for match in re.finditer(_NAMED, sentence):
        if not catalogue.pattern.search(match[1]):
            found.append((match.start(1), Option(match[1].lower().rstrip("."))))
    stands = {}
    for start, option in found:
        before = sentence[:start].lower()
        if re.search(_REFUSING, before):
            stands[option] = False
        elif re.search(rf"{_CHOOSING}(?: (?:an?|the|one)(?: \w+)?)?[ \"`]*$", before):
            stands[option] = True
    return stands


def _spellings(text: str) -> list[str]:
    return _catalogue().pattern.findall(text)


def _terms(text: str) -> frozenset[str]:
    found = words(re.sub(_VERB, " ", text.lower()))
    singular = (re.sub(r"(?<=\w\w[^s])(?<!thi)s$", "", re.sub("ies$", "y", word)) for word in found)
    return frozenset(word for word in singular if not word.isdigit()).difference(_FILLER.split())


class _Catalogue(NamedTuple):
    pattern: re.Pattern[str]
    options: dict[str, Option]  # by each name, in lower case
    about: dict[str, frozenset[str]]


@cache
def _catalogue() -> _Catalogue:
    import tomllib

    tables = tomllib.loads(Path(__file__).with_name("alternatives.toml").read_text("utf-8"))
    options = {
        name: Option(names.split("/")[0], question)
        for question, table in tables.items()
        for names in map(str.strip, table["options"].split(","))
        for name in names.split("/")
    }
    longest_first = sorted(options, key=len, reverse=True)
    any_case = "|".join(re.escape(name) for name in longest_first if name.islower())
    as_written = "|".join(re.escape(name) for name in longest_first if not name.islower())
    return _Catalogue(
        re.compile(rf"(?a)(?<![\w./-])(?:(?i:{any_case})|{as_written})(?![\w/]|\.\w|(?<=Go) with)"),
        {name.lower(): option for name, option in options.items()},
        {question: _terms(table["about"]) for question, table in tables.items()},
    )
