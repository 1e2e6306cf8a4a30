"""Checks on config.toml and the other TOML and JSON settings."""

from codexlint.checks.config import (  # noqa: F401
    features,
    keys,
    layers,
    misplaced,
    models,
    overruled,
    permissions,
    placeholders,
    posture,
    references,
    requirements,
    secrets,
    syntax,
    values,
)
