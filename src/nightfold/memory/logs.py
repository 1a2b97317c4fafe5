"""Tell a log by its path: a file that records what happened when."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from functools import lru_cache

# The patterns see a path in lower case, without its suffix, and with "-" between words.
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_MONTH_NAME = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DATE = (
    rf"(?<!\d)(?:{_YEAR}(?:[-/]{_MONTH}|-?w\d\d?|-?q[1-4]|-\d-\d\d?|[年년]-?\d\d?(?=[月월]))"
    rf"|{_YEAR}{_MONTH}{_DAY}(?:\d{{4}}|\d{{6}})?|{_DAY}-{_DAY}-{_YEAR})(?!\d)"
    rf"|\b(?:{_MONTH_NAME})-?(?:\d\d?-)?{_YEAR}\b"
)
_LOG = (
    "(?:change|work|dev|session|activity|daily)?-?logs?|journals?|daily|diary|sessions|history"
    "|(?:daily|session|release)-notes|changes|timeline"
    "|historial|bit[aá]cora|diario|sesiones|registro-de-(?:cambios|trabajo)"
    "|historique|journaux|journal-de-(?:bord|travail)"
    "|verlauf|historie|tagebuch|logbuch|sitzungen|(?:arbeits|änderungs|sitzungs)protokolle?"
    r"|\w{0,4}(?:日志|日誌|日记|日記|日报|日報|履歴|历史|歷史|ログ|일지|일기|이력|로그)"
    "|(?:工作|变更|更新|会话|历史)记录|作業記録|(?:작업|변경)-?기록"
)
# A word that merely contains one of the above: catalogue, blog, dialogue.
_NO_LOG = "(?:カタ|ブ|ダイア)ログ|블로그|카탈로그|다이얼로그"
_LOG_NAME = rf"(?!.*(?:{_NO_LOG}))(?:(?:\w+-)?(?:{_LOG})(?:-(?:\d+|archive|old))?)"
_LASTING = (
    r"(?:^|/)(?:\d+-)*(?:feedback|lessons?|adrs?|decisions?|d-\d+)(?![a-z])"
    r"|(?:^|/)0\d{2,4}-[^\d/][^/]*$"  # a numbered record
)


@lru_cache(maxsize=4096)
def is_dated(path: str) -> bool:
    """Whether a date names the file or a folder of it. Decisions and lessons outlast theirs."""
    words = _words(path)
    return bool(re.search(_DATE, words)) and not re.search(_LASTING, words)


@lru_cache(maxsize=4096)
def has_log_name(path: str) -> bool:
    """Whether the file or a folder of it is called a log. `log-rotation.md` is only about logs."""
    words = _words(path)
    named = any(re.fullmatch(_LOG_NAME, part) for part in words.split("/"))
    return named and not re.search(_LASTING, words)


def _words(path: str) -> str:
    stem = unicodedata.normalize("NFC", posixpath.splitext(path)[0])  # macOS may decompose names
    return re.sub(r"[\s_.-]+", "-", stem.lower())
