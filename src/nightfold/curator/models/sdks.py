"""One request through a provider's SDK. Importing this needs the `models` extra, and is slow."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from nightfold.curator.models.calls import Outcome, Request, Result, answer_schema
from nightfold.curator.models.routes import USUAL_KEYS, Route

# The library sorts errors by each provider's own codes. The first match counts.
OUTCOMES: tuple[tuple[type[Exception], Outcome], ...] = (
    (exceptions.ModelQuotaExceededError, "quota"),
    (exceptions.ModelRateLimitError, "rate limit"),
    (exceptions.ModelAuthenticationError, "bad key"),
    (exceptions.ModelNotFoundError, "unavailable"),
    (exceptions.ModelUnavailableError, "overload"),
    (exceptions.ModelServerError, "overload"),
    (exceptions.ModelTimeoutError, "timeout"),
    (exceptions.ModelConnectionError, "unreachable"),
    (exceptions.ModelRequestRejectedError, "bad request"),
    (exceptions.ModelEmptyResponseError, "no json"),
)
PLAIN_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
}


def call(route: Route, request: Request) -> Result:
    try:
        # An SDK's timeout is for each read, so a server that trickles would outlast it.
        return asyncio.run(asyncio.wait_for(_ask(route, request), request.seconds))
    except TimeoutError:
        return Result("timeout", error=f"No answer in {request.seconds:.0f} seconds.")
    except (exceptions.AgentRunError, exceptions.UserError) as error:
        return Result(_outcome(error), error=str(error), retry_after=_hint(error))
    except (ValueError, TypeError, AttributeError) as error:
        # The SDKs do not validate replies, so a body of the wrong shape fails deep inside them.
        return Result("error", error=f"The exchange was not in the provider's form: {error}")


def _hint(error: Exception) -> float | None:
    """Compatible servers also send fractions of a second, which the library passes over."""
    header = (getattr(error, "headers", None) or {}).get("retry-after", "")
    is_fraction = re.fullmatch(r"\d+\.\d+", header)
    return float(header) if is_fraction else getattr(error, "retry_after", None)


def _outcome(error: Exception) -> Outcome:
    outcome: Outcome = next((name for kind, name in OUTCOMES if isinstance(error, kind)), "error")
    # A key that is denied one model may be good for the next.
    is_denied = getattr(error, "status_code", None) == 403 and outcome != "quota"
    return "forbidden" if is_denied else outcome


async def _ask(route: Route, request: Request) -> Result:
    connect = {"anthropic": _anthropic, "gemini": _gemini}.get(route.provider, _openai)
    parts = [SystemPromptPart(request.instructions), UserPromptPart(request.packet)]
    limits = ModelSettings(max_tokens=request.reply_tokens, timeout=max(request.seconds, 10))
    if route.provider not in USUAL_KEYS:
        # Some compatible servers know the limit by its older name only.
        limits["extra_body"] = {"max_tokens": limits.pop("max_tokens")}
    async with connect(route) as model:
        response = await model_request(
            model,
            [ModelRequest(parts=parts)],  # type: ignore[arg-type]
            model_settings=limits,
            model_request_parameters=_shape(model),
            instrument=False,
        )
    return Result(
        "answered",
        response.text or "",
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
    )


def _shape(model: Model) -> ModelRequestParameters:
    if not model.profile.get("supports_json_schema_output"):
        return ModelRequestParameters()
    answer = OutputObjectDefinition(answer_schema(), name="answer", strict=True)
    return ModelRequestParameters(output_mode="native", output_object=answer)


@asynccontextmanager
async def _anthropic(route: Route) -> AsyncIterator[Model]:
    from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    http = DefaultAsyncHttpxClient(follow_redirects=False)
    async with AsyncAnthropic(
        api_key=route.secret(), base_url=route.base_url, max_retries=0, http_client=http
    ) as client:
        yield AnthropicModel(route.name, provider=AnthropicProvider(anthropic_client=client))


@asynccontextmanager
async def _gemini(route: Route) -> AsyncIterator[Model]:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    once = HttpRetryOptions(attempts=1)
    provider = GoogleProvider(api_key=route.secret(), base_url=route.base_url, retry_options=once)
    async with provider:
        yield GoogleModel(route.name, provider=provider)


@asynccontextmanager
async def _openai(route: Route) -> AsyncIterator[Model]:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    async def disown(request: Any) -> None:
        """The SDK adds the OpenAI account's headers from the environment, whoever is called."""
        for header in set(request.headers) - PLAIN_HEADERS:
            del request.headers[header]
        if route.key:
            request.headers["authorization"] = f"Bearer {route.secret()}"

    hooks = [] if route.provider == "openai" else [disown]
    http = DefaultAsyncHttpxClient(follow_redirects=False, event_hooks={"request": hooks})
    async with AsyncOpenAI(
        api_key=route.secret() or "none", base_url=route.base_url, max_retries=0, http_client=http
    ) as client:
        yield OpenAIChatModel(route.name, provider=OpenAIProvider(openai_client=client))
