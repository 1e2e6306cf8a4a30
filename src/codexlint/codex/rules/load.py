"""Reads one `.rules` file as Codex does."""

import os
from itertools import islice

from codexlint.codex.rules.rule import RulesFile
from codexlint.syntax.source import LimitError, Source, per_source


@per_source
def load_rules(source: Source, *, canonical_matching: bool = True) -> RulesFile:
    """What a file defines, and every error in it that does not follow from another, in the order of the text.

    `canonical_matching` says whether the release of Codex knows that argument.
    """
    # Imported here, so that a run with no rules does not load the Starlark interpreter.
    from codexlint.codex.rules.definitions import Definitions
    from codexlint.syntax.starlark.limits import MAX_ERRORS
    from codexlint.syntax.starlark.program import run

    defined = Definitions(canonical_matching=canonical_matching)
    errors = run(source, defined.builtins) + defined.errors
    errors += islice(defined.failed_examples(os.path.dirname(source.path), complete=not errors), MAX_ERRORS)
    # A call in a loop or a `def` makes the same mistake each time round.
    distinct = {(error.span, error.message): error for error in reversed(errors)}.values()
    named = sorted(distinct, key=lambda error: (not isinstance(error, LimitError), error.span.start))[:MAX_ERRORS]
    named.sort(key=lambda error: error.span.start)
    return RulesFile(source, tuple(defined.rules), tuple(defined.executables), tuple(defined.network), tuple(named))
