"""Proposals for the review page's tests, and the page on a real port."""

import threading
from contextlib import contextmanager

from support import write

from nightfold.dream import dream
from nightfold.memory.store import open_store
from nightfold.proposals.changes import Change, Citation, Finding, Rewrite
from nightfold.web.local import LocalPage


def rewordings(snapshot, _context):
    """Propose `Friday` for each `Monday`, and have the owner choose between the two ports."""
    entries = snapshot.index.entries
    for entry in (entry for entry in entries if "Monday" in entry.text):
        edit = Rewrite(snapshot.address(entry), "Monday", "Friday")
        citations = [Citation("chat", "it all happens on Friday now")]
        yield Change.of("reword", "The day changed.", [edit], safe=False, citations=citations)
    if ports := [snapshot.address(entry) for entry in entries if "port" in entry.text.split()]:
        yield Finding.of("conflict", "The ports disagree.", ports, is_choice=True)


def dreamed(folder, index, budget="1000 lines, 100kb"):
    store = open_store(write(folder, {"MEMORY.md": index}), layout="claude", budget=budget)
    evidence = {"chat": "Note that it all happens on Friday now."}
    dream(store, passes=[rewordings], evidence=evidence, replace_pending=True)
    return store


@contextmanager
def served(store):
    page = LocalPage(store)
    thread = threading.Thread(target=page.serve)
    thread.start()
    try:
        yield page.address
    finally:
        page.stop()
        thread.join()
