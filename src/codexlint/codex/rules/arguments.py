"""The arguments of one call to a Codex builtin, read so that every bad one is named at its own place."""

import re

from codexlint.syntax.source import Edit, ParseError, Span
from codexlint.syntax.starlark.calls import Call, Signature
from codexlint.syntax.starlark.limits import RunError, mention
from codexlint.syntax.starlark.tree import Node
from codexlint.syntax.starlark.values import List, Text, Value, describe, type_name

_PLAIN_COMMAND = r"""(["'])[\w./-]+(?: +[\w./:=-]+)*\1"""
_MISTAKEN_NAMES = {
    **dict.fromkeys(("reason", "description", "message", "comment"), "justification"),
    **dict.fromkeys(("prefix", "command", "args"), "pattern"),
    **dict.fromkeys(("action", "policy"), "decision"),
}


class Arguments:
    def __init__(self, call: Call, signature: Signature) -> None:
        self.call = call
        self.errors: list[ParseError] = []
        self._signature = signature
        self._values: dict[str, Value] = {}
        if not signature.by_name.issuperset(call.named):
            known = {name: value for name, value in call.named.items() if name in signature.by_name}
            for name in call.named:
                if name not in known:
                    self._refuse_name(name)
            # What seems to be missing is probably the argument that was misspelt.
            call, signature = call._replace(named=known), signature._replace(required=())
        try:
            self._values = signature.bind(call)
        except RunError as error:
            self.errors.append(error.at(call.span))

    def get(self, name: str, kind: str) -> Value:
        """An argument of the given type; None if it was left out or has another type."""
        if name not in self._values:
            return None
        value = self._values[name]
        if type_name(value) == kind:
            return value
        advice = "leave it out" if value is None else "write it in square brackets" if kind == "list" else ""
        span, repair = self.written(name), list[Edit]()
        if name == "pattern" and isinstance(value, str):
            advice += ', with each word as one string: `["git", "status"]`'
            if re.fullmatch(_PLAIN_COMMAND, span.text):
                repair = [Edit(span, "[" + re.sub(" +", f"{span.text[0]}, {span.text[0]}", span.text) + "]")]
        self.refuse(span, f"`{name}` must be a {kind}, not {describe(value)}", advice, tuple(repair))
        return None

    def place(self, name: str) -> Span:
        """Where an argument's value came from."""
        value = self._values[name]
        return value.span if isinstance(value, (Text, List)) else self.written(name)

    def written(self, name: str) -> Span:
        """The argument's expression in the call, or the whole call if it came through `*` or `**`."""
        if named := self._named(name):
            return named[1].span(self.call.span.source)
        for parameter, node in zip(self._signature.positional, self.call.arguments, strict=False):
            if parameter == name and node.type not in ("named", "spread", "named_spread"):
                return node.span(self.call.span.source)
        return self.call.span

    def refuse(self, span: Span, message: str, advice: str = "", repair: tuple[Edit, ...] = ()) -> None:
        self.call.budget.spend(20)
        self.errors.append(ParseError(span, message, advice=advice, repair=repair))

    def _named(self, name: str) -> list[Node] | None:
        self.call.budget.scan(len(self.call.arguments))
        return next((n.value for n in self.call.arguments if n.type == "named" and n.value[0].value == name), None)

    def _refuse_name(self, name: str) -> None:
        from difflib import get_close_matches

        self.call.budget.spend(100)
        known = self._signature.positional
        meant = [_MISTAKEN_NAMES[name]] if _MISTAKEN_NAMES.get(name) in known else get_close_matches(name[:40], known)
        advice = f"did you mean `{meant[0]}`?" if meant else "it takes " + ", ".join(f"`{word}`" for word in known)
        if name == "canonical_matching" and "pattern" in known:
            advice = "this release of Codex does not know it: update Codex, or remove it"
        named = self._named(name)
        span = named[0].span(self.call.span.source) if named else self.call.span
        is_evident = named and meant and meant[0] not in self.call.named and name != "canonical_matching"
        repair = (Edit(span, meant[0]),) if is_evident else ()
        self.refuse(span, f"`{self._signature.function}` has no {mention(name, 'such')} argument", advice, repair)
