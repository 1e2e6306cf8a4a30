"""Checks on a tree as a whole: what it grants, what goes unread, and its instructions."""

from codexlint.checks.project import (  # noqa: F401
    arguments,
    credentials,
    grants,
    hidden_text,
    instructions,
    loosened,
    not_checked,
    own_settings,
    unread_files,
)
