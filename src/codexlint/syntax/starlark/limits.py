"""The bounds on reading one file. Codex has none, so it can be made to hang; a linter must not."""

from codexlint.syntax.source import MAX_NESTING, LimitError, ParseError, Span

MAX_TOKENS = 450_000
MAX_STEPS = 500_000
MAX_MEMORY = 64 * 2**20
"""Bytes of strings and lists made in all, whether or not they are still in use."""
MAX_INTEGER_BITS = 4096
MAX_RULES = 25_000
MAX_ERRORS = 1000
"""How many of a file's errors are named."""
MAX_SLIPS = 100_000
"""How many tabs, curly quotes or the like are read past."""
MAX_QUOTED = 24
"""The longest word of the user's that a message repeats."""

TOO_DEEP = f"{MAX_NESTING} levels of nesting"
TOO_WIDE = f"{MAX_INTEGER_BITS:,} bits in an integer"
_CHARACTERS_PER_STEP = 16


class RunError(Exception):
    """An error in an operation on values. The evaluator knows where it happened, and adds the place."""

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.advice = advice

    def at(self, span: Span) -> ParseError:
        return ParseError(span, self.message, advice=self.advice)


class ExhaustedError(RunError):
    """A limit was passed. The message is the limit's name."""

    def at(self, span: Span) -> LimitError:
        return LimitError(
            span,
            f"this file passes codexlint's limit of {self.message}",
            advice="write the rules out plainly, or split them over several files",
        )


class Budget:
    """What one file may still spend. Work is paid for before it is done."""

    __slots__ = ("memory", "steps")

    def __init__(self) -> None:
        self.steps = MAX_STEPS
        self.memory = MAX_MEMORY

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise ExhaustedError(f"{MAX_STEPS:,} evaluation steps")

    def scan(self, characters: int) -> None:
        """Pay for a pass over text, which is far cheaper than evaluating as many expressions."""
        self.spend(1 + characters // _CHARACTERS_PER_STEP)

    def descend(self, depth: int) -> int:
        """Pay for a visit to a part of a value. Returns the depth of that part's own parts."""
        if depth > MAX_NESTING:
            raise ExhaustedError(TOO_DEEP)
        self.spend(1)
        return depth + 1

    def allocate(self, items: int) -> None:
        """Pay for characters or list items, neither of which takes more than eight bytes."""
        self.memory -= 8 * max(items, 0)
        if self.memory < 0:
            raise ExhaustedError(f"{MAX_MEMORY // 2**20} MiB of strings and lists")


def bounded(number: int) -> int:
    if number.bit_length() > MAX_INTEGER_BITS:
        raise ExhaustedError(TOO_WIDE)
    return number


def mention(word: str, otherwise: str) -> str:
    """A short word in backticks. Longer text is left out; cut short, it could be part of a secret."""
    return f"`{word}`" if 0 < len(word) <= MAX_QUOTED and word.isprintable() and "`" not in word else otherwise
