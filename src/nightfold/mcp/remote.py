"""The backend for a seat of a team: its store is here, and its insights and note on a server."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from nightfold.client import Client
from nightfold.errors import Forbidden
from nightfold.fence import Caller, fence
from nightfold.insights.insight import Decision
from nightfold.mcp.backend import Answer, NewInsight, note_saved, saved
from nightfold.mcp.local import LocalBackend
from nightfold.opening import store_if_any


@dataclass(frozen=True, slots=True)
class RemoteBackend(LocalBackend):
    server: Client

    def recall(self, query: str, limit: int) -> Answer:
        store = store_if_any(self.path)
        return self.server.recall(query, store, self._project(store), limit).as_json()

    def search_insights(self, query: str, limit: int) -> Answer:
        project = self._project(store_if_any(self.path))
        return self.server.recall(query, None, project, limit).as_json()

    def save_insight(self, insight: NewInsight) -> Answer:
        project = self._project(store_if_any(self.path)) if insight.scope == "project" else ""
        draft = {**asdict(insight), "project": project}
        return saved(self.server.call("POST", "/v1/insights", Decision, draft))

    def read_note(self) -> Answer:
        return {"note": self.server.note(self.seat)}

    def save_note(self, text: str) -> Answer:
        return note_saved(self.server.note(self.seat, text))

    def packet(self, limit: int | None, again: bool) -> Answer:
        if self._caller().lease:
            return self.server.get("/v1/packet", Answer, limit=limit)
        return LocalBackend.packet(self, limit, again)

    def submit(self, operations: Sequence[object]) -> Answer:
        if reason := fence(self._caller(), "write-memory"):
            raise Forbidden(reason, hint="Save an insight instead.")
        return LocalBackend.submit(self, operations)

    def _caller(self) -> Caller:
        return Caller(**self.server.get("/v1/me", Answer))
