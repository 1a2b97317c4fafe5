"""What a person typed, out of a message that also holds what was injected or pasted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

_NOT_SPEECH = (
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<teammate-message",
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from a previous conversation",
    "# AGENTS.md instructions",
)
_INJECTED = (
    r"system[-_]reminder|ide_\w+|[\w-]+[-_](?:context|instructions?|notification|hook)"
    r"|pasted[-_]\w+|user_shell_command|turn_aborted|hook_prompt|skill"
)
_PLACEHOLDER = r"\[(?:Pasted (?:text|content)|Image|media attached|\.\.\.Truncated)[^\[\]\n]*\]"
_OPENS_PASTE = r"""(?x)
    Traceback\ \(most | diff\ --git | @@\ - | [=_]{5,}\ \S | \$\ \w | ⏺ | ⎿
"""
_OPENS_MAIL = r"""(?x)
    On\ .{5,200}\ wrote:$ | -+\ ?(?:Original|Forwarded)\ [Mm]essage | Begin\ forwarded\ message
    | From:\ .{0,100}@
"""
_MACHINE_LINE = r"""(?x)
    \s*(?: > | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d | \[?\d\d:\d\d:\d\d
    | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|FAIL|PASSED|PASS)\b
    | npm\ (?:ERR!|WARN|error|warn) | at\ \S.{0,300}:\d+\)?$ | File\ ".{1,300}",\ line\ \d
    | [\w.]*(?:Error|Exception): | (?:error|warning|fatal)(?:\[[\w-]+\]|\ TS\d+)?:
    | [\w./\\-]+\.\w+(?::\d+:|\(\d+,\d+\)) | E\ {3} | -->\ | \d*\ *\|(?:\ |$) | [\u2500-\u257f]
    | "[^"]{1,80}":\  | [\]\[{}()][\]\[{}(),;]*$ )
"""
_CODE_LINE = r"""(?x)
    (?:\ {4}|\t)(?!\s*(?:[-*+]|\d+[.)])\ \S) | [-+](?:\ {4}|\t|$) | \+\w
    | (?:def|class|function)\ \w+[(:] | (?:const|let|var)\ \w+\ = | from\ [\w.]+\ import\ \w
    | import\ [\w.]+$ | .*(?:\ \{|\);)$
"""
_pattern = cache(re.compile)


def typed(message: str) -> str:
    """Return the person's own words, which may be none."""
    text = _without_injections(message.replace("\r\n", "\n").replace("\\\n", "\n")).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        text = text.partition("<command-args>")[2].partition("</command-args>")[0]
    elif text.startswith(_NOT_SPEECH):
        return ""
    lines = _unfenced(_pattern(_PLACEHOLDER).sub("", text).split("\n"))
    blocks = (list(block) for filled, block in groupby(lines, key=_is_filled) if filled)
    kept = []
    for block in blocks:
        mail = _first(_OPENS_MAIL, block)
        kept.append("\n".join(_prose(block[:mail])))
        if mail < len(block) and not block[mail].endswith("wrote:"):
            break  # a forwarded body has no mark on its lines, and none at its end
    return "\n\n".join(filter(None, kept)).strip()


def _without_injections(text: str) -> str:
    kept, position = [], 0
    while tag := _pattern(rf"<({_INJECTED})(?: [^<>]*)?>").search(text, position):
        kept.append(text[position : tag.start()])
        end = text.find(closing := f"</{tag[1]}>", tag.end())
        position = len(text) if end < 0 else end + len(closing)
    return "".join([*kept, text[position:]])


def _unfenced(lines: list[str]) -> Iterator[str]:
    """Yield the lines with blanks in place of fenced ones. A fence may open after some words."""
    fence = ""
    for line in lines:
        if fence:
            _, closed, rest = line.partition(fence)
            fence = "" if closed and (not rest.strip() or rest[0] == " ") else fence
            yield "" if fence else rest
        elif (mark := _pattern("`{3,}|^~{3,}").search(line)) and line.count(mark[0]) % 2:
            fence = mark[0]
            yield line[: mark.start()].rstrip()
        else:
            yield line


def _prose(block: list[str]) -> Iterator[str]:
    """Drop a paragraph's output and code, with the indented lines that belong to them."""
    block = block[: _first(_OPENS_PASTE, block)]
    machine, code = _pattern(_MACHINE_LINE).match, _pattern(_CODE_LINE).match
    pasted = False
    for line in block:
        pasted = bool(machine(line) or code(line) or (pasted and line[0].isspace()))
        if not pasted:
            yield line


def _first(pattern: str, lines: list[str]) -> int:
    match = _pattern(pattern).match
    return next((number for number, line in enumerate(lines) if match(line)), len(lines))


def _is_filled(line: str) -> bool:
    return bool(line.strip())
