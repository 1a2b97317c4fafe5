"""How other programs start Nightfold, spelled for each of their parsers."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from dataclasses import dataclass, replace
from typing import Literal

from nightfold.errors import BadInput

Shell = Literal["sh", "powershell"]

# They say where state and stores are, and neither a timer nor every agent passes them on.
_CARRIED = ("NIGHTFOLD_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
_CALLED = ("git", "claude", "codex", "gemini", "node")


@dataclass(frozen=True, slots=True)
class Launcher:
    """A command that needs no particular PATH or working folder."""

    words: tuple[str, ...]
    environment: dict[str, str]

    def __post_init__(self) -> None:
        for word in (*self.words, *self.environment.values()):
            if re.search(r"[\x00-\x1f\ud800-\udfff]", word):
                message = f"The path {word!r} cannot be written into a settings file."
                raise BadInput(message, hint="Use one without control characters.")

    @classmethod
    def current(cls) -> Launcher:
        script = shutil.which("nightfold", path=sysconfig.get_path("scripts"))
        # Without -P, a folder named nightfold in the agent's project would be run instead.
        program, *rest = (script,) if script else (sys.executable, "-P", "-m", "nightfold")
        environment = {
            name: os.path.abspath(os.path.expanduser(value))
            for name in _CARRIED
            if (value := os.environ.get(name))
        }
        return cls((os.path.abspath(program).replace(os.sep, "/"), *rest), environment)

    def running(self, *arguments: str) -> Launcher:
        return replace(self, words=(*self.words, *arguments))

    def with_path(self) -> Launcher:
        """Add a PATH that has the programs a dream may call, since a timer's own is bare."""
        found = [os.path.dirname(os.path.abspath(p)) for p in map(shutil.which, _CALLED) if p]
        folders = dict.fromkeys([*found, *os.defpath.split(os.pathsep)])
        return replace(self, environment=self.environment | {"PATH": os.pathsep.join(folders)})

    def line(self, shell: Shell = "sh") -> str:
        variables = self.environment.items()
        if shell == "powershell":
            settings = [f"$env:{name}={_for_powershell(value)};" for name, value in variables]
            return " ".join([*settings, "&", *map(_for_powershell, self.words)])
        settings = [f"{name}={shlex.quote(value)}" for name, value in variables]
        return " ".join([*settings, shlex.join(self.words)])

    def cron_line(self) -> str:
        return self.line().replace("%", r"\%")  # a bare one would end the command

    def systemd_line(self) -> str:
        # Through env, because systemd refuses a program whose own path has a quote in it.
        words = [*(f"{name}={value}" for name, value in self.environment.items()), *self.words]
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
        return " ".join(["/usr/bin/env", *(f'"{word.translate(escapes)}"' for word in words)])


def is_hook(command: object) -> bool:
    """Whether a command runs a hook of any copy of Nightfold, and does nothing else."""
    if not isinstance(command, str):
        return False
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    while words and re.match(r"(?:\$env:)?[A-Z_]+=|&$", words[0]):
        del words[0]
    match words:
        case [program, "hook", _] | [_, "-P", "-m", program, "hook", _]:
            return os.path.basename(program).lower() in ("nightfold", "nightfold.exe")
    return False


def _for_powershell(word: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # it takes curly quotes for quotes
