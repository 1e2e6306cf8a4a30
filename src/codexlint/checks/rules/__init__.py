"""Checks on `.rules` files."""

from codexlint.checks.rules import (  # noqa: F401
    dead,
    decisions,
    expectations,
    families,
    narrowed,
    overbroad,
    refused,
    saved,
    unmatchable,
)
