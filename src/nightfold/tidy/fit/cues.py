"""Name what moved, in words that a future task would contain."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from nightfold.memory.entries import Entry
from nightfold.memory.links import pointer_link
from nightfold.memory.time.dates import without_dates

LONGEST_SUBJECT = 45  # characters
MANY = 30  # entries

# Words that say what sort of section it is, and nothing of its subject.
_EMPTY = frozenset(
    """
    a about after all also an and are as at be been before but by can complete completed
    day did do does done each executed finished fix fixed fixes for from had has have in
    into is it its log md more no not note notes now of on only or our passed phase
    recent result results see session sessions shipped so sprint step summary than that
    the then this to today today's update updated updates use used uses via was week
    were when which will with work yesterday added con de del el en hecho la las los
    para por que sesión una y avec dans des du et le les pour sur terminé une das dem
    den der die erledigt für im mit sitzung und von zu
    完成 已完成 工作记录 今日工作 作業ログ 完了 완료 작업
    """.split()
)
_WORD = re.compile(r"[^\W\d_][\w'.+-]*[\w+]")
_LABEL = re.compile(r"[*_\[]*([^\W\d][^:：*`\]]{1,40})(?<!\.md)(?:[:：*]|\]\()")
_RESERVED = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d|agents|claude|gemini|memory|readme|index")


@lru_cache(maxsize=4096)
def subject_of(heading: str) -> str:
    """Return a heading without its dates, asides, status and ornaments; it may be empty."""
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", heading)
    text = re.sub(r"[(（][^)）]*[)）]|<[^>]*>|[*`\[\]]", "", without_dates(text))
    text = "".join(c for c in text if unicodedata.category(c) not in ("So", "Cf") and c != "\ufe0f")
    parts = (_trimmed(part) for part in re.split(r"\s[-–—|]\s|[—：]|:\s|,\s", text))
    return _clipped(next(filter(None, parts), ""))


def subjects(entries: Sequence[Entry], *, besides: Iterable[str]) -> list[str]:
    """Name the entries by their headings, outermost first, then by their labels or own words."""
    known = {subject_of(name).casefold() for name in besides} | {""}
    by_depth: defaultdict[int, list[str]] = defaultdict(list)
    unnamed = []
    for entry in entries:
        telling = [s for s in map(subject_of, entry.headings) if s.casefold() not in known]
        for depth, subject in enumerate(telling):
            by_depth[depth].append(subject)
        if not telling:
            unnamed.append(entry)
    labels = [subject_of(m[1]) for entry in unnamed if (m := _LABEL.match(entry.body))]
    # The titles of a long list are too many to sample; the words that they share say more.
    own = labels if len(unnamed) / 2 < len(labels) <= MANY else _keywords(unnamed)
    names = [*(name for depth in sorted(by_depth) for name in by_depth[depth]), *own]
    return list({name.casefold(): name for name in names if name}.values())


def slug(subject: str) -> str:
    """Return a short file name that every system accepts and no agent loads by itself."""
    plain = unicodedata.normalize("NFKD", re.sub("['’]", "", subject.lower())).translate(_BARE)
    words = re.findall(r"[^\W_]+", plain)
    name = unicodedata.normalize("NFC", "-".join(words[:4]))[:40]
    return f"{name}-notes" if _RESERVED.fullmatch(name) else name


_BARE = dict.fromkeys(range(0x300, 0x370))  # accents, which systems store in different ways


def _keywords(entries: Sequence[Entry]) -> list[str]:
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for entry in entries:
        words = _WORD.findall(re.sub(r"\]\([^)]*\)|\S+\.md\b", " ", entry.body[:200]))
        if not words and (link := pointer_link(entry)):
            words = _WORD.findall(link.path.replace("_", " "))
        for word in dict.fromkeys(words):
            if (folded := word.casefold()) not in _EMPTY and len(word.encode()) > 2:
                counts[folded] += 1
                spelling.setdefault(folded, word)
    # A word in nearly every entry is the pattern that they follow, not what they are about.
    is_pattern = {word for word, n in counts.items() if n > max(len(entries) / 2, 5)}
    order = sorted(counts, key=lambda word: (word in is_pattern, -counts[word]))
    return [_clipped(spelling[word]) for word in order[:12]]


def _trimmed(part: str) -> str:
    words = part.split()
    if all(_is_empty(word) for word in words):
        return ""
    while _is_empty(words[-1]) and (words[-1].isupper() or words[-1].islower()):
        words.pop()
    return " ".join(words).strip(" -:")


def _is_empty(word: str) -> bool:
    return word.casefold().replace("’", "'") in _EMPTY or not re.search(r"[^\W\d_]", word)


def _clipped(subject: str) -> str:
    if len(subject) <= LONGEST_SUBJECT:
        return subject
    return subject[: LONGEST_SUBJECT + 1].rpartition(" ")[0] or subject[: LONGEST_SUBJECT // 2]
