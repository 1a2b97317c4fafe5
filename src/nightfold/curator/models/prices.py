"""What a call costs."""

from __future__ import annotations

from nightfold.curator.models.routes import USUAL_KEYS, Route
from nightfold.settings import CuratorSettings, Price

# A hosted model that nobody has priced must not slip under the cap.
ASSUMED = Price(input=15, output=75)


def cost(route: Route, settings: CuratorSettings, sent: int, received: int) -> float:
    """Return the dollars for that many tokens."""
    price = settings.prices.get(route.model)
    if route.is_free or (price is None and route.provider not in USUAL_KEYS):
        return 0.0
    if price is None and (listed := _listed(route, sent, received)) is not None:
        return listed
    price = price or ASSUMED
    return (sent * price.input + received * price.output) / 1e6


def _listed(route: Route, sent: int, received: int) -> float | None:
    provider = "google" if route.provider == "gemini" else route.provider
    try:
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=sent, output_tokens=received)
        return float(calc_price(usage, route.name, provider_id=provider).total_price)
    except (ImportError, LookupError):
        return None
