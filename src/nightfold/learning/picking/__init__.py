"""Pick the lessons out of what a person typed to a coding agent, with no language model.

A lesson is a standing preference, a correction that generalises or a lasting project fact.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from nightfold.learning.picking.cues import Cue
from nightfold.learning.picking.sentences import Sentence, typed_sentences
from nightfold.learning.picking.weighing import doubt_about, weigh

__all__ = ["LEAST_SCORE", "Pick", "lessons_in"]

LEAST_SCORE = 0.45
_REMEDIED = 0.15  # what a ban gains by saying what to do instead


@dataclass(frozen=True, slots=True)
class Pick:
    statement: str  # the quote without its lead-in and tail, never reworded
    quote: str  # verbatim: one sentence, or a ban and its remedy
    score: float  # from LEAST_SCORE to 1; a rank, not a probability


def lessons_in(text: str) -> list[Pick]:
    """Return the lessons of one turn, in the order in which they were typed, each once."""
    picks = _picks(text, typed_sentences(text))
    return list({pick.statement.casefold(): pick for pick in picks}.values())


def _picks(text: str, sentences: list[Sentence]) -> Iterator[Pick]:
    doubt = doubt_about(sentences)
    taken = 0
    for number, first in enumerate(sentences):
        if first.start < taken:
            continue
        score = weigh(first, sentences[number - 1] if number else None) - doubt
        if score <= 0:
            continue
        last, statement = first, first.statement
        for following in sentences[number + 1 : number + 2]:
            if _is_remedy(following, first):
                stop = " " if statement.endswith((".", "!", "。", "！")) else ". "
                last, statement = following, statement + stop + following.statement
                score += _REMEDIED
        if (score := round(score, 2)) >= LEAST_SCORE:
            taken = last.end
            yield Pick(statement, text[first.start : last.end], min(score, 1.0))


def _is_remedy(sentence: Sentence, ban: Sentence) -> bool:
    """Whether a sentence says what to do in place of what the one before it forbids."""
    return (
        sentence.start - ban.end <= len("\r\n")
        and (ban.shows(Cue.BAN) or ban.shows(Cue.ABSOLUTE))
        and sentence.shows(Cue.REMEDY)
        and not sentence.shows(Cue.QUESTION)
        and not sentence.shows(Cue.PASSING)
    )
