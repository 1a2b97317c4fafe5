"""The one scanner for secrets. Providers' formats are in `secrets.toml`.

A pattern is tried only once a plain search has found its literal.
"""

from __future__ import annotations

import re
import string
import tomllib
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from nightfold.memory.entries import fingerprint

REDACTED = "[REDACTED]"

_LONG_WORD = b"w" * 20
_WORD_BYTES = (string.ascii_letters + string.digits + "_-.:").encode()
_LOWER_CASE = (string.ascii_lowercase + "_-.:").encode()
_FEWEST_OTHERS = 4
_SILHOUETTE = bytes(ord("w" if byte in _WORD_BYTES else " ") for byte in range(256))

_BREAK = r"(?:[\s>\"',+#]|\\{1,4}[nr]|<br>){0,200}+"  # between the lines of a key, however quoted
_KEY_LABEL = r"(?:[A-Z0-9]{1,12} ){0,2}PRIVATE KEY(?: BLOCK)?-----"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{1,100}+"
_PRIVATE_KEY = (
    rf"-----BEGIN {_KEY_LABEL}(?:{_BREAK}{_KEY_HEADER})*+"
    rf"(?P<secret>(?:{_BREAK}(?=[a-z]*+[A-Z0-9+/])[A-Za-z0-9+/=]{{20,}}+)++)"
    rf"(?:(?:{_BREAK}[A-Za-z0-9+/=.…]++){{0,4}}{_BREAK}-----END {_KEY_LABEL}"
    rf"|{_BREAK}[A-Za-z0-9+/]{{1,19}}=++)?"
)
_URL_PASSWORD = (
    r"://(?P<user>[^\s:/?#`\"<>]{0,100}+):(?!\d{1,5}[/?#,)])"
    r"(?P<secret>[^\s/`\"]{1,256})@(?=[\w\[$<{])"
)

_PASSWORD_LABELS = ("pass", "pwd", "contrase")
_KEY_LABELS = ("secret", "token", "key")
_CJK_LABELS = ("密码", "密碼", "密钥", "令牌", "パスワード", "トークン", "비밀번호", "토큰")
_VALUE = r"[A-Za-z0-9!#$%&*+./=?@^_~-]"
_ASSIGNED = (
    r"(?:word|wort|wd|phrase|e|ña|_base)?[\"'`*\\]{0,3}"
    r"(?:[ \t]{0,20}(?::=|=>|[:=：])|[ \t]?[是为は는은]| (?:is|was|es|est|ist):?(?= )| (?=[`\"']))"
    rf"[ \t*]{{0,20}}\\?[\"'`]?"
    rf"(?P<secret>(?:(?!&\w{{1,40}}=){_VALUE}){{8,4096}}+)(?P<goes_on>[(\[{{<…])?"
)
_AUTHORIZATION = r"(?i: basic| token| bot)? (?P<secret>[\w.~+/-]{16,}+=*)(?![(\[{<…])"
_OTHER_ARGUMENTS = r"(?:[^\n`|;&]|(?<=\\)\n){0,300}?[ \t]"
_ARGUMENT = (
    r"(?P<quote>[\"'])?(?P<secret>(?(quote)[^\n\"'`]{6,256}+|(?!-)(?:(?![\"'`;|])[!-~]){6,256}+))"
)
# What stands before "key" or "token" decides: a cache key or a page token opens nothing.
_PRIVATE_LABEL = (
    r"(?:(?:api|access|secret|private|auth|signing|encryption|master|admin|service|role|app"
    r"|account|subscription|license|[?&])[ _.-]?key|[a-z0-9]_key|secret|token)$"
)
_PUBLIC_LABEL = (
    r"(?:pub|public|publishable|site|cache|primary|foreign|sort|partition|idempotency|object|s3"
    r"|storage|host|gpg|page|next|continuation|cursor|sync)[ _.-]?(?:key|token)$"
)
_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|change.?(?:me|this|it)|your[_-]|[_-]here\b|dummy|replace.?me"
    r"|xxxx|\*\*\*|\.\.\.|…|0{8}|12345678|abcdefgh|a1b2c3d4|abc123|(?<![a-z])(?:fake|sample)[_-]"
)
_VARIABLE = r"[$%<{\[(]|.*(?:\$\{|\{\{|\$\()|[A-Z]+(?:_[A-Z]+)+$"
_STOCK_PASSWORD = (
    r"(?i)(?:(?:my|the|some|db|dev|test|local|user|app|admin|root|super|strong|secure|top|new|url"
    r"|p[a@]ss(?:w[o0]rd|wd)?|pwd?|s[e3]cr[e3]t|token|api|key|oauth|basic|access|auth|guest|x"
    r"|postgres|mysql|redis|mongo|foo|bar|baz|encoded|contraseña|clave|motdepasse|passwort)"
    r"[_-]?){1,4}(?:1|123|1234|123456)?!?|[密码碼パスワード비밀번호]+"
)
_NAMES_A_THING = (
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$|sha\d+-|0x[0-9a-f]{40}$|pk_|[.~]*/\w+[/.]"
    r"|\d{4}-\d\d-\d\d|.*\.[a-z]{2,4}$"
)


