"""The curator's instructions: one file, which the settings may replace."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path

from nightfold import settings
from nightfold.errors import BadInput
from nightfold.memory.secrets import mask


def instructions(extra: str = "") -> str:
    """Return the prompt, followed by the owner's wishes for this run."""
    prompt = _prompt().rstrip()
    return mask(f"{prompt}\n\n# From the owner\n\n{extra}" if extra else prompt)


def _prompt() -> str:
    if not (chosen := settings.load().curator.prompt):
        return files("nightfold.curator").joinpath("prompt.md").read_text(encoding="utf-8")
    path = settings.home() / Path(chosen).expanduser()  # never the current folder
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        hint = "Correct `curator.prompt` in the settings, or remove it."
        raise BadInput(f"Cannot read the prompt {path} ({error}).", hint=hint) from error
