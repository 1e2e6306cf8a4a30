"""What version 1 baselines hashed. The masking is part of that format, so it never changes, and masks no output."""

import re
from collections.abc import Iterator

from codexlint.finding import Finding
from codexlint.syntax.source import Source, Span, per_source

_TOKEN_FORMATS = (
    r"sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{12,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|(?:npm|hf|ntn|sbp|figd|lin_api)_[A-Za-z0-9]{24,}"
    r"|pypi-Ag[\w-]{24,}|(?:ctx7sk|tvly|pplx|xai)-[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
_SECRET_NAME = (
    r"(?i:(?:api[_-]?k|(?<!env)[_-]key|token|secret|passw|passphrase|bearer|credential|authorization|cookie)[\w-]{0,24}+"
    r"(?<!_var)(?<!_env)(?<!_file)(?<!_path)(?<!_url)(?<!_store)(?<!_method)(?<!_scope)(?<!_instructions)"
    r"|[_-](?:pass|pwd|pat|dsn|auth))"
)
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
_RANDOM_LOOKING = r"(?<![A-Za-z0-9])(?<!sha256:)(?=(?:[A-Za-z]*+\d){3})(?=\d*+[A-Za-z])[A-Za-z0-9]{24,}"
_CUES = """
    key api token secret pass pwd _pat -pat dsn credential auth cookie bearer basic sk- k_ ghp_ gho_ ghu_ ghs_ ghr_ xox
    glpat akia asia aiza npm_ hf_ ntn_ sbp_ figd_ pypi- tvly- pplx- xai- eyj slack @ sig= code= -u mysql mariadb login
""".split()  # noqa: SIM905
_WIDENED = ("project-runs-code", "rules-refused")  # these pointed at a value or a token, and now at its statement
_LONGEST_LEAD = 200


def former_spans(finding: Finding) -> Iterator[Span]:
    """Where a finding may have pointed when version 1 was written."""
    span = finding.span
    yield span
    for token in re.finditer(r"\w+|\S", span.text[:_LONGEST_LEAD]) if finding.check in _WIDENED else ():
        start = span.start + token.start()
        yield span.source.span(start, span.start + token.end())
        yield span.source.span(start, span.end)


@per_source
def masked_source(source: Source) -> str:
    text = source.text
    forms = _FORMS if any(map(text.lower().__contains__, _CUES)) else ()
    matches = ((found, found.lastgroup or 0) for form in forms for found in re.finditer(form, text))
    spans = [
        found.span(group) for found, group in matches if group == "token" or not re.fullmatch(_NO_SECRET, found[group])
    ]
    characters = list(text)
    for start, end in (*spans, *(found.span() for found in re.finditer(_RANDOM_LOOKING, text))):
        characters[start:end] = (old if old in "\r\n" else "*" for old in text[start:end])
    return "".join(characters)
