"""Report decision records that conflict, are out of date or share a number. Nothing is changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from msgspec.structs import replace

from nightfold.memory.compare import Claim, Relation, compare
from nightfold.memory.decisions import Record, Status, is_among_records, read_record
from nightfold.memory.entries import Address
from nightfold.memory.snapshot import Snapshot
from nightfold.proposals.changes import Finding
from nightfold.tidy.context import Context
from nightfold.tidy.decisions.choices import Choice, exclude_each_other
from nightfold.tidy.roles import is_template

VERIFIED_FOR = 365  # days
COMMON = 30  # records; a word that more of them use does not name a subject


def find(snapshot: Snapshot, context: Context) -> Iterator[Finding]:
    paths = (p for p in snapshot.paths if is_among_records(snapshot.layout, p))
    documents = filter(None, (snapshot.document(p) for p in paths if not is_template(p)))
    records = list(filter(None, map(read_record, documents)))
    named: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in records:
        for name in record.names:
            named[record.series, name].append(record)
    yield from _reused_numbers(named)
    successors = dict(_superseded(records, named))
    for record, successor in successors.items():
        if record.status is Status.ACCEPTED:
            message = f"{record.path} is still marked accepted, but {successor} supersedes it."
            yield Finding.of("stale", message, [_address(record, "status")], about="superseded")
    live = [r for r in records if r.status is not Status.RETIRED and r not in successors]
    yield from _unverified(live, context.today)
    yield from _conflicts(live)


def _reused_numbers(named: dict[tuple[str, str], list[Record]]) -> Iterator[Finding]:
    for (_, name), namesakes in named.items():
        # A review or a translation bears the number of its record, and is no second record.
        records = [record for record in namesakes if record.is_formal]
        if name.isdigit() and len({record.path.split(".")[0] for record in records}) > 1:
            paths = " and ".join(record.path for record in records)
            entries = [_address(record, "title") for record in records]
            yield Finding.of("duplicate", f"Decision number {name} is used by {paths}.", entries)


def _superseded(
    records: Sequence[Record], named: dict[tuple[str, str], list[Record]]
) -> Iterator[tuple[Record, str]]:
    """Yield each record that was replaced, with the name of its successor."""
    for record in records:
        for name in sorted(record.successors() - record.names):
            if found := named.get((record.series, name)):
                yield record, found[0].path
            elif name.isdigit():
                yield record, f"decision {name}"
        if record.status is Status.ACCEPTED:  # a proposal has replaced nothing yet
            for name in sorted(record.predecessors() - record.names):
                if len(found := named.get((record.series, name), [])) == 1:
                    yield found[0], record.path


def _unverified(records: Sequence[Record], today: date) -> Iterator[Finding]:
    for record in records:
        if (day := record.last_verified) and (today - day).days > VERIFIED_FOR:
            message = f"{record.path} was last verified on {day}, over a year ago."
            yield Finding.of(
                "stale", message, [_address(record, "last verified")], about="verified"
            )


def _conflicts(records: Sequence[Record]) -> Iterator[Finding]:
    choices = {record: Choice.of(record) for record in records}
    for one, other in _candidates(choices):
        if _disagree(choices[one], choices[other]) and not _is_revision(one, other):
            subsystem = one.said("subsystem") or other.said("subsystem")
            message = (
                f"Two live decisions{f' on {subsystem}' if subsystem else ''} conflict: "
                f'"{choices[one].sentence}" and "{choices[other].sentence}".'
            )
            yield Finding.of("conflict", message, [_address(r, "decision") for r in (one, other)])


def _candidates(choices: dict[Record, Choice]) -> list[tuple[Record, Record]]:
    """Return the pairs that share a question, an option or a telling word."""
    groups: defaultdict[str, list[Record]] = defaultdict(list)
    for record, choice in choices.items():
        options = {option.question or option.name for option in choice.chosen | choice.refused}
        for key in options.union(*choice.purposes):
            groups[key].append(record)
            if choice.subsystem:
                groups[f"{sorted(choice.subsystem)} {key}"].append(record)
    pairs = {
        (one, other)
        for group in groups.values()
        if len(group) <= COMMON
        for one, other in combinations(group, 2)
        if one.series == other.series or choices[one].subsystem & choices[other].subsystem
    }
    return sorted(pairs, key=lambda pair: (pair[0].path, pair[1].path))


def _disagree(one: Choice, other: Choice) -> bool:
    if one.subsystem and other.subsystem and one.subsystem != other.subsystem:
        return False
    if exclude_each_other(one, other):
        return True
    ours, theirs = one.purposes[0], other.purposes[0]
    if one.chosen != other.chosen or len(ours & theirs) < len(ours ^ theirs):
        return False
    verdict = compare(Claim.of_text(one.sentence), Claim.of_text(other.sentence))
    return verdict.relation is Relation.CONFLICT


def _is_revision(one: Record, other: Record) -> bool:
    return bool(one.revised() & other.names or other.revised() & one.names)


def _address(record: Record, field: str) -> Address:
    said = record.fields.get(field, record.decision)
    return replace(record.document.address(said.entry), line=said.line)
