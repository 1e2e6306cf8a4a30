"""Find secrets in text, and mask them. Masking keeps the length, so spans stay true."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from codexlint.syntax.source import Source, Span, per_source

_TOKEN_FORMATS = (
    r"sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|(?:npm|hf|ntn|sbp|figd|lin_api)_[A-Za-z0-9]{24,}"
    r"|pypi-Ag[\w-]{24,}|(?:ctx7sk|tvly|pplx|xai)-[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
_SECRET_NAME = (
    r"(?i:(?:api[_-]?k|(?<!env)[_-]key|token|secret|passw|passphrase|bearer|credential|authorization|cookie)[\w-]{0,24}+"
    # These name a variable, a file or a choice.
    r"(?<!_var)(?<!_env)(?<!_file)(?<!_path)(?<!_url)(?<!_store)(?<!_method)(?<!_scope)(?<!_instructions)"
    r"|[_-](?:pass|pwd|pat|dsn|auth))"
)
# What may stand between a name and its value: `= "`, `": "`, `=`, and for an option `", "` or a space.
_QUOTED = (
    r'(?:"""\s*+|\\?")(?P<double>(?:[^"\\\r\n]|\\[^"\r\n])++)'
    r"|(?:'''\s*+|')(?P<single>[^'\r\n]++)"
)
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>(?:(?i:bearer|basic|token) )?[^\s"'`\\,;&\[\]{{}}()]++))"""
_FORMS = (
    rf"(?<![\w-])(?P<token>{_TOKEN_FORMATS})",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?P<token>[^-]*+)",
    r"hooks\.slack\.com/services/(?P<token>[\w/]{16,})",
    r"://[^\s/:@\"']*+:(?P<value>[^\s/\"']{1,256})@",
    r"[?&](?i:key|sig|auth|code)=(?P<value>[^\s&\"']++)",
    r"(?i:bearer|basic) +(?P<value>(?=[^\s\"']{0,64}[\d=_.-])[\w.~+/=-]{6,})",
    rf"""{_SECRET_NAME}\\?["']?[ \t]*+[=:][ \t]*+{_VALUE}""",
    rf"""(?<![\w-])--[\w-]{{0,30}}?(?i:key|token|secret|password|passwd|auth)"""
    rf"""(?:["']\s*+,\s*+|["']? ++)(?!["']?-){_VALUE}""",
    r"""(?<![\w-])(?:-u|--user)(?:["']\s*+,\s*+| ++)["']?[^\s:"']++:(?P<value>[^\s"']++)""",
    r"""(?:mysql|mariadb|sshpass|login)[^\n]{0,120}?[\s"']-p(?:["'],\s*+["']| ++)?(?P<value>[^\s"']++)""",
)
_NO_SECRET = r"\$\{?[A-Za-z_]\w*\}?|\$\(.*|<.*>|true|false|\d{1,5}|\d{1,3}(_\d{3})+"
# Nothing says that this is a secret, and nothing that it is not. It is hidden, but never reported.
_RANDOM_LOOKING = r"(?<![A-Za-z0-9])(?<!sha256:)(?=(?:[A-Za-z]*+\d){3})(?=\d*+[A-Za-z])[A-Za-z0-9]{24,}"
# Text with none of these matches no form. Most has none, and the forms take time to compile and to run.
_CUES = """
    key api token secret pass pwd _pat -pat dsn credential auth cookie bearer basic sk- k_ ghp_ gho_ ghu_ ghs_ ghr_ xox
    glpat akia asia aiza npm_ hf_ ntn_ sbp_ figd_ pypi- tvly- pplx- xai- eyj slack @ sig= code= -u mysql mariadb login
""".split()  # noqa: SIM905
_STAND_IN = (
    r"(?i)^(?:bearer |basic |token )?(?:[$<%{*]|\.\.\.|(?:true|false|null|none|env|oauth|chatgpt|required)$)"
    r"|your|example|placeholder|change.?me|replace|redacted|dummy|xxxx|todo"
)


class Secret(NamedTuple):
    start: int
    end: int
    certain: bool  # it has a vendor's format; the others are known only by the name before them


@lru_cache(maxsize=512)
def find_secrets(text: str) -> tuple[Secret, ...]:
    if not any(map(text.lower().__contains__, _CUES)):
        return ()
    matches = ((found, found.lastgroup or 0) for form in _forms() for found in form.finditer(text))
    return tuple(
        Secret(*found.span(group), certain=group == "token")
        for found, group in matches
        if group == "token" or not re.fullmatch(_NO_SECRET, found[group])
    )


@cache
def _forms() -> list[re.Pattern[str]]:
    return [re.compile(form) for form in _FORMS]


def is_stand_in(value: str) -> bool:
    """Whether a would-be secret is plainly a placeholder or a reference to a variable."""
    return bool(re.search(_STAND_IN, value))


def mask(text: str) -> str:
    secrets = [secret[:2] for secret in find_secrets(text)]
    secrets += [found.span() for found in re.finditer(_RANDOM_LOOKING, text)]
    if not secrets:
        return text
    characters = list(text)
    for start, end in secrets:
        characters[start:end] = (old if old in "\r\n" else "*" for old in text[start:end])
    return "".join(characters)


@per_source
def masked_text(source: Source) -> str:
    """The whole file masked at once: what marks a value as secret may stand on an earlier line."""
    return mask(source.text)


def masked(span: Span) -> str:
    return masked_text(span.source)[span.start : span.end]


def hiding(secrets: Iterable[str]) -> Callable[[str], str]:
    """Masks values already known as secrets, wherever they stand. The longest go first, as one may hold another."""
    longest_first = sorted(secrets, key=len, reverse=True)

    def hide(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, "*" * len(secret))
        return text

    return hide


def mask_words(words: Sequence[str]) -> tuple[str, ...]:
    """Mask a command's arguments, each seen with the ones before it."""
    line, start, result = mask(" ".join(words)), 0, []
    for word in words:
        result.append(line[start : start + len(word)])
        start += len(word) + 1
    return tuple(result)
