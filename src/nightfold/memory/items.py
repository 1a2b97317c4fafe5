"""A YAML list as text. It may not be valid, and all that is not changed keeps its bytes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from nightfold.memory.markdown import split_lines

_START = r"( *)- +[\w-]+:(?!\S)"
_EMPTY = r"(?m)^(instincts:|)[ \t]*\[\](?=[ \t]*(?:#.*)?\r?$)"


@dataclass
class Item:
    """One mapping of the list. Only its own keys are seen, not those nested in it."""

    text: str
    after: str = ""  # the blank lines and outer text before the next item

    def get(self, key: str) -> str:
        return match["value"].strip("\"'") if (match := self._find(key)) else ""

    def set(self, key: str, value: object) -> None:
        if match := self._find(key):
            gap = "" if match["gap"] else " "
            start, end = match.span("value")
            self.text = f"{self.text[:start]}{gap}{value}{self.text[end:]}"
        else:
            line = f"{' ' * self._column}{key}: {value}"
            self.text = ended(self.text) + line + newline_of(self.text)

    @property
    def _column(self) -> int:
        return len(self.text) - len(self.text.lstrip(" -"))

    def _find(self, key: str) -> re.Match[str] | None:
        value = r"(?P<gap>[ \t]*+)(?P<value>(?:[ \t]*+(?!#)\S++)*)"
        return re.search(rf"(?m)(?:\A[ -]++|^ {{{self._column}}}){key}:{value}", self.text)


@dataclass
class Items:
    head: str = ""
    items: list[Item] = field(default_factory=list)
    indent: str = ""

    @classmethod
    def read(cls, text: str) -> Items:
        body = text.removeprefix("\ufeff")
        found, waiting = cls(text[: len(text) - len(body)]), ""
        for line in split_lines(body):
            start = re.match(_START, line)
            if start and (not found.items or start[1] == found.indent):
                found._close(waiting)
                found.items.append(Item(line))
                found.indent, waiting = start[1], ""
            elif found.items and line.strip() and line.startswith(found.indent + " "):
                found.items[-1].text += waiting + line
                waiting = ""
            else:
                waiting += line
        found._close(waiting)
        return found

    @property
    def is_list(self) -> bool:
        """Whether an appended item would join a list, and not break some other structure."""
        return bool(self.items) or not re.search(
            r"(?m)^\ufeff?[ \t]*+(?!#|---|instincts:\s*?(?:#|$))\S",
            re.sub(_EMPTY, r"\1", self.head),
        )

    def append(self, fields: dict[str, object]) -> None:
        newline = newline_of(self.items[0].text if self.items else self.head)
        lines = (f"{key}: {value}{newline}" for key, value in fields.items())
        item = Item(f"{self.indent}- " + f"{self.indent}  ".join(lines))
        if self.items:
            last = self.items[-1]
            last.text, item.after, last.after = ended(last.text), last.after, ""
        else:
            self.head = ended(re.sub(_EMPTY, r"\1", self.head))
        self.items.append(item)

    def render(self) -> str:
        return self.head + "".join(item.text + item.after for item in self.items)

    def _close(self, text: str) -> None:
        if self.items:
            self.items[-1].after = text
        else:
            self.head += text


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def ended(text: str) -> str:
    return text + newline_of(text) if text and not text.endswith("\n") else text
