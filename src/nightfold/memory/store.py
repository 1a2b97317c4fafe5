"""Open a store and read it. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from nightfold import settings
from nightfold.errors import BadInput
from nightfold.memory import git
from nightfold.memory.budget import Budget
from nightfold.memory.layouts import Layout
from nightfold.memory.links import is_markdown
from nightfold.memory.locating import places
from nightfold.memory.locating.detection import Site
from nightfold.memory.locating.listing import Listing
from nightfold.memory.masking import masked
from nightfold.memory.project import Project
from nightfold.memory.snapshot import Snapshot

_LIST_STORES = "Run `nightfold stores` to list the stores on this machine."


@dataclass(frozen=True)
class Store:
    path: Path  # the folder, or the one file; absolute, and with links to folders resolved
    root: Path  # the real folder that a snapshot's paths start from
    layout: Layout
    reached_by: Path | None = field(default=None, compare=False)  # `path`, links not resolved

    def snapshot(self) -> Snapshot:
        """Read the store as it is now, with any secret masked.

        Raises `BadInput` if it is beyond the limits, or gone.
        """
        return masked(self.unmasked_snapshot())

    def unmasked_snapshot(self) -> Snapshot:
        """Only for writing the store back."""
        listing = self._listing()
        files = {path: s for path in listing.memory if (s := self._read(path)) is not None}
        unread = set(listing.memory) - files.keys()
        others, sealed = frozenset(listing.others | unread), frozenset(listing.sealed - unread)
        return Snapshot(self.layout, files, others, sealed, frozenset(unread))

    def under(self, layout: Layout) -> Store:
        """Return the same store with the layout, and so the budget, that a dream used."""
        return Store(self.path, self.root, layout, self.reached_by)

    def project(self, repo: Path | None = None) -> Project | None:
        """Return the project at `repo`, or else the one that the store is about, if any."""
        if repo and not os.path.isdir(places.absolute(repo)):
            raise BadInput(f"There is no folder {repo}.", hint="Name the project's root folder.")
        found = places.absolute(repo) if repo else self._project_root()
        if found is None:
            return None
        root = found.resolve()
        inside = self.root.is_relative_to(root)
        return Project(root, "/".join(self.root.relative_to(root).parts) if inside else None)

    def project_key(self, project: Project | None) -> str:
        """Name where its lessons are filed. A store about no project is a project of its own."""
        return project.key if project else str(self.path)

    def is_empty(self) -> bool:
        """Whether it has no Markdown, or only blank files. One that cannot be read is not blank."""
        sources = map(self._read, self._listing().memory)
        return all(s is not None and not s.decode("utf-8-sig", "replace").strip() for s in sources)

    def _listing(self) -> Listing:
        return Listing(self.root, self.layout, named_file=self.path != self.root)

    def _read(self, path: str) -> bytes | None:
        try:
            with open(os.path.join(self.root, path), "rb", buffering=0) as file:
                return file.readall()
        except OSError:
            return None

    def _project_root(self) -> Path | None:
        named = self.reached_by or self.path
        about = places.project_of(named if self.path == self.root else named.parent)
        holder = git.repository_root(self.root)
        # People keep their settings in git, and that repository is not what memory is about.
        if holder in (places.absolute("~").resolve(), places.claude_home().resolve()):
            holder = None
        shares_root = self.layout.name == "openclaw" or Site(self.root).is_project()
        return about or holder or (self.root if shares_root else None)


def open_store(
    path: Path | str | None = None,
    *,
    layout: str | None = None,
    budget: str | Budget | None = None,
    may_be_empty: Callable[[Store], bool] = lambda store: False,
) -> Store:
    """Open the store at `path`, or that of the current project. Raises `BadInput`.

    `layout` and `budget` win over the settings, which win over what is detected.
    """
    named = places.absolute(path or ".")

    def first(candidates: Iterable[Path]) -> Store | None:
        stores = (store_at(place, layout, budget) for place in filter(os.path.isdir, candidates))
        return next((x for x in stores if x and (not x.is_empty() or may_be_empty(x))), None)

    if path is not None and (store := store_at(named, layout, budget)):
        awaits_pages = store.layout.name == "wiki"  # its first page comes from a dream
        if not store.is_empty() or awaits_pages or may_be_empty(store):
            return store
        if held := first(_owned_by(store.path)):
            return held
        raise BadInput(f"{store.path} is empty: it has no Markdown text.", hint=_LIST_STORES)
    if store := first(places.of_project(named) if path else _near(named)):
        return store
    hint = f"Name one, as in `nightfold dream CLAUDE.md`. {_LIST_STORES}"
    raise BadInput(
        f"Found no memory store for {named if path else 'the current folder'}.", hint=hint
    )


def store_at(
    path: Path, layout: str | None = None, budget: str | Budget | None = None
) -> Store | None:
    """Describe the store at `path` without reading it. `None` is a project that is no store."""
    named = _extent(path, layout)
    if named is None:
        return None
    chosen = settings.load()
    standing = chosen.of_store(named)
    if os.path.isdir(named):
        real = root = named.resolve()
        found = Site(named).folder_layout(layout or standing.layout)
    else:
        root = named.parent.resolve()
        real = root / _spelled_as_on_disk(named)
        found = Site(named.with_name(real.name)).file_layout(layout or standing.layout)
    for limits in (standing.budget, budget):
        if limits is not None:
            given = limits if isinstance(limits, Budget) else found.budget.with_limits(str(limits))
            found = replace(found, budget=given, may_move=True)
    return Store(real, root, replace(found, rule_patterns=chosen.rule_patterns), named)


def _extent(path: Path, layout: str | None) -> Path | None:
    """Return the folder or file that is the store, when a person names `path`."""
    if os.path.isdir(path):
        site = Site(path)
        chosen = layout or settings.load().of_store(path).layout
        return site.index_file() if chosen != "openclaw" and site.is_project() else path
    _require_markdown(path)
    owner = None if layout in ("file", "instructions") else Site(path.parent).known_layout()
    loaded = [name.lower() for name in (owner.index, *owner.other_budgets) if name] if owner else []
    return path.parent if path.name.lower() in loaded and not path.is_symlink() else path


def _require_markdown(path: Path) -> None:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise BadInput(f"There is no store at {path}.", hint=_LIST_STORES) from error
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise BadInput(message, hint="Check the path and its permissions.") from error
    if not path.is_file() or not (
        is_markdown(path.name) or path.name in (".cursorrules", ".clinerules")
    ):
        raise BadInput(f"{path} is not a Markdown file.", hint="Name a .md file or a folder.")
    if not os.access(path, os.R_OK):
        raise BadInput(f"You may not read {path}.", hint="Check its permissions.")


def _spelled_as_on_disk(path: Path) -> str:
    """A file system that ignores case finds `memory.md`, but lists `MEMORY.md`."""
    try:
        names = os.listdir(path.parent)
    except OSError:
        return path.name
    alike = [name for name in names if name.lower() == path.name.lower()]
    return alike[0] if len(alike) == 1 else path.name


def _owned_by(folder: Path) -> Iterator[Path]:
    """A folder with no text may be a project. The stores of one above it are not what was named."""
    for place in places.of_project(folder) if folder.is_dir() else ():
        if folder in place.parents or place.parent.name == places.slug(folder):
            yield place


def _near(here: Path) -> Iterator[Path]:
    site = Site(here)
    if site.known_layout():
        yield here
    yield from places.of_project(here)
    if site.detected_layout():
        yield here
