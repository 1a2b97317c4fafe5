"""Tell which language memory is written in, so that what is added to it reads as its own."""

from __future__ import annotations

import re
from collections import Counter
from enum import StrEnum

SAMPLE = 20_000  # characters; more does not change the answer


class Language(StrEnum):
    EN = "en"
    ZH = "zh"
    JA = "ja"
    KO = "ko"
    ES = "es"
    FR = "fr"
    DE = "de"


# Frequent words that the other three do not share. English comes first, so it wins a tie.
_COMMON_WORDS = {
    Language.EN: "the and of to is are for with not when this that from before after never always",
    Language.ES: "el los las del y para con por una está al cuando antes nunca siempre usar sobre",
    Language.FR: "le les du et est pour avec une dans sur pas ne avant jamais toujours au aux sont",
    Language.DE: "der die das und ist für mit nicht ein eine bei vor nie immer von zu auf im nach",
}
_NOT_PROSE = r"(?a)```[\s\S]*?```|`[^`\n]*+`|\]\([^()\n]*+\)|(?<![\w./-])[\w-]*+[./][\w./-]++"


def language_of(text: str) -> Language:
    """Return the language of the prose in `text`, leaving out code and paths. English if unsure."""
    prose = re.sub(_NOT_PROSE, " ", text[:SAMPLE]).lower()
    words = Counter(re.findall(r"[a-zß-öø-ÿœ]{1,40}", prose))
    if not prose.isascii():
        hangul, kana, han = (len(re.findall(f"[{s}]", prose)) for s in ("가-힣", "ぁ-ヿ", "一-鿿"))
        # Notes in these languages are full of English terms, so a modest share decides.
        if 2 * (hangul + kana + han) > words.total():
            if hangul > kana + han:
                return Language.KO
            return Language.JA if 10 * kana > han else Language.ZH
    return max(_COMMON_WORDS, key=lambda x: sum(words[word] for word in _COMMON_WORDS[x].split()))
