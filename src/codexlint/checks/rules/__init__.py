"""Checks on `.rules` files."""
