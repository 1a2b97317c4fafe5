"""Find the sentences that a person typed, among what they pasted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nightfold.learning.picking.cues import Cue, edges, language_of, pattern
from nightfold.memory.wording.clauses import prose, without_code, without_quotations

LONGEST_SENTENCE = 320  # characters
_LONGEST_TAIL = 40
_MOST_SENTENCES = 40  # a turn with more is a document

_FENCE = r"\s*(?:```(?!.*```)|~~~|\"\"\"\s*$)"
_TAG = r"\s*<([a-zA-Z][\w-]*)(?: [^<>]*)?>"
_MARKER = r"\s*(?:(?:[-*+•]|\d{1,2}[.)]) +|# ?(?=\w))?"
_NOT_PROSE = (
    r"(?:\t| {4})|\s*(?:[>|$%❯⏺⎿│{}]|!\w|/[a-z/*]|##|[-*] \[[ xX]\]|[-+]{3}|@@|\[?\d+[-:]\d\d"
    r"|\[\w+\]|(?i:error|warn(?:ing)?|fatal|hint|info|debug|todo|fixme|assistant|system)"
    r"\b[\w ]{0,9}:"
    r"|(?:git|npm|npx|pnpm|yarn|uv|pip|cargo|docker|cd|ls|sudo) (?!is |are |only|not |for )[a-z-])"
)
_CODE = r"[{};]\s*$|\S\t|\w(?:Error|Exception):|\.\w{1,4}[:(]\d+[:,)]| [=!]?== |\w = \S|\) ?=> "
# Code and quotations are passed over whole, so that a stop inside them ends nothing.
_SENTENCE = (
    r"(?=\S)(?:`[^`]{1,200}`|\"[^\"]{1,300}\"|“[^“”]{1,300}”|「[^「」]{1,300}」"
    r"|(?<=: )1\."
    r"|\b(?:e\.g|i\.e|vs|z\. ?B)\.|"
    r"[^.!?。！？]|[.!?](?=[^\s.!?])|(?<= )\.++(?! [A-Z]))*+[.!?。！？]*"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    statement: str  # as typed, without lead-in and tail
    aside: str  # the lead-in and tail, in lower case
    plain: str  # the statement as cues see it
    language: str

    def shows(self, cue: Cue) -> bool:
        return pattern(self.language, cue).search(self.plain) is not None

    def shows_aside(self, cue: Cue) -> bool:
        return pattern(self.language, cue).search(self.aside) is not None

    def names(self, cue: Cue) -> bool:
        """Like `shows`, but code and quotations count too."""
        return pattern(self.language, cue).search(self.statement.lower()) is not None


def typed_sentences(text: str) -> list[Sentence]:
    """Return a turn's sentences up to where it relays others' words; of a document, none."""
    sentences: list[Sentence] = []
    for offset, line in _typed_lines(text):
        for match in re.finditer(_SENTENCE, line):
            typed = match[0].rstrip()
            if not 0 < len(typed) <= LONGEST_SENTENCE:
                continue
            sentence = _sentence(typed, offset + match.start())
            if sentence.shows(Cue.RELAYED):
                return sentences
            if len(sentences) == _MOST_SENTENCES or sentence.shows(Cue.BRIEF):
                return []
            sentences.append(sentence)
    return sentences


def _typed_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line of prose without its bullet, and where it starts."""
    closer = None
    for match in re.finditer(r"[^\r\n]+", text):
        line = match[0]
        if closer:
            closer = None if closer in line else closer
        elif fence := re.match(_FENCE, line):
            closer = fence[0].strip()
        elif tag := re.match(_TAG, line):
            closer = None if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        elif line.startswith("## "):
            return  # nobody types sections: the rest is a plan or a page
        elif not re.match(_NOT_PROSE, line) and not re.search(_CODE, without_code(line)):
            said = re.sub(f"^{_MARKER}", "", line, count=1)
            yield match.end() - len(said), said


def _sentence(typed: str, start: int) -> Sentence:
    language = language_of(without_code(typed).lower())
    lead_in, tail = edges(language)
    begin = 0
    while (lead := lead_in.match(typed, begin)) and lead.end() > begin:
        begin = lead.end()
    aside, statement = typed[:begin], typed[begin:]
    if aside and pattern(language, Cue.REQUEST).search(aside.lower()):
        statement = statement.rstrip("? ")
    while end := tail.search(statement, max(len(statement) - _LONGEST_TAIL, 0)):
        aside += f" {end[0]}"
        statement = statement[: end.start()].rstrip(" ,，、;—–-") + statement[end.end() :]
    plain = _plain(statement).rstrip(".!。！ ")
    return Sentence(start, start + len(typed), statement, aside.lower(), plain, language)


def _plain(statement: str) -> str:
    if re.fullmatch(r"[a-zA-Z0-9 ,.'?!-]*", statement):  # as most are: nothing to strip
        return statement.lower()
    return without_quotations(prose(without_code(statement)))
