"""The page for the person at this machine: on loopback, behind a token that lasts one run."""

from __future__ import annotations

import secrets

import uvicorn
from fastapi import HTTPException, Request

from nightfold import settings
from nightfold.insights.curation import Actor
from nightfold.ledger import open_ledger
from nightfold.memory.store import Store
from nightfold.web.app import presented_token, review_app
from nightfold.web.listening import listen
from nightfold.web.subjects import Folder, Inbox, Subject

LOOPBACK = "127.0.0.1"


class LocalPage:
    """Listens from the moment it is made, so `address` can be opened before `serve` is called."""

    def __init__(self, store: Store, port: int = 0) -> None:
        self._socket = listen(LOOPBACK, port, hint="Choose another --port, or leave it out.")
        self._store, self._token = store, secrets.token_urlsafe(32)
        port = self._socket.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{port}/?token={self._token}"
        config = uvicorn.Config(review_app(self._admit), log_level="warning", ws="none")
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Answer until interrupted or stopped."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _admit(self, request: Request) -> Subject:
        # Any other name may be a stranger's, pointed at loopback. Any port will do, for tunnels.
        if request.headers.get("host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
            raise HTTPException(403, "The review page answers only to 127.0.0.1 and localhost.")
        if not secrets.compare_digest(presented_token(request).encode(), self._token.encode()):
            raise HTTPException(403, "Open the address that `nightfold review --web` printed.")
        ledger = open_ledger() if settings.has_ledger() else None
        inbox = Inbox(ledger, Actor.named(ledger, None)) if ledger else None
        return Subject(self._store.path.name, Folder(self._store, ledger), inbox)
