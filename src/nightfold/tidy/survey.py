"""Judge links that lead nowhere: which have moved, which are dead, and which we cannot know."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.links import (
    RELATIVE_FORMS,
    Form,
    Link,
    is_absolute,
    links_in,
    pointer_link,
)
from nightfold.memory.resolver import (
    Resolver,
    fold,
    is_collective,
    is_placeholder,
    names_store_folder,
)
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.topics import is_topic
from nightfold.tidy.context import Context
from nightfold.tidy.roles import is_template

_OPENS_LINK = r"\][(:\]]"
# So many folders have one of these that the name does not identify the file.
_GENERIC = frozenset(
    [
        "readme",
        "index",
        "memory",
        "notes",
        "todo",
        "changelog",
        "overview",
        "skill",
        "spec",
        "plan",
        "tasks",
        "claude",
        "agents",
    ]
)
# A link into a folder that the store lacks is taken from the project's root if it starts so.
_PROJECT_FOLDER = r"docs?|src|lib|apps?|packages|tests?|scripts|specs?|wiki|examples|\..*"
# Paths in backticks are mostly the project's, so there the folder has to speak for the store.
_NOTES_FOLDER = r"topics?|notes|details|archive|old"


class Survey:
    """What can be known about the links of one snapshot."""

    def __init__(self, snapshot: Snapshot, context: Context) -> None:
        self.resolver = Resolver(snapshot, context.project)
        self._snapshot = snapshot
        self._layout = snapshot.layout
        self._project = context.project

    def linking(self, document: Document) -> Iterator[Entry]:
        """Yield the blocks whose links are meant to work today."""
        path, source = document.path, self._snapshot.files[document.path]
        blocks = (b for b in document.blocks if b.kind not in (Kind.FRONTMATTER, Kind.CODE))
        if path == self._layout.index:
            yield from blocks
        elif re.search(_OPENS_LINK.encode(), source) and not self._is_inert(path):
            yield from (block for block in blocks if re.search(_OPENS_LINK, block.text))

    def broken(self, entry: Entry) -> Iterator[Link]:
        """Yield the links that are meant to be followed, and that lead nowhere we can see."""
        for link in links_in(entry.text):
            if is_placeholder(link.path) or is_collective(link.path):
                continue
            if self.resolver.resolve(link, entry.path) or not self._is_followed(link, entry):
                continue
            if not self._is_in_project(link, entry):
                yield link

    def new_home(self, link: Link, entry: Entry) -> str | None:
        """Return the one file that a broken link can mean."""
        if link.form is Form.WIKI or not self._means_store(link, entry):
            return None
        return self.namesake(link, entry.path)

    def finds(self, entry: Entry, position: int) -> bool:
        """Whether a link at this place in the entry leads to a file of the store, or soon will."""
        return any(
            self.resolver.resolve(link, entry.path)
            or (self._is_followed(link, entry) and self.new_home(link, entry))
            for link in links_in(entry.text)
            if link.start <= position < link.end
        )

    def namesake(self, link: Link, source: str) -> str | None:
        """Return the file with the link's name, if there is only one and the name is telling."""
        found = [p for p in self.resolver.namesakes(link.path) if not is_topic(self._snapshot, p)]
        places = set(map(fold, self.resolver.places(link, source)))
        if in_place := [path for path in found if fold(path) in places]:
            found = in_place  # only the letter case is wrong
        elif posixpath.splitext(fold(posixpath.basename(link.path)))[0] in _GENERIC:
            return None
        return found[0] if len(found) == 1 and found[0] != source else None

    def is_dead(self, link: Link, entry: Entry) -> bool:
        """Whether we know that a broken link's target does not exist."""
        if link.form is Form.WIKI:  # Claude Code links to memories that are yet to be written
            is_page = "." not in link.path.removesuffix(".md")
            return is_page and not self._layout.name.startswith("claude")
        if not link.names_markdown and link.form is not Form.IMAGE:
            return False
        if link.form is Form.CODE:
            is_plain = "/" in link.path or self._backticks_point_here
            return is_plain and self._means_store(link, entry)
        return self._means_store(link, entry) or self._stays_in_project(link, entry)

    def _is_inert(self, path: str) -> bool:
        """A log's links were right on the day, and a template's are examples."""
        return self._layout.is_log(path) or is_template(path)

    def _is_followed(self, link: Link, entry: Entry) -> bool:
        if link.form in RELATIVE_FORMS or link.form is Form.WIKI:
            return True
        if entry.path != self._layout.index or link.form is Form.BARE:
            return False
        return link.form is Form.IMPORT or link == pointer_link(entry)

    def _is_in_project(self, link: Link, entry: Entry) -> bool:
        # Where the file system ignores case, it would find a misspelt file of the store itself.
        prefix = self._project.store_prefix if self._project else None
        place = posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), link.path))
        is_misspelt = fold(place) in map(fold, self.resolver.namesakes(place))
        return not (is_misspelt and prefix == "") and self.resolver.in_project(link, entry.path)

    def _means_store(self, link: Link, entry: Entry) -> bool:
        """Whether the link aims at a place in the store, judging by the store alone."""
        places = [p for p in self.resolver.places(link, entry.path) if self._layout.includes(p)]
        places = [place for place in places if not re.search(r"(?:^|/)\.", place)]
        if not places or is_absolute(link.path):
            return False
        if re.fullmatch(r"[A-Z_-]+\.md", link.path):  # CONTRIBUTING.md is the project's
            return link.form is not Form.CODE and self._has_namesake(link)
        if names_store_folder(link.path):
            return True
        folder = posixpath.dirname(re.sub(r"^(?:\.\.?/)+", "", link.path))
        top = folder.partition("/")[0]
        if self.resolver.has_folder(top) or re.fullmatch(_NOTES_FOLDER, top):
            return True
        is_near = link.form is not Form.CODE and top == folder
        return is_near and not re.fullmatch(_PROJECT_FOLDER, top)

    def _has_namesake(self, link: Link) -> bool:
        return bool(self.resolver.namesakes(link.path))

    def _stays_in_project(self, link: Link, entry: Entry) -> bool:
        if self._project is None or is_absolute(link.path):
            return False
        prefix = self._project.store_prefix
        start = "" if prefix is None else posixpath.join(prefix, posixpath.dirname(entry.path))
        return not posixpath.normpath(posixpath.join(start, link.path)).startswith("../")

    @cached_property
    def _backticks_point_here(self) -> bool:
        """Whether the index uses a name in backticks for its own files, and not the project's."""
        index = self._snapshot.index
        pointers = filter(None, map(pointer_link, index.entries if index else ()))
        names = [link for link in pointers if link.form is Form.CODE and "/" not in link.path]
        return 2 * sum(map(self._has_namesake, names)) >= len(names)
