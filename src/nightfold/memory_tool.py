"""Anthropic's client-side memory tool, over a store folder. Needs the `anthropic` package.

The SDK's own class has the replies that Claude knows, writes atomically, and lets no link or race
lead out of its folder. This one adds what a folder needs that people and dreams work in too.
"""

from __future__ import annotations

import os
from pathlib import Path

from anthropic._secure_fs import Root, TrustedPath
from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaLocalFilesystemMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Command
from pydantic import TypeAdapter, ValidationError

_BOM = "\ufeff"
_ARCHIVE = ".archive"


class MemoryTool(BetaLocalFilesystemMemoryTool):
    """Pass it to `client.beta.messages.tool_runner`. `/memories` is `folder`, made if need be."""

    def __init__(
        self, folder: Path | str, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        # The local class's own constructor would make a `memories` folder inside the store.
        BetaAbstractMemoryTool.__init__(self, cache_control=cache_control)
        self.base_path = self.memory_root = Path(folder).expanduser().resolve()
        self.memory_root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._commands: TypeAdapter[BetaMemoryTool20250818Command]
        self._commands = TypeAdapter(BetaMemoryTool20250818Command)

    def call(self, input: object) -> BetaFunctionToolResultType:
        try:
            command = self._commands.validate_python(input)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ToolError(f"The command is malformed. {'; '.join(faults)}") from error
        return self.execute(command)

    def execute(self, command: BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        moves = command.command == "rename"
        for field in ("old_path", "new_path") if moves else ("path",):
            self._admit(getattr(command, field), writing=command.command != "view")
        try:
            return super().execute(command)
        except UnicodeError as error:
            raise ToolError("Memory holds only UTF-8 text, and that is not.") from error

    def clear_all_memory(self) -> str:
        raise ToolError("A store is not cleared at once: it holds an archive, and maybe a history.")

    def _admit(self, path: str, *, writing: bool) -> None:
        if not f"{path}/".startswith("/memories/"):
            raise ToolError(f"Path must be /memories or start with /memories/, got: {path!r}")
        named = [part for part in path.split("/")[2:] if part not in ("", ".")]
        if ".." in named or "\\" in path or "\0" in path:
            raise ToolError(f"Path must hold no `..`, backslash or NUL, got: {path!r}")
        real = Path(os.path.realpath(self.memory_root.joinpath(*named)))
        if not real.is_relative_to(self.memory_root):
            raise ToolError(f"The path {path} leads out of /memories.")
        if writing and real == self.memory_root:
            raise ToolError("/memories itself cannot be changed. Name a path inside it.")
        # A write to `.git` can run code, and `.env` is nobody's memory.
        parts = (*named, *real.relative_to(self.memory_root).parts)
        hidden = {part for part in parts if part.startswith(".")}
        if hidden - {_ARCHIVE}:
            raise ToolError(f"The path {path} is hidden, so it is not part of memory.")
        if hidden and writing:
            raise ToolError(f"The path {path} is in the archive, which can only be viewed.")

    def _root(self) -> Root:
        return Root.at(TrustedPath.trust(self.memory_root), replaced_files="keep-permissions")

    def _read(self, memory_path: str) -> str:
        """Claude writes plain line feeds, so that is what it reads and matches against."""
        text = super()._read(memory_path).removeprefix(_BOM)
        return text.replace("\r\n", "\n") if _is_crlf(text) else text

    def _write(self, memory_path: str, content: str) -> None:
        old = super()._read(memory_path)
        if _is_crlf(old):
            content = content.replace("\r\n", "\n").replace("\n", "\r\n")
        super()._write(memory_path, _BOM * old.startswith(_BOM) + content)


def _is_crlf(text: str) -> bool:
    """A file of mixed line ends is edited as it is, so that no other line changes."""
    return 0 < text.count("\r\n") == text.count("\n")
