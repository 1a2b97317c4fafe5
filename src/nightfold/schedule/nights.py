"""A night is the local date on which a working day ended. Sightings are counted by night."""

from __future__ import annotations

from datetime import date, datetime

from nightfold.settings import Hours


def night_of(moment: datetime, hours: Hours | None) -> date:
    return moment.astimezone().date()
