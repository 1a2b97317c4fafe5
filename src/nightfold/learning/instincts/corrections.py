"""How a command that worked corrects one that failed, with their arguments left out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from os.path import basename
from typing import NamedTuple

from nightfold.learning.instincts.shell import ASSIGNMENT, Words

# Programs that stand in for each other.
_FAMILIES = (
    "npm pnpm yarn bun deno", "npx pnpx bunx", "python py", "pip uv poetry pipenv pdm conda",
    "docker podman nerdctl", "docker-compose podman-compose", "make gmake just", "mvn mvnw",
    "gradle gradlew", "node tsx ts-node bun", "terraform tofu", "sed gsed", "sh bash",
    "jest vitest", "powershell pwsh",
)  # fmt: skip
# The word after these says what they do, where that after any other program is an argument.
_TOOLBOXES = (
    "npm pnpm yarn bun deno npx pnpx bunx uv poetry pipenv pdm conda docker podman make just mvn"
    " mvnw gradle gradlew git gh go cargo dotnet bundle rake rails mix composer kubectl terraform"
    " tofu swift flutter dart ruff pip run exec compose -m"
)
_RUNNERS = (
    r"(?:uv|poetry|pipenv|pdm|hatch|pixi|conda|rye) run(?: --?\w\S*(?: [\w-]+)?)*|npx|pnpx|bunx"
    r"|(?:bundle|pnpm|npm|yarn|mise|asdf) (?:exec|dlx)(?: --)?|pnpm|yarn|uvx?|corepack|xvfb-run"
    r"|(?:\S*/)?py(?:thon[\d.]*)? -m|(?:docker compose|docker-compose) (?:exec|run)(?: \S+){1,3}"
    r"|dotenv(?: --)?|nix develop (?:-c|--command)"
)
_SETUP = r"(?:source|\.) \S*(?:activate|env|\.sh)|(?:nvm|fnm) use.*|conda activate \S+|export \S+"
# These fail when they find nothing, and their flags belong to the question that was asked.
_LOOKERS = (
    "grep egrep rg ag find fd ls cat head tail test [ diff cmp which type command stat file wc"
    " jq awk sed curl wget ps pgrep lsof mkdir cp mv touch tree git gh"
)
_BESIDE_THE_POINT = (
    r"-(?:[vqxskthu]+|m)|--(?:verbose|quiet|silent|debug|help|version|dry-run|list|tb|lf|fix|write"
    r"|deselect|exclude|grep|filter|test\w*|collect-only|update\S*|\S*snapshot\S*|pass\S*|cwd|dir"
    r"|directory|prefix|reporter|nocapture|no-header|maxfail|exit-zero)"
)
_CODE_IS_WRONG = (
    r"(?i)assert|\b[1-9]\d* (?:tests? )?(?:failed|failing)\b|(?-i:\bFAIL(?:ED)?\b)"
    r"|error(?: TS\d|\[E\d)|\b(?:Name|Type|Value|Key|Attribute|Reference)Error\b"
)
_NO_VERDICT = (
    r"(?i)doesn't want to|\b(?:rejected|interrupted|cancell?ed|blocked)\b|requires? approval"
    r"|permission to use|requested permission|ECONNRESET|ETIMEDOUT|EAI_AGAIN|rate limit"
)
_MISSING = r"(?i)not found|not recognized|no such file|unknown command|missing script|no rule to"


class Correction(NamedTuple):
    wrong: str
    right: str


def correction(failed: Sequence[Words], worked: Sequence[Words], error: str) -> Correction | None:
    """Return the one habit that sets two command lines apart. `error` is only consulted."""
    if re.search(_CODE_IS_WRONG, error) or re.search(_NO_VERDICT, error):
        return None
    if worked[1:] == failed and re.fullmatch(_SETUP, setup := " ".join(worked[0])):
        return Correction(head(failed[0]), f"{setup} && {head(failed[0])}")
    if len(failed) != len(worked):
        return None
    is_missing = bool(re.search(_MISSING, error))
    found = {
        _prefixed(old, new) or _flagged(old, new) or _replaced(old, new, is_missing)
        for old, new in zip(failed, worked, strict=True)
        if old != new
    }
    return found.pop() if len(found) == 1 else None


def head(step: Words) -> str:
    """Return the program and its subcommands: `npm run build` of `npm run build -- src`."""
    size = 1
    while size < len(step) and _continues(step[size - 1], step[size]):
        size += 1
    return " ".join(step[:size])


def _continues(word: str, following: str) -> bool:
    if following == "-m":
        return _program(word) in ("python", "py")
    return _program(word) in _TOOLBOXES.split() and bool(re.fullmatch(r"[a-z][\w:-]*", following))


def _program(word: str) -> str:
    return basename(word).rstrip("0123456789.")


def _prefixed(old: Words, new: Words) -> Correction | None:
    """`uv run pytest` for `pytest`, or a variable set in front."""
    if old[0] not in new[1:] or old[0] in _LOOKERS.split():
        return None
    start = new.index(old[0], 1)
    runner = " ".join(word for word in new[:start] if not re.fullmatch(ASSIGNMENT, word))
    if head(new[start:]) != head(old) or (runner and not re.fullmatch(_RUNNERS, runner)):
        return None
    return Correction(head(old), " ".join([*new[:start], head(old)]))


def _flagged(old: Words, new: Words) -> Correction | None:
    """The same command with flags added."""
    if old[0] != new[0] or old[0] in _LOOKERS.split() or [w for w in new if w in old] != [*old]:
        return None
    added = [word for word in new if word not in old]
    kept: list[str] = []
    for place, word in enumerate(added):
        if word.startswith("-") and not re.fullmatch(_BESIDE_THE_POINT, word.partition("=")[0]):
            kept += [word, *takewhile(lambda w: not w.startswith("-"), added[place + 1 :][:1])]
    if kept in ([], ["--"]) or any("/" in word for word in kept):
        return None
    return Correction(head(old), " ".join([head(old), *kept]))


def _replaced(old: Words, new: Words, is_missing: bool) -> Correction | None:
    """Another program, or another script of the same one, for the same work."""
    wrong, right = head(old), head(new)
    was, now = wrong.split(), right.split()
    same_arguments = old[len(was) :] == new[len(now) :]
    if old[0] == new[0]:
        is_renamed = len(was) > 1 and was[-1] in now[-1].split(":") and wrong != right
        return Correction(wrong, right) if is_renamed and is_missing and same_arguments else None
    if (*old[0].split("-"), *old[1:]) == new:
        return Correction(old[0], old[0].replace("-", " "))
    if basename(old[0]) == basename(new[0]) and not re.match(
        r"\.?venv/", new[0].removeprefix("./")
    ):
        return None
    same_work = [w for w in was[1:] if w != "run"] == [w for w in now[1:] if w != "run"]
    if same_work and _are_kin(old[0], new[0]) and (same_arguments or is_missing or was[1:]):
        return Correction(old[0], new[0]) if "-m" in was else Correction(wrong, right)
    return None


def _are_kin(one: str, other: str) -> bool:
    names = {_program(one), _program(other)}
    if len(names) == 1:  # two versions of a program; two numbered scripts have a folder
        return "/" not in one
    return any(names <= set(family.split()) for family in _FAMILIES)
