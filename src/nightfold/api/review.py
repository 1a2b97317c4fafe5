"""The review page, for a person's token. It shows no store of the server's machine."""

from __future__ import annotations

from fastapi import FastAPI, Request

from nightfold.api import sight
from nightfold.api.entrance import Area, answer_failure
from nightfold.api.visits import CURRENT
from nightfold.errors import NightfoldError
from nightfold.insights.insight import Insight, listed
from nightfold.web.app import review_app
from nightfold.web.subjects import WAITING_SHOWN, Inbox, Subject

AREA = Area("/review", lambda failure: {"said": [failure.message, failure.hint]}, is_page=True)


def page() -> FastAPI:
    app = review_app(_admit)
    app.add_exception_handler(NightfoldError, answer_failure)
    return app


class _SeatInbox(Inbox):
    def waiting(self) -> list[Insight]:
        owner = self.actor.name
        return listed(self.ledger, statuses=["needs_review"], owner=owner, limit=WAITING_SHOWN)

    def promote(self, insight_id: str) -> None:
        sight.promote(CURRENT.get(), insight_id)

    def reject(self, insight_id: str) -> None:
        sight.reject(CURRENT.get(), insight_id)


def _admit(_: Request) -> Subject:
    visit = CURRENT.get()
    visit.permit("review")
    return Subject(visit.caller.team, inbox=_SeatInbox(visit.ledger, sight.actor(visit)))
