"""Asking a language model: back ends, fallback and caps. No SDK loads before the first call."""

from nightfold.curator.models.calls import Attempt, Outcome, estimate_tokens
from nightfold.curator.models.consultation import Consultation

__all__ = ["Attempt", "Consultation", "Outcome", "estimate_tokens"]
