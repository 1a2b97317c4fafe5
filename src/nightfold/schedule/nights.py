"""A night is the local date on which a working day ended. Sightings are counted by night."""

from __future__ import annotations

from datetime import UTC, date, datetime

from nightfold.schedule.hours import shifts_around
from nightfold.settings import Hours


def night_of(moment: datetime, hours: Hours | None) -> date:
    """Return the night of the latest shift to have begun; without hours, the local date.

    So a weekend, and the morning after it, belong to the night of the week's last shift.
    """
    if hours is None:
        return moment.astimezone().date()
    moment = moment.astimezone(UTC)
    return max(shift.last_day for shift in shifts_around(moment, hours) if shift.start <= moment)
