"""Do two statements say the same, contradict each other, or only look alike?

`candidates` finds the pairs that are worth a look, and `compare` decides each one.
"""

from nightfold.memory.compare.claims import Claim
from nightfold.memory.compare.search import candidates
from nightfold.memory.compare.verdicts import Relation, Verdict, compare

__all__ = ["Claim", "Relation", "Verdict", "candidates", "compare"]
