"""Read other programs' settings. A fault is named with its place, and never repaired."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nightfold.errors import BadInput
from nightfold.install import jsontext

BOM = "\ufeff"


def read(path: Path) -> str | None:
    """Return the text with its own line ends, or None if there is no such file."""
    try:
        with _parsing(path):
            return path.read_bytes().decode()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise unusable(path, str(error.strerror)) from error


def parse(path: Path, text: str | None) -> dict[str, Any]:
    """Return the settings in a JSON or TOML file's text."""
    loads = tomllib.loads if path.suffix == ".toml" else jsontext.parse
    with _parsing(path):
        value = loads(body) if (body := (text or "").removeprefix(BOM).rstrip()) else {}
    if not isinstance(value, dict):
        raise unusable(path, "it is not a JSON object")
    return value


def load(path: Path) -> dict[str, Any]:
    return parse(path, read(path))


def rewrite(path: Path, text: str, value: dict[str, Any]) -> str:
    body = text.removeprefix(BOM)
    with _parsing(path):
        if path.suffix == ".toml":
            from nightfold.install import tomltext

            body = tomltext.rewrite(body, value)
        else:
            body = jsontext.rewrite(body if body.strip() else "{}\n", value)
    return BOM * text.startswith(BOM) + body


def unusable(path: Path, fault: str) -> BadInput:
    return BadInput(f"Cannot use {path}: {fault}.", hint="Correct that; nothing was changed.")


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise unusable(path, "it is not UTF-8 text") from error
    except json.JSONDecodeError as error:
        raise unusable(path, f"line {error.lineno} is not valid JSON ({error.msg})") from error
    except ValueError as error:
        raise unusable(path, str(error)) from error
