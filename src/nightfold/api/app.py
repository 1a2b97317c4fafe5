"""The application: its routes, behind one entrance."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import APIKeyHeader, HTTPBearer
from sqlalchemy import select
from starlette.exceptions import HTTPException

from nightfold import __version__
from nightfold.api import insights, review, team
from nightfold.api.entrance import HEALTH, Area, Entrance, answer_failure
from nightfold.api.v1 import dreams, envelope, sessions, stores
from nightfold.api.wire import Json
from nightfold.ledger import Ledger
from nightfold.settings import ServerSettings

ROUTERS = [insights.router, team.router, stores.router, dreams.router, sessions.router]
AREAS = [review.AREA, Area(stores.router.prefix, envelope.shape), dreams.AREA, sessions.AREA]

# These only describe the tokens in the schema. The entrance is what checks them.
_SCHEMES = [
    Depends(HTTPBearer(auto_error=False)),
    Depends(APIKeyHeader(name="x-api-key", auto_error=False)),
]


def build_app(ledger: Ledger, limits: ServerSettings) -> FastAPI:
    """Serve every team of the ledger's database."""
    app = FastAPI(
        title="Nightfold",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=_with_mcp if find_spec("mcp") else None,
    )
    app.add_middleware(Entrance, ledger=ledger, limits=limits, areas=AREAS)
    app.add_exception_handler(HTTPException, answer_failure)
    app.add_exception_handler(RequestValidationError, answer_failure)
    for router in ROUTERS:
        app.include_router(router, dependencies=_SCHEMES)
    app.mount(review.AREA.prefix, review.page())

    @app.get(HEALTH)
    def health() -> Json:
        """Whether the server can reach its ledger. It needs no token."""
        with ledger.reading() as connection:
            connection.execute(select(1))
        return Json({"status": "ok"})

    return app


@asynccontextmanager
async def _with_mcp(app: FastAPI) -> AsyncIterator[None]:
    from nightfold.api import tools

    async with tools.served_by(app):
        yield
