"""How a session turns the model's script into the commands that it matches against rules."""

import os
import re
import sys
from collections.abc import Sequence

from codexlint.codex.paths import is_windows_path
from codexlint.codex.platform import Platform, program_name
from codexlint.codex.release import Release
from codexlint.codex.rules.notation import sample
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.codex.setup import Setup
from codexlint.syntax.shell import Obstacle, split_script

_POSIX_SHELLS = ("bash", "sh", "zsh")
_SHELL_KEYWORDS = {"export", "unset", "declare", "typeset", "local", "readonly", "if", "for", "while", "until", "case"}
_POWERSHELL_KEYWORDS = {"exit", "using", "if", "for", "while", "return", "throw", "try", "function"}


def session_shell(setup: Setup) -> tuple[str, ...]:
    """The words that Codex puts before the model's script."""
    platform = setup.release.platform
    program, option = platform.shell
    is_login = setup.config.value_at("allow_login_shell") is not False
    if platform is Platform.WINDOWS:
        # PowerShell has no one path. The script that Codex saved last shows which it uses on this user's machine.
        saved = (sample(rule.pattern) for rule in reversed(load_ruleset(setup).rules) if len(rule.pattern) in (3, 4))
        paths = (call[0] for call in saved if call[-2] == option and is_windows_path(call[0]) and script_of(call))
        return (next(paths, program), *["-NoProfile"] * (not is_login), option)
    if setup.is_live and platform.is_host and os.path.basename(own := _account_shell()) in _POSIX_SHELLS:
        program = own
    return program, option if is_login else "-c"


def posix_script_of(argv: Sequence[str]) -> str | None:
    """The script of `bash -lc SCRIPT` and the like."""
    is_wrapped = len(argv) == 3 and argv[1] in ("-lc", "-c") and os.path.basename(argv[0]) in _POSIX_SHELLS
    return argv[2] if is_wrapped else None


def script_of(argv: Sequence[str]) -> str | None:
    """The script, if the command is a call of one of the shells that Codex runs scripts with, on any platform."""
    if len(argv) < 3 or not re.search(r"(?i)pwsh|powershell", argv[0]):
        return posix_script_of(argv)
    from codexlint.syntax import powershell

    return powershell.script_of(argv)


def split(call: Sequence[str], release: Release) -> list[list[str]] | Obstacle:
    """The commands of a shell's call."""
    if (script := posix_script_of(call)) is not None:
        strict, heredocs = release.has("strict_script_splitting"), release.has("heredoc_splitting")
        return split_script(script, strict=strict, heredocs=heredocs)
    script = script_of(call) or ""
    if release.platform is not Platform.WINDOWS:
        return Obstacle("PowerShell", 0, len(script))
    from codexlint.syntax import powershell

    return powershell.split_script(script)


def hides_bare_globs(release: Release) -> bool:
    """Whether an unquoted `~`, `*` or `^` keeps a script from being split."""
    return release.platform is not Platform.WINDOWS and release.has("strict_script_splitting")


def can_be_program(token: str, release: Release) -> bool:
    """Whether a command that a session matches can start with this. A script is not split if its program is quoted."""
    if release.platform is Platform.WINDOWS:
        return _can_be_windows_program(token)
    if token.isalnum():
        return token not in _SHELL_KEYWORDS
    if re.match(r"[A-Za-z]:[\\/]|\\\\|\.\\", token):
        return True  # a Windows path: bash does not read it
    if re.search(r"[*?\]{}~^#]", token) and hides_bare_globs(release):
        return False
    return not re.search(r"^\w+=|^\[|^!?$|[\s$|&;<>()]", token)


def _can_be_windows_program(token: str) -> bool:
    if program_name(token, Platform.WINDOWS) in ("pwsh", "powershell", "cmd", "bash", "sh"):
        return True  # Codex starts the shell itself, whatever its path holds
    needs_call_operator = re.search(r"""^\d|^$|[\s$@'"(){}\[\];|&><,]""", token)
    return not needs_call_operator and token.lower() not in _POWERSHELL_KEYWORDS


def _account_shell() -> str:
    """Codex asks the user database, and not `$SHELL`."""
    if sys.platform == "win32":
        return ""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_shell
    except KeyError:
        return ""
