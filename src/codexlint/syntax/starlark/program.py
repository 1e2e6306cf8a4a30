"""Runs a whole file. Codex stops at the first error; this goes on wherever what follows cannot depend on it."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from codexlint.syntax.source import LimitError, ParseError, Source, Span
from codexlint.syntax.starlark.annotations import as_type
from codexlint.syntax.starlark.calls import Call
from codexlint.syntax.starlark.evaluator import Evaluator, Scope, UndefinedError, UnsetError
from codexlint.syntax.starlark.library import GLOBALS
from codexlint.syntax.starlark.limits import TOO_DEEP, Budget, ExhaustedError, RunError
from codexlint.syntax.starlark.parser import LONGEST_RECALLED, parse
from codexlint.syntax.starlark.resolver import Resolver, Statement
from codexlint.syntax.starlark.values import Function

_PYTHON_FRAMES = 4000
"""Room for the 49 nested calls that Codex allows, as each takes the evaluator dozens of frames."""


@contextmanager
def _roomy_interpreter() -> Iterator[None]:
    """Also pause the cycle collector, whose passes over a growing tree take a third of a large file's time."""
    collecting, frames = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(frames, _PYTHON_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(frames)
        if collecting:
            gc.enable()


class Host(Protocol):
    """What a file is run for. It may remember what a statement did, so that an edit costs only what it changed."""

    @property
    def builtins(self) -> dict[str, Callable[[Call], None]]:
        """More global functions, none of which may change its arguments."""

    def start_statement(self, statement: Span) -> None: ...

    def remember(self, statement: Span) -> None:
        """The statement that just ran does the same in any file."""

    def recall(self, text: str) -> object: ...

    def repeat(self, statement: Span, recalled: Any) -> None: ...


@_roomy_interpreter()
def run(source: Source, host: Host) -> list[ParseError]:
    """Returns the errors."""
    builtins = host.builtins
    predeclared = GLOBALS | {name: Function(name, builtin) for name, builtin in builtins.items()}
    for recall in (host.recall, None):
        nodes, errors = parse(source, recall)
        resolver = Resolver(source, nodes, predeclared)
        if resolver.globals.isdisjoint(predeclared):  # or else a known statement may mean something new
            break
    errors += resolver.errors
    evaluator = Evaluator(source, Budget(), resolver.locals)
    scope = Scope(resolver.globals, {}, Scope(predeclared, predeclared, None))
    harmless = tuple(f"{name}(" for name in builtins)
    forgotten = False
    for statement in resolver.statements:
        try:
            if statement.node.type != "broken":
                _run_statement(statement, evaluator, scope, host)
                if not (errors or resolver.globals) and _is_worth_remembering(statement):
                    host.remember(statement.node.span(source))
                continue
        except LimitError as error:
            return [*errors, error.with_traceback(None)]
        except ParseError as error:
            if not (forgotten and isinstance(error, UnsetError)):
                errors.append(error.with_traceback(None))
        except UndefinedError:
            pass
        if not source.text.startswith(harmless, statement.node.start):
            # The statement might have changed any variable, so none can be trusted.
            scope.values.clear()
            forgotten = True
    return errors


def _is_worth_remembering(statement: Statement) -> bool:
    node = statement.node
    return node.type != "known" and node.end - node.start <= LONGEST_RECALLED


def _run_statement(statement: Statement, evaluator: Evaluator, scope: Scope, host: Host) -> None:
    node = statement.node
    try:
        if node.type == "known":
            host.repeat(node.span(evaluator.source), node.value)
            return
        host.start_statement(node.span(evaluator.source))
        for node in statement.annotations:
            evaluator.types[node] = as_type(evaluator.run(node, scope), evaluator.budget)
        evaluator.run(statement.node, scope)
    except RunError as error:
        raise error.at(node.span(evaluator.source)) from None
    except RecursionError:
        raise ExhaustedError(TOO_DEEP).at(node.span(evaluator.source)) from None
