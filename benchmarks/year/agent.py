"""The simulated agent's hands: it writes Claude Code's memory files and transcripts."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from benchmarks.year.world import Day, Note


@dataclass
class Agent:
    home: Path
    written: dict[str, int] = field(default_factory=dict)  # each entry's text, and its day
    own_files: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.project = self.home / "shop"
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(self.project))
        self.store = self.home / ".claude/projects" / slug / "memory"
        self.index = self.store / "MEMORY.md"
        self.project.mkdir()
        self.store.mkdir(parents=True)
        self.index.write_text("# Shop memory\n")

    def write(self, note: Note, day: Day) -> None:
        if note.overwrites and self._overwrite(note.overwrites, note.statement.marker, day):
            return
        self.written.setdefault(note.text, day.number)
        line = self._own_file(note) if note.has_own_file else note.text
        lines = self.index.read_text().splitlines()
        place = _end_of(note.section, lines) if note.section else len(lines)
        lines.insert(place, f"- {line}")
        self.index.write_text("\n".join(lines) + "\n")

    def converse(self, day: Day) -> Path:
        session = f"00000000-0000-4000-8000-{day.number:012}"
        records = []
        for _, text in day.turns:
            for role, content in (("user", text), ("assistant", [{"type": "text", "text": "OK."}])):
                record = {
                    "type": role,
                    "uuid": f"{day.number}-{len(records)}",
                    "sessionId": session,
                    "cwd": str(self.project),
                    "timestamp": (day.morning + timedelta(minutes=len(records))).isoformat(),
                    "message": {"role": role, "content": content},
                }
                records.append(json.dumps(record) + "\n")
        path = self.store.parent / f"{session}.jsonl"
        path.write_text("".join(records))
        return path

    def _overwrite(self, old: str, new: str, day: Day) -> bool:
        index = self.index.read_text()
        text = next((t for t in self.written if old in t and f"- {t}\n" in index), None)
        if text is None:
            return False
        self.index.write_text(index.replace(f"- {text}\n", f"- {text.replace(old, new)}\n"))
        del self.written[text]
        self.written[text.replace(old, new)] = day.number
        return True

    def _own_file(self, note: Note) -> str:
        subject = note.statement.subject
        name = subject.lower().replace(" ", "_") + ".md"
        head = f"---\nname: {subject}\ndescription: How the {subject} is set\ntype: project\n---\n"
        (self.store / name).write_text(f"{head}\n{note.text}\n")
        self.own_files.add(name)
        return f"[{subject}]({name}) — how it is set"


def _end_of(section: str, lines: list[str]) -> int:
    """Return where the section's next entry goes, adding the heading if it is gone."""
    if f"## {section}" not in lines:
        lines += ["", f"## {section}"]
    start = lines.index(f"## {section}") + 1
    end = next((n for n in range(start, len(lines)) if lines[n].startswith("#")), len(lines))
    while end > start and not lines[end - 1].strip():
        end -= 1
    return end
