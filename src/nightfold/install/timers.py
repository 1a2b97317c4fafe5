"""Have the system run `nightfold tick`, which itself decides whether anything is due."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

from nightfold import settings
from nightfold.install.launcher import Launcher
from nightfold.install.plan import Call, Plan

MINUTES = 15  # between ticks
_WHAT = f"`nightfold tick` every {MINUTES} minutes"
_CRON_MARK = b" # nightfold timer"
_LABEL = "nightfold.tick"

_SERVICE = """\
[Unit]
Description=Nightfold: dream on the stores that are due

[Service]
Type=oneshot
Nice=10
ExecStart={}
"""
_TIMER = f"""\
[Unit]
Description=Nightfold: look for stores that are due

[Timer]
OnCalendar=*:0/{MINUTES}
Persistent=true

[Install]
WantedBy=timers.target
"""
_TASK = """\
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{minutes}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>powershell.exe</Command>
      <Arguments>-NoProfile -WindowStyle Hidden -Command "{command}"</Arguments>
    </Exec>
  </Actions>
</Task>
"""


@dataclass(frozen=True, slots=True)
class _Service:
    """A timer that is defined in files, with the commands that switch it and ask after it."""

    files: dict[Path, str]
    on: tuple[Call, ...]
    off: Call
    query: Call

    def has_files(self) -> bool:
        return any(path.exists() for path in self.files)

    def is_on(self) -> bool:
        return self.has_files() and not self.query.run().returncode


def start(plan: Plan, launcher: Launcher) -> None:
    tick = launcher.running("tick")
    if sys.platform in ("darwin", "win32") or _has_systemd():
        service = _service(tick)
        changed = [plan.write(path, text, _WHAT) for path, text in service.files.items()]
        if any(changed) or not service.is_on():
            plan.steps += service.on
        _set_cron(plan, None)
    elif shutil.which("crontab"):
        _set_cron(plan, tick.with_path())
    else:
        plan.notes.append(f"Found no systemd user session and no cron. Schedule {_WHAT} yourself.")


def stop(plan: Plan) -> None:
    if (service := _service(Launcher((), {}))).has_files():
        plan.steps.append(service.off)
        for path in service.files:
            plan.write(path, None, "timer")
    _set_cron(plan, None)


def is_set() -> bool:
    return _service(Launcher((), {})).is_on() or any(map(_is_ours, _crontab()))


def _service(tick: Launcher) -> _Service:
    return {"darwin": _launchd, "win32": _task_scheduler}.get(sys.platform, _systemd)(tick)


def _has_systemd() -> bool:
    return not Call(("systemctl", "--user", "show-environment"), may_fail=True).run().returncode


def _systemd(tick: Launcher) -> _Service:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
    control, unit = ("systemctl", "--user"), "nightfold.timer"
    service = _SERVICE.format(tick.with_path().systemd_line())
    return _Service(
        files={folder / "nightfold.service": service, folder / unit: _TIMER},
        on=(Call((*control, "daemon-reload")), Call((*control, "enable", "--now", unit))),
        off=Call((*control, "disable", "--now", unit), may_fail=True),
        query=Call((*control, "is-active", unit), may_fail=True),
    )


def _launchd(tick: Launcher) -> _Service:
    import plistlib

    path, domain = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist", f"gui/{os.getuid()}"
    job = {
        "Label": _LABEL,
        "ProgramArguments": tick.words,
        "EnvironmentVariables": tick.with_path().environment,
        # Unlike StartInterval, a time that was missed in sleep is made up on waking.
        "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, MINUTES)],
        "ProcessType": "Background",
    }
    off = Call(("launchctl", "bootout", f"{domain}/{_LABEL}"), may_fail=True)
    return _Service(
        files={path: plistlib.dumps(job).decode()},
        on=(off, Call(("launchctl", "bootstrap", domain, str(path)))),
        off=off,
        query=Call(("launchctl", "print", f"{domain}/{_LABEL}"), may_fail=True),
    )


def _task_scheduler(tick: Launcher) -> _Service:
    path, name = settings.home() / "timer.xml", ("/TN", "Nightfold")
    task = _TASK.format(minutes=MINUTES, command=escape(tick.line("powershell"), quote=False))
    return _Service(
        files={path: task.encode("ascii", "xmlcharrefreplace").decode()},  # for any code page
        on=(Call(("schtasks", "/Create", "/F", *name, "/XML", str(path))),),
        off=Call(("schtasks", "/Delete", "/F", *name), may_fail=True),
        query=Call(("schtasks", "/Query", *name), may_fail=True),
    )


def _set_cron(plan: Plan, tick: Launcher | None) -> None:
    lines = _crontab(must_read=tick is not None)
    ours = []
    if tick:
        line = f"*/{MINUTES} * * * * {tick.cron_line()} >/dev/null 2>&1"  # output would be mailed
        ours.append(os.fsencode(line) + _CRON_MARK)
    if list(filter(_is_ours, lines)) != ours:
        table = b"".join(line + b"\n" for line in [*(x for x in lines if not _is_ours(x)), *ours])
        what = f"add {_WHAT}" if tick else "drop the timer's line"
        plan.steps.append(Call(("crontab", "-"), what, given=table))


def _crontab(*, must_read: bool = False) -> list[bytes]:
    listing = Call(("crontab", "-l"), may_fail=True)
    done = listing.run()
    # A table that could not be read must not be taken for an empty one, and overwritten.
    absent = any(words in done.stderr.lower() for words in (b"no crontab", b"no such file"))
    if done.returncode and must_read and not absent:
        raise listing.failure(done)
    return done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout else []


def _is_ours(line: bytes) -> bool:
    return line.endswith(_CRON_MARK)
