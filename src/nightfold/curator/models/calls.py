"""What goes to a back end, what comes back, and what is logged of it."""

from __future__ import annotations

import json
import re
from datetime import datetime
from itertools import islice
from typing import Any, Literal

import msgspec

from nightfold.curator.shapes import Operation

Outcome = Literal[
    "answered",
    "no json",
    "rate limit",
    "quota",
    "bad key",
    "forbidden",
    "overload",
    "bad request",
    "unreachable",
    "timeout",
    "unavailable",  # no such model, command, key variable or extra
    "error",
]


class Request(msgspec.Struct, frozen=True):
    instructions: str
    packet: str
    reply_tokens: int
    seconds: float


class Result(msgspec.Struct, frozen=True):
    outcome: Outcome
    reply: str = ""
    error: str = ""
    input_tokens: int = 0  # 0 when the back end does not say
    output_tokens: int = 0
    dollars: float | None = None
    retry_after: float | None = None  # seconds


class Attempt(msgspec.Struct, frozen=True, kw_only=True):
    model: str
    key: str | None  # the variable's name
    at: datetime
    seconds: float
    input_tokens: int
    output_tokens: int
    dollars: float
    outcome: Outcome
    error: str
    reply: str


def estimate_tokens(text: str) -> int:
    """Err on the high side: ids and paths take more tokens than prose does."""
    return -(-len(text.encode(errors="replace")) // 3)


def holds_object(reply: str) -> bool:
    """Whether a whole JSON object is in there, as it is in most replies that were cut off."""
    decoder = json.JSONDecoder(strict=False)
    # Each try may read to the end, so their number is bounded.
    for opening in islice(re.finditer(r'\{\s*["}]', reply), 100):
        try:
            decoder.raw_decode(reply, opening.start())
        except (ValueError, RecursionError):
            continue
        return True
    return False


def answer_schema() -> dict[str, Any]:
    """Describe `{"operations": [...]}` in the strict subset that every provider takes."""
    (operations,), shapes = msgspec.json.schema_components([list[Operation]], ref_template="{name}")

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(shapes[node["$ref"]])
        if "properties" in node:
            fields = {name: strict(field) for name, field in node["properties"].items()}
            closed = {"required": list(fields), "additionalProperties": False}
            return {"type": "object", "properties": fields, **closed}
        if "items" in node:
            return {"type": "array", "items": strict(node["items"])}
        return {"type": "string"} | {key: node[key] for key in ("type", "enum") if key in node}

    return strict({"properties": {"operations": operations}})
