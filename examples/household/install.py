"""Set the household up in NIGHTFOLD_HOME, which must be a new or empty folder."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

here = Path(__file__).parent
home = Path(os.environ.get("NIGHTFOLD_HOME") or sys.exit("Set NIGHTFOLD_HOME to a new folder."))
home.mkdir(mode=0o700, parents=True, exist_ok=True)
if any(home.iterdir()):
    sys.exit(f"{home} is not empty. Set NIGHTFOLD_HOME to a new folder.")

for name in ("config.toml", "profiles.yaml"):
    shutil.copy(here / name, home)
with closing(sqlite3.connect(home / "household.sqlite")) as database:
    database.executescript((here / "household.sql").read_text(encoding="utf-8"))
print(f"The household is in {home}.")