class Secret(NamedTuple):
    """Characters `start:end` of a text. `id` names the secret without giving it away."""

    start: int
    end: int
    kind: str
    id: str


_Hit = tuple[int, int, str]


def secrets_in(text: str) -> list[Secret]:
    """Return the secrets in order. They never overlap."""
    plain = text.encode("ascii", "replace")  # one byte a character, so offsets carry over
    folded = plain.lower().decode()
    labelled = [*_in_urls(text, folded), *_assigned(text, folded), *_authorizations(text, folded)]
    labelled += _in_commands(text)
    marked = [*_private_keys(text, folded), *_provider_keys(text, plain)]
    hits = [*marked, *labelled, *_echoes(text, labelled)]
    spans: list[_Hit] = []
    for start, end, kind in sorted(hits, key=lambda hit: hit[0]):  # stable: the surest kind first
        if spans and start < spans[-1][1]:
            start, last_end, kind = spans.pop()
            end = max(end, last_end)
        spans.append((start, end, kind))
    return [Secret(a, b, kind, fingerprint("".join(text[a:b].split()))) for a, b, kind in spans]


def mask(text: str, only: Collection[str] | None = None) -> str:
    """Put `[REDACTED]` in place of each secret, or of those whose `id` is in `only`."""
    # A key that is glued to the end of another shows only once the first is gone.
    while found := [s for s in secrets_in(text) if only is None or s.id in only]:
        starts = [0, *(secret.end for secret in found)]
        ends = [*(secret.start for secret in found), len(text)]
        text = REDACTED.join(text[a:b] for a, b in zip(starts, ends, strict=True))
    return text


def storable(text: str) -> str:
    """Return text as the ledger may keep it: masked, and with nothing that PostgreSQL refuses."""
    return mask(text.replace("\0", "").encode(errors="replace").decode())


def _private_keys(text: str, folded: str) -> Iterator[_Hit]:
    for match in _matches(_PRIVATE_KEY, text, _positions(folded, "-----begin ")):
        if len(set(match["secret"])) > 10:
            yield *match.span(), "private key"


def _provider_keys(text: str, plain: bytes) -> Iterator[_Hit]:
    # Most long words are paths and names. A key has several digits or capitals.
    words = b" ".join(
        word
        for word in set(_long_words(plain))
        if len(word.translate(None, _LOWER_CASE)) >= _FEWEST_OTHERS
    ).decode()
    for kind, formats in _table()["keys"].items() if words else ():
        for prefix, rest in formats:
            if prefix in words and _compiled(rf"{re.escape(prefix)}[\w.-]{{16}}").search(words):
                yield from _prefixed(text, kind, prefix, rest)
    for kind, (mark, shape) in _table()["shapes"].items() if words else ():
        if _compiled(mark).search(words):
            found = _compiled(shape).finditer(text)
            yield from ((*m.span(), kind) for m in found if not _is_placeholder(m[0]))


def _prefixed(text: str, kind: str, prefix: str, rest: str) -> Iterator[_Hit]:
    # The prefix leads the pattern, which lets the engine skip ahead to it. It has to open a word,
    # though it may follow an escape such as `\n` or `%3D`.
    lead = re.escape(prefix)
    opens = rf"(?:(?<![A-Za-z0-9]{lead})|(?<=\\[nrt]{lead})|(?<=%[0-9A-F]{{2}}{lead}))"
    for match in _compiled(rf"{lead}{opens}(?P<rest>{rest})").finditer(text):
        if not _is_placeholder(match[0]) and not _is_wording(match["rest"]):
            yield *match.span(), kind


def _long_words(plain: bytes) -> Iterator[bytes]:
    silhouette, end = plain.translate(_SILHOUETTE) + b" ", 0
    while (start := silhouette.find(_LONG_WORD, end)) >= 0:
        end = silhouette.find(b" ", start)
        yield plain[start:end]


def _in_urls(text: str, folded: str) -> Iterator[_Hit]:
    urls = list(_positions(folded, "://"))
    for match in _matches(_URL_PASSWORD, text, urls):
        password = match["secret"]
        if len(password) > 3 and password != match["user"] and not _is_stock(password):
            yield *match.span("secret"), "password in a URL"
    for kind, (address, rest) in _table()["webhooks"].items() if urls else ():
        for match in _matches(rf"://{address}(?P<secret>{rest})", text, urls):
            if not _is_placeholder(match["secret"].rpartition("/")[2]):
                yield *match.span("secret"), kind


def _assigned(text: str, folded: str) -> Iterator[_Hit]:
    for label in (*_PASSWORD_LABELS, *_KEY_LABELS, *_CJK_LABELS):
        ends = (at + len(label) for at in _positions(folded if label.isascii() else text, label))
        for match in _matches(f"(?i){_ASSIGNED}", text, ends):
            value = match["secret"].rstrip(".*")
            if match["goes_on"]:  # a call, an index or an abridged value
                continue
            name = folded[max(match.start() - 40, 0) : match.start()]
            if label == "pass" and not (match[0][0].isalpha() or name.endswith("_pass")):
                continue  # "tests pass: ..."
            if kind := _kind_of(name, value, is_password=label not in _KEY_LABELS):
                yield match.start("secret"), match.start("secret") + len(value), kind


