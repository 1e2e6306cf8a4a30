"""Checks on custom agents."""

from codexlint.checks.agents import definitions, settings  # noqa: F401
