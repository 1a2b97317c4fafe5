"""Time each hook against a bare interpreter.  Usage: hooks.py [ROUNDS]"""

import json
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from common import NIGHTFOLD, run, scratch_home

import nightfold

SETTLE = 0.8  # seconds for a detached job to end, so that it slows no later measurement


def main(rounds: int) -> None:
    with scratch_home() as home:
        memory = home / "app/.claude/memory"
        shutil.copytree(Path(nightfold.__file__).with_name("cli") / "demo_store", memory)
        sent = home / "sent.json"
        sent.write_text(json.dumps({"session_id": "s1", "cwd": str(home / "app")}))
        run([NIGHTFOLD, "dream", memory], home)
        for event in ("stop", "session-start", "session-end", "pre-compact"):
            bare, hook = [], []
            for _ in range(rounds):
                bare.append(run([sys.executable, "-c", "pass"], home).seconds)
                hook.append(run([NIGHTFOLD, "hook", event], home, stdin=sent).seconds)
                time.sleep(SETTLE)
            took, floor = median(hook) * 1000, median(bare) * 1000
            print(f"{event:<14}{took:6.1f} ms  bare {floor:5.1f} ms  {took / floor:.1f} times")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
