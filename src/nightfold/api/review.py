"""The review page, for a person's token. It shows no store of the server's machine."""

from __future__ import annotations

from fastapi import FastAPI, Request

from nightfold.api import sight
from nightfold.api.entrance import Area, answer_failure
from nightfold.api.visits import CURRENT
from nightfold.errors import NightfoldError, NotFound
from nightfold.hosted.reviewing import Review
from nightfold.hosted.versions import seat_actor
from nightfold.insights.insight import Insight, listed
from nightfold.web.app import Admit, review_app
from nightfold.web.subjects import WAITING_SHOWN, Inbox, Subject

AREA = Area("/review", lambda failure: {"said": [failure.message, failure.hint]}, is_page=True)


def page() -> FastAPI:
    """The team's insights, and under `dreams/ID/`, that hosted dream."""
    app = _page_for(_admit)
    app.mount("/dreams/{dream_id}", _page_for(_admit_to_dream))
    return app


def _page_for(admit: Admit) -> FastAPI:
    app = review_app(admit)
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


def _admit_to_dream(request: Request) -> Subject:
    visit, dream_id = CURRENT.get(), request.path_params["dream_id"]
    visit.permit("review")
    if not dream_id.isprintable():
        raise NotFound("There is no such dream.", hint="List the dreams for their ids.")
    return Subject(dream_id, memory=Review(visit.ledger, dream_id, seat_actor(visit.caller.seat)))
