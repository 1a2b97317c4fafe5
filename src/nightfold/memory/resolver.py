"""Work out which files of a store a link means."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from nightfold.memory.frontmatter import fields
from nightfold.memory.links import Form, Link, is_absolute, is_markdown
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot

_PLACEHOLDER = re.compile(
    r"[<>{}$…]|\.\.\.|\[\w+\]|(?<![a-z])(?:yyyy|yymmdd|mm-dd|n{3,}|x{3,})|(?:^|/)path/to/",
    re.IGNORECASE,
)
# The folders that agents keep stores in. A link through one still means this store in a copy.
_STORE_FOLDER = re.compile(
    r"(?:^|/)(?:agent-memory(?:-local)?/[^/]+|\.?memor(?:y|ies)|memory[-_]bank)/", re.IGNORECASE
)


def is_placeholder(path: str) -> bool:
    """Whether the path shows how files are named, as `YYYY-MM-DD.md` does, and names none."""
    return _PLACEHOLDER.search(path) is not None


def names_store_folder(path: str) -> bool:
    """Whether the path names a store, as `.claude/memory/` does and `src/memory/` does not."""
    folder = _STORE_FOLDER.search(path)
    return folder is not None and path[: folder.start()].rpartition("/")[2][:1] in ("", ".")


def is_collective(path: str) -> bool:
    """Whether the path is a folder or a pattern."""
    return path.endswith("/") or "*" in path


def fold(name: str) -> str:
    """Return what two spellings share if some file system takes them for one name."""
    return unicodedata.normalize("NFC", name).casefold()


class Resolver:
    """Build one for a snapshot and ask it many times: its tables are made on first use."""

    def __init__(self, snapshot: Snapshot, project: Project | None = None) -> None:
        self._snapshot = snapshot
        self._project = project
        self._covered: dict[str, tuple[str, ...]] = {}

    def resolve(self, link: Link, source: str) -> tuple[str, ...]:
        """Return the files that a link in `source` means: many, for a folder or a pattern."""
        for place in self.places(link, source):
            if found := self._at(place):
                return found
        if link.form is Form.WIKI:
            return tuple(self._by_title.get(_title_key(link.path), ()))
        return ()

    def places(self, link: Link, source: str) -> Iterator[str]:
        """Yield the paths in the store that the link may mean, the likeliest first."""
        path = link.path
        if link.form is Form.WIKI and not is_markdown(path):
            yield from self._readings(path + ".md", source)
        yield from self._readings(path, source)
        if link.form is Form.BARE and not path.isascii():  # Chinese puts no space before a name
            yield from self._readings(re.sub(r"^[^\x00-\x7f]+", "", path), source)

    def in_project(self, link: Link, source: str) -> bool:
        """Whether the link leads to something in the project, from its root or from the file."""
        if self._project is None:
            return False
        readings = [link.path.lstrip("/")]
        if (prefix := self._project.store_prefix) is not None:
            readings.append(posixpath.join(prefix, posixpath.dirname(source), link.path))
        return any(map(self._project.has, readings))

    def namesakes(self, path: str) -> list[str]:
        """Return the files of live memory whose name is that of `path`, in any letter case."""
        return self._by_name.get(fold(posixpath.basename(path)), [])

    def has_folder(self, folder: str) -> bool:
        return not folder or next(self._starting(folder + "/"), None) is not None

    def _readings(self, path: str, source: str) -> Iterator[str]:
        readings = [] if is_absolute(path) else [posixpath.join(posixpath.dirname(source), path)]
        readings.append(path.lstrip("/"))
        prefix = self._project.store_prefix if self._project else None
        if prefix and (rest := posixpath.normpath(path).lstrip("/")).startswith(prefix + "/"):
            readings.append(rest[len(prefix) + 1 :])
        if (folder := _STORE_FOLDER.search(path)) and not self.has_folder(path[: folder.end() - 1]):
            readings += [path[folder.end() :], path[folder.start() :].lstrip("/")]
        for reading in dict.fromkeys(map(posixpath.normpath, readings)):
            if reading != "." and reading.partition("/")[0] != "..":
                yield reading

    def _at(self, place: str) -> tuple[str, ...]:
        if exact := self._existing.get(unicodedata.normalize("NFC", place)):
            return (exact,)
        if place not in self._covered:
            head, star, _ = place.partition("*")
            paths = self._starting(head if star else place + "/")
            self._covered[place] = tuple(p for p in paths if not star or _matches(p, place))
        return self._covered[place]

    def _starting(self, prefix: str) -> Iterator[str]:
        for position in range(bisect_left(self._sorted, prefix), len(self._sorted)):
            if not self._sorted[position].startswith(prefix):
                return
            yield self._sorted[position]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._snapshot.files.keys() | self._snapshot.others)

    @cached_property
    def _existing(self) -> dict[str, str]:
        # macOS hands out decomposed names for the composed ones that people type.
        return {unicodedata.normalize("NFC", path): path for path in self._sorted}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._sorted:
            if not self._snapshot.layout.is_archived(path):
                found[fold(posixpath.basename(path))].append(path)
        return found

    @cached_property
    def _by_title(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._snapshot.paths:
            document = self._snapshot.document(path)
            name = fields(document).get("name", path) if document else path
            for key in {_title_key(path), _title_key(name)}:
                found[key].append(path)
        return found


def _title_key(name: str) -> str:
    stem = fold(posixpath.basename(name)).removesuffix(".md")
    return re.sub(r"[\s_-]+", "-", stem)


def _matches(path: str, pattern: str) -> bool:
    if "**" in pattern:
        return fnmatchcase(path, pattern.replace("**/", "*"))
    is_level = pattern.endswith("/*") or path.count("/") == pattern.count("/")
    return is_level and fnmatchcase(path, pattern)
