"""Checks on custom agents."""
