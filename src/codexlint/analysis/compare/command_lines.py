"""What a reviewer needs to know of a command line: all of it, and whether it fetches the code that it runs."""

import re

from codexlint.redaction import redact_text

_DOWNLOAD = r"\b(?:curl|wget|iwr|irm|Invoke-(?:WebRequest|RestMethod)|DownloadString)\b"
_INTERPRETER = r"(?:(?:ba|z|da|k|fi|pw)?sh|python[\d.]*|node|deno|bun|perl|ruby|php|powershell|iex|Invoke-Expression)"
_WRAPPERS = r"(?:(?:\S{0,40}/)?(?:sudo|env|exec|command)(?: +(?:-\S+|\w+=\S*))*+ +)*+"
_PIPE = rf"(?i)\|\s*{_WRAPPERS}(?:\S{{0,40}}/)?{_INTERPRETER}\b"
_SUBSTITUTED = (
    rf"(?i)(?:\b(?:{_INTERPRETER}|eval|source)|(?<!\S)\.)(?: +-\w+)*+[\"'\\ ]*+(?:[<$]?\(|`)[^|;]{{0,60}}?{_DOWNLOAD}"
)
_PACKAGE = (
    r"\b(?:npx|bunx|bun x|pnpx|uvx|(?:pnpm|yarn) dlx|npm (?:exec|x)|pipx run|uv tool run)(?:\.cmd|\.exe)?"
    r"(?! +--no(?:-install)? )(?: +(?:(?:--python|--with|--index-url|--registry) +\S+|-[\w-]+(?![\w=-])))*+"
    r" +(?:--(?:package|from|spec)=)?['\"]?([^\s'\"]+)"
    r"|\bgo run +(\S+@\S+)"
    r"|\bdeno (?:run|x)(?: +-\S+)*+ +((?:npm|jsr|https?):\S+)"
)
_IMAGE = (
    r"\b(?:docker|podman) run(?: +(?:-[itd]+|--(?:rm|init|interactive|tty|read-only|privileged)|-\S+=\S+"
    r"|-\S+ +(?:'[^']*'|\S+))(?= ))*+ +([^\s'\"]+)"
)
_EXACT = r"[./~].*|.+(?:@|==)v?\d+(?:\.\d+){2}[\w.+-]*|.+==[\d.]+|.+[@#][0-9a-f]{40}"
_EXACT_IMAGE = r".+@sha256:\w+|.+:v?\d+(?:\.\d+){2}[\w.-]*"


def quoted_script(text: str) -> str:
    """On one line, and never cut: what matters may come last."""
    lines = (" ".join(line.split()) for line in redact_text(text).splitlines())
    return "`" + r" \n ".join(filter(None, lines)) + "`"


def download_warnings(command_line: str) -> tuple[str, ...]:
    warnings = []
    if re.search(_SUBSTITUTED, command_line) or any(map(_pipes_a_download, command_line.split("||"))):
        warnings.append("it pipes a download into an interpreter, so whoever serves that address chooses the code")
    if not all(re.fullmatch(_EXACT, "".join(found)) for found in re.findall(_PACKAGE, command_line)):
        warnings.append("its package is unpinned, so each new version runs without review")
    if not all(re.fullmatch(_EXACT_IMAGE, image) for image in re.findall(_IMAGE, command_line)):
        warnings.append("its image is unpinned, so a new version may run without review")
    return tuple(warnings)


def _pipes_a_download(text: str) -> bool:
    download = re.search(_DOWNLOAD, text, re.IGNORECASE)
    return download is not None and re.search(_PIPE, text[download.end() :]) is not None
