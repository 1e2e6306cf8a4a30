"""Checks on hooks."""
