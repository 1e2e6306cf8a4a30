"""Fixes: building them, verifying them and writing them."""
