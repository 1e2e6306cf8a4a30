"""Checks on a tree as a whole: what it grants, what goes unread, its instructions."""

from codexlint.checks.project import grants, instructions, not_checked, own_settings, unread_files  # noqa: F401
