"""Where Nightfold's own folder is. Hooks ask on every turn, so this imports next to nothing."""

import os
import sys


def home_folder() -> str:
    if chosen := os.environ.get("NIGHTFOLD_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        data = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        data = "~/Library/Application Support"
    else:
        data = os.environ.get("XDG_DATA_HOME", "").strip() or "~/.local/share"
    return os.path.abspath(os.path.join(os.path.expanduser(data), "nightfold"))
