"""The query parameters that the hosted service's lists share."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Depends, Query

from nightfold.api.wire import Moment
from nightfold.hosted.pages import Window

FULL_PAGE = 20  # items, when each comes with its content

View = Literal["basic", "full"]
Since = Annotated[Moment | None, Query(alias="created_at[gte]")]
Until = Annotated[Moment | None, Query(alias="created_at[lte]")]


async def _window(
    limit: Annotated[int, Query(ge=1, le=100)] = 20, page: str | None = None
) -> Window:
    return Window(limit, page)


Paging = Annotated[Window, Depends(_window)]


def narrowed(window: Window, view: View) -> Window:
    return replace(window, limit=min(window.limit, FULL_PAGE)) if view == "full" else window
