"""Checks on config.toml and the other TOML and JSON settings."""
