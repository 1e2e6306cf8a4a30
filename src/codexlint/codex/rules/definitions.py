"""Codex's three builtins: `prefix_rule`, `host_executable` and `network_rule`."""

import re
from collections.abc import Callable, Iterator

from codexlint.codex.paths import is_absolute_on, normalise
from codexlint.codex.platform import Platform, program_name
from codexlint.codex.rules.arguments import Arguments
from codexlint.codex.rules.examples import failures, split_words
from codexlint.codex.rules.policy import Policy
from codexlint.codex.rules.rule import Decision, Example, HostExecutable, NetworkRule, Rule
from codexlint.syntax.source import Edit, ParseError, Source, Span, trim
from codexlint.syntax.starlark.calls import Call, Signature
from codexlint.syntax.starlark.limits import MAX_RULES, ExhaustedError, mention
from codexlint.syntax.starlark.values import List, Value, describe

_DECISIONS: dict[str, Decision] = {"allow": "allow", "prompt": "prompt", "forbidden": "forbidden"}
_NETWORK_DECISIONS: dict[str, Decision] = {**_DECISIONS, "deny": "forbidden"}
_MEANT_DECISIONS = {
    **dict.fromkeys(("forbidden", "forbid", "deny", "denied", "block", "blocked", "reject", "disallow"), "forbidden"),
    **dict.fromkeys(("prompt", "ask", "confirm", "prompt-user", "prompt_user", "require_approval"), "prompt"),
    **dict.fromkeys(("allow", "allowed", "permit"), "allow"),
}
_PROTOCOLS = {name: name for name in ("http", "https", "socks5_tcp", "socks5_udp")}
CHOICES: dict[tuple[str, str], tuple[str, ...]] = {
    ("prefix_rule", "decision"): tuple(_DECISIONS),
    ("network_rule", "decision"): tuple(_NETWORK_DECISIONS),
    ("network_rule", "protocol"): tuple(_PROTOCOLS),
}
"""The words that an argument of a builtin takes, without aliases."""
_PROTOCOLS |= dict.fromkeys(("https_connect", "http-connect"), "https")

_KNOWN_RULES: dict[bool, dict[str, Rule]] = {False: {}, True: {}}
"""By whether the release has `canonical_matching`, and by the text of the call. They hold on to no file."""
_MOST_KNOWN_RULES = 10_000
_NOWHERE = Source("")


def _signature(function: str, required: str, optional: str = "") -> Signature:
    names = (*required.split(), *optional.split())
    return Signature(function, names, frozenset(names), tuple(required.split()))


_PREFIX_RULE = _signature("prefix_rule", "pattern", "decision match not_match justification canonical_matching")
_OLDER_PREFIX_RULE = _signature("prefix_rule", "pattern", "decision match not_match justification")
_HOST_EXECUTABLE = _signature("host_executable", "name paths")
_NETWORK_RULE = _signature("network_rule", "host protocol decision", "justification")


def signatures(canonical_matching: bool) -> dict[str, Signature]:
    prefix_rule = _PREFIX_RULE if canonical_matching else _OLDER_PREFIX_RULE
    return {signature.function: signature for signature in (prefix_rule, _HOST_EXECUTABLE, _NETWORK_RULE)}


