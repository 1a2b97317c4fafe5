"""Change the value of a TOML text, and keep the layout and comments of all that stays."""

from __future__ import annotations

import tomllib
from typing import Any

import tomlkit


def rewrite(text: str, value: dict[str, Any]) -> str:
    """Return `text` with `value` as its value. Raises `ValueError` if that cannot be written."""
    present = tomllib.loads(text)
    # Put first, since tomlkit would add a blank line that stays when the key goes.
    first = {k: v for k, v in value.items() if k not in present and not isinstance(v, dict)}
    # Among dotted keys, a table's header would capture the keys below it.
    for inline in (False, True):
        document = tomlkit.parse(tomlkit.dumps(first) + text)
        _assign(document, value, inline=inline)
        written = _laid_out_like(text, document.as_string())
        if _without_empty(tomllib.loads(written)) == _without_empty(value):
            return written
    raise ValueError("its layout allows no edit that keeps the other settings")


def _assign(table: dict[str, Any], wanted: dict[str, Any], *, inline: bool) -> None:
    for key in table.keys() - wanted.keys():
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _assign(table[key], value, inline=inline)
        elif isinstance(value, dict) and inline:
            (row := tomlkit.inline_table()).update(value)
            table[key] = row
        elif table.get(key) != value:
            table[key] = value


def _laid_out_like(model: str, text: str) -> str:
    if "\r\n" in model:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    # It ends as it did, or each table that came and went would leave a blank line.
    ending = model[len(model.rstrip("\r\n")) :] if model else "\n"
    return text.rstrip("\r\n") + ending if text.strip() else ""


def _without_empty(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value != {}}
