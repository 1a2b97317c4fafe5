"""Sources of truth: what is known already, asked read-only."""

from nightfold.insights.truth.consulting import Check, consult
from nightfold.insights.truth.declaring import load_sources
from nightfold.insights.truth.source import Answer, Declaration, Source

__all__ = ["Answer", "Check", "Declaration", "Source", "consult", "load_sources"]
