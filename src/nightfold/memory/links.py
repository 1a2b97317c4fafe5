"""Find the places where text names another file, in all the ways that agents write them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, lru_cache
from urllib.parse import quote, unquote

import msgspec

from nightfold.memory.entries import BULLET, Entry, Kind

MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown")
LONGEST_POINTER = 4  # lines
LONGEST_LABEL = 60  # characters before the link of a pointer


class Form(StrEnum):
    INLINE = "inline"  # [label](path)
    IMAGE = "image"  # ![label](path)
    DEFINITION = "definition"  # [label]: path
    WIKI = "wiki"  # [[path|label]]
    CODE = "code"  # `path`
    BARE = "bare"  # path
    IMPORT = "import"  # @path


# What a Markdown reader follows, from the folder of the file that it is reading.
RELATIVE_FORMS = frozenset({Form.INLINE, Form.IMAGE, Form.DEFINITION})


class Link(msgspec.Struct, frozen=True):
    """Characters `start:end` of a text. `written` spells `path` there, from `path_start` on."""

    form: Form
    path: str  # unescaped, without an anchor
    written: str
    label: str
    start: int
    end: int
    path_start: int

    @property
    def path_end(self) -> int:
        return self.path_start + len(self.written)

    @property
    def names_markdown(self) -> bool:
        return self.form is Form.WIKI or is_markdown(self.path)


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def links_in(text: str) -> list[Link]:
    """Return the links to local files, in order. Code blocks and comments hold none."""
    if not any(sign in text for sign in ("]", "/", ".m", ".M")):
        return []
    return list(_links(text))


@lru_cache(maxsize=1 << 14)  # most passes ask about a pointer, and so do the fit and the gate
def _links(text: str) -> tuple[Link, ...]:
    return tuple(_scan(without_code_blocks(text), 0, len(text)))


def rebase(text: str, source_path: str, destination_path: str) -> str:
    """Return `text` as it must read in another file for its relative links to keep working."""
    if posixpath.dirname(source_path) == posixpath.dirname(destination_path):
        return text
    folder = quote_path(posixpath.dirname(source_path))
    pieces, done = [], 0
    for link in sorted(links_in(text), key=lambda link: link.path_start):
        if link.form in RELATIVE_FORMS and not is_absolute(link.path):
            path = relative(posixpath.join(folder, link.written), quote_path(destination_path))
            pieces += [text[done : link.path_start], path, "/" * link.written.endswith("/")]
            done = link.path_end
    return "".join([*pieces, text[done:]])


def relative(path: str, source: str) -> str:
    """Return the way from the file `source` to `path`, which may lie outside the store."""
    # `posixpath.relpath` would consult the working directory.
    target, origin = posixpath.normpath(path).split("/"), source.split("/")[:-1]
    while origin and target and origin[0] == target[0]:
        del origin[0], target[0]
    return posixpath.normpath("/".join([".."] * len(origin) + target))


def quote_path(path: str) -> str:
    """Escape only what would end the target of a Markdown link, so any script stays legible."""
    return re.sub(r"[\s%()<>\[\]#?\\|`&:]", lambda match: quote(match[0]), path)


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~", "$"))


def is_pointer(entry: Entry) -> bool:
    """Whether the entry's main job is to point at a memory file."""
    return pointer_link(entry) is not None


def pointer_link(entry: Entry) -> Link | None:
    """Return the link that makes the entry a pointer, as opposed to one mentioned in passing."""
    if entry.kind not in (Kind.ITEM, Kind.PARAGRAPH, Kind.ROW):
        return None
    if entry.end - entry.start > LONGEST_POINTER:
        return None
    for link in links_in(entry.text):
        if link.names_markdown or (link.form is Form.INLINE and link.path.endswith("/")):
            return link if _is_subject(link, entry) else None
    return None


def _is_subject(link: Link, entry: Entry) -> bool:
    before, after = entry.text[: link.start], entry.text[link.end :]
    if entry.kind is Kind.ROW:
        before, after = before.rpartition("|")[2], after.partition("|")[0]
    before = BULLET.sub("", before, count=1).rstrip("*_ \t")
    is_set_off = not re.match(r"[*_\s]*+\w", after)
    if not re.search(r"\w", before):
        return is_set_off or link.form in (Form.INLINE, Form.WIKI)
    if len(before) > LONGEST_LABEL or not re.search(_REFERRAL, before, re.IGNORECASE):
        return False
    return is_set_off or re.fullmatch(rf"\W*(?:{_SEE})", before, re.IGNORECASE) is not None


_SEE = r"\b(?:see(?: also)?|ver|véase|voir|siehe)|详见|参见|见|参照|참고|참조"
_REFERRAL = rf"(?:[:：→—–]|\s-|->|^\W*(?:{_SEE})|[:：→—–][*\s]*(?:{_SEE}))$"
_TITLE = r"""(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\))"""
_NOT_A_FILE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*+:(?!\d+(?:-\d+)?$)|//|www\.")
_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)])[ \t]++)?(`{3,}+(?=[^`]*$)|~{3,}+)")