class Definitions:
    """Collects what a file defines. A bad call defines nothing, and does not stop the file."""

    def __init__(self, *, canonical_matching: bool, platform: Platform) -> None:
        self.rules: list[Rule] = []
        self.executables: list[HostExecutable] = []
        self.network: list[NetworkRule] = []
        self.errors: list[ParseError] = []
        self._prefix_signature = signatures(canonical_matching)["prefix_rule"]
        self._platform = platform
        self._statement: Span | None = None
        self._calls = 0  # of builtins, by that statement
        self._known = _KNOWN_RULES[canonical_matching]

    @property
    def builtins(self) -> dict[str, Callable[[Call], None]]:
        return {
            "prefix_rule": self._prefix_rule,
            "host_executable": self._host_executable,
            "network_rule": self._network_rule,
        }

    def start_statement(self, statement: Span) -> None:
        self._statement, self._calls = statement, 0

    def remember(self, statement: Span) -> None:
        if self._calls == 1 and self.rules and self.rules[-1].call == statement:
            if len(self._known) >= _MOST_KNOWN_RULES:
                self._known.clear()
            self._known[statement.text] = self.rules[-1].moved(_NOWHERE, 0)

    def recall(self, text: str) -> Rule | None:
        return self._known.get(text)

    def repeat(self, statement: Span, recalled: Rule) -> None:
        self._make_room()
        self.rules.append(recalled.moved(statement.source, statement.start))

    def failed_examples(self, cwd: str, user_home: str) -> Iterator[ParseError]:
        """If the file did not run to completion a `host_executable` may be lost, so paths cannot be judged."""
        surroundings = Policy((), self.executables, cwd=cwd, user_home=user_home, platform=self._platform)
        for rule in self.rules:
            if rule.examples:
                certain = (one for one in rule.examples if not self.errors or not re.search(r"[\\/]", one.argv[0]))
                yield from failures(rule, certain, surroundings)

    def _accept(self, arguments: Arguments) -> bool:
        self.errors += arguments.errors
        self._calls += 1
        self._make_room()
        return not arguments.errors

    def _make_room(self) -> None:
        if len(self.rules) + len(self.executables) + len(self.network) >= MAX_RULES:
            raise ExhaustedError(f"{MAX_RULES:,} rules")

    def _prefix_rule(self, call: Call) -> None:
        arguments = Arguments(call, self._prefix_signature)
        decision = _decision(arguments, _DECISIONS)
        justification = _justification(arguments)
        pattern, token_spans = _pattern(arguments)
        canonical = bool(arguments.get("canonical_matching", "bool"))
        examples = (*_examples(arguments, "match"), *_examples(arguments, "not_match"))
        if not self._accept(arguments):
            return
        decision_span = arguments.place("decision") if decision else None
        places = (call.span, arguments.place("pattern"), decision_span, token_spans, examples, self._statement)
        self.rules.append(Rule(pattern, decision or "allow", justification, canonical, *places))
        if examples:
            call.budget.scan(len(examples) * sum(len(token) + 1 for tokens in pattern for token in tokens) // 4)

    def _host_executable(self, call: Call) -> None:
        arguments = Arguments(call, _HOST_EXECUTABLE)
        name, paths = _text(arguments, "name"), arguments.get("paths", "list")
        platform = self._platform
        separators = r"[\\/]|^\w:" if platform is Platform.WINDOWS else "/"
        if name is not None and (name in ("", ".", "..") or re.search(separators, name)):
            arguments.refuse(arguments.place("name"), "`name` must be a program's bare file name, such as `git`")
            name = None
        found = _strings(arguments, paths, "a path") if paths else []
        for path, span in found:
            if not is_absolute_on(path, platform):
                advice = f"write it in full for {platform.label}; `~` and variables are not expanded"
                arguments.refuse(span, "this path is not absolute", advice)
            elif name and program_name(normalise(path, platform), platform) != program_name(name, platform):
                arguments.refuse(span, f"this path must end in {mention(name, 'the given `name`')}")
        if self._accept(arguments):
            normal, spans = tuple(normalise(path, platform) for path, _ in found), tuple(span for _, span in found)
            self.executables.append(HostExecutable(program_name(str(name), platform), normal, call.span, spans))

    def _network_rule(self, call: Call) -> None:
        arguments = Arguments(call, _NETWORK_RULE)
        host, protocol = _host(arguments), arguments.get("protocol", "string")
        if protocol is not None and protocol not in _PROTOCOLS:
            advice = "use `http`, `https`, `socks5_tcp` or `socks5_udp`"
            arguments.refuse(arguments.place("protocol"), f"{mention(protocol, 'this')} is not a protocol", advice)
        decision = _decision(arguments, _NETWORK_DECISIONS)
        _justification(arguments)
        if self._accept(arguments) and decision:
            self.network.append(NetworkRule(host, _PROTOCOLS[protocol], decision, call.span))


def _text(arguments: Arguments, name: str) -> str | None:
    """A string argument, paid for because it is about to be read or copied."""
    text: str | None = arguments.get(name, "string")
    if text:
        arguments.call.budget.allocate(len(text))
    return text


def _decision(arguments: Arguments, decisions: dict[str, Decision]) -> Decision | None:
    word = _text(arguments, "decision")
    if word is None or word in decisions:
        return decisions.get(word or "")
    span, meant = arguments.place("decision"), _MEANT_DECISIONS.get(word.strip().lower())
    # A literal that is written elsewhere may have other uses, which a fix would change too.
    is_literal = span == arguments.written("decision") and span.text[1:-1] == word
    arguments.refuse(
        span,
        f"{mention(word, 'this')} is not a decision",
        f"write `{meant}`" if meant else "write `allow`, `prompt` or `forbidden`, in lower case",
        (Edit(span, span.text.replace(word, meant)),) if meant and is_literal else (),
    )
    return None


def _justification(arguments: Arguments) -> str | None:
    text = _text(arguments, "justification")
    if text is not None and not trim(text):
        arguments.refuse(arguments.place("justification"), "`justification` is blank", "give a reason, or leave it out")
    return text and str(text)


def _strings(arguments: Arguments, items: List, role: str) -> list[tuple[str, Span]]:
    """The strings of a list, each with its place. Anything else in it is refused."""
    arguments.call.budget.spend(len(items))
    found = []
    for position, item in enumerate(items):
        if isinstance(item, str):
            arguments.call.budget.allocate(len(item))
            found.append((str(item), items.place(position)))
        else:
            arguments.refuse(items.place(position), f"{role} must be a string, not {describe(item)}")
    return found


def _pattern(arguments: Arguments) -> tuple[tuple[tuple[str, ...], ...], tuple[tuple[Span, ...], ...]]:
    items, budget = arguments.get("pattern", "list"), arguments.call.budget
    if items is None:
        return (), ()
    if not items:
        arguments.refuse(items.span, "`pattern` is empty", "name at least the program")
    budget.spend(len(items))
    tokens: list[tuple[str, ...]] = []
    spans: list[tuple[Span, ...]] = []
    for position, item in enumerate(items):
        if isinstance(item, str):
            budget.allocate(len(item))
            tokens.append((str(item),))
            spans.append((items.place(position),))
        elif not isinstance(item, List):
            message = f"a pattern holds strings and lists of strings, not {describe(item)}"
            advice = "put a word in quotes, and alternatives in square brackets"
            arguments.refuse(items.place(position), message, advice)
        elif not item:
            arguments.refuse(item.span, "this list of alternatives is empty")
        else:
            alternatives = _strings(arguments, item, "an alternative")
            tokens.append(tuple(token for token, _ in alternatives))
            spans.append(tuple(span for _, span in alternatives))
    return tuple(tokens), tuple(spans)


def _examples(arguments: Arguments, name: str) -> Iterator[Example]:
    items = arguments.get(name, "list")
    for position, item in enumerate(items or ()):
        arguments.call.budget.spend(8)
        span = items.place(position)
        if argv := _example_words(arguments, item, span):
            yield Example(tuple(argv), name == "match", span)


def _example_words(arguments: Arguments, example: Value, span: Span) -> list[str] | None:
    if isinstance(example, List) and example:
        return [word for word, _ in _strings(arguments, example, "a word of an example")]
    if not isinstance(example, str | List):
        arguments.refuse(span, f"an example must be a string or a list of strings, not {describe(example)}")
        return None
    arguments.call.budget.spend(len(example) // 2)
    words = split_words(example) if isinstance(example, str) else []
    if words is None:
        arguments.refuse(span, "this example has an open quote or ends in a backslash", "write it as a list of words")
    elif not words:
        arguments.refuse(span, "this example holds no command")
    return words


def _host(arguments: Arguments) -> str:
    """The host in lower case, without brackets, port or final dot."""
    written = _text(arguments, "host")
    if written is None:
        return ""
    written = trim(written)
    parts = re.fullmatch(r"\[([^\]]*)\](?::[0-9]+)?|(?!\[)([^:]+):[0-9]+", written)
    host = trim((parts[parts.lastindex or 0] if parts else written).rstrip(".")).lower()
    problems = (
        (re.search("[/?#]", written), "`host` must be a name or an address alone, without scheme, path or mask"),
        (written.startswith("[") and not parts, "an IPv6 address in brackets may be followed only by a port"),
        (not host, "`host` is blank"),
        ("*" in host, "`host` cannot hold a wildcard"),
        (re.search(r"[^\S\x1c-\x1f]", host), "`host` cannot hold white space"),
    )
    if message := next((message for found, message in problems if found), None):
        arguments.refuse(arguments.place("host"), message, "name one host, such as `example.com`")
    return host
