"""Checks on hooks."""

from codexlint.checks.hooks import commands, disabled, guards, handlers, matchers, trust  # noqa: F401
