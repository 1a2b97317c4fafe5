"""What every request and answer is made of."""

from datetime import datetime
from typing import Annotated

import msgspec
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field
from starlette.responses import JSONResponse


def _storable(text: str) -> str:
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise ValueError("text may hold no NUL and no lone surrogate")
    return text


def _plausible(moment: datetime) -> datetime:
    if not 1970 < moment.year < 9000:  # near the calendar's ends, changing the zone overflows
        raise ValueError("the year must be from 1971 to 8999")
    return moment


Text = Annotated[str, AfterValidator(_storable)]
Name = Annotated[str, Field(min_length=1, max_length=300), AfterValidator(_storable)]
Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]
Count = Annotated[int, Field(ge=0, le=1_000)]


class Body(BaseModel):
    """An unknown field is refused, so that nobody believes that it chose a seat or a source."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Json(JSONResponse):
    """Takes the library's own structs and dataclasses."""

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)
