"""Checks on a tree as a whole: what it grants, what goes unread, and its instructions."""