def _authorizations(text: str, folded: str) -> Iterator[_Hit]:
    for label, kind in (("bearer", "bearer token"), ("authorization:", "credential")):
        ends = (at + len(label) for at in _positions(folded, label))
        for match in _matches(_AUTHORIZATION, text, ends):
            if _is_random(value := match["secret"].rstrip(".")):
                yield match.start("secret"), match.start("secret") + len(value), kind


def _in_commands(text: str) -> Iterator[_Hit]:
    for program, option in _table()["commands"].items():
        lead = "" if program.startswith("-") else rf"(?<![\w-]){program}{_OTHER_ARGUMENTS}"
        for match in _matches(f"{lead}(?:{option}){_ARGUMENT}", text, _positions(text, program)):
            value = match["secret"] if match["quote"] else match["secret"].rstrip(".,:)")
            if _may_be_password(value):
                yield match.start("secret"), match.start("secret") + len(value), "password"


def _may_be_password(value: str) -> bool:
    """An option says that a password follows, but prose about it goes on with a plain word."""
    if _is_stock(value) or _compiled(_NAMES_A_THING).match(value):
        return False
    is_ports = re.fullmatch(r"[\d.]+(?::\d+)+", value)
    return not is_ports and bool(re.search(r"[\d!@#%^&*+]|[a-z][A-Z]", value) or _is_random(value))


def _kind_of(name: str, value: str, *, is_password: bool) -> str | None:
    if is_password:
        return "password" if len(value) >= 8 and _is_random(value) else None
    if len(value) < 16 or not _is_random(value):
        return None
    if _compiled(_PUBLIC_LABEL).search(name) or not _compiled(_PRIVATE_LABEL).search(name):
        return None
    if len(value) == 40 and re.search(r"aws.*secret|secret.?access", name):
        return "AWS secret key"
    return "API key" if name.endswith("key") else "token" if name.endswith("token") else "secret"


def _echoes(text: str, labelled: Iterable[_Hit]) -> Iterator[_Hit]:
    """A value that is known by its label is as secret where it stands without one."""
    kinds = {text[a:b]: kind for a, b, kind in labelled if _is_random(text[a:b]) and b - a >= 8}
    for word in _compiled(rf"{_VALUE}{{8,}}").finditer(text) if kinds else ():
        if kind := kinds.get(value := word[0].rstrip(".*")):
            yield word.start(), word.start() + len(value), kind


def _is_placeholder(value: str) -> bool:
    # A long key may hold a short mark such as `xxXx` by chance, but hardly in one case.
    marks = _compiled(_PLACEHOLDER).findall(value)
    is_marked = any(len(mark) > 6 or mark in (mark.lower(), mark.upper()) for mark in marks)
    return is_marked or len(set(value[-16:])) < 3


def _is_stock(value: str) -> bool:
    is_named = _compiled(_VARIABLE).match(value) or _compiled(_STOCK_PASSWORD).fullmatch(value)
    return bool(is_named) or _is_placeholder(value)


def _is_wording(value: str) -> bool:
    """Whether the value is made of words, as the name of a variable or a branch is."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = [
        p for p in parts if re.fullmatch(r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,14}", p)
    ]
    is_mostly_words = sum(map(len, words)) >= 0.8 * sum(map(len, parts)) > 0
    is_shouted = value.isalnum() and value.isupper()  # no change of case parts it into words
    return not is_shouted and is_mostly_words and len(parts) <= len(value) / 4


def _is_random(value: str) -> bool:
    if _is_stock(value) or _compiled(_NAMES_A_THING).match(value) or _is_wording(value):
        return False
    classes = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in value if c.isalnum()]
    changes = sum(one != other for one, other in pairwise(classes))
    is_name = re.fullmatch(r"(?:(?:[A-Za-z]+\d{0,4}|\d+)[_./-])+(?:[A-Za-z]+\d{0,4}|\d+)", value)
    has_digit = "0" in classes
    if is_name or not has_digit:
        return changes >= max(len(value) / 3, 4 if value.rstrip("!").isalpha() else 8)
    return changes >= 3


def _positions(text: str, literal: str) -> Iterator[int]:
    # One character is found many times faster than a word, if it is rare, as in CJK.
    anchor, at = literal if literal.isascii() else literal[0], -1
    while (at := text.find(anchor, at + 1)) >= 0:
        if text.startswith(literal, at):
            yield at


def _matches(pattern: str, text: str, positions: Iterable[int]) -> Iterator[re.Match[str]]:
    """Try the pattern at each position that no earlier match covers, so the cost stays linear."""
    end = 0
    for at in positions:
        if at >= end and (match := _compiled(pattern).match(text, at)):
            end = match.end()
            yield match


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
