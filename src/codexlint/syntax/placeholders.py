"""Home folders and template paths, as they are spelt within a string."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# In lower case, and each with a fixed start, `re` finds these far sooner than one pattern that ignores case.
_HOME_CUES = tuple(map(re.compile, (r"users[\\/]", "/home/")))
_TEMPLATE_CUES = tuple(map(re.compile, (r"path[\\/_-]{1,2}(?:to|of)", "your", r"<\w", r"\{\{", r"__[\\/]")))

_NOT_MID_PATH = r"(?:(?<![\w.~$})*/\\-])|(?<=://)|(?<=:///)|(?<=^-[A-Za-z]))"
_ABOVE_HOMES = r"(?:(?:/mnt/[a-z]|/[a-z])?/Users/|/home/|/?[A-Za-z]:[\\/]{1,2}[Uu]sers[\\/]{1,2})"
_HOME = (
    rf"{_NOT_MID_PATH}{_ABOVE_HOMES}"
    r"(?P<name><[^<>/]{1,60}>|\{\{[^{}/]{1,60}\}\}|\{[\w -]{1,60}\}|\[\w\w[\w -]{1,60}\]|\.{3}|…|\*{3,}"
    r"|(?i:your (?:user ?)?name)|\w[\w.@-]*)"
)
_ACCOUNT = r"(?:(?:user|login|account|mac|macos|windows|linux|home|own|local|actual|real)[-_.]?)"
_TEMPLATE_NAME = (
    rf"(?i)\W.*|__\w+__|your[-_. ].*|(?:your|my|insert[-_]|enter[-_])(?:{_ACCOUNT}+(?:name|id)?|name)(?:[-_]?here)?"
    r"|user[-_.]?name(?:[-_]?here)?|(?:change|replace)(?:[-_]?(?:me|this)|[-_].*)|placeholder|redacted|todo|x{3,}"
    r"|(?:some|example)[-_]?(?:user|one|body)|you|yourself|whoami|j(?:ohn|ane)[-_.]?doe"
    r"|(?:tu|seu)[-_]?usuario|.*(?:用户名|ユーザー名|사용자명)"
)
_GENERIC_NAMES = ("user", "name", "me", "example", "foo")

_PLACE = r"(?:path|dir|directory|folder|root|bin)"
_THING = rf"(?:{_PLACE}|home|user|username|name|project|repo|repository|workspace|app|script|server|vault|file)"
_LABEL = r"(?:[a-z]{1,20}[ _-]){0,5}%s(?:[ _-][a-z]{1,20}){0,5}"
_SLOT = rf"(?:<{_LABEL % _THING}>|\{{\{{ ?{_LABEL % _THING} ?\}}\}}|__(?-i:(?=[A-Z])){_LABEL % _THING}__)"
_REST = r"[\w/\\.-]*"
_TEMPLATE_PATH = "(?i)" + "|".join(
    (
        # /path/to/x, C:\absolute\path\to\x, and path/to/x
        r"(?:\b[a-z]:)?[\\/]?(?<![\w.-])(?:(?:absolute|abs|full|your|my|some)[\\/_-])?"
        rf"path[\\/](?:to|of)(?![\w.-]){_REST}",
        # /path-to-repo and PATH_TO_REPO/x, but not the package path-to-regexp or the variable $PATH_TO_REPO
        rf"{_NOT_MID_PATH}/(?:(?:absolute|abs|full)[_-])?path[_-]to[_-]{_REST}",
        r"(?<![\w${%/\\-])path[_-]to[_-][\w-]{1,60}(?=[\\/])",
        # /your/project, ~/code/your-repo and YOUR_PROJECT_DIR/x
        rf"{_NOT_MID_PATH}~?/your/{_REST}",
        rf"(?<=[\\/])your[_-]{_LABEL % _THING}(?![\w-])|(?<![\w${{%-])your[_-]{_LABEL % _THING}(?=[\\/])",
        # <repo>/x, /opt/{{project}}, __HOME__/x, and <path-to-server> on its own
        rf"(?<![\w$?]){_SLOT}(?=[\\/])|(?<=[\\/])(?!__){_SLOT}|(?<![^\s=\"'])<{_LABEL % _PLACE}>(?![^\s\"'])",
    )
)
_REMOTE_URL = r"\b(?!file:)[a-z][a-z+]{1,15}://[^/\s]\S*"
_SHELL_PROSE = (
    r"""(?P<prose>(?<!\S)#.*|\b(?:echo|printf) (?:"[^"]*"|'[^']*'|[^;&|>)\n"'])*)"""
    r"""|"[^"]*"|'[^']*'"""
)


class Home(NamedTuple):
    """The start of a path, up to and including an account's name."""

    text: str
    name: str
    start: int

    @property
    def is_template(self) -> bool:
        """Whether no account would have this name."""
        return bool(re.fullmatch(_TEMPLATE_NAME, self.name))

    @property
    def is_generic(self) -> bool:
        """Whether templates use this name, though an account may have it too."""
        return self.name.lower() in _GENERIC_NAMES


def may_hold_any(text: str) -> bool:
    """A quick test, for a whole file or one string."""
    return _has_any((*_HOME_CUES, *_TEMPLATE_CUES), text)


def homes(text: str) -> Iterator[Home]:
    if _has_any(_HOME_CUES, text):
        yield from (Home(found[0], found["name"], found.start()) for found in re.finditer(_HOME, _without_urls(text)))


def template_path(text: str) -> str | None:
    """The first stand-in for a path other than a home folder."""
    found = re.search(_TEMPLATE_PATH, _without_urls(text)) if _has_any(_TEMPLATE_CUES, text) else None
    return found[0] if found else None


def is_home(path: str) -> bool:
    """Whether a folder is where systems usually keep a home."""
    return bool(re.fullmatch(_HOME, path))


def occurrences(home: str, text: str) -> list[int]:
    """Each offset at which a home folder is written, other than as the start of a longer name."""
    return [found.start for found in homes(text) if found.text == home]


def replaced(text: str, home: str, new: str) -> str:
    return re.sub(_HOME, lambda found: new if found[0] == home else found[0], text)


def without_shell_prose(command: str) -> str:
    """A command line less its comments and what it merely prints."""
    return re.sub(_SHELL_PROSE, lambda found: " " if found["prose"] else found[0], command)


def _has_any(cues: tuple[re.Pattern[str], ...], text: str) -> bool:
    lower = text.lower()
    return any(cue.search(lower) for cue in cues)


def _without_urls(text: str) -> str:
    return re.sub(_REMOTE_URL, lambda url: " " * len(url[0]), text) if "://" in text else text
