"""Values out of another program's JSON, which may be in any state."""

from __future__ import annotations

import json
import re
import shlex
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

import msgspec

Record = dict[str, Any]

_LATEST_SECOND = 10**11  # a larger time is in milliseconds


def decode(data: bytes | str) -> Record:
    """Return the JSON object in `data`, or an empty one. Its strings can all be encoded."""
    try:
        value = msgspec.json.decode(data)
    except (ValueError, RecursionError):
        value = _mended(data)
    return value if isinstance(value, dict) else {}


def _mended(data: bytes | str) -> object:
    """msgspec refuses a byte order mark, and the half of an emoji that a cut leaves."""
    text = data if isinstance(data, str) else data.decode("utf-8-sig", "replace")
    try:
        written = json.dumps(json.loads(text), ensure_ascii=False)
        return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", written))
    except (ValueError, RecursionError):
        return None


def dig(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: object, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def total(value: object, *keys: str) -> int:
    """Add up those of the fields that are whole numbers."""
    return sum(number for key in keys if isinstance(number := dig(value, key), int))


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(content: object) -> list[str]:
    """Return the text blocks of a message's content, which may be a bare string."""
    if isinstance(content, str):
        return [content]
    blocks = content if isinstance(content, list) else [content]
    found = (block if isinstance(block, str) else string(block, "text") for block in blocks)
    return list(filter(None, found))


def command_in(arguments: object) -> str:
    """Return the shell command in a tool's arguments, without a `bash -c` around it."""
    if isinstance(arguments, str):
        arguments = decode(arguments)
    match dig(arguments, "command") or dig(arguments, "cmd"):
        case str(command) | [_, "-c" | "-lc" | "-Command", str(command)]:
            return command
        case [*words]:
            return shlex.join(map(str, words))
    return ""


def moment(value: Any) -> datetime | None:
    """Read ISO 8601, or seconds or milliseconds since 1970. No zone means UTC."""
    try:
        if isinstance(value, str):
            at = datetime.fromisoformat(value)
            return at if at.tzinfo else at.replace(tzinfo=UTC)
        return datetime.fromtimestamp(value / 1000 if value > _LATEST_SECOND else value, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=12).hexdigest()
