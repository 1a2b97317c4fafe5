"""Score a sentence: its strongest ground, plus its reach, less what ties it to the task.

The weights are set by judgement, not fitted. A strong ground is enough alone; a weak one, such as
a bare "don't", needs signs that it is about a kind of thing and not the thing at hand.
"""

from __future__ import annotations

from nightfold.learning.picking.cues import Cue
from nightfold.learning.picking.sentences import Sentence
from nightfold.memory.wording.rules import Force, force_of_text

_GROUNDS = {  # strongest first
    Cue.STANDING: 0.85,
    Cue.ABSOLUTE: 0.7,
    Cue.TASTE: 0.6,
    Cue.CONVENTION: 0.6,
    Cue.NORM: 0.5,
    Cue.CHOICE: 0.45,
    Cue.FACT: 0.35,
    Cue.BAN: 0.3,
    Cue.POLICY: 0.3,
    Cue.DUTY: 0.15,
    Cue.MANNER: 0.15,
    Cue.CHORE: 0.1,
}
_REACH = {Cue.SCOPE: 0.35, Cue.REASON: 0.15, Cue.GENERIC: 0.1}
_TIES = {Cue.POINTING: 0.25, Cue.PRODUCT: 0.25, Cue.EVENT: 0.25, Cue.WORK: 0.25}
_VETOES = (Cue.QUESTION, Cue.PASSING, Cue.DANGLING, Cue.IDIOM)
_PRACTICE = 0.2
_REPEATED = 0.3
_SHORT_TURN = 6  # sentences


def doubt_about(sentences: list[Sentence]) -> float:
    """Beside an order for work, and in a long brief, a rule is likely a term of that work."""
    sets_work = len(sentences) > 1 and any(each.shows(Cue.WORK) for each in sentences)
    return 0.15 * sets_work + min(0.03 * max(len(sentences) - _SHORT_TURN, 0), 0.4)


def weigh(sentence: Sentence, previous: Sentence | None) -> float:
    """Return how much a sentence reads as a lesson; 0 if it cannot be one."""
    ground = _ground(sentence)
    if not ground or not _is_whole(sentence) or any(map(sentence.shows, _VETOES)):
        return 0.0
    if ground == _GROUNDS[Cue.NORM] and sentence.shows(Cue.WORK):
        return 0.0  # it is a term of that work, and the statement would carry the order too
    reach = sum(weight for cue, weight in _REACH.items() if sentence.shows(cue))
    reach += _PRACTICE * sentence.names(Cue.PRACTICE)
    ties = sum(weight for cue, weight in _TIES.items() if sentence.shows(cue))
    # "Again: run the tests" repeats the chore, and not a rule.
    repeated = _REPEATED * (ground > _GROUNDS[Cue.CHORE] and _is_repeated(sentence, previous))
    return ground + reach + repeated - ties


def _ground(sentence: Sentence) -> float:
    if sentence.shows_aside(Cue.STANDING):
        return _GROUNDS[Cue.STANDING]
    for cue, weight in _GROUNDS.items():
        if sentence.shows(cue):
            return weight
    # Memory's own vocabulary knows many more ways to word a rule, but it is slower.
    has_reach = sentence.shows(Cue.SCOPE) or sentence.shows(Cue.PRACTICE)
    is_rule = has_reach and force_of_text(sentence.statement) is Force.RULE
    return _GROUNDS[Cue.BAN] if is_rule else 0.0


def _is_repeated(sentence: Sentence, previous: Sentence | None) -> bool:
    said = (sentence, previous) if previous else (sentence,)
    return any(each.shows_aside(Cue.REPEAT) or each.shows(Cue.REPEAT) for each in said)


def _is_whole(sentence: Sentence) -> bool:
    plain = sentence.plain
    is_phrase = " " in plain if plain.isascii() else len(plain) > 3
    return is_phrase and not plain.endswith((":", ",", "?", "…"))
