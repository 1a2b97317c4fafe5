"""Who is asking, and the ledger as that seat's team sees it."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import Depends

from nightfold.fence import Action, Caller
from nightfold.insights.reconcile import Door
from nightfold.ledger import Ledger
from nightfold.team import access, members


@dataclass(frozen=True)
class Visit:
    ledger: Ledger  # of the caller's team
    caller: Caller

    @cached_property
    def door(self) -> Door:
        return members.door_for(self.ledger, self.caller)

    def permit(self, action: Action, target: str = "") -> None:
        access.permit(self.ledger, self.caller, action, target)


CURRENT: ContextVar[Visit] = ContextVar("visit")  # set by the entrance, for one request


async def _current() -> Visit:
    return CURRENT.get()


Visiting = Annotated[Visit, Depends(_current)]