@cache
def _tokens() -> re.Pattern[str]:
    """The group that closes last names the form. An unnamed token only hides what it covers."""
    return re.compile(
        rf"""
          \\[^\w\s]
        | <!--(?:[^<-]|-(?!->)|<(?!!--))*+-->
        | (?<!`)(?P<ticks>`{{1,3}}+)(?!`)(?P<code>[^\n]+?)(?<!`)(?P=ticks)(?!`)
        | ^[ ]{{0,3}}\[(?P<name>[^\[\]^\n][^\[\]\n]*+)\]:[ \t]*+
            (?P<definition><[^<>\n]++>|\S++)(?=(?:[ \t]++{_TITLE})?[ \t\r]*+$)
        | !?\[(?P<label>(?:[^\[\]\\]|\\.|\[[^\[\]]*+\])*+)\]\([ \t]*+
            (?P<inline><[^<>\n]*+>|(?:[^\s()\\]|\\.|\([^\s()]*+\)|[ ](?=[^\s"'()]))*+)
            (?:\s++{_TITLE})?[ \t]*+\)
        | \[\[(?P<wiki>[^\[\]\n]++)\]\]
        | ://[^\s<>()\[\]`]*+
        | (?<![\w./~@<>{{}}$*-])\**+_?(?P<bare>@?[\w./~*-]+?(?:\.(?:mdc?|markdown)|/))
            (?![A-Za-z0-9/<{{$-]|[._*][A-Za-z0-9]|\*\.|(?<=/)[\w.*])
        """,
        re.VERBOSE | re.MULTILINE,
    )


def _scan(text: str, start: int, end: int) -> Iterator[Link]:
    for match in _tokens().finditer(text, start, end):
        if match.lastgroup and (link := _link(match, match.lastgroup)):
            yield link
        if "![" in (match["label"] or ""):
            yield from _scan(text, *match.span("label"))


def _link(match: re.Match[str], group: str) -> Link | None:
    form, target, at = Form(group), match[group], match.start(group)
    label = match["label"] or match["name"] or ""
    if form is Form.WIKI:
        target, _, label = target.replace("\\|", "|").partition("|")
    elif form is Form.INLINE and match[0][0] == "!":
        form = Form.IMAGE
    elif form is Form.BARE and target[0] == "@":
        form, target, at = Form.IMPORT, target[1:], at + 1
    if form in RELATIVE_FORMS and target.startswith("<") and target.endswith(">"):
        target, at = target[1:-1], at + 1
    path = written = re.split(r"#|\?(?=\w+=)", target, maxsplit=1)[0]
    if form in RELATIVE_FORMS:
        path = unquote(re.sub(r"\\([^\w\s]|_)", r"\1", written))
    if not _is_path(form, path):
        return None
    start = match.start(group) if group == "bare" else match.start()
    return Link(form, path, written, label, start, match.end(), at)


def _is_path(form: Form, path: str) -> bool:
    if not path or path != path.strip() or _NOT_A_FILE.match(path):
        return False
    if form is Form.WIKI:  # not a character class, a shell test or a nested list
        return not re.search(r"""^[:$"'-]|[=$"]|^[\d, ]+$""", path)
    if form is Form.DEFINITION:  # not `[TODO]: later`
        return "/" in path or "." in path.rstrip(".")
    if form in RELATIVE_FORMS:
        return " " not in path or "/" in path or re.search(r"\.\w{1,8}$", path) is not None
    is_named = is_markdown(path) and not path.rpartition("/")[2].startswith(".")
    is_folder = path.endswith(("/", "/*", "/**")) and " " not in path
    return is_named or (is_folder and re.search(r"\w", path) is not None)


def without_code_blocks(text: str) -> str:
    """Blank out fenced and indented code, keeping every other character where it is."""
    if not any(sign in text for sign in ("```", "~~~", "    ", "\t")):
        return text
    lines = text.split("\n")
    for number in [*_fenced(lines), *_indented(lines)]:
        lines[number] = " " * len(lines[number])
    return "\n".join(lines)


def _fenced(lines: list[str]) -> Iterator[int]:
    start, mark = 0, ""
    for number, line in enumerate(lines):
        if not (fence := _FENCE.match(line)):
            continue
        if not mark:
            start, mark = number, fence[1]
        elif fence[1].startswith(mark) and not line[fence.end() :].strip():
            yield from range(start, number + 1)
            mark = ""


def _indented(lines: list[str]) -> Iterator[int]:
    in_list, may_start = False, True
    for number, line in enumerate(lines):
        is_deep = line.startswith(("    ", "\t"))
        if not line.strip():
            may_start = True
        elif BULLET.match(line):
            in_list, may_start = True, False
        elif is_deep and may_start and not in_list:
            yield number
        else:
            in_list = in_list and (line[0].isspace() or not may_start)
            may_start = False
