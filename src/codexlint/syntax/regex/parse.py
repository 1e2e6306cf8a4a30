"""Read a pattern as Rust's regex-syntax 0.8 does."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from codexlint.syntax.regex import characters
from codexlint.syntax.regex.characters import Test, any_character, is_space, within
from codexlint.syntax.regex.errors import RegexError, RegexLimitError
from codexlint.syntax.source import MAX_NESTING

MAX_SIZE = 5000
"""Bounds a pattern's length, and its size with repeats written out. Rust's own limit, 10 MiB compiled, lies above."""
_UNICODE_CLASS_SIZE = 30  # \w compiles to about 50 kB

_SPACES = r"[^\S\x1c-\x1f]*"  # Python alone takes these four for white space
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_SET_OPERATORS = {"&&": operator.and_, "--": operator.gt, "~~": operator.xor}
_UNSUPPORTED_GROUPS = {
    "?=": "look-ahead", "?!": "look-ahead", "?<=": "look-behind", "?<!": "look-behind",
    "?>": "an atomic group", "?#": "a comment group", "?P=": "a backreference",
}  # fmt: skip


class Node(NamedTuple):
    kind: Literal["character", "anchor", "sequence", "either", "repeat"]
    parts: Sequence[Node] = ()
    test: Callable[..., bool] = any_character  # a Test for a character, an Anchor for an anchor
    least: int = 0
    most: int | None = None
    size: int = 1
    height: int = 0
    literal: str = ""  # set where the node may be one end of a range


def parse(pattern: str) -> Node:
    if len(pattern) > MAX_SIZE:
        raise RegexLimitError(f"it is longer than {MAX_SIZE} characters")
    tree = _Parser(pattern).alternatives(0)
    if tree.size > MAX_SIZE:
        raise RegexLimitError("it is too large once its repeats are written out")
    return tree


def _check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise RegexLimitError("it nests too deeply")


def _measured(node: Node, copies: int = 1) -> Node:
    height = 1 + max((part.height for part in node.parts), default=0)
    _check_nesting(height)
    return node._replace(height=height, size=copies * (1 + sum(part.size for part in node.parts)))


def _combined(parts: Sequence[Node], test: Test) -> Node:
    unknown = any(part.test is any_character for part in parts)
    return _measured(Node("character", parts, any_character if unknown else cache(test)))


def _union(parts: Sequence[Node]) -> Node:
    return _combined(parts, lambda char: any(part.test(char) for part in parts))


def _set_operation(sign: str, left: Node, right: Node) -> Node:
    return _combined((left, right), lambda char: _SET_OPERATORS[sign](left.test(char), right.test(char)))


class _Scanner:
    """The place in a pattern and the flags in force there."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.at = 0
        self.flags = {"u"}

    @property
    def unicode(self) -> bool:
        return "u" in self.flags

    def peek(self) -> str:
        """The next character that counts, or "" at the end. Flag x skips white space and comments."""
        while "x" in self.flags and (self.match("#[^\n]*") or is_space(self.pattern[self.at : self.at + 1])):
            self.at += 1
        return self.pattern[self.at : self.at + 1]

    def take(self, *choices: str) -> str:
        """Consume the first of `choices` that stands right here."""
        found = next((choice for choice in choices if self.pattern.startswith(choice, self.at)), "")
        self.at += len(found)
        return found

    def match(self, regex: str) -> re.Match[str] | None:
        if found := re.compile(regex).match(self.pattern, self.at):
            self.at = found.end()
        return found

    def until_brace(self, opening: str) -> str:
        text = ""
        while (char := self.take(self.peek())) != "}":
            if not char:
                raise RegexError(f"{opening} is never closed")
            text += char
        return text


