"""Changes, proposals, adoption and undo: the only code that writes to a store."""

from nightfold.proposals.adoption import adopt
from nightfold.proposals.changes import Change, Finding
from nightfold.proposals.proposal import Proposal
from nightfold.proposals.records import Adoption
from nightfold.proposals.reversal import undo
from nightfold.proposals.review import (
    accept,
    choose,
    edit_change,
    history,
    keep_loaded,
    latest,
    reconsider,
    reject,
)

__all__ = [
    "Adoption",
    "Change",
    "Finding",
    "Proposal",
    "accept",
    "adopt",
    "choose",
    "edit_change",
    "history",
    "keep_loaded",
    "latest",
    "reconsider",
    "reject",
    "undo",
]
