"""Topic files that say the same thing: keep one, and point at it."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator

from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.compare.lexicon import SCOPES
from nightfold.memory.compare.words import stems
from nightfold.memory.entries import Document, Entry, Kind
from nightfold.memory.frontmatter import fields
from nightfold.memory.links import (
    RELATIVE_FORMS,
    Link,
    links_in,
    pointer_link,
    quote_path,
    relative,
)
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import force
from nightfold.proposals.changes import Change, Edit, Retire, RetireFile, Rewrite
from nightfold.tidy.lookalikes import Lookalikes
from nightfold.tidy.roles import is_note

FEWEST_TERMS = 4  # a file that says less takes its meaning from its name
MOST_MERGES = 20  # in one dream: each needs a search of the store for links


def merges(snapshot: Snapshot, seen: Lookalikes, disputed: set[str]) -> Iterator[Change]:
    """Yield merges of whole files. No file or pointer is in two, nor any `disputed` file in one."""
    taken, touched = set(disputed), set[Entry]()
    resolver = Resolver(snapshot)
    for one, other in _twins(snapshot, seen)[:MOST_MERGES]:
        if taken & {one.path, other.path}:
            continue
        links = {d: _links_to(snapshot, resolver, d) for d in (one, other)}
        reach = {d: (any(e in seen.loaded for e, _ in links[d]), len(links[d])) for d in links}
        kept, gone = sorted((one, other), key=reach.__getitem__, reverse=True)
        if not _holds(snapshot, kept, gone):
            kept, gone = gone, kept
        pointers = {entry for found in links.values() for entry, _ in found}
        if not _holds(snapshot, kept, gone) or pointers & touched:
            continue
        repointed = [_repoint(snapshot, seen, *link, kept, links[kept]) for link in links[gone]]
        if all(repointed) and snapshot.is_writable(gone.path):
            taken |= {kept.path, gone.path, *(entry.path for entry in pointers)} - {
                snapshot.layout.index or ""
            }
            touched |= pointers
            yield Change.of(
                "merge",
                f"{kept.path} says everything that {gone.path} does.",
                [RetireFile(gone.path, gone.digest, kept.path), *filter(None, repointed)],
                safe=False,
                entries=map(snapshot.address, [kept.entries[0], *gone.entries]),
            )


def _twins(snapshot: Snapshot, seen: Lookalikes) -> list[tuple[Document, Document]]:
    """Return the pairs of notes in which one holds the other."""
    agreeing = Counter(
        (one.path, other.path)
        for one, other, verdict in seen.pairs
        if verdict.agrees and one.path != other.path
    )
    by_longest: defaultdict[str, list[str]] = defaultdict(list)
    for document in seen.documents:
        if document.entries:
            longest = max(document.entries, key=lambda entry: len(entry.text))
            by_longest[longest.key].append(document.path)
    agreeing.update((paths[0], path) for paths in by_longest.values() for path in paths[1:])
    found = []
    for paths in agreeing:
        one, other = map(snapshot.document, paths)
        if one and other and (_holds(snapshot, one, other) or _holds(snapshot, other, one)):
            found.append((one, other))
    return [two for two in found if all(is_note(snapshot, document.path) for document in two)]


def _holds(snapshot: Snapshot, whole: Document, part: Document) -> bool:
    """Whether `whole` says all that `part` does, in the same order and as firmly."""
    if len(part.entries) > len(whole.entries):
        return False
    if not _places(part) <= _places(whole):
        return False
    remaining = iter(whole.entries)
    matches = []
    for entry in part.entries:
        twin = next((other for other in remaining if _says(whole, other, part, entry)), None)
        if twin is None:
            return False
        matches.append((twin, entry))
    if any(force(snapshot, twin) < force(snapshot, entry) for twin, entry in matches):
        return False
    if posixpath.dirname(whole.path) != posixpath.dirname(part.path) and any(
        link.form in RELATIVE_FORMS for entry in part.entries for link in links_in(entry.text)
    ):
        return False  # the same words lead to other files
    return _is_about_the_same(whole, part)


def _says(whole: Document, ours: Entry, part: Document, theirs: Entry) -> bool:
    if ours.key != theirs.key and theirs.body[8:20].strip(".") not in ours.body:
        return False  # a cheap look first: this runs for every pair of entries
    if _place(whole, ours) != _place(part, theirs):
        return False
    if ours.key == theirs.key or Kind.CODE in (ours.kind, theirs.kind):
        return ours.key == theirs.key
    verdict = compare(Claim.of_text(ours.body), Claim.of_text(theirs.body))
    return verdict.sure and verdict.relation in (Relation.SAME, Relation.CONTAINS)


def _places(document: Document) -> set[str]:
    """Return all that stands above its entries: a cheap way to rule out most pairs of files."""
    parents = {parent for entry in document.entries for parent in entry.parents}
    return {parent.body.lower() for parent in parents if parent is not document.title}


def _place(document: Document, entry: Entry) -> list[str]:
    return [parent.body.lower() for parent in entry.parents if parent is not document.title]


def _is_about_the_same(whole: Document, part: Document) -> bool:
    """A name, title or description may hold a fact too: `staging.md` is not `production.md`."""
    said = fields(part)
    title = part.title.body if part.title else ""
    name = Claim.of_text("", [posixpath.splitext(part.path)[0].replace("_", " ").replace("/", " ")])
    about = Claim.of_text(f"{title} {said.get('description', '')}")
    known = Claim.of_text(" ".join([whole.path.replace("_", " "), *whole.lines]))
    own = (about.terms | name.scope) - known.terms - Claim.of(whole.entries[0]).scope
    body = Claim.of_text(" ".join(entry.body for entry in part.entries))
    has_own_blocks = any(
        block.kind in (Kind.COMMENT, Kind.OTHER) and block.key not in whole.keys
        for block in part.blocks
    )
    is_narrower = own & (about.literals | stems(SCOPES))
    return len(body.terms) >= FEWEST_TERMS and not is_narrower and not has_own_blocks


def _links_to(snapshot: Snapshot, resolver: Resolver, target: Document) -> list[tuple[Entry, Link]]:
    stem = posixpath.splitext(posixpath.basename(target.path))[0]
    names = {stem, quote_path(stem), fields(target).get("name") or stem}
    paths = (p for p in snapshot.paths if any(n.encode() in snapshot.files[p] for n in names))
    return [
        (entry, link)
        for document in filter(None, map(snapshot.document, paths))
        if document is not target
        for entry in document.entries
        if any(name in entry.text for name in names)
        for link in links_in(entry.text)
        if resolver.resolve(link, entry.path) == (target.path,)
    ]


def _repoint(
    snapshot: Snapshot,
    seen: Lookalikes,
    entry: Entry,
    link: Link,
    kept: Document,
    links_to_kept: list[tuple[Entry, Link]],
) -> Edit | None:
    """Retire a pointer that has nothing of its own; make any other link lead to `kept`."""
    if not snapshot.is_writable(entry.path) or entry.path in seen.logs or entry.path == kept.path:
        return None
    cue = Claim.of_text(entry.text[: link.start] + entry.text[link.end :])
    for other, _ in links_to_kept if link == pointer_link(entry) else ():
        loads = other.path == entry.path and (other in seen.loaded or entry not in seen.loaded)
        is_covered = cue.terms <= Claim.of_text(" ".join([other.body, *kept.lines])).terms
        if (
            loads
            and is_covered
            and other is not entry
            and force(snapshot, other) >= force(snapshot, entry)
        ):
            return Retire(snapshot.address(entry), snapshot.address(other))
    old = entry.text[link.start : link.end]
    target = quote_path(relative(kept.path, entry.path))
    if not link.written.endswith(".md"):
        target = target.removesuffix(".md")
    return Rewrite(snapshot.address(entry), old, old.replace(link.written, target))