class _ClassParser(_Scanner):
    """Reads what stands for one character, and escapes."""

    def leaf(self, test: Test, *, negated: bool = False, size: int = 1) -> Node:
        if "i" in self.flags:
            test = characters.ignoring_case(test, unicode=self.unicode)
        node = Node("character", test=test, size=size)
        return self.negate(node) if negated else node

    def negate(self, node: Node) -> Node:
        self.require_unicode()
        return _combined([node], lambda char: not node.test(char))

    def literal(self, char: str) -> Node:
        return self.leaf(char.__eq__)._replace(literal=char)

    def require_unicode(self) -> None:
        """Without flag u a class holds bytes, and Rust refuses any that could split a character."""
        if not self.unicode:
            raise RegexError("with (?-u), classes and byte escapes must stay within ASCII")

    def bracket(self, depth: int) -> Node:
        _check_nesting(depth)
        negated = self.peek() == "^" and self.take("^")
        leading = []
        if self.peek() == "]":
            leading.append(self.literal(self.take("]")))
        else:
            while self.peek() == "-":
                leading.append(self.literal(self.take("-")))
        inner = _union(leading + self.class_items(depth))
        while sign := self.take(*_SET_OPERATORS):
            inner = _set_operation(sign, inner, _union(self.class_items(depth)))
        self.take("]")
        return self.negate(inner) if negated else inner

    def class_items(self, depth: int) -> list[Node]:
        items = []
        while self.peek() != "]" and not self.pattern.startswith(tuple(_SET_OPERATORS), self.at):
            if not self.take("["):
                items.append(self.class_range())
            elif posix := self.match(f":(\\^?)({'|'.join(characters.POSIX_CLASSES)}):]"):
                test = within(characters.POSIX_CLASSES[posix[2]])
                items.append(self.leaf(test, negated=bool(posix[1])))
            else:
                items.append(self.bracket(depth + 1))
        return items

    def class_range(self) -> Node:
        first = self.class_member()
        # Rust's look past the hyphen skips the # of a comment, but not its text.
        plain_hyphen = f"-{_SPACES}(#{_SPACES})?[]-]" if "x" in self.flags else "-[]-]"
        if self.peek() != "-" or re.compile(plain_hyphen).match(self.pattern, self.at):
            return first
        self.take("-")
        ends = first.literal + self.class_member().literal
        if len(ends) != 2:
            raise RegexError("a range must run between two single characters")
        if ends[0] > ends[1]:
            raise RegexError("a range runs backwards")
        return self.leaf(within(ends), size=1 if ends.isascii() else _UNICODE_CLASS_SIZE)

    def class_member(self) -> Node:
        char = self.take(self.peek())
        if not char:
            raise RegexError("[ is never closed")
        node = self.escape() if char == "\\" else self.literal(char)
        if node.kind == "anchor":
            raise RegexError("an anchor such as \\b cannot stand inside [ ]")
        if not node.literal.isascii():
            self.require_unicode()
        return node

    def escape(self) -> Node:
        char = self.take(self.pattern[self.at : self.at + 1])
        if not char:
            raise RegexError("it ends in a backslash")
        if char in "0123456789":
            raise RegexError("backreferences and octal escapes are not supported")
        if char in _HEX_WIDTHS:
            return self.literal(self.code_point(char))
        if char in "pP":
            return self.unicode_class(negated=char == "P")
        if char in "dswDSW":
            test = characters.perl_class(char.lower(), unicode=self.unicode)
            return self.leaf(test, negated=char.isupper(), size=_UNICODE_CLASS_SIZE)
        if char in "Az":
            return Node("anchor", test=characters.line_anchor("^" if char == "A" else "$"))
        if char in "bB<>":
            name = self.boundary_name() if char == "b" else {"<": "{start}", ">": "{end}"}.get(char, char)
            return Node("anchor", test=characters.word_anchor(name, unicode=self.unicode))
        if char in _CONTROLS or (char.isascii() and not char.isalpha()):
            return self.literal(_CONTROLS.get(char, char))
        raise RegexError(f"\\{char} is not a known escape")

    def code_point(self, letter: str) -> str:
        if self.peek() == "{":
            self.take("{")
            digits, width = self.until_brace(f"\\{letter}{{"), 1
        else:
            width = _HEX_WIDTHS[letter]
            digits = "".join(self.take(self.peek()) for _ in range(width))
        if len(digits) < width or not re.fullmatch("[0-9A-Fa-f]+", digits):
            raise RegexError(f"\\{letter} needs {_HEX_WIDTHS[letter]} hexadecimal digits, or some in braces")
        code = int(digits, 16)
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise RegexError(f"a \\{letter} escape names no Unicode character")
        if width == 2 and code > 0x7F:
            self.require_unicode()
        return chr(code)

    def unicode_class(self, *, negated: bool) -> Node:
        name = self.take(self.peek())
        if name == "{":
            name = self.until_brace("\\p{")
        self.require_unicode()
        try:
            test = characters.unicode_property(name)
        except KeyError:
            raise RegexError("\\p names no Unicode property") from None
        if test is None:
            return Node("character", test=any_character, size=_UNICODE_CLASS_SIZE)
        return self.leaf(test, negated=negated != ("!=" in name), size=_UNICODE_CLASS_SIZE)

    def boundary_name(self) -> str:
        start = self.at
        if not (self.take("{") and re.fullmatch("[A-Za-z-]", self.peek())):
            self.at = start  # any brace opens a counted repeat
            return "b"
        name = "{" + self.until_brace("\\b{") + "}"
        if name not in characters.WORD_ANCHORS:
            raise RegexError("\\b{ } takes start, end, start-half or end-half")
        return name


