"""What a `.rules` file defines, with the place where each part was written."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from codexlint.syntax.source import ParseError, Source, Span

Decision = Literal["allow", "prompt", "forbidden"]
STRICTNESS: dict[Decision, int] = {"allow": 0, "prompt": 1, "forbidden": 2}


class Example(NamedTuple):
    """One item of `match` or `not_match`."""

    argv: tuple[str, ...]
    must_match: bool
    span: Span


class Rule(NamedTuple):
    """One `prefix_rule` call. Each position of `pattern` holds the tokens that are accepted there."""

    pattern: tuple[tuple[str, ...], ...]
    decision: Decision
    justification: str | None
    canonical: bool
    call: Span
    pattern_span: Span
    decision_span: Span | None
    """None if the decision was left out, which means allow."""
    token_spans: tuple[tuple[Span, ...], ...]
    """Parallel to `pattern`: each token's string literal, or the expression that computed it."""
    examples: tuple[Example, ...] = ()
    statement: Span | None = None
    """The top-level statement that made it: the call itself, a loop, or a call of the file's own function."""

    def moved(self, source: Source, start: int) -> "Rule":
        """For a call that is a whole statement: the same rule, written at another place."""
        shift = start - self.call.start

        def place(span: Span) -> Span:
            return Span(source, span.start + shift, span.end + shift)

        call = place(self.call)
        return Rule(
            *self[:4],
            call,
            place(self.pattern_span),
            self.decision_span and place(self.decision_span),
            tuple([tuple(map(place, spans)) for spans in self.token_spans]),
            tuple([Example(argv, must_match, place(span)) for argv, must_match, span in self.examples]),
            call,
        )


class HostExecutable(NamedTuple):
    """One `host_executable` call: the only paths, normalised, to which rules for the bare `name` extend."""

    name: str
    paths: tuple[str, ...]
    span: Span
    path_spans: tuple[Span, ...]


class NetworkRule(NamedTuple):
    """One `network_rule` call, with its host, protocol and decision in their normal spellings."""

    host: str
    protocol: str
    decision: Decision
    span: Span


class RulesFile(NamedTuple):
    """One file. With any error Codex refuses all of it; its valid calls are kept so that they can be checked."""

    source: Source
    rules: tuple[Rule, ...]
    executables: tuple[HostExecutable, ...]
    network: tuple[NetworkRule, ...]
    errors: tuple[ParseError, ...]

    def __hash__(self) -> int:
        """Files are keys of caches, and hashing every rule would cost as much as the cached work."""
        return hash(self.source)


class ExampleError(ParseError):
    """An example that its own rule contradicts."""


def decision_of(rules: Iterable[Rule]) -> Decision | None:
    """The strictest decision among the rules that apply to a command."""
    return max((rule.decision for rule in rules), key=STRICTNESS.__getitem__, default=None)
