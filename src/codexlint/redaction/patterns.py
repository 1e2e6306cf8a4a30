"""Secrets that their format, or the name before them, gives away."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from codexlint.redaction.caching import remembered
from codexlint.redaction.ranges import Range

_NAME = (
    r"(?i:(?:api[_-]?k|(?<!env)[_-]key|token|secret|passw|passphrase|bearer|credential|authorization|cookie)[\w-]{0,24}+"
    # These name a variable, a file or a choice.
    r"(?<!_var)(?<!_env)(?<!_file)(?<!_path)(?<!_url)(?<!_store)(?<!_method)(?<!_scope)(?<!_instructions)"
    r"|[_-](?:pass|pwd|pat|dsn|auth)|(?<![\w$-])(?:pass|pwd|pw))"
)
_NAME_CUES = (
    "apik api_k api-k _key -key token secret pass bearer credential authorization cookie pw"
    " _pa -pa _pwd -pwd _dsn -dsn _auth -auth"
)
_QUOTED = (
    r'(?:"""\s*+|\\?")(?P<double>(?:[^"\\\r\n]|\\[^"\r\n])++)'
    r"|(?:'''\s*+|')(?P<single>[^'\r\n]++)"
    r"|[\u2018\u201c](?P<curly>[^\u2019\u201d\r\n]++)"
)
_BARE = r"""[^\s"'`\\,;&\[\]{}()]++"""
_VALUE = rf"(?:{_QUOTED}|(?P<bare>(?:(?i:bearer|basic|token|apikey|bot|digest|key) )?{_BARE}))"
_NEXT_WORD = r"""(?:\\?["']\s*+,\s*+|\\?["']? ++)"""  # in a list or on a command line
_DASH = r"-(?<![\w-]-)"  # at the start of a word; `re` skips ahead only to a pattern that opens with a character


class _Form(NamedTuple):
    cues: str  # text without any of these cannot match; most has none, and a pattern takes time to compile and run
    pattern: str
    starts_at_cue: bool = False  # so that the rest of a long text need not be tried


_FORMATS = (
    _Form(
        "sk- sk_ rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox akia asia aiza npm_ hf_ ntn_ sbp_ figd_"
        " lin_api_ pypi-ag ctx7sk- tvly- pplx- xai- eyj",
        r"(?<![\w-])(?P<token>sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[pousr]_\w{20,}|github_pat_\w{20,}"
        r"|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}"
        r"|(?:npm|hf|ntn|sbp|figd|lin_api)_[A-Za-z0-9]{24,}|pypi-Ag[\w-]{24,}|(?:ctx7sk|tvly|pplx|xai)-[\w-]{20,}"
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        starts_at_cue=True,
    ),
    _Form("-----begin", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<token>[^-]*+)"),
    _Form("hooks.slack", r"hooks\.slack\.com/services/(?P<token>[\w/]{16,})"),
)
_NAMED = (
    _Form("@", r"://[^\s/:@\"']*+:(?!\d{1,5}/)(?P<value>[^\s\"']{1,256})@"),
    _Form("key= sig= auth= code=", r"[?&](?i:key|sig|auth|code)=(?P<value>[^\s&\"']++)"),
    _Form(
        "bearer basic",
        r"(?i:bearer|basic) +(?P<value>(?=[^\s\"']{0,64}[\d=_.-])[\w.~+/=-]{6,})",
        starts_at_cue=True,
    ),
    _Form(
        _NAME_CUES,
        rf"""{_NAME}\\?["']?(?:[ \t]*+[=:][ \t]*+(?:\s*+(?=["']))?|(?<=[A-Z])[ \t]++(?=["'])){_VALUE}""",
        starts_at_cue=True,
    ),
    _Form(
        "key token secret pass pwd auth",
        rf"""{_DASH}-?[\w-]{{0,30}}?(?i:key|token|secret|pass(?:word|wd|phrase)?|pwd|auth)"""
        rf"""{_NEXT_WORD}(?!\\?["']?-){_VALUE}""",
    ),
    _Form("-u", rf"""{_DASH}(?:u|-user){_NEXT_WORD}\\?["']?[^\s:"']++:(?P<value>[^\s"']++)"""),
    _Form(
        "mysql mariadb sshpass login",
        rf"""(?:mysql|mariadb|sshpass|login)[^\n]{{0,120}}?[\s"']-p{_NEXT_WORD}?["']?(?P<value>[^\s"',\]]++)""",
    ),
    _Form("redis-cli", rf"""redis-cli[^\n]{{0,120}}?[\s"']-a{_NEXT_WORD}["']?(?P<value>[^\s"']++)"""),
)
_NO_SECRET = (
    r"(?i:bearer |basic |token )?(?:\$\{?[A-Za-z_]\w*\}?|\$\(.*|%\w+%|\$env:\w+|<.*>)"
    r"|true|false|\d{1,5}|\d{1,3}(_\d{3})+"
)
_STAND_IN = (
    r"(?i)^(?:bearer |basic |token )?(?:[$<%{*]|\.\.\.|(?:true|false|null|none|env|oauth|chatgpt|required)$)"
    r"|your|example|placeholder|change.?me|replace|redacted|dummy|xxxx|todo"
)


class Secret(NamedTuple):
    start: int
    end: int
    certain: bool  # it has a vendor's format; the others are known only by the name before them


@remembered
def find_secrets(text: str) -> tuple[Secret, ...]:
    named = (Secret(*span, False) for span in _matches(_NAMED, text) if not is_reference(text[span[0] : span[1]]))
    return *(Secret(*span, True) for span in find_tokens(text)), *named


@remembered
def find_tokens(text: str) -> tuple[Range, ...]:
    """The secrets that have a vendor's format."""
    return _matches(_FORMATS, text)


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    if not any(cue in name.lower() for cue in (*_NAME_CUES.split(), "pin", "salt")) and name.isascii():
        return False
    return bool(re.fullmatch(r"[\w-]+", name) and re.search(rf"(?:{_NAME}|(?i:(?<![a-z])(?:pin|salt)))$", name))


def is_reference(value: str) -> bool:
    """Whether a value only says where the secret is, or is a switch or a small number."""
    return bool(re.fullmatch(_NO_SECRET, value))


def is_stand_in(value: str) -> bool:
    """Whether a would-be secret looks like a placeholder or a reference to a variable."""
    return bool(re.search(_STAND_IN, value))


def _matches(forms: tuple[_Form, ...], text: str) -> tuple[Range, ...]:
    lower = text.encode("ascii", "replace").lower().decode()  # `str.lower` would move what follows some letters
    cues_of: dict[_Form, list[str]] = {}
    for cue, form in _by_cue(forms):
        if cue in lower:
            cues_of.setdefault(form, []).append(cue)
    found: list[re.Match[str]] = []
    for form, cues in cues_of.items():
        pattern = re.compile(form.pattern)
        found += _matches_at(_offsets(cues, lower), pattern, text) if form.starts_at_cue else pattern.finditer(text)
    return tuple(match.span(match.lastgroup or 0) for match in found)


@cache
def _by_cue(forms: tuple[_Form, ...]) -> list[tuple[str, _Form]]:
    return [(cue, form) for form in forms for cue in form.cues.split()]


def _offsets(cues: list[str], text: str) -> Iterator[int]:
    for cue in cues:
        offset = -1
        while (offset := text.find(cue, offset + 1)) >= 0:
            yield offset


def _matches_at(offsets: Iterator[int], pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    end = 0
    for offset in sorted(offsets):
        if offset >= end and (match := pattern.match(text, offset)):
            end = match.end()
            yield match
