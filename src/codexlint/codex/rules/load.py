"""Reads one `.rules` file as Codex does."""

from __future__ import annotations

import os
from itertools import islice
from typing import TYPE_CHECKING

from codexlint.codex.platform import Platform
from codexlint.codex.rules.rule import RulesFile
from codexlint.syntax.source import LimitError, Source, per_source

if TYPE_CHECKING:
    from codexlint.codex.rules.definitions import Definitions


@per_source
def load_rules(
    source: Source, *, canonical_matching: bool = True, platform: Platform = Platform.LINUX, user_home: str = "/"
) -> RulesFile:
    """What a file defines, and every error in it that does not follow from another, in the order of the text.

    `canonical_matching` says whether the release of Codex knows that argument. `user_home` is for `~` in examples.
    """
    from codexlint.syntax.starlark.limits import MAX_ERRORS

    defined = _evaluate(source, canonical_matching, platform)
    errors = [*defined.errors, *islice(defined.failed_examples(os.path.dirname(source.path), user_home), MAX_ERRORS)]
    # A call in a loop or a `def` makes the same mistake each time round.
    distinct = {(error.span, error.message): error for error in reversed(errors)}.values()
    named = sorted(distinct, key=lambda error: (not isinstance(error, LimitError), error.span.start))[:MAX_ERRORS]
    named.sort(key=lambda error: error.span.start)
    return RulesFile(source, tuple(defined.rules), tuple(defined.executables), tuple(defined.network), tuple(named))


@per_source
def _evaluate(source: Source, canonical_matching: bool, platform: Platform) -> Definitions:
    # Imported here, so that a run with no rules does not load the Starlark interpreter.
    from codexlint.codex.rules.definitions import Definitions
    from codexlint.syntax.starlark.program import run

    defined = Definitions(canonical_matching=canonical_matching, platform=platform)
    errors = run(source, defined)
    defined.errors[:0] = errors
    return defined
