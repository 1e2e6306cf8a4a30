"""Checks on `.rules` files."""

from codexlint.checks.rules import dead, expectations, families, overbroad, refused, unmatchable  # noqa: F401
