"""Checks on plugins, marketplaces and skills."""

from codexlint.checks.plugins import enabled, manifests, marketplaces, parts, servers, skill_settings, skills  # noqa: F401
