"""The exact differences between two snapshots, judged from their bytes alone."""

from nightfold.audit.comparison import audit
from nightfold.audit.differences import Audit, Difference

__all__ = ["Audit", "Difference", "audit"]
