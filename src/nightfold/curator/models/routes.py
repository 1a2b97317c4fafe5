"""From the names of models to the ordered ways of reaching them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

import msgspec

from nightfold.errors import BadInput
from nightfold.settings import CuratorSettings

USUAL_KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
}
COMMANDS = ("claude", "codex", "gemini-cli")


class Route(msgspec.Struct, frozen=True):
    """One model with one key."""

    model: str  # as the user wrote it
    provider: str  # one of USUAL_KEYS or COMMANDS, "ollama", or an address
    name: str  # the provider's name for the model; empty for a command's default
    key: str | None  # a variable
    base_url: str | None  # None leaves it to the SDK
    is_free: bool

    def secret(self) -> str:
        return os.environ.get(self.key, "").strip() if self.key else ""


def routes_to(models: Sequence[str], settings: CuratorSettings) -> list[Route]:
    """Return each model with each of its keys. `none` ends the list."""
    named = models[: models.index("none")] if "none" in models else models
    routes = [route for model in named for route in _routes(model, settings)]
    allowed = [route for route in routes if route.is_free or not settings.free_only]
    if routes and not allowed:
        raise BadInput(
            "`free_only` is set, and none of these models is marked free.",
            hint="List a model and its key variable under `free` in the [curator] settings.",
        )
    return list(dict.fromkeys(allowed))


def _routes(model: str, settings: CuratorSettings) -> Iterator[Route]:
    provider, name = _split(model)
    listed = settings.keys.get(model) or settings.keys.get(provider)
    keys: Sequence[str | None] = listed or _usual_keys(provider) or [None]
    for key in keys:
        is_free = model in settings.free and (key is None or key in settings.free)
        yield Route(model, provider, name, key, _base_url(provider, settings), is_free)


def _split(model: str) -> tuple[str, str]:
    if address := re.fullmatch(r"(https?://[^\s/@#?]+(?:/[^\s#?]*)?)#(.+)", model):
        return address[1], address[2]
    provider, _, name = ("gemini-cli" if model == "gemini" else model).partition(":")
    if provider in COMMANDS or (name and provider in (*USUAL_KEYS, "ollama")):
        return provider, name
    # Credentials in an address would reach every log, so they are neither taken nor shown.
    shown = re.sub(r"(?<=//).*@|(?<=\?)[^#]*", "…", model)
    raise BadInput(
        f"{shown!r} does not name a model.",
        hint="Use anthropic:NAME, openai:NAME, gemini:NAME, ollama:NAME, http://HOST/v1#NAME, "
        "claude, codex, gemini or none.",
    )


def _usual_keys(provider: str) -> Sequence[str]:
    usual = USUAL_KEYS.get(provider, ())
    return [key for key in usual if os.environ.get(key)] or usual[:1]


def _base_url(provider: str, settings: CuratorSettings) -> str | None:
    if "://" in provider:
        return provider
    chosen = next((url for name, url in settings.base_urls.items() if name == provider), None)
    return chosen or (_ollama_url() if provider == "ollama" else None)


def _ollama_url() -> str:
    if url := os.environ.get("OLLAMA_BASE_URL"):
        return url
    host = (os.environ.get("OLLAMA_HOST") or "localhost").rstrip("/")
    if "://" not in host:
        host = f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:11434"
    return f"{host}/v1"
