"""Checks on plugins and skills."""

from codexlint.checks.plugins import skills  # noqa: F401
