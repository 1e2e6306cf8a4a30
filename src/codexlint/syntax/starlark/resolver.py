"""What Codex checks before it runs anything, in dead code too: names, and the forms that the grammar lets by."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from codexlint.syntax.source import MAX_NESTING, Edit, ParseError, Source
from codexlint.syntax.starlark.limits import MAX_ERRORS, TOO_DEEP, ExhaustedError, mention
from codexlint.syntax.starlark.tree import Node, members, ungrouped

_ARGUMENT_ORDER = {"named": 1, "spread": 2, "named_spread": 3}
_MISTAKEN_NAMES = {
    "true": "write `True`",
    "false": "write `False`",
    "null": "write `None`",
    "print": "a rules file cannot print",
    **dict.fromkeys(("allow", "prompt", "forbidden"), "put it in quotes"),
}


class Statement(NamedTuple):
    """A top-level statement, and the type annotations in it, which Codex works out before it runs it."""

    node: Node
    annotations: list[Node]


class _Place(NamedTuple):
    scopes: tuple[Collection[str], ...] = ()
    """The local names of each enclosing function and comprehension."""
    in_function: bool = False
    in_loop: bool = False


class Resolver:
    def __init__(self, source: Source, nodes: list[Node], predeclared: Collection[str]) -> None:
        self.errors: list[ParseError] = []
        self.locals: dict[Node, frozenset[str]] = {}
        """The names that each function and comprehension binds."""
        self.globals = frozenset(_bound_in(nodes))
        self._source = source
        self._predeclared = predeclared
        broken = " ".join(node.span(source).text for node in nodes if node.type == "broken")
        # A name in text that could not be parsed may well be defined there.
        self._known = {*predeclared, *self.globals, *(re.findall(r"\w+", broken) if broken else ())}
        self._annotations: list[Node] = []
        self.statements = [self._statement(node) for node in nodes]

    def _statement(self, node: Node) -> Statement:
        self._annotations = []
        try:
            self._visit(node, _TOP, 0)
        except ParseError as error:
            self.errors.append(error.with_traceback(None))
            return Statement(Node("broken", node.start, node.end), [])
        return Statement(node, self._annotations)

    def _error(self, node: Node, message: str, advice: str = "") -> ParseError:
        return ParseError(node.span(self._source), message, advice=advice)

    def _visit(self, node: Node, place: _Place, depth: int) -> None:
        if depth > MAX_NESTING:
            raise ExhaustedError(TOO_DEEP).at(node.span(self._source))
        if visitor := _VISITORS.get(node.type):
            visitor(self, node, place, depth + 1)
        elif type(node.value) is list:
            self._visit_all(node.value, place, depth + (node.type != "sequence"))

    def _visit_all(self, nodes: list[Node | None], place: _Place, depth: int) -> None:
        for node in nodes:
            if node and node.type != "LITERAL":
                self._visit(node, place, depth)

    def _name(self, node: Node, place: _Place, depth: int) -> None:
        name = node.value
        if name in self._known or any(name in scope for scope in place.scopes) or len(self.errors) >= MAX_ERRORS:
            return
        from difflib import get_close_matches

        similar = get_close_matches(name[:40], self._predeclared, 1, 0.8)
        advice = f"did you mean `{similar[0]}`?" if similar else "assign it first, or put it in quotes if it is text"
        message = f"{mention(name, 'this name')} is not defined"
        self.errors.append(self._error(node, message, _MISTAKEN_NAMES.get(name, advice)))

    def _attribute(self, node: Node, place: _Place, depth: int) -> None:
        self._visit(node.value[0], place, depth)

    def _field(self, node: Node, place: _Place, depth: int) -> None:
        value, conversion = node.value
        if conversion and conversion.value not in ("s", "r"):
            raise self._error(conversion, "a field converts only with `!s` or `!r`")
        self._visit(value, place, depth)

    def _call(self, node: Node, place: _Place, depth: int) -> None:
        function, arguments = node.value
        self._visit(function, place, depth)
        reached, names = 0, set()
        for argument in members(arguments):
            rank = _ARGUMENT_ORDER.get(argument.type, 0)
            if rank == 0 and reached:
                raise self._error(argument, "an argument without a name cannot follow one with a name", "name it too")
            if rank < reached or rank == reached > 1:
                raise self._error(argument, "arguments go in this order: plain, named, one `*list`, one `**dict`")
            reached = rank
            if argument.type == "named":
                name, argument = argument.value
                if name.value in names:
                    raise self._error(name, f"{mention(name.value, 'this argument')} is given twice", "keep one")
                names.add(name.value)
            self._visit(argument, place, depth)

    def _discard(self, node: Node, place: _Place, depth: int) -> None:
        (value,) = node.value
        if value.type == "stray_comma":
            self._stray_comma(value, place, depth, meaningless=True)
            return
        items = members(value.value[0]) if value.type == "tuple" else []
        if items and items[0].start == value.start:
            comma = self._source.span(items[0].end, items[1].start).narrow(",")
            raise ParseError(comma, "commas do not separate statements", advice="put each on a line of its own")
        self._visit(value, place, depth)

    def _stray_comma(self, node: Node, place: _Place, depth: int, *, meaningless: bool = False) -> None:
        """After a value that is used, the comma may have been meant to make a tuple."""
        value, span = node.value[0], self._source.span(node.end - 1, node.end)
        repair = (Edit(span, ""),) if meaningless else ()
        self.errors.append(ParseError(span, "a statement cannot end with a comma", advice="delete it", repair=repair))
        self._visit(value, place, depth)

    def _jump(self, node: Node, place: _Place, depth: int) -> None:
        if node.type == "leave" and not place.in_function:
            raise self._error(node, "`return` is allowed only inside a `def`")
        if node.type != "leave" and not place.in_loop:
            raise self._error(node, f"`{node.span(self._source).text}` is allowed only inside a `for` loop")
        self._visit_all(node.value, place, depth)

    def _assign(self, node: Node, place: _Place, depth: int) -> None:
        target, middle, value = node.value
        if middle and ungrouped(target).type in ("tuple", "list"):
            raise self._error(target, "several targets at once allow only a plain `=`")
        self._target(target, place, depth)
        if node.type == "assign":
            self._annotation(middle, place, depth)
        self._visit(value, place, depth)

    def _target(self, target: Node, place: _Place, depth: int) -> None:
        self._visit(target, place, depth)
        for leaf in _leaves(target):
            if leaf.type not in ("NAME", "attribute", "index") or (leaf.type == "index" and leaf.value[2]):
                raise self._error(leaf, "only a name or an item such as `a[b]` can be assigned to")

    def _loop(self, node: Node, place: _Place, depth: int) -> None:
        target, items, body = node.value
        self._target(target, place, depth)
        self._visit(items, place, depth)
        self._visit(body, place._replace(in_loop=True), depth)

    def _comprehension(self, node: Node, place: _Place, depth: int) -> None:
        result, clauses = node.value[0], members(node.value[1])
        targets = [clause.value[0] for clause in clauses if clause.type == "for_clause"]
        self.locals[node] = frozenset(name for target in targets for name in _names(target))
        inner = place._replace(scopes=(*place.scopes, self.locals[node]))
        for number, clause in enumerate(clauses):
            if clause.type == "for_clause":
                self._target(clause.value[0], inner, depth + number)
            self._visit(clause.value[-1], inner if number else place, depth + number)
        self._visit(result, inner, depth + len(clauses) - 1)

    def _function(self, node: Node, place: _Place, depth: int) -> None:
        parameters = members(node.value[1 if node.type == "define" else 0])
        self._parameter_order(parameters)
        names = set()
        for name, annotation, *default in (parameter.value for parameter in parameters if parameter.type != "star"):
            if name.value in names:
                raise self._error(name, "two parameters have this name")
            names.add(name.value)
            self._annotation(annotation, place, depth)
            self._visit_all(default, place, depth)
        if node.type == "define":
            self._annotation(node.value[2], place, depth)
        body = node.value[-1]
        self.locals[node] = frozenset((*names, *_bound_in([body])))
        self._visit(body, _Place((*place.scopes, self.locals[node]), in_function=True), depth)

    def _parameter_order(self, parameters: list[Node]) -> None:
        starred = optional = False
        for parameter, following in zip(parameters, [*parameters[1:], None], strict=False):
            if parameter.type == "named_rest_parameter":
                if following:
                    raise self._error(following, "nothing can follow a `**` parameter")
            elif parameter.type != "parameter":
                if starred or (parameter.type == "star" and (not following or following.type != "parameter")):
                    raise self._error(parameter, "a `*` comes once, and a bare one needs a parameter after it")
                starred = True
            elif parameter.value[2]:
                optional = True
            elif optional and not starred:
                raise self._error(parameter, "a parameter without a default cannot follow one that has one")

    def _annotation(self, node: Node | None, place: _Place, depth: int) -> None:
        if not node:
            return
        self._visit(node, place, depth)
        pending = [node]
        while pending:
            part = ungrouped(pending.pop())
            if part.type in ("tuple", "list"):
                pending += members(part.value[0])
            elif part.type == "binary" and part.value[1].type == "|":
                pending += part.value[::2]
            elif part.type == "index" and part.value[0].type == "NAME":
                pending += filter(None, part.value)
            elif part.value is not ... and (part.type != "NAME" or any(part.value in scope for scope in place.scopes)):
                raise self._error(part, "this cannot be a type", "use a type's name, such as `str`, without quotes")
        self._annotations.append(node)


def _leaves(target: Node) -> Iterator[Node]:
    """The single targets within an assignment's target."""
    pending = [target]
    while pending:
        node = ungrouped(pending.pop())
        if node.type in ("tuple", "list"):
            pending += members(node.value[0])
        else:
            yield node


def _names(target: Node) -> Iterator[str]:
    return (leaf.value for leaf in _leaves(target) if leaf.type == "NAME")


def _bound_in(statements: list[Node]) -> Iterator[str]:
    """The names that statements assign, leaving out those within the functions that they define."""
    pending = list(statements)
    while pending:
        node = pending.pop()
        if node.type in ("assign", "update", "loop", "define"):
            yield from _names(node.value[0])
        if node.type in ("sequence", "choose"):
            pending += filter(None, node.value)
        elif node.type in ("loop", "branch"):
            pending.append(node.value[-1])


_TOP = _Place()
_VISITORS = {
    "NAME": Resolver._name,
    "attribute": Resolver._attribute,
    "field": Resolver._field,
    "call": Resolver._call,
    "discard": Resolver._discard,
    "stray_comma": Resolver._stray_comma,
    "loop": Resolver._loop,
    **dict.fromkeys(("leave", "break_loop", "continue_loop"), Resolver._jump),
    **dict.fromkeys(("assign", "update"), Resolver._assign),
    **dict.fromkeys(("list_comprehension", "dict_comprehension"), Resolver._comprehension),
    **dict.fromkeys(("define", "anonymous"), Resolver._function),
}
