"""Cut a stream into signals: JSON Lines, and also indented objects and arrays of them."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from io import BufferedIOBase

import msgspec

from nightfold.errors import BadInput
from nightfold.insights.signals import LARGEST, Signal, read_signal
from nightfold.memory.secrets import mask

CHUNK = 1 << 16  # bytes read at once; the signals in them share a transaction
LARGEST_ARRAY = 16_000_000  # bytes; no more of any line or document is held

_STRING = rb'"(?:[^"\\]++|\\.)*+"?'


@dataclass(frozen=True, slots=True)
class Record:
    line: int  # where it starts, from 1
    text: bytes

    def read(self, now: datetime) -> Signal | BadInput:
        if self.text.startswith(b"[") and len(self.text) > LARGEST_ARRAY:
            message = f"The array is over the limit of {LARGEST_ARRAY:,} bytes."
            return BadInput(message, hint="Send one signal a line.")
        try:
            return read_signal(self.text, now)
        except BadInput as error:
            return error

    @property
    def signal_id(self) -> str | None:
        """The id of a record that is not even JSON, so that its producer can tell which failed."""
        found = re.search(rb'"signal_id"\s*:\s*"([^"\\]{1,300})"', self.text[:LARGEST])
        return mask(found[1].decode(errors="replace")) if found else None


def batches(stream: BufferedIOBase) -> Iterator[list[Record]]:
    """Yield the records that have arrived. None waits for input that comes after it."""
    document, number = _Document(), 0
    for lines in _lines(stream):
        batch: list[Record] = []
        for line in lines:
            number += 1
            if line.strip():
                batch += document.add(number, line.removeprefix(codecs.BOM_UTF8))
        yield batch
    yield document.close()


def _lines(stream: BufferedIOBase) -> Iterator[list[bytes]]:
    unfinished, follows_cr = bytearray(), False
    while chunk := stream.read1(CHUNK):
        rest = chunk.removeprefix(b"\n") if follows_cr else chunk  # a CRLF that was cut in two
        follows_cr = chunk.endswith(b"\r")
        first, *others = re.split(rb"\r\n?|\n", rest)
        if len(unfinished) <= LARGEST_ARRAY:
            unfinished += first
        if others:
            yield [bytes(unfinished), *others[:-1]]
            unfinished = bytearray(others[-1])
    yield [bytes(unfinished)]


@dataclass(slots=True)
class _Document:
    """The JSON value that is being read. One that was cut short never swallows the next line."""

    text: bytearray = field(default_factory=bytearray)
    start: int = 0
    indent: int = 0
    depth: int = 0

    def add(self, number: int, line: bytes) -> list[Record]:
        indent = len(line) - len(line.lstrip())
        done = [] if self._goes_on(line, indent) else self.close()
        if not self.text:
            self.start, self.indent = number, indent
        if len(self.text) <= LARGEST_ARRAY:
            self.text += line.strip() + b"\n"
        bare = re.sub(_STRING, b"", line)
        self.depth += sum(map(bare.count, b"[{")) - sum(map(bare.count, b"]}"))
        return done + self.close() if self.depth <= 0 else done

    def close(self) -> list[Record]:
        text, self.text, self.depth = bytes(self.text).strip(), bytearray(), 0
        return [Record(self.start, item) for item in _items(text) if item]

    def _goes_on(self, line: bytes, indent: int) -> bool:
        is_array = self.text.startswith((b"[\n", b"[{"))
        return is_array or indent > self.indent or line.startswith((b"}", b"]", b'"'), indent)


def _items(text: bytes) -> list[bytes]:
    if not text.startswith(b"[") or len(text) > LARGEST_ARRAY:
        return [text]
    try:
        items = [bytes(item) for item in msgspec.json.decode(text, type=list[msgspec.Raw])]
    except (msgspec.DecodeError, RecursionError):
        return [text]  # `read_signal` will say what is wrong with it
    return items if not items or any(item.startswith(b"{") for item in items) else [text]
