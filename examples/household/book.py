"""Book a hotel for Ana, as another program would: book.py HOTEL CITY CHECK_IN CHECK_OUT."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

if len(sys.argv) != 5:
    sys.exit(__doc__)
file = Path(os.environ["NIGHTFOLD_HOME"], "household.sqlite")
with closing(sqlite3.connect(file)) as database, database:
    database.execute("INSERT INTO stays VALUES (1, ?, ?, ?, ?, 'booked')", sys.argv[1:])
