"""Read a command line as far as comparing two of them takes. Nothing here runs one."""

from __future__ import annotations

import re
import shlex

Words = tuple[str, ...]

LONGEST = 600  # characters; more is a script, which no habit covers

ASSIGNMENT = r"[A-Za-z_]\w*=.*"
_REDIRECTION = r"(?<!\S)(?:\d?>&\d|[\d&]?>>? ?[\w./-]+)"
_SCENERY = frozenset({"cd", "pushd", "popd", "echo", "pwd", "sleep"})
_FILTERS = frozenset({"head", "tail", "tee", "cat", "grep", "wc", "sort", "jq"})
_RECKLESS = (
    r"(?i)(?<![\w.-])(?:sudo|doas|su|rm|rmdir|dd|mkfs|shred|chmod|chown|p?kill|killall|eval"
    r"|destroy|delete|drop|truncate|prune|purge|uninstall|reset|flush\w*)(?![\w./-])"
    r"|(?<!\S)--?(?:[\w-]*(?:force|insecure|unsafe|danger|skip|ignore|disable|bypass|overwrite"
    r"|delete|trust|privileged|break-system|accept|approve|allow|no-?verify)"
    r"|(?:hard|yes|admin|amend|yolo)\b|no-(?:check|gpg|sandbox|hooks?|strict|ssl|preserve))"
    r"|\b(?:\w*(?:skip|insecure|unauthorized|verify|token|secret|passw|_key|allow)\w*|husky"
    r"|lefthook|hookspath|strict[\w-]*|safe\.directory)="
    r"|\|\s*(?:\w*sh|python\d?|node|perl|true|:)(?!\S)|\$\(|`"
)
# Short flags that mean "force", "insecure" or "no hooks" to these programs.
_RECKLESS_LETTERS = {
    "git": "fnD", "curl": "k", "cp": "f", "mv": "f", "ln": "f", "npm": "f", "pnpm": "f",
    "docker": "f",
}  # fmt: skip


def steps(line: str) -> list[Words]:
    """Return the commands that do the work: no `cd`, redirection or filter of their output."""
    line = line.strip().replace("\\\n", " ")
    if len(line) > LONGEST or "<<" in line:
        return []
    lexer = shlex.shlex(re.sub(_REDIRECTION, "", line).replace("\n", " ; "), None, True, "&|;")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    found: list[tuple[str, list[str]]] = [("", [])]
    for word in words:
        if word and not word.strip("&|;"):
            found.append((word, []))
        else:
            found[-1][1].append(word)
    idle = {"|": _FILTERS}
    return [tuple(s) for joint, s in found if s and s[0] not in idle.get(joint, _SCENERY)]


def is_reckless(line: str) -> bool:
    """Whether it destroys something, gets round a safeguard, or carries a credential."""
    return bool(re.search(_RECKLESS, line)) or any(map(_has_reckless_letter, steps(line)))


def _has_reckless_letter(step: Words) -> bool:
    letters = {letter for word in step for letter in _RECKLESS_LETTERS.get(word, "")}
    short = (word for word in step if re.fullmatch("-[A-Za-z]+", word))
    return "-y" in step or any(letters.intersection(flag) for flag in short)
