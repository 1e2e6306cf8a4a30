"""All that is in force for one start of Codex, as plain values with their origins."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from codexlint.codex.config.origins import Key
from codexlint.codex.platform import Platform
from codexlint.codex.rules.index import RuleIndex
from codexlint.codex.rules.rule import HostExecutable, Rule
from codexlint.syntax.source import Span
from codexlint.syntax.tree import Node

if TYPE_CHECKING:
    from codexlint.codex.rules.policy import Matcher


class InForce(NamedTuple):
    value: Any
    place: Span | None = None  # None for Codex's default

    @classmethod
    def of(cls, value: Any, node: Node | None) -> "InForce":
        return cls(value, written_at(node) if node else None)


def written_at(node: Node) -> Span:
    """A whole `key = value`, or else the key or item alone."""
    return node.entry if node.entry and node.style == "inline" else node.place


Settings = dict[Key, InForce]


class Sandbox(NamedTuple):
    mode: InForce
    approval: InForce  # a policy's name, or the table of a granular one
    reviewer: InForce
    paths: dict[str, InForce]  # `deny`, `read` or `write`, for a real path and all below it
    network: InForce


class FileRules:
    """One file's rules. Snapshots share it while the file is unchanged, so it is indexed once and never compared."""

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self.rules = rules

    @cached_property
    def index(self) -> RuleIndex:
        return RuleIndex(self.rules)

    @cached_property
    def matcher(self) -> "Matcher":
        from codexlint.codex.rules.policy import Matcher

        return Matcher(self.rules)


class Rules(NamedTuple):
    files: dict[str, FileRules]
    executables: dict[str, HostExecutable]
    hosts: Settings  # the decisions of `network_rule`, by host and protocol
    refused: Span | None  # the error for which Codex drops every rules file

    @property
    def is_empty(self) -> bool:
        return not (self.executables or self.hosts or self.refused or any(file.rules for file in self.files.values()))

    @property
    def all(self) -> list[Rule]:
        return [rule for file in self.files.values() for rule in file.rules]


CANNOT_RUN = "cannot run"


class HookState(NamedTuple):
    key: str
    hash: str  # of the declaration
    event: str
    command: str
    plugin: str  # the one that brings it, if any
    is_active: bool  # it runs, or will for anyone who trusts it
    is_trusted: bool
    place: Span
    scripts: dict[str, str]  # the hash of each file that it runs, or `CANNOT_RUN`
    windows_command: str = ""  # if that is another
    matcher: str = ""


class Definition(NamedTuple):
    """An MCP server or an agent."""

    settings: Settings  # by key within its own table
    place: Span


class Text(NamedTuple):
    """A file that is sent to the model."""

    hash: str
    is_private: bool  # it is outside the tree that names it, or is not the kind of file that holds instructions
    place: Span


class Content(NamedTuple):
    """Something that can only be compared by its hash."""

    kind: Literal["script", "plugin", "dependency", "template", "invisible"]
    hash: str
    change: str  # the clause to report if it differs
    place: Span


class Snapshot(NamedTuple):
    version: str
    platform: Platform
    user_home: str
    codex_home: str
    has_home: bool  # or else the user's own settings are out of sight
    cwd: str
    refusals: list[InForce]  # why Codex does not start
    unknown: list[InForce]  # what could not be read, so that the rest may be incomplete
    settings: Settings  # those that no other field stands for
    sandbox: Sandbox
    rules: Rules
    hooks: list[HookState]
    servers: dict[str, Definition]
    agents: dict[str, Definition]
    plugins: dict[str, InForce]  # the installed version
    skills: dict[str, InForce]  # whether it is offered to the model
    instructions: dict[str, Text]
    setup_scripts: dict[str, InForce]  # by the environment's file
    contents: dict[str, Content]

    def value(self, *key: str) -> Any:
        return self.settings[key].value if key in self.settings else None
