"""What stands between a model's answer and memory. Nothing that it says is taken on trust.

`operations_in` reads a reply, and `judge` turns each operation into a change, a finding or
signals, or refuses it with a reason that the model could act on.
"""

from nightfold.curator.checks.judging import Judged, judge
from nightfold.curator.checks.reply import masked, operations_in

__all__ = ["Judged", "judge", "masked", "operations_in"]
