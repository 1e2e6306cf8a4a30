"""What a reviewer needs to know of a command line: all of it, and whether it fetches the code that it runs."""

import re

from codexlint.redaction import redact_text

_PIPED = (
    r"(?is)\b(?:curl|wget|iwr|irm|Invoke-(?:WebRequest|RestMethod))\b[^|]{0,2000}\|\s*(?:sudo\s+)?\S{0,40}?"
    r"(?:sh|python[\d.]*|node|perl|ruby|iex|Invoke-Expression)\b|[<$]\(\s*(?:curl|wget)\b"
)
_PACKAGE = (
    r"\b(?:npx|bunx|pnpx|uvx|(?:pnpm|yarn) dlx|npm exec|pipx run|uv tool run)(?:\.cmd|\.exe)?"
    r"(?: +(?:(?:--python|--with|--index-url|--registry) +\S+|-[\w-]+))*+ +['\"]?(?P<package>[^\s'\"]+)"
)
_EXACT = r"[./~].*|.+(?:@|==)v?\d+(?:\.\d+){2}[\w.+-]*|.+==[\d.]+|.+[@#][0-9a-f]{40}"


def quoted_script(text: str) -> str:
    """On one line, and never cut: what matters may come last."""
    return f"`{' '.join(redact_text(text).split())}`"


def download_warnings(command_line: str) -> tuple[str, ...]:
    warnings = []
    if re.search(_PIPED, command_line):
        warnings.append("it pipes a download into an interpreter, so whoever serves that address chooses the code")
    if any(not re.fullmatch(_EXACT, found["package"]) for found in re.finditer(_PACKAGE, command_line)):
        warnings.append("its package is unpinned, so each new version runs without review")
    return tuple(warnings)
