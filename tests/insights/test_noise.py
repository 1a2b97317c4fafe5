from datetime import UTC, datetime

import pytest
from support import signal

from nightfold.insights.noise import why_noise
from nightfold.insights.signals import read_signal

TRACE = 'Traceback (most recent call last):\n  File "sync.py", line 4, in run\nKeyError: 3'
FRAMES = "TypeError: x is null\n    at pay (cart.js:4:2)\n    at main (app.js:9:1)"


def is_noise(given):
    return why_noise(read_signal(given, datetime.now(UTC))) is not None


@pytest.mark.parametrize(
    "given",
    [
        signal("Water the plants", score=0),
        signal("Water the plants", score=0.449),
        signal("Worker 3", kind="heartbeat"),
        signal("Backup", kind="cron_status"),
        signal("HEARTBEAT_OK"),
        signal("Nightly sync finished successfully in 42s"),
        signal("Database backup completed: 1,204 files, 0 errors"),
        signal("Build #812 succeeded in 3m12s"),
        signal("Hourly import of orders ran without errors"),
        signal("Heartbeat: all systems normal"),
        signal("Cron job nightly-backup completed in 42s"),
        signal("Backup finished in 42s", source="cron"),
        signal("Nothing to report", source="heartbeat"),
        signal("Sync crashed", summary=TRACE),
        signal("", summary=FRAMES, kind="lesson"),
        signal("TODO: move the fixtures", kind="lesson"),
        signal("- [ ] move the fixtures", kind="lesson"),
        signal("We still need to move the fixtures", kind="lesson"),
    ],
    ids=lambda given: given["signal_id"],
)
def test_weak_signals_operations_history_and_to_dos_are_noise(given):
    assert is_noise(given)


@pytest.mark.parametrize(
    "given",
    [
        signal("Water the plants", score=0.45),
        signal("Cron runs in UTC on the build host", kind="lesson"),
        signal("The cron job failed because the disk is full"),
        signal("The heartbeat interval is 30 seconds", kind="lesson"),
        signal("Ask the vet about the cat's irregular heartbeat"),
        signal("Ana's passport expires in June", source="cron"),
        signal("Card payment failed for the gym", source="heartbeat"),
        signal("The sync needs its map loaded first", summary=TRACE, kind="lesson"),
        signal("TODO comments name a ticket", kind="lesson"),
        signal("TODO: move the fixtures"),
        signal("Backup finished with 3 errors"),
        signal("Backup not completed"),
        signal("Check the backup completed"),
        signal("Roof job finished"),
        signal("Nightly sync finished but lost the invoices"),
    ],
    ids=lambda given: given["signal_id"],
)
def test_what_only_mentions_them_is_not(given):
    assert not is_noise(given)
