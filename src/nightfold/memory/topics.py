"""Topic files that Nightfold made. Their frontmatter says so, on any machine and in any copy."""

from __future__ import annotations

from nightfold.memory.entries import Entry
from nightfold.memory.frontmatter import fields
from nightfold.memory.links import pointer_link
from nightfold.memory.resolver import Resolver
from nightfold.memory.snapshot import Snapshot

MARK = "moved_from"


def is_topic(snapshot: Snapshot, path: str) -> bool:
    document = snapshot.document(path) if MARK.encode() in snapshot.files.get(path, b"") else None
    return document is not None and MARK in fields(document)


def pointers_to_topics(snapshot: Snapshot, resolver: Resolver) -> dict[str, Entry]:
    """Return the index's pointer to each topic file that has one."""
    topics = {path for path in snapshot.paths if is_topic(snapshot, path)}
    entries = snapshot.index.entries if topics and snapshot.index else ()
    return {
        path: entry
        for entry in entries
        if (link := pointer_link(entry))
        for path in resolver.resolve(link, entry.path)
        if path in topics
    }
