"""What a person typed, out of a message that also holds what was injected or pasted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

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
    r"<(system[-_]reminder|ide_\w+|[\w-]+[-_](?:context|instructions?|notification|hook)"
    r"|pasted[-_]\w+|user_shell_command|turn_aborted|hook_prompt|skill)(?: [^<>]*)?>"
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
    \s*+(?: > | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d | \[?\d\d:\d\d:\d\d
    | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|FAIL|PASSED|PASS)\b
    | npm\ (?:ERR!|WARN|error|warn) | at\ \S.{0,300}:\d+\)?$ | File\ ".{1,300}",\ line\ \d
    | [\w.]*(?:Error|Exception): | (?:error|warning|fatal)(?:\[[\w-]+\]|\ TS\d+)?:
    | [\w./\\-]+\.\w+(?::\d+:|\(\d+,\d+\)) | E\ {3} | -->\ | \d*\ *\|(?:\ |$) | [\u2500-\u257f]
    | "[^"]{1,80}":\  | [\]\[{}()][\]\[{}(),;]*$ )
"""
_CODE_LINE = r"""(?x)
    (?:\ {4}|\t)(?!\s*(?:[-*+]|\d+[.)])\ \S) | [-+](?:\ {4}|\t|$) | \+\w
    | (?:def|class|function)\ \w+[(:] | (?:const|let|var)\ \w+\ = | from\ [\w.]+\ import\ \w
    | import\ [\w.]+$ | .*+(?<=\ \{|\);)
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
    return re.sub(r"\n{3,}", "\n\n", "\n".join(_prose(lines))).strip()


def _without_injections(text: str) -> str:
    kept, position = [], 0
    while tag := _pattern(_INJECTED).search(text, position):
        kept.append(text[position : tag.start()])
        end = text.find(closing := f"</{tag[1]}>", tag.end())
        position = len(text) if end < 0 else end + len(closing)
    return "".join([*kept, text[position:]])


def _unfenced(lines: list[str]) -> Iterator[str]:
    """Yield the lines with blanks in place of fenced ones. A fence may open after some words."""
    fence, opening = "", _pattern("`{3,}|^~{3,}").search
    for line in lines:
        if fence:
            _, closed, rest = line.partition(fence)
            fence = "" if closed and (not rest.strip() or rest[0] == " ") else fence
            yield "" if fence else rest
        elif (
            ("```" in line or "~~~" in line) and (mark := opening(line)) and line.count(mark[0]) % 2
        ):
            fence = mark[0]
            yield line[: mark.start()].rstrip()
        else:
            yield line


def _prose(lines: Iterator[str]) -> Iterator[str]:
    """Drop output, code and mail, with the indented lines that belong to them."""
    machine, code, paste, mail = (
        _pattern(pattern).match
        for pattern in (_MACHINE_LINE, _CODE_LINE, _OPENS_PASTE, _OPENS_MAIL)
    )
    pasted = to_next_blank = False
    for line in map(str.rstrip, lines):
        if not line:
            pasted = to_next_blank = False
        elif to_next_blank or (pasted and line[0].isspace()):
            continue
        elif code(line) or machine(line):
            pasted = True
        elif mail(line) and not line.endswith("wrote:"):
            return  # a forwarded body has no mark on its lines, and none at its end
        else:
            pasted = to_next_blank = bool(paste(line) or mail(line))
        if not pasted:
            yield line