class _Parser(_ClassParser):
    def __init__(self, pattern: str) -> None:
        super().__init__(pattern)
        self.group_names: set[str] = set()

    def alternatives(self, depth: int) -> Node:
        _check_nesting(depth)
        branches = [self.sequence(depth)]
        while self.take("|"):
            branches.append(self.sequence(depth))
        if bool(self.take(")")) != bool(depth):
            raise RegexError("( is never closed" if depth else ") closes no group")
        return _measured(Node("either", branches))

    def sequence(self, depth: int) -> Node:
        parts = []
        while (char := self.peek()) not in ("", "|", ")"):
            if part := self.atom(self.take(char), depth):
                while (char := self.peek()) in ("?", "*", "+", "{"):
                    part = self.repeat(self.take(char), part)
                parts.append(part)
        return _measured(Node("sequence", parts))

    def atom(self, char: str, depth: int) -> Node | None:
        match char:
            case "(":
                return self.group(depth)
            case "[":
                return self.bracket(depth)
            case "\\":
                return self.escape()
            case "^" | "$":
                anchor = characters.line_anchor(char, multiline="m" in self.flags, crlf="R" in self.flags)
                return Node("anchor", test=anchor)
            case ".":
                line_ends = "" if "s" in self.flags else "\r\n" if "R" in self.flags else "\n"
                return self.negate(Node("character", test=line_ends.__contains__))
            case "?" | "*" | "+" | "{":
                raise RegexError(f"{char} has nothing to repeat")
        return self.literal(char)

    def repeat(self, sign: str, body: Node) -> Node:
        least, most = _REPEATS.get(sign) or self.counts()
        self.take("?")  # laziness does not change whether there is a match
        return _measured(Node("repeat", [body], least=least, most=most), copies=max(least, most or 1))

    def counts(self) -> tuple[int, int | None]:
        number = f"{_SPACES}0*([0-9]{{1,10}}){_SPACES}"
        found = re.fullmatch(f"{number}(,(?:{number})?)?", self.until_brace("{"))
        if not found:
            raise RegexError("{ must open a count such as {2}, {2,} or {2,5}")
        least = int(found[1])
        most = int(found[3]) if found[3] else None if found[2] else least
        if max(least, most or 0) >= 2**32:
            raise RegexError("a count is too large")
        if most is not None and least > most:
            raise RegexError("a count runs backwards")
        self.peek()
        return least, most

    def group(self, depth: int) -> Node | None:
        """None for `(?i)` and the like, whose flags hold to the end of the enclosing group."""
        outer = self.flags
        self.peek()
        if opening := self.take(*_UNSUPPORTED_GROUPS):
            raise RegexError(f"{_UNSUPPORTED_GROUPS[opening]} is not supported")
        if self.take("?P<", "?<"):
            self.group_name()
        elif self.take("?"):
            self.set_flags()
            if self.take(":", ")") == ")":
                return None
        inner = self.alternatives(depth + 1)
        self.flags = outer
        return inner

    def group_name(self) -> None:
        found = self.match(r"(?![\d.\[\]])([^>]+)>")
        if not found or not all(map(characters.may_be_in_name, found[1])):
            raise RegexError("a group's name is not valid")
        if found[1] in self.group_names:
            raise RegexError("two groups have the same name")
        self.group_names.add(found[1])

    def set_flags(self) -> None:
        found = self.match(r"(?!\))([imsuxRU]*)(?:-([imsuxRU]+))?(?=[:)])")
        if not found:
            raise RegexError("(? must be followed by flags from imsuxRU, and then : or )")
        if len(set(found[0])) < len(found[0]):
            raise RegexError("a flag is given twice")
        self.flags = (self.flags | set(found[1])) - set(found[2] or "")
