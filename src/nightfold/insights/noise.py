"""What never becomes an insight: weak signals, operations history, and to-dos sent as lessons."""

from __future__ import annotations

import re

from nightfold.insights.signals import Signal

LEAST_SCORE = 0.45
READ = 4_000  # characters of a summary

_KIND = (
    r"(?:\w+ )?(?:heartbeat|keep ?alive|health ?check|liveness|stack ?trace|traceback)s?(?: \w+)?"
    r"|cron(?: ?job)?(?: (?:status|run|result|output|log|report))?|job (?:status|run)|ping"
)
# These producers also notice real things, so a signal of theirs must still read as a status.
_SOURCE = r"\b(?:heartbeat|cron\w*|scheduler|systemd|launchd|watchdog|health ?check|uptime)\b"
_JOB = (
    r"(?:heart ?beats?|keep-?alive|health[ -]?checks?|liveness(?: probe)?|watchdog|cron(?:tab|d)?"
    r"|(?:scheduled|nightly|hourly|daily|periodic) (?:[\w-]+ )?(?:job|task|run|check))"
)
_STATUS = (
    r"(?:ok|okay|alive|healthy|nominal|pong|tick|ran|running|started|finished|completed?|done"
    r"|succe(?:ss\w*|eded)|passed|failed|skipped|missed|received|sent|executed|triggered|fired"
    r"|timed out|exit(?:ed)?|status|poll|idle|all (?:good|clear|quiet|systems \w+)"
    r"|nothing (?:to \w+|new|needs \w+)|no (?:changes?|issues|errors|news|new \w+|action \w+))\b"
)
_REPORT = (
    rf"^\W*+(?:\w[\w:.-]*+\W++){{0,2}}{_JOB}(?:\W++(?:\w[\w:./-]*+\W++){{0,4}}|_){_STATUS}"
    rf"|^\W*{_JOB}[\W\d]*$|\bheartbeat_ok\b|\bcron\[\d+\]:|^\W*\[(?:cron|heartbeat)\b"
    r"|^\W*+(?:心跳|定时任务|ハートビート).{0,20}(?:正常|成功|完成|失败|ok)\W*$"
)
_BARE_STATUS = (
    rf"^\W*+(?:{_STATUS}|(?:\w[\w:./-]*+\W++){{1,3}}{_STATUS})"
    r"(?:[\W\d]+|(?:in|at|with|after|code|status|successfully|ok|utc|m?s|min|\w+[ds](?=\W*$))\b)*+$"
)
# A machine's chore that went well, followed by nothing but figures. A failure may need someone.
_CHORE = r"(?:r?sync|backup|etl|re-?index|replication|pipeline|workflow|vacuum|ingest(?:ion)?|ci)s?"
_WORK = (  # people do these too
    r"(?:job|task|run|build|import|export|deploy(?:ment)?|snapshot|clean-?up|refresh|scan|crawl"
    r"|migration|rotation|update|upload|report|script|batch|test|check)s?"
)
_WENT_WELL = (
    r"(?:(?:has|have|was|were|is) )?(?:successfully )?"
    r"(?:finished|completed?|done|succeeded|successful|success|passed|ran|started|ok)\b"
)
_FIGURES = (
    r"(?:\W++|0 (?:errors?|failures?|failed|warnings?)\b|\d[\w:.,]*+(?: (?!err|fail|warn)[a-z]++)?+"
    r"(?! ?(?:err|fail|warn))|(?:no|without) \w++|(?:in|at|after|with|took|and|exit|code|ok|utc"
    r"|successfully|normally|fine|synced|copied|processed|written|updated|uploaded)\b)*+$"
)
_SUBJECT = (
    r"^\W*+(?!(?:get|have|check|verify|confirm|ensure|make|ask|tell|see|is|was|has|did|your?|my"
    r"|no)\b)(?:\w[\w:./-]*+\W++){0,4}"
)
_MECHANICAL = (
    r"\b(?:nightly|hourly|scheduled|automat\w+|successfully|succeeded|\d[\d.]*+ ?(?:m?s|sec\w*)"
    r"|\d++m(?:\d++s)?)\b"
)
_TRACE = r"Traceback \(most recent call last\)|^goroutine \d+ \[|^Exception in thread |panicked at "
_FRAME = (
    r'File "[^"\n]{1,300}", line \d+|\bat [^\n()]{0,200}\([^()\n]{1,300}:\d+\)'
    r"|^[ \t]*at \S{1,300}:\d+|\.rb:\d+:in [`']|^[ \t]*#\d+ +0x[0-9a-f]+|\.go:\d+ \+0x"
    r"|^[ \t]*at \S{1,300}\) in \S{1,300}:line \d+"
)
# A report says what happened. These words draw a conclusion from it, or ask for something.
_CONCLUSION = (
    r"\b(?:because|so that|should|must|needs?|never|always|whenever|when|unless|if|instead|means"
    r"|consider|keeps|every|caused by the|due to|since|in a row)\b"
    r"|^\W*+(?:use|fix|set|move|add|raise|avoid|pin|investigate|renew|book|pay|do not|don't)\b"
)
_TO_DO = (
    r"^\W*\[ \]|^\W*+(?-i:TODO|FIXME|TBD)\b(?! comments?\b| markers?\b| lists?\b)(?!\.md)"
    r"|^\W*+(?:to[ -]?do|next steps?|action item|follow[ -]?up|pending|reminder|wip|待办)\W*[:：–—]"
    r"|^\W*+(?:(?:we|i) )?(?:still (?:needs?|have|has) to|have yet to)\b|^\W*remind me\b"
    r"|^\W*+(?:(?:we|i) )?(?:needs? to|remember to|follow up)\b"
    r".*\b(?:later|tomorrow|today|next (?:week|sprint|session)|by \w+day)\b"
)


def why_noise(signal: Signal) -> str | None:
    """Return the reason for which a signal is noise, if it is."""
    if signal.raw_context.score < LEAST_SCORE:
        return f"Its score of {signal.raw_context.score:g} is under {LEAST_SCORE}."
    if _is_operations_history(signal):
        return "Heartbeats, job status and stack traces are operations history."
    if signal.kind == "lesson" and _has(_TO_DO, signal.title):
        return "An open to-do is no lesson; send it as a suggestion."
    return None


def _is_operations_history(signal: Signal) -> bool:
    title, summary = signal.title, signal.raw_context.summary[:READ]
    if re.fullmatch(_KIND, _spaced(signal.raw_context.kind[:100])) or _is_trace(title):
        return True
    if _has(_CONCLUSION, title):
        return False
    if _is_trace(summary):  # under a lesson's own title, a trace is only its evidence
        return signal.kind != "lesson" or not signal.raw_context.title
    is_routine = _has(_SOURCE, _spaced(signal.source)) and _has(_BARE_STATUS, title[:200])
    return is_routine or _has(_REPORT, title[:200]) or _went_well(title[:200])


def _went_well(title: str) -> bool:
    if not _has(_WENT_WELL, title):
        return False
    work = f"(?:{_CHORE}|{_WORK})" if _has(_MECHANICAL, title) else _CHORE
    named = r"(?:(?!not |never |\w+n't )\w[\w:./-]*+\W++){0,3}"  # "sync of the photos"
    return _has(rf"{_SUBJECT}(?:\w+[-_])?{work}\W++{named}{_WENT_WELL}{_FIGURES}", title)


def _is_trace(text: str) -> bool:
    return _has(_TRACE, text) or len(re.findall(_FRAME, text, re.MULTILINE)) >= 2


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None


def _spaced(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip().casefold()
