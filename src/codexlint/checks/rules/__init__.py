"""Checks on `.rules` files."""

from codexlint.checks.rules import (  # noqa: F401
    dead,
    expectations,
    families,
    narrowed,
    overbroad,
    refused,
    saved,
    unmatchable,
)
