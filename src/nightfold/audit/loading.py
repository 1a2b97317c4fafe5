"""Entries that are still in the store, and that the agent no longer sees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from nightfold.audit.differences import Difference
from nightfold.audit.statements import Spell, Statement, statements_in
from nightfold.memory.entries import STATEMENTS, Entry, Kind
from nightfold.memory.snapshot import Snapshot
from nightfold.memory.wording.rules import is_rule


class Sight:
    """What an agent sees of one snapshot. A file is read only when a question needs it."""

    def __init__(self, snapshot: Snapshot, spell: Spell) -> None:
        self.snapshot, self._spell = snapshot, spell
        layout = snapshot.layout
        index = {layout.index: layout.budget} if layout.index else {}
        self._budgets = {**layout.other_budgets, **index}
        self._cuts: dict[str, int] = {}

    def statements(self, paths: Iterable[str]) -> list[Statement]:
        return [each for path in paths for each in statements_in(self.snapshot, path, self._spell)]

    def loads(self, entry: Entry) -> bool:
        budget = self._budgets.get(entry.path)
        if budget is None:
            return False
        if entry.path not in self._cuts:
            document = self.snapshot.document(entry.path)
            self._cuts[entry.path] = budget.cut(document) if document else 0
        return entry.end <= self._cuts[entry.path]

    def is_live(self, entry: Entry) -> bool:
        return not self.snapshot.layout.is_archived(entry.path)

    @cached_property
    def loaded_wordings(self) -> set[str]:
        return {each.wording for each in self.statements(self._budgets) if self.loads(each.entry)}

    @cached_property
    def live_wordings(self) -> set[str]:
        return {each.wording for each in self.statements(self.snapshot.paths)}


def unloaded(
    statements: Iterable[Statement], kept: Mapping[Entry, list[Entry]], before: Sight, after: Sight
) -> Iterator[Difference]:
    for statement in statements:
        entry = statement.entry
        if entry not in kept or not (entry.kind in STATEMENTS or entry.kind is Kind.LEAD):
            continue
        if before.loads(entry):
            hidden = [new for new in kept[entry] if not after.loads(new)]
            if hidden and statement.wording not in after.loaded_wordings:
                rule = is_rule(before.snapshot, entry)
                if rule or any(new.path == entry.path for new in hidden):
                    yield Difference("unloaded", entry, rule)
        elif (
            before.is_live(entry)
            and not all(map(after.is_live, kept[entry]))
            and is_rule(before.snapshot, entry)
            and statement.wording not in after.live_wordings
        ):
            yield Difference("unloaded", entry, rule=True)
