"""Mend frontmatter that is not valid YAML, by putting quotes around the values at fault."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from nightfold.memory.entries import Address
from nightfold.memory.frontmatter import FIELD
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Change, Finding, Rewrite
from nightfold.tidy.context import Context

LONGEST = 20_000  # characters; beyond this or `DEEPEST`, frontmatter is not judged
DEEPEST = 20


class _Invalid(Exception):
    """Text is not YAML. The message says why."""


def find(snapshot: Snapshot, context: Context) -> Iterator[Change | Finding]:
    for document in snapshot.documents():
        block, path = document.frontmatter, document.path
        # Cursor reads `globs: *.ts` with its own parser, and would take quotes literally.
        if block is None or path.lower().endswith(".mdc") or snapshot.layout.is_read_only(path):
            continue
        text = "\n".join(block.text.split("\n")[1:-1])
        if len(text) > LONGEST or _is_plainly_valid(text) or not (problem := _problem(text)):
            continue
        address = document.address(block)
        if snapshot.is_writable(path) and (repair := _repair(address, text)):
            yield repair
        else:
            message = f"The frontmatter of {path} is not valid YAML: {problem}. Correct it by hand."
            yield Finding.of("unreadable", message, [address])


def _repair(address: Address, text: str) -> Change | None:
    faulty = [field for field in FIELD.finditer(text) if _is_faulty(field)]
    if not faulty or not all(map(_is_meant_as_text, faulty)):
        return None
    start = faulty[0].start("key")
    new, done = "", start
    for field in faulty:
        value = field["value"].rstrip(" \t")
        new += text[done : field.start("value")] + _quoted(value)
        done = field.start("value") + len(value)
    old = text[start:done]
    if text.count(old) > 1 or _problem(text[:start] + new + text[done:]):
        return None
    keys = " and ".join(f"`{field['key']}`" for field in faulty)
    reason = f"The frontmatter of {address.path} is not valid YAML without quotes around {keys}."
    return Change.of("repair", reason, [Rewrite(address, old, new)], safe=True, text=new)


def _is_faulty(field: re.Match[str]) -> bool:
    alone = f"key: {field['value']}"
    return not _is_plainly_valid(alone) and _problem(alone) is not None


def _is_meant_as_text(field: re.Match[str]) -> bool:
    """Quoting a broken list, block or nested key would make it valid, and mean something else."""
    value = field["value"].rstrip(" \t")
    is_collection = value[0] in "[{" and not re.match(
        r"(?:\[++[^\[\]]*+\]++|\{++[^{}]*+\}++).", value
    )
    if (
        is_collection
        or re.match(r"[|>][+-]?[ \t]*\n", value)
        or re.search(r"\n\s*[\w-]+:\s", value)
    ):
        return False
    try:
        loaded = _load(f"key: {_quoted(value)}")
    except _Invalid:
        return False
    return loaded == {"key": " ".join(line.strip(" \t") for line in value.split("\n"))}


def _quoted(value: str) -> str:
    if '"' not in value and "\\" not in value:
        return f'"{value}"'
    return "'" + value.replace("'", "''") + "'"


def _problem(text: str) -> str | None:
    try:
        _load(text)
    except _Invalid as error:
        return str(error)
    return None


def _load(text: str) -> object:
    """Return `None` for YAML that could take for ever to build. Raises `_Invalid`."""
    import yaml

    anchors, depth = set(), 0
    try:
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST or (isinstance(event, yaml.AliasEvent) and event.anchor in anchors):
                return None
            if str(getattr(event, "tag", "")).startswith("tag:yaml.org"):
                return None  # whoever writes `!!int` knows YAML
            anchors.add(getattr(event, "anchor", None))
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        raise _Invalid(error.problem) from error
    except (yaml.YAMLError, ValueError) as error:  # a control character; a 13th month
        raise _Invalid(str(error).partition("\n")[0]) from error


def _is_plainly_valid(text: str) -> bool:
    """Vouch for ordinary frontmatter, so that most runs never import the YAML library."""
    return text.replace("\n", "").isprintable() and _plain().fullmatch(text + "\n") is not None


@cache
def _plain() -> re.Pattern[str]:
    scalar = r"""(?:
          [\w/(.](?:[^:\n]|:(?=\S))*+
        | "(?:[^"\\\n]|\\["\\])*+" | '(?:[^'\n]|'')*+'
        | \[(?:(?:\w[\w ./-]*+|"[^"\\\n]*+")(?:,[ ]*+|(?=\])))*+\]
    )[ ]*+\n"""
    key = r"\w[\w-]*+:"
    children = rf"(?:[ ]{{2}}{key}[ ]++{scalar})++|(?:[ ]{{2}}-[ ]{scalar})++|(?:-[ ]{scalar})*+"
    return re.compile(rf"(?:{key}(?:[ ]++{scalar}|[ ]*+\n(?:{children}))|\n)*+", re.VERBOSE)
